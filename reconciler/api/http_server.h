#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>

#include "api/http.h"
#include "base/result.h"

namespace weft::api {

inline constexpr Reason kCannotListen{"CannotListen"};

struct ServerOptions {
  std::string address;  // "host:port", "[::1]:port", or ":port" for every interface. Port 0 takes a free one.
  std::filesystem::path tls_certificate;  // PEM; both or neither. They are read again when they change.
  std::filesystem::path tls_key;
  // One more takes the place of the connection that has kept the server waiting longest.
  std::size_t max_connections = 640;
  std::size_t max_body_bytes = kMaxBodyBytes;
  // Hears of the requests that are refused before they reach the handler.
  std::function<void(int status, Reason reason)> on_refusal;
};

// Serves HTTP/1.1 from Start until it is destroyed, which waits only for the handlers that are running. Each
// connection has a thread for as long as it is open, so no client waits for another.
class HttpServer {
 public:
  static Result<std::unique_ptr<HttpServer>> Start(ServerOptions options, Handler handler);
  virtual ~HttpServer() = default;

  [[nodiscard]] virtual int port() const = 0;
};

}  // namespace weft::api
