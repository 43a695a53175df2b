#include "tests/support/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>
#include <limits>
#include <mutex>
#include <random>
#include <stdexcept>

#include "base/text.h"
#include "tests/support/expect.h"

namespace weft::test {
namespace {

bool LoopbackPortIsFree(int port) {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  return bind(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

// An abstract socket's name is a lock among all test programs that ends with its holder.
Descriptor ClaimPort(int port) {
  Descriptor claim(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to(&address.sun_path[1], "weft-test-port-{}", port);
  if (bind(claim.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return {};
  return claim;
}

}  // namespace

Process::Process(const Command& command) : folder_(Must(TempDir::Create())) {
  const Descriptor log(
      open((folder_.path() / "log").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  child_ = Must(Child::Start(command, log.get(), log.get()));
}

void Process::Signal(int signal) const {
  if (!child_->Poll()) kill(pid(), signal);
}

bool Process::Running() { return !child_->Poll(); }

int Process::Wait() {
  if (!Eventually([&] { return !Running(); }, std::chrono::minutes(5))) {
    throw std::runtime_error("the process did not end:\n" + Log());
  }
  return child_->Wait();
}

int Process::Stop(int signal) {
  Signal(signal);
  return Wait();
}

std::string Process::Log() const {
  return Must(ReadFile(folder_.path() / "log", std::numeric_limits<std::size_t>::max()));
}

std::string Sh(std::vector<std::string> arguments, std::string input) {
  const Command command{.arguments = std::move(arguments), .input = std::move(input)};
  Exit exit = Must(RunCommand(command));
  if (exit.code != 0) {
    throw std::runtime_error(fmt::format("`{}` exited with {}:\n{}{}", Join(command.arguments, " "),
                                         exit.code, exit.out, exit.err));
  }
  return std::move(exit.out);
}

int FreePort() {
  static std::mutex mutex;
  static std::vector<Descriptor> claims;
  const std::lock_guard lock(mutex);
  std::random_device random;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    // Below the range that Linux gives to outgoing connections, so none takes it before its server starts.
    const int port = std::uniform_int_distribution(20000, 32000)(random);
    Descriptor claim = ClaimPort(port);
    if (!claim || !LoopbackPortIsFree(port)) continue;
    claims.push_back(std::move(claim));
    return port;
  }
  throw std::runtime_error("no free port");
}

}  // namespace weft::test
