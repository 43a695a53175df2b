#include "tests/support/raw_client.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <stdexcept>

#include "tests/support/expect.h"

namespace weft::test {

RawClient::RawClient(int port, std::string_view first_bytes)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(static_cast<std::uint16_t>(port)),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const timeval patience{.tv_sec = 50};
  setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  if (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    Must<void>(FailWithErrno("connect"));
  }
  Send(first_bytes);
}

void RawClient::Send(std::string_view bytes) const {
  send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

std::string RawClient::ReadThrough(std::string_view text) {
  std::size_t found = received_.find(text);
  for (std::array<char, 65536> buffer; found == std::string::npos;) {
    const auto count = recv(socket_.get(), buffer.data(), buffer.size(), 0);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0 && errno == EAGAIN) throw std::runtime_error("the server fell silent after:\n" + received_);
    if (count <= 0) return std::exchange(received_, {});
    const std::size_t from = received_.size() - std::min(received_.size(), text.size());
    found = received_.append(buffer.data(), static_cast<std::size_t>(count)).find(text, from);
  }
  std::string through = received_.substr(0, found + text.size());
  received_.erase(0, through.size());
  return through;
}

}  // namespace weft::test
