// What YAML's scalars mean, and how its values are spelt in JSON.

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/json.h"
#include "base/text.h"
#include "base/yaml_tree.h"

namespace weft {
namespace {

// 0x1F and 0o17.
std::optional<std::uint64_t> PrefixedInteger(std::string_view text) {
  if (!text.starts_with("0x") && !text.starts_with("0o")) return std::nullopt;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin() + 2, text.end(), number, text[1] == 'x' ? 16 : 8);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

bool IsDecimal(std::string_view text) {
  if (text.starts_with('+') || text.starts_with('-')) text.remove_prefix(1);
  if (text.empty() || (text[0] != '.' && (text[0] < '0' || text[0] > '9'))) return false;
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

// JSON has no plus sign and no leading zeros, and wants a digit on each side of a point.
void AppendYamlNumber(std::string& json, std::string_view text) {
  if (const auto number = PrefixedInteger(text)) {
    json += std::to_string(*number);
    return;
  }
  if (TakeWhile(text, "+-") == "-") json += '-';
  TakeWhile(text, "0");
  const auto whole = TakeWhile(text, "0123456789");
  json += whole.empty() ? "0" : whole;
  if (!TakeWhile(text, ".").empty()) {
    const auto fraction = TakeWhile(text, "0123456789");
    json += '.';
    json += fraction.empty() ? "0" : fraction;
  }
  json += text;
}

class YamlAsJson {
 public:
  YamlAsJson(std::string& json, const KeepsSpelling& keeps_spelling)
      : json_(json), keeps_spelling_(keeps_spelling) {}

  void Append(const YamlValue& value) {
    using enum YamlValue::Kind;
    if (value.kind == kList || value.kind == kMapping) {
      AppendChildren(value);
    } else if (value.kind == kNull) {
      json_ += "null";
    } else if (value.kind == kText || (keeps_spelling_ && keeps_spelling_(keys_))) {
      AppendJsonString(json_, value.text);
    } else if (value.kind == kBoolean) {
      json_ += FoldCase(value.text);
    } else {
      AppendYamlNumber(json_, value.text);
    }
  }

 private:
  void AppendChildren(const YamlValue& value) {
    const bool mapping = value.kind == YamlValue::Kind::kMapping;
    json_ += mapping ? '{' : '[';
    for (const auto& child : value.children) {
      if (&child != value.children.data()) json_ += ',';
      if (mapping) {
        AppendJsonString(json_, child.key);
        json_ += ':';
      }
      keys_.push_back(child.key);
      Append(*child.value);
      keys_.pop_back();
    }
    json_ += mapping ? '}' : ']';
  }

  std::string& json_;
  const KeepsSpelling& keeps_spelling_;
  std::vector<std::string_view> keys_;
};

}  // namespace

YamlValue::Kind KindOfBare(std::string_view text) {
  using enum YamlValue::Kind;
  const auto is = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, text) != words.end();
  };
  if (is({"", "~", "null", "Null", "NULL"})) return kNull;
  if (is({"true", "True", "TRUE", "false", "False", "FALSE"})) return kBoolean;
  return PrefixedInteger(text) || IsDecimal(text) ? kNumber : kText;
}

void AppendJson(std::string& json, const YamlValue& value, const KeepsSpelling& keeps_spelling) {
  YamlAsJson(json, keeps_spelling).Append(value);
}

}  // namespace weft
