#include "base/json.h"

#include <fmt/format.h>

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

// A long double holds every 64-bit integer, where the library's == would round or wrap.
bool SameValue(const Json& a, const Json& b) {
  if (a.is_number() && b.is_number()) return a.get<long double>() == b.get<long double>();
  if (!a.is_structured() || a.type() != b.type()) return a == b;
  if (a.size() != b.size()) return false;
  for (auto left = a.begin(), right = b.begin(); left != a.end(); ++left, ++right) {
    if ((a.is_object() && left.key() != right.key()) || !SameValue(*left, *right)) return false;
  }
  return true;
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
  if (a == b) return true;
  const auto left = ParseJson(a);
  const auto right = ParseJson(b);
  return left && right && SameValue(*left, *right);
}

}  // namespace weft
