#include "base/json.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/encoding.h"
#include "base/text.h"

namespace weft {
namespace {

// Finds the first fault of a JSON text without building it.
class JsonChecker final : public nlohmann::json_sax<Json> {
 public:
  explicit JsonChecker(std::string_view text) : text_(text) {}
  [[nodiscard]] const Result<>& verdict() const { return verdict_; }

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool key(string_t&) override { return true; }
  bool start_object(std::size_t) override { return Enter(); }
  bool start_array(std::size_t) override { return Enter(); }
  bool end_object() override { return Leave(); }
  bool end_array() override { return Leave(); }

  bool parse_error(std::size_t position, const std::string&, const Json::exception& error) override {
    std::string_view cause = error.what();
    const auto lead = cause.find(cause.contains(" - ") ? " - " : "] ");
    if (lead != std::string_view::npos) cause = Trim(cause.substr(lead + 2));
    if (Trim(text_).empty()) cause = "unexpected end of input: it is empty";
    const int line = LineAt(text_, std::max<std::size_t>(position, 1) - 1);
    verdict_ = FailAtLine(kSyntax, line, Printable(Shortened(cause, 200)));
    return false;
  }

 private:
  bool Enter() {
    if (++depth_ <= kMaxNesting) return true;
    verdict_ = Fail(kLimitExceeded, fmt::format("nested deeper than {} levels", kMaxNesting));
    return false;
  }
  bool Leave() { return --depth_ >= 0; }

  std::string_view text_;
  int depth_ = 0;
  Result<> verdict_;
};

void AppendEscape(std::string& json, char c) {
  constexpr std::string_view kCharacters = "\n\"\\\t\r\b\f";
  constexpr std::string_view kLetters = "n\"\\trbf";
  json += '\\';
  if (const auto at = kCharacters.find(c); at != std::string_view::npos) {
    json += kLetters[at];
  } else {
    json += fmt::format("u{:04x}", static_cast<int>(c));
  }
}

// A long double holds every 64-bit integer, where a double would round.
long double ExactNumber(simdjson::dom::element number) {
  if (number.is_int64()) return number.get_int64().value_unsafe();
  if (number.is_uint64()) return number.get_uint64().value_unsafe();
  return number.get_double().value_unsafe();
}

bool SameValue(simdjson::dom::element a, simdjson::dom::element b);

bool SameItems(simdjson::dom::array a, simdjson::dom::array b) {
  auto right = b.begin();
  for (auto left = a.begin(); left != a.end(); ++left, ++right) {
    if (right == b.end() || !SameValue(*left, *right)) return false;
  }
  return right == b.end();
}

bool SameMembers(simdjson::dom::object a, simdjson::dom::object b) {
  auto left = a.begin();
  auto right = b.begin();
  // Two versions of one file mostly list their keys alike, so only the rest needs sorting.
  for (; left != a.end() && right != b.end() && left.key() == right.key(); ++left, ++right) {
    if (!SameValue(left.value(), right.value())) return false;
  }
  using Member = std::pair<std::string_view, simdjson::dom::element>;
  const auto sorted = [](auto from, auto to) {
    std::vector<Member> members;
    for (; from != to; ++from) members.emplace_back(from.key(), from.value());
    std::ranges::stable_sort(members, {}, &Member::first);
    return members;
  };
  return std::ranges::equal(
      sorted(left, a.end()), sorted(right, b.end()),
      [](const Member& x, const Member& y) { return x.first == y.first && SameValue(x.second, y.second); });
}

bool SameValue(simdjson::dom::element a, simdjson::dom::element b) {
  if (a.is_number() && b.is_number()) return ExactNumber(a) == ExactNumber(b);
  if (a.type() != b.type()) return false;
  if (a.is_string()) return a.get_string().value_unsafe() == b.get_string().value_unsafe();
  if (a.is_array()) return SameItems(a.get_array().value_unsafe(), b.get_array().value_unsafe());
  if (a.is_object()) return SameMembers(a.get_object().value_unsafe(), b.get_object().value_unsafe());
  return a.is_null() || a.get_bool().value_unsafe() == b.get_bool().value_unsafe();
}

}  // namespace

Result<> CheckJson(std::string_view text) {
  // nlohmann_json would take a NUL for the end of the text.
  if (const auto decoded = Utf8Text(text); !decoded) return Fail(decoded);
  JsonChecker checker(text);
  Json::sax_parse(text, &checker, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return checker.verdict();
}

Result<Json> ParseJson(std::string_view text) {
  if (const auto checked = CheckJson(text); !checked) return Fail(checked);
  return Result<Json>(std::in_place,
                      Json::parse(text, nullptr, /*allow_exceptions=*/false, /*ignore_comments=*/true));
}

std::string DumpJson(const Json& value, int indent) {
  return value.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

std::string JsonString(std::string_view text) {
  std::string json;
  AppendJsonString(json, text);
  return json;
}

void AppendJsonString(std::string& json, std::string_view text) {
  if (!IsUtf8(text)) {
    json += DumpJson(Json(text));
    return;
  }
  json += '"';
  const char* plain = text.begin();
  for (const char& c : text) {
    if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') continue;
    json.append(plain, &c);
    AppendEscape(json, c);
    plain = &c + 1;
  }
  json.append(plain, text.end());
  json += '"';
}

bool SameJson(std::string_view a, std::string_view b) {
  if (a == b || a.empty() || b.empty()) return a == b;
  simdjson::dom::parser parser;
  simdjson::dom::document left;
  simdjson::dom::document right;
  return parser.parse_into_document(left, a.data(), a.size()).error() == simdjson::SUCCESS &&
         parser.parse_into_document(right, b.data(), b.size()).error() == simdjson::SUCCESS &&
         SameValue(left.root(), right.root());
}

}  // namespace weft
