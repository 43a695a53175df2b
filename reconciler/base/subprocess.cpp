#include "base/subprocess.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "base/time_text.h"

namespace weft {
namespace {

constexpr std::size_t kKeptErrorBytes = std::size_t{1} << 20;

struct Pipe {
  Descriptor read;
  Descriptor write;
};

Result<Pipe> OpenPipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return FailWithErrno("cannot open a pipe");
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<std::string> EnvironmentOf(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!command.environment.contains(std::string(text.substr(0, text.find('=')))))
      entries.emplace_back(text);
  }
  for (const auto& [name, value] : command.environment) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> NullTerminated(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const auto& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Group 0 is a new one. The child inherits no other descriptor, and no blocked or ignored signal.
Result<pid_t> Spawn(const Command& command, const std::array<int, 3>& streams, pid_t group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  if (!command.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setpgroup(&attributes, group);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);

  const auto environment = EnvironmentOf(command);
  const std::string& program = command.arguments.at(0);
  pid_t pid = -1;
  const int error =
      posix_spawnp(&pid, program.c_str(), &actions, &attributes, NullTerminated(command.arguments).data(),
                   NullTerminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return pid;
  errno = error;
  return FailWithErrno("cannot run " + program);
}

// Takes what a pipe holds now, and stops watching it at its end.
void Drain(pollfd& pipe, std::string& text) {
  if (pipe.revents == 0) return;
  std::array<char, 65536> chunk;
  const auto count = TEMP_FAILURE_RETRY(read(pipe.fd, chunk.data(), chunk.size()));
  if (count > 0) {
    text.append(chunk.data(), count);
  } else {
    pipe.fd = -1;
  }
}

// The command's own end counts, not that of its pipes, which something that it started may keep open.
Result<Exit> Collect(Child& child, const Command& command, int out, int err, const std::stop_token& stop) {
  const Descriptor ended(static_cast<int>(syscall(SYS_pidfd_open, child.pid(), 0)));
  const Descriptor stopped(eventfd(0, EFD_CLOEXEC));
  const std::string& program = command.arguments.front();
  if (!ended || !stopped) return FailWithErrno("cannot watch " + program);
  const std::stop_callback wake(stop, [&] { eventfd_write(stopped.get(), 1); });

  const auto deadline = std::chrono::steady_clock::now() + command.timeout;
  std::array<pollfd, 4> watched{
      {{out, POLLIN, 0}, {err, POLLIN, 0}, {ended.get(), POLLIN, 0}, {stopped.get(), POLLIN, 0}}};
  Exit exit;
  while (!stop.stop_requested()) {
    const Duration left = deadline - std::chrono::steady_clock::now();
    if (left <= Duration::zero()) {
      return Fail(kTimeout,
                  fmt::format("{} did not finish within {}", program, FormatDuration(command.timeout)));
    }
    const auto wait =
        std::chrono::ceil<std::chrono::milliseconds>(std::min<Duration>(left, std::chrono::hours(1)));
    const bool had_ended = watched[2].revents != 0;
    if (poll(watched.data(), watched.size(), static_cast<int>(wait.count())) < 0) {
      if (errno == EINTR) continue;
      return FailWithErrno("cannot watch " + program);
    }
    if (had_ended && watched[0].revents == 0 && watched[1].revents == 0) {
      exit.code = child.Wait();
      return exit;
    }
    Drain(watched[0], exit.out);
    Drain(watched[1], exit.err);
    if (exit.err.size() > 2 * kKeptErrorBytes) exit.err.erase(0, exit.err.size() - kKeptErrorBytes);
  }
  return Fail(kCancelled, program + " was stopped");
}

}  // namespace

Result<Descriptor> FileInMemory(std::string_view bytes) {
  Descriptor file(memfd_create("weft", MFD_CLOEXEC));
  if (!file || fchmod(file.get(), S_IRWXU) != 0 ||
      pwrite(file.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    return FailWithErrno("cannot hold a command's input");
  }
  return file;
}

Result<std::unique_ptr<Child>> Child::Start(const Command& command, int out, int err) {
  auto lifeline = OpenPipe();
  if (!lifeline) return Fail(lifeline);
  // A file, unlike a pipe, needs no feeding and cannot raise SIGPIPE.
  const auto input = FileInMemory(command.input);
  if (!input) return Fail(input);

  // PR_SET_PDEATHSIG would reach only the command, and not what it starts, such as git's ssh. The leader also
  // keeps the group's id from being reused before we kill it.
  const int ours = lifeline->read.get();
  const auto leader = Spawn({.arguments = {"/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -KILL 0"}},
                            {ours, ours, ours}, 0);
  if (!leader) return Fail(leader);
  std::unique_ptr<Child> child(new Child);
  child->lifeline_ = std::move(lifeline->write);
  child->leader_ = *leader;

  const auto pid = Spawn(command, {input->get(), out, err}, *leader);
  if (!pid) return Fail(pid);
  child->pid_ = *pid;
  return child;
}

Child::~Child() {
  kill(-leader_, SIGKILL);
  if (pid_ > 0 && !code_) {
    kill(pid_, SIGKILL);  // It may have left the group.
    Wait();
  }
  TEMP_FAILURE_RETRY(waitpid(leader_, nullptr, 0));
}

void Child::Reap(int flags) {
  int status = 0;
  if (code_ || TEMP_FAILURE_RETRY(waitpid(pid_, &status, flags)) != pid_) return;
  code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::optional<int> Child::Poll() {
  Reap(WNOHANG);
  return code_;
}

int Child::Wait() {
  Reap(0);
  return code_.value_or(-1);
}

Result<Exit> RunCommand(const Command& command, std::stop_token stop) {
  auto out = OpenPipe();
  if (!out) return Fail(out);
  auto err = OpenPipe();
  if (!err) return Fail(err);
  const auto child = Child::Start(command, out->write.get(), err->write.get());
  if (!child) return Fail(child);
  out->write = Descriptor();
  err->write = Descriptor();
  return Collect(**child, command, out->read.get(), err->read.get(), stop);
}

}  // namespace weft
