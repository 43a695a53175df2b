#include "base/yaml_tree.h"

#include <fmt/format.h>
#include <yaml.h>

#include <algorithm>
#include <new>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"

namespace weft {
namespace {

std::string_view ViewOf(const yaml_char_t* text) { return text ? reinterpret_cast<const char*>(text) : ""; }

// Owns libyaml's parser and its latest event.
class YamlEvents {
 public:
  YamlEvents(std::string_view text, int first_line) : text_(text), first_line_(first_line) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    const char* bytes = text.empty() ? "" : text.data();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(bytes), text.size());
  }
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;
  ~YamlEvents() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  // Valid until the next call.
  Result<const yaml_event_t*> Next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return &event_;
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    if (parser_.error == YAML_READER_ERROR) {
      return FailAtLine(kSyntax, first_line_ - 1 + LineAt(text_, parser_.problem_offset), parser_.problem);
    }
    std::string cause = parser_.problem;
    if (parser_.context) {
      cause += fmt::format(" {} that starts on line {}", parser_.context, LineOf(parser_.context_mark));
    }
    if (IndentedWithTab(parser_.problem_mark)) cause += "; indent with spaces, not tabs";
    if (text_.contains(":\u00a0")) cause += "; a colon has a no-break space after it";
    return FailAtLine(kSyntax, LineOf(parser_.problem_mark), cause);
  }

  [[nodiscard]] int LineOf(const yaml_mark_t& mark) const {
    return first_line_ + static_cast<int>(mark.line);
  }

 private:
  [[nodiscard]] bool IndentedWithTab(const yaml_mark_t& mark) const {
    std::string_view rest = text_;
    for (std::size_t i = 0; i < mark.line; ++i) TakeLine(rest);
    return rest.substr(0, rest.find_first_not_of(" \t")).contains('\t');
  }

  std::string_view text_;
  int first_line_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

constexpr std::string_view kCoreTag = "tag:yaml.org,2002:";

// Nullopt for a tag that is not the core schema's, or that does not fit the text.
std::optional<YamlValue::Kind> KindOfTagged(std::string_view tag, std::string_view text) {
  using enum YamlValue::Kind;
  if (tag == "!") return kText;
  if (!tag.starts_with(kCoreTag)) return std::nullopt;
  tag.remove_prefix(kCoreTag.size());
  if (tag == "str" || tag == "timestamp") return kText;
  const auto kind = KindOfBare(text);
  const bool fits = (kind == kNull && tag == "null") || (kind == kBoolean && tag == "bool") ||
                    (kind == kNumber && (tag == "int" || tag == "float"));
  return fits ? std::optional(kind) : std::nullopt;
}

const YamlValue::Child* RepeatedKey(const std::vector<YamlValue::Child>& children) {
  constexpr std::size_t kFewKeys = 32;
  if (children.size() <= kFewKeys) {
    for (auto child = children.begin(); child != children.end(); ++child) {
      if (std::ranges::find(children.begin(), child, child->key, &YamlValue::Child::key) != child)
        return &*child;
    }
    return nullptr;
  }
  std::unordered_set<std::string_view> seen(children.size());
  const auto found =
      std::ranges::find_if(children, [&](const auto& c) { return !seen.insert(c.key).second; });
  return found == children.end() ? nullptr : &*found;
}

// A key that the mapping has wins, and then the earlier of the merged mappings.
Result<> MergeInto(YamlValue& mapping, const YamlValue::Child& merge) {
  const bool several = merge.value->kind == YamlValue::Kind::kList;
  std::unordered_set<std::string> taken;
  for (const auto& child : mapping.children) taken.insert(child.key);
  for (const auto& source : several ? std::span(merge.value->children) : std::span(&merge, 1)) {
    if (source.value->kind != YamlValue::Kind::kMapping) {
      return FailAtLine(kSyntax, merge.line, "<< takes a mapping or a list of mappings");
    }
    for (const auto& child : source.value->children) {
      if (taken.insert(child.key).second) mapping.children.push_back(child);
    }
  }
  return {};
}

}  // namespace

