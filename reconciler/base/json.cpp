#include "base/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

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
    const auto line = 1 + std::ranges::count(text_.substr(0, std::max<std::size_t>(position, 1) - 1), '\n');
    verdict_ = Fail(kSyntax, fmt::format("line {}: {}", line, Printable(Shortened(cause, 200))));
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

}  // namespace

Result<Json> ParseJson(std::string_view text) {
  JsonChecker checker(text);
  if (!Json::sax_parse(text, &checker, Json::input_format_t::json, /*strict=*/true,
                       /*ignore_comments=*/true)) {
    return Fail(checker.verdict());
  }
  return Result<Json>(std::in_place,
                      Json::parse(text, nullptr, /*allow_exceptions=*/false, /*ignore_comments=*/true));
}

std::string DumpJson(const Json& value, int indent) {
  return value.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

std::string JsonString(std::string_view text) {
  const bool plain =
      std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
  return plain ? '"' + std::string(text) + '"' : DumpJson(Json(text));
}

bool SameJson(std::string_view a, std::string_view b) {
  if (a == b) return true;
  const auto left = ParseJson(a);
  const auto right = ParseJson(b);
  return left && right && *left == *right;
}

}  // namespace weft
