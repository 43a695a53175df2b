#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <functional>
#include <ostream>
#include <source_location>
#include <stdexcept>
#include <string>
#include <thread>

#include "base/result.h"
#include "mesh/path.h"

namespace weft {
inline void PrintTo(const Reason& reason, std::ostream* out) { *out << reason.name(); }
namespace mesh {
inline void PrintTo(const Path& path, std::ostream* out) { *out << path.str(); }
}  // namespace mesh
}  // namespace weft

namespace weft::test {

// The value of a result that has to succeed. Otherwise it ends the test, giving the caller's line.
template <class T>
T Must(Result<T> result, std::source_location at = std::source_location::current()) {
  if (!result) {
    throw std::runtime_error(std::string(at.file_name()) + ":" + std::to_string(at.line()) + ": " +
                             std::string(result.error().reason.name()) + ": " + result.error().message);
  }
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

// "Reason: message" of a result that failed, or "ok", for use with string matchers.
template <class T>
std::string Failure(const Result<T>& result) {
  return result ? "ok" : std::string(result.error().reason.name()) + ": " + result.error().message;
}

inline mesh::Path P(std::string_view text) { return Must(mesh::Path::Parse(text)); }

// Waits for another thread or process. The deadline only ends a failing test; it measures nothing.
[[nodiscard]] inline bool Eventually(const std::function<bool()>& holds,
                                     std::chrono::seconds patience = std::chrono::seconds(60)) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (auto pause = std::chrono::milliseconds(1); !holds();
       pause = std::min(pause * 2, decltype(pause)(100))) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

}  // namespace weft::test