// Follows libyaml's events. Limits are checked at each, so before the next is read.
class YamlTree::Builder {
 public:
  explicit Builder(YamlTree& tree) : tree_(tree) {}

  Result<> Take(const yaml_event_t& event, int line) {
    line_ = line;
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        return Scalar(event);
      case YAML_ALIAS_EVENT:
        return Alias(ViewOf(event.data.alias.anchor));
      case YAML_SEQUENCE_START_EVENT:
        return Begin(Kind::kList, event.data.sequence_start, YAML_FLOW_SEQUENCE_STYLE);
      case YAML_MAPPING_START_EVENT:
        return Begin(Kind::kMapping, event.data.mapping_start, YAML_FLOW_MAPPING_STYLE);
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        return End();
      case YAML_DOCUMENT_END_EVENT:
        anchors_ = Anchors();
        return {};
      default:
        return {};
    }
  }

 private:
  using Kind = YamlValue::Kind;
  // What a value amounts to with its aliases expanded.
  struct Extent {
    std::size_t values = 0;
    std::size_t bytes = 0;
    std::size_t levels = 0;
  };
  struct Measured {
    const YamlValue* value;
    Extent extent;
  };
  using Anchors = std::unordered_map<std::string, Measured>;
  struct Open {
    YamlValue* value;
    std::string anchor;
    Extent before;           // The totals when it began.
    std::size_t levels = 0;  // Of its deepest child.
    bool has_key = false;    // Its last child waits for a value.
    std::optional<std::size_t> merge;
  };

  [[nodiscard]] bool AtKey() const {
    return !open_.empty() && open_.back().value->kind == Kind::kMapping && !open_.back().has_key;
  }

  Result<> Spend(const Extent& extent) {
    total_.values += extent.values;
    total_.bytes += extent.bytes;
    if (open_.size() + extent.levels > std::size_t{kMaxNesting}) {
      return FailAtLine(kLimitExceeded, line_, fmt::format("nested deeper than {} levels", kMaxNesting));
    }
    if (total_.values > kMaxYamlValues) {
      return FailAtLine(kLimitExceeded, line_, "more than 1,000,000 values, with aliases expanded");
    }
    if (total_.bytes > kMaxYamlBytes) {
      return FailAtLine(kLimitExceeded, line_, "more than 32 MiB of text, with aliases expanded");
    }
    return {};
  }

  void NoteUnconvertible(std::string_view what) {
    if (tree_.convertible_) tree_.convertible_ = FailAtLine(kSyntax, line_, what);
  }
  // Neither a tag nor an alias is quoted in a message, since it may be a password that lacks its quotes.
  void NoteTag() { NoteUnconvertible("this tag is not supported here; quote text that starts with !"); }

  Result<> Scalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const bool bare = scalar.style == YAML_PLAIN_SCALAR_STYLE && !scalar.tag;
    const bool is_key = AtKey();
    if (auto spent = Spend({.values = is_key ? 0U : 1U, .bytes = text.size()}); !spent) return spent;
    const auto tagged = scalar.tag ? KindOfTagged(ViewOf(scalar.tag), text) : Kind::kText;
    if (!tagged) NoteTag();

    if (!is_key || scalar.anchor) {
      const Kind kind = bare ? KindOfBare(text) : tagged.value_or(Kind::kText);
      const YamlValue& value = tree_.values_.emplace_back(kind, line_, std::string(text));
      if (scalar.anchor) anchors_[std::string(ViewOf(scalar.anchor))] = {&value, {1, text.size(), 0}};
      if (!is_key) Attach(value, 0, line_);
    }
    if (is_key) AddKey(text, bare && text == "<<");
    return {};
  }

  Result<> Alias(std::string_view name) {
    const auto found = anchors_.find(std::string(name));
    if (found == anchors_.end()) {
      return FailAtLine(kSyntax, line_,
                        "no anchor of this name ends before it; quote text that starts with *");
    }
    const auto& [value, extent] = found->second;
    if (auto spent = Spend(extent); !spent) return spent;
    Attach(*value, extent.levels, line_);
    return {};
  }

  Result<> Begin(Kind kind, const auto& start, auto flow_style) {
    const std::string_view tag = ViewOf(start.tag);
    const std::string_view anchor = ViewOf(start.anchor);
    const Extent before = total_;
    if (auto spent = Spend({.values = 1, .levels = 1}); !spent) return spent;
    if (!tag.empty() && tag != "!" && tag != (kind == Kind::kList ? YAML_SEQ_TAG : YAML_MAP_TAG)) NoteTag();
    if (!anchor.empty()) anchors_.erase(std::string(anchor));
    open_.push_back({&tree_.values_.emplace_back(kind, line_), std::string(anchor), before});
    open_.back().value->flow = start.style == flow_style;
    return {};
  }

  Result<> End() {
    Open done = std::move(open_.back());
    open_.pop_back();
    if (done.value->kind == Kind::kMapping) {
      if (auto settled = SettleKeys(done); !settled) return settled;
    }
    const Extent extent{total_.values - done.before.values, total_.bytes - done.before.bytes,
                        done.levels + 1};
    if (!done.anchor.empty()) anchors_[std::move(done.anchor)] = {done.value, extent};
    Attach(*done.value, extent.levels, done.value->line);
    return {};
  }

  static Result<> SettleKeys(const Open& mapping) {
    auto& children = mapping.value->children;
    if (const auto* again = RepeatedKey(children)) {
      return FailAtLine(kRepeatedKey, again->line, fmt::format("the key {} is repeated", Quoted(again->key)));
    }
    if (!mapping.merge) return {};
    const auto at = children.begin() + static_cast<std::ptrdiff_t>(*mapping.merge);
    const YamlValue::Child merge = std::move(*at);
    children.erase(at);
    return MergeInto(*mapping.value, merge);
  }

  void AddKey(std::string_view key, bool merges) {
    Open& mapping = open_.back();
    if (merges) mapping.merge = mapping.value->children.size();
    mapping.value->children.push_back({std::string(key), line_});
    mapping.has_key = true;
  }

  void Attach(const YamlValue& value, std::size_t levels, int line) {
    if (open_.empty()) {
      if (value.kind != Kind::kNull) tree_.documents_.push_back(&value);
    } else if (!AtKey()) {
      Open& parent = open_.back();
      if (parent.value->kind == Kind::kList) parent.value->children.push_back({.line = line});
      parent.value->children.back().value = &value;
      parent.levels = std::max(parent.levels, levels);
      parent.has_key = false;
    } else if (levels == 0) {
      AddKey(value.text, /*merges=*/false);
    } else {
      NoteUnconvertible("a key is a list or a mapping; quote text that starts with { or [");
      AddKey(fmt::format("?{}", total_.values), /*merges=*/false);
    }
  }

  YamlTree& tree_;
  std::vector<Open> open_;
  Anchors anchors_;
  Extent total_;
  int line_ = 0;
};

const YamlValue::Child* YamlValue::Find(std::string_view key) const {
  const auto found =
      std::ranges::find_if(children, [&](const Child& c) { return EqualsIgnoringCase(c.key, key); });
  return found == children.end() ? nullptr : &*found;
}

Result<YamlTree> YamlTree::Parse(std::string_view bytes, int first_line) {
  const auto text = Utf8Text(bytes);
  if (!text) return Fail(text);
  YamlTree tree;
  Builder builder(tree);
  YamlEvents events(*text, first_line);
  while (true) {
    const auto event = events.Next();
    if (!event) return Fail(event);
    if ((*event)->type == YAML_STREAM_END_EVENT) return tree;
    if (const auto taken = builder.Take(**event, events.LineOf((*event)->start_mark)); !taken)
      return Fail(taken);
  }
}

}  // namespace weft
