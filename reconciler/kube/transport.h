#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/result.h"

namespace weft::kube {

// No answer came, or the answer was 429 or 5xx. Trying again may help; a write may or may not have happened.
inline constexpr Reason kUnavailable{"ClusterUnavailable"};

struct Request {
  std::string method;
  std::string target;  // Path and query, escaped.
  std::string body;
  std::string content_type;
  Duration timeout = std::chrono::seconds(30);  // For the whole exchange.
  // When set, it takes the body of a 200 as it arrives. Answering false ends the exchange, without an error.
  std::function<bool(std::string_view)> receive;
};

struct Response {
  int code = 0;
  std::string body;
  std::optional<Duration> retry_after;
};

// One exchange with the API server. Thread-safe. Tests wrap or replace it to inject faults.
class Transport {
 public:
  virtual ~Transport() = default;
  // Any HTTP answer is a success. Fails with kUnavailable, or with kCancelled when stopped.
  virtual Result<Response> Send(const Request& request, std::stop_token stop) = 0;
};

}  // namespace weft::kube
