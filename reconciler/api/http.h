#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"

namespace weft::api {

inline constexpr std::size_t kMaxBodyBytes = std::size_t{16} << 20;

inline constexpr Reason kBadRequest{"BadRequest"};
inline constexpr Reason kBodyTooLarge{"BodyTooLarge"};
inline constexpr Reason kOverloaded{"Overloaded"};

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method;  // HEAD arrives as GET; the server leaves the body out.
  std::string path;    // Percent-decoded, as are the parameters.
  NamedTexts parameters;
  NamedTexts headers;
  std::string body;      // Whole, and decompressed.
  std::stop_token stop;  // The server is stopping, or the client of a stream has left.

  // The first of that name, in any case.
  [[nodiscard]] std::optional<std::string_view> Header(std::string_view name) const;
  [[nodiscard]] std::optional<std::string_view> Parameter(std::string_view name) const;

  // Sets the path and the parameters from "/path?name=value".
  Result<> SetTarget(std::string_view target);
};

// Sends the next part of a body at once. False when the client takes no more.
using SendPart = std::function<bool(std::string_view)>;

struct Response {
  int status = 200;
  std::string content_type;
  std::string body;
  NamedTexts headers;
  // In place of `body`, for one that has no end. It has to return once the request's `stop` is requested.
  std::function<void(const SendPart&)> stream;
};

// Called on many threads at once.
using Handler = std::function<Response(const Request&)>;

Response JsonResponse(int status, std::string json);
// RFC 9457 problem details.
Response Problem(int status, const Error& error);

}  // namespace weft::api
