#include "base/yaml.h"

#include <yaml.h>

#include <algorithm>
#include <array>
#include <new>
#include <nlohmann/json.hpp>

#include "base/encoding.h"
#include "base/text.h"
#include "base/yaml_tree.h"

namespace weft {
namespace {

// Notes spellings and lines by place. A place repeats every key above it, so places have a budget too.
class PlaceRecorder {
 public:
  explicit PlaceRecorder(Lines lines) : lines_(lines) {}

  Result<> Record(Document& document, const YamlValue& value, int line) {
    using enum YamlValue::Kind;
    spent_ += place_.size();
    if (spent_ > kMaxYamlBytes) {
      return FailAtLine(kLimitExceeded, line, "more than 32 MiB of field names, each written out in full");
    }
    if (lines_ == Lines::kKeep) document.lines.emplace(place_, line);
    if (value.kind == kNumber || value.kind == kBoolean) document.spellings.emplace(place_, value.text);

    const std::size_t length = place_.size();
    for (std::size_t i = 0; i < value.children.size(); ++i) {
      const auto& child = value.children[i];
      place_ += (Json::json_pointer() / (value.kind == kList ? std::to_string(i) : child.key)).to_string();
      if (auto recorded = Record(document, *child.value, child.line); !recorded) return recorded;
      place_.resize(length);
    }
    return {};
  }

 private:
  Lines lines_;
  std::string place_;
  std::size_t spent_ = 0;
};

// Also quotes what only YAML 1.1 takes for a boolean, number or date, since kubectl reads that.
yaml_scalar_style_t StyleOfText(std::string_view text) {
  constexpr std::array<std::string_view, 10> kOldWords{"y",   "n",  "yes", "no",   "on",
                                                       "off", "<<", "=",   ".inf", ".nan"};
  // These end a line in YAML 1.1, and so in libyaml, but not in 1.2.
  if (text.contains("\u0085") || text.contains("\u2028") || text.contains("\u2029"))
    return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
  if (text.contains('\n')) {
    // A block that ends in an empty line needs an end-of-document marker after it.
    return text == "\n" || text.ends_with("\n\n") ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                                  : YAML_LITERAL_SCALAR_STYLE;
  }
  const bool ambiguous =
      KindOfBare(text) != YamlValue::Kind::kText ||
      (text.find_first_of("0123456789+-.") == 0 &&
       text.find_first_not_of("0123456789+-_:.TZ ") == std::string_view::npos) ||
      std::ranges::any_of(kOldWords, [&](std::string_view word) { return EqualsIgnoringCase(word, text); });
  return ambiguous ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
}

// Owns libyaml's emitter, which fails only for want of memory when its events are in order and UTF-8.
class YamlWriter {
 public:
  explicit YamlWriter(std::string& out) {
    if (yaml_emitter_initialize(&emitter_) == 0) throw std::bad_alloc();
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
    const auto append = [](void* text, unsigned char* bytes, std::size_t size) {
      static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
      return 1;
    };
    yaml_emitter_set_output(&emitter_, append, &out);
  }
  YamlWriter(const YamlWriter&) = delete;
  YamlWriter& operator=(const YamlWriter&) = delete;
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }

  void WriteDocument(const Json& value) {
    Emit(yaml_stream_start_event_initialize, YAML_UTF8_ENCODING);
    Emit(yaml_document_start_event_initialize, nullptr, nullptr, nullptr, 1);
    Write(value);
    Emit(yaml_document_end_event_initialize, 1);
    Emit(yaml_stream_end_event_initialize);
  }

 private:
  void Emit(auto initialize, auto... arguments) {
    yaml_event_t event;
    if (initialize(&event, arguments...) == 0 || yaml_emitter_emit(&emitter_, &event) == 0)
      throw std::bad_alloc();
  }

  void WriteScalar(std::string text, yaml_scalar_style_t style) {
    if (!IsUtf8(text)) text = Json::parse(JsonString(text)).get<std::string>();
    Emit(yaml_scalar_event_initialize, nullptr, nullptr, reinterpret_cast<yaml_char_t*>(text.data()),
         static_cast<int>(text.size()), 1, 1, style);
  }
  void WriteText(const std::string& text) { WriteScalar(text, StyleOfText(text)); }

  void Write(const Json& value) {
    if (value.is_object()) {
      Emit(yaml_mapping_start_event_initialize, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE);
      for (const auto& item : value.items()) {
        WriteText(item.key());
        Write(item.value());
      }
      Emit(yaml_mapping_end_event_initialize);
    } else if (value.is_array()) {
      Emit(yaml_sequence_start_event_initialize, nullptr, nullptr, 1, YAML_BLOCK_SEQUENCE_STYLE);
      for (const Json& item : value) Write(item);
      Emit(yaml_sequence_end_event_initialize);
    } else if (value.is_string()) {
      WriteText(value.get_ref<const std::string&>());
    } else {
      WriteScalar(DumpJson(value), YAML_PLAIN_SCALAR_STYLE);
    }
  }

  yaml_emitter_t emitter_{};
};

}  // namespace

Result<std::vector<Document>> ParseYaml(std::string_view text, Lines lines) {
  const auto tree = YamlTree::Parse(text);
  if (!tree) return Fail(tree);
  if (!tree->convertible()) return Fail(tree->convertible());
  std::vector<Document> documents;
  PlaceRecorder recorder(lines);
  for (const YamlValue* root : tree->documents()) {
    Document& document = documents.emplace_back();
    if (const auto recorded = recorder.Record(document, *root, root->line); !recorded) return Fail(recorded);
    std::string json;
    AppendJson(json, *root);
    document.value = std::make_shared<Json>(Json::parse(json));
  }
  return documents;
}

std::string DumpYaml(const Json& value) {
  std::string text;
  YamlWriter(text).WriteDocument(value);
  return text;
}

}  // namespace weft
