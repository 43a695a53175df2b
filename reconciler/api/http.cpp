#include "api/http.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/percent.h"
#include "base/text.h"

namespace weft::api {
namespace {

std::optional<std::string_view> FindNamed(const NamedTexts& texts, std::string_view name) {
  const auto found =
      std::ranges::find_if(texts, [&](const auto& text) { return EqualsIgnoringCase(text.first, name); });
  if (found == texts.end()) return std::nullopt;
  return found->second;
}

std::string FormDecoded(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return PercentDecoded(spaced);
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
  if (HasStrayPercent(target)) {
    return Fail(kBadRequest,
                "the URL " + Quoted(target) + " has a % without two hex digits; write a % as %25");
  }
  const auto [encoded_path, query] = CutAt(target, '?');
  path = PercentDecoded(encoded_path);
  for (const auto pair : Split(query, '&')) {
    const auto [name, value] = CutAt(pair, '=');
    if (!pair.empty()) parameters.emplace_back(FormDecoded(name), FormDecoded(value));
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
