#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

#include "api/connection.h"
#include "api/http_server.h"

namespace weft::api {

// What the connections of one server share.
struct Service {
  ServerOptions options;
  Handler handler;
  // Has the connection's `stop` requested when its client leaves.
  std::function<void(const Connection&)> notice_hangup;
  std::atomic<std::size_t> body_bytes_held = 0;
};

// Answers requests until the connection has to close.
void ServeHttp(Connection& connection, Service& service);

}  // namespace weft::api
