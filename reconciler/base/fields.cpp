#include "base/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/time_text.h"

namespace weft {

struct Fields::Shared {
  const Document& document;
  std::string file;
  Result<> verdict;
};

namespace {

std::string DottedName(std::string_view pointer) {
  std::vector<std::string> names;
  for (Json::json_pointer rest{std::string(pointer)}; !rest.empty(); rest.pop_back()) {
    names.insert(names.begin(), rest.back());
  }
  return Printable(Shortened(Join(names, "."), 200));
}

}  // namespace

Fields::Fields(const Document& document, std::string file)
    : Fields(std::make_shared<Shared>(document, std::move(file)), *document.value, "") {
  if (!value_->is_object()) RejectAt("", "expected a mapping");
}

Fields::Fields(std::shared_ptr<Shared> shared, const Json& value, std::string pointer)
    : shared_(std::move(shared)), value_(&value), pointer_(std::move(pointer)) {}

const Json* Fields::Find(std::string_view name) {
  asked_.emplace(name);
  const auto found = value_->find(name);
  return found == value_->end() || found->is_null() ? nullptr : &*found;
}

std::string Fields::PointerTo(std::string_view name) const {
  return pointer_ + (Json::json_pointer() / std::string(name)).to_string();
}

std::optional<std::string> Fields::TextAt(const Json& value, const std::string& pointer) {
  if (value.is_string()) return value.get<std::string>();
  const auto& spellings = shared_->document.spellings;
  if (const auto spelt = spellings.find(pointer); spelt != spellings.end()) return spelt->second;
  RejectAt(pointer, fmt::format("expected text, not {}", value.type_name()));
  return std::nullopt;
}

std::optional<std::string> Fields::Text(std::string_view name) {
  const Json* value = Find(name);
  return value ? TextAt(*value, PointerTo(name)) : std::nullopt;
}

std::string Fields::RequiredText(std::string_view name) {
  std::string text = Text(name).value_or("");
  if (text.empty()) Reject(name, "is required");
  return text;
}

std::optional<bool> Fields::Flag(std::string_view name) {
  const Json* value = Find(name);
  if (value && value->is_boolean()) return value->get<bool>();
  if (value) Reject(name, "expected true or false, not " + Shortened(DumpJson(*value), 60));
  return std::nullopt;
}

std::optional<std::int64_t> Fields::Integer(std::string_view name, std::int64_t min, std::int64_t max) {
  const Json* value = Find(name);
  if (!value) return std::nullopt;
  const bool wraps = value->is_number_unsigned() &&
                     value->get<std::uint64_t>() > std::uint64_t{std::numeric_limits<std::int64_t>::max()};
  if (value->is_number_integer() && !wraps) {
    if (const auto number = value->get<std::int64_t>(); number >= min && number <= max) return number;
  }
  Reject(name, fmt::format("expected a whole number from {} to {}, not {}", min, max,
                           Shortened(DumpJson(*value), 60)));
  return std::nullopt;
}

std::optional<Duration> Fields::Span(std::string_view name) {
  const auto text = Text(name);
  if (!text) return std::nullopt;
  const auto span = ParseDuration(*text);
  if (span) return *span;
  Reject(name, span.error().message);
  return std::nullopt;
}

std::optional<WallTime> Fields::Time(std::string_view name) {
  const auto text = Text(name);
  if (!text) return std::nullopt;
  const auto time = ParseTime(*text);
  if (time) return *time;
  Reject(name, time.error().message);
  return std::nullopt;
}

const Json* Fields::List(std::string_view name) {
  const Json* value = Find(name);
  if (!value || value->is_array()) return value;
  Reject(name, fmt::format("expected a list, not {}", value->type_name()));
  return nullptr;
}

std::vector<std::string> Fields::Texts(std::string_view name) {
  std::vector<std::string> texts;
  const Json* list = List(name);
  for (std::size_t i = 0; list && i < list->size(); ++i) {
    texts.push_back(TextAt((*list)[i], fmt::format("{}/{}", PointerTo(name), i)).value_or(""));
  }
  return texts;
}

std::map<std::string, std::string> Fields::TextMap(std::string_view name) {
  std::map<std::string, std::string> texts;
  if (auto mapping = Object(name)) {
    for (const auto& item : mapping->value_->items())
      texts[item.key()] = mapping->Text(item.key()).value_or("");
  }
  return texts;
}

std::optional<Fields> Fields::ObjectAt(const Json& value, const std::string& pointer) {
  if (value.is_object()) return Fields(shared_, value, pointer);
  RejectAt(pointer, fmt::format("expected a mapping, not {}", value.type_name()));
  return std::nullopt;
}

std::optional<Fields> Fields::Object(std::string_view name) {
  const Json* value = Find(name);
  return value ? ObjectAt(*value, PointerTo(name)) : std::nullopt;
}

std::vector<Fields> Fields::Objects(std::string_view name) {
  std::vector<Fields> objects;
  const Json* list = List(name);
  for (std::size_t i = 0; list && i < list->size(); ++i) {
    auto object = ObjectAt((*list)[i], fmt::format("{}/{}", PointerTo(name), i));
    if (object) objects.push_back(std::move(*object));
  }
  return objects;
}

void Fields::Reject(std::string_view name, std::string_view why) {
  RejectAt(name.empty() ? pointer_ : PointerTo(name), why);
}

void Fields::RejectAt(std::string_view pointer, std::string_view why) {
  if (!shared_->verdict) return;
  std::vector<std::string> parts;
  if (!shared_->file.empty()) parts.push_back(shared_->file);
  const auto& lines = shared_->document.lines;
  auto line = lines.find(pointer);
  if (line == lines.end()) line = lines.find(pointer_);
  if (line != lines.end()) parts.push_back(fmt::format("line {}", line->second));
  if (!pointer.empty()) parts.push_back(DottedName(pointer));
  parts.emplace_back(why);
  shared_->verdict = Fail(kInvalidField, Join(parts, ": "));
}

std::vector<std::string> Fields::Unknown() const {
  std::vector<std::string> unknown;
  if (!value_->is_object()) return unknown;
  for (const auto& item : value_->items()) {
    if (!asked_.contains(item.key())) unknown.push_back(DottedName(PointerTo(item.key())));
  }
  return unknown;
}

void Fields::RejectUnknown() {
  if (!value_->is_object()) return;
  for (const auto& item : value_->items()) {
    if (asked_.contains(item.key())) continue;
    const auto meant = std::ranges::find_if(
        asked_, [&](const auto& known) { return EqualsIgnoringCase(known, Trim(item.key())); });
    RejectAt(PointerTo(item.key()), meant != asked_.end() ? "unknown field; it is spelt " + *meant
                                                          : "unknown field; the fields are " +
                                                                Join({asked_.begin(), asked_.end()}, ", "));
  }
}

Result<> Fields::Finish() const { return shared_->verdict; }

}  // namespace weft
