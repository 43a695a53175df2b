#include "api/http.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/json.h"
#include "base/text.h"

namespace weft::api {
namespace {

std::optional<std::string_view> FindNamed(const NamedTexts& texts, std::string_view name) {
  const auto found =
      std::ranges::find_if(texts, [&](const auto& text) { return EqualsIgnoringCase(text.first, name); });
  if (found == texts.end()) return std::nullopt;
  return found->second;
}

// `plus` is what a + stands for.
Result<std::string> PercentDecoded(std::string_view text, char plus) {
  std::string decoded;
  decoded.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded += text[i] == '+' ? plus : text[i];
      continue;
    }
    const auto digits = text.substr(i + 1, 2);
    unsigned char byte = 0;
    if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
      return Fail(kBadRequest,
                  "the URL has a % without two hex digits in " + Quoted(text) + "; write a % as %25");
    }
    decoded += static_cast<char>(byte);
    i += 2;
  }
  return decoded;
}

std::pair<std::string_view, std::string_view> CutAt(std::string_view text, char separator) {
  const auto at = text.find(separator);
  return {text.substr(0, at), at == std::string_view::npos ? std::string_view() : text.substr(at + 1)};
}

}  // namespace

std::optional<std::string_view> Request::Header(std::string_view name) const {
  return FindNamed(headers, name);
}

std::optional<std::string_view> Request::Parameter(std::string_view name) const {
  return FindNamed(parameters, name);
}

Result<> Request::SetTarget(std::string_view target) {
  const auto [encoded_path, query] = CutAt(target, '?');
  auto decoded = PercentDecoded(encoded_path, '+');
  if (!decoded) return Fail(decoded);
  path = std::move(*decoded);
  for (const auto pair : Split(query, '&')) {
    if (pair.empty()) continue;
    const auto [encoded_name, encoded_value] = CutAt(pair, '=');
    auto name = PercentDecoded(encoded_name, ' ');
    if (!name) return Fail(name);
    auto value = PercentDecoded(encoded_value, ' ');
    if (!value) return Fail(value);
    parameters.emplace_back(std::move(*name), std::move(*value));
  }
  return {};
}

Response JsonResponse(int status, std::string json) {
  return {.status = status, .content_type = "application/json", .body = std::move(json += '\n')};
}

Response Problem(int status, const Error& error) {
  Response response = JsonResponse(
      status,
      fmt::format(R"({{"type":"urn:weft:{0}","title":"{0}","status":{1},"reason":"{0}","detail":{2}}})",
                  error.reason.name(), status, JsonString(error.message)));
  response.content_type = "application/problem+json";
  return response;
}

}  // namespace weft::api
