#pragma once

#include <string>
#include <string_view>

#include "base/file.h"

namespace weft::test {

// A TCP connection to a loopback port, for requests that no HTTP client would send and answers that never
// end.
class RawClient {
 public:
  explicit RawClient(int port, std::string_view first_bytes = {});

  // Sends what the server takes before it closes.
  void Send(std::string_view bytes) const;
  // What has not been given out yet, up to and including `text`; or all of it, if the server closes first.
  std::string ReadThrough(std::string_view text);
  std::string ReadToEnd() { return ReadThrough("no server sends this"); }

 private:
  Descriptor socket_;
  std::string received_;
};

}  // namespace weft::test
