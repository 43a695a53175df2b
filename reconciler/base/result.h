#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <utility>

namespace weft {

// The machine-readable cause of an error, as it appears in conditions, problem details and metric labels.
// Only a literal can make one, so the set is closed and safe as a label. Each folder declares its own.
class Reason {
 public:
  explicit consteval Reason(const char* name) : name_(name) {}
  [[nodiscard]] constexpr std::string_view name() const { return name_; }
  constexpr bool operator==(const Reason&) const = default;

 private:
  std::string_view name_;
};

inline constexpr Reason kCancelled{"Cancelled"};
inline constexpr Reason kTimeout{"Timeout"};
inline constexpr Reason kIoError{"IOError"};
inline constexpr Reason kSyntax{"Syntax"};
inline constexpr Reason kEncoding{"Encoding"};
inline constexpr Reason kLimitExceeded{"LimitExceeded"};
inline constexpr Reason kInvalidField{"InvalidField"};
inline constexpr Reason kInternalError{"InternalError"};  // An exception that nothing expected.

struct Error {
  Reason reason;
  std::string message;  // For people: names the cause, and never holds a credential.
  bool operator==(const Error&) const = default;
};

template <class T = void>
using Result = std::expected<T, Error>;

[[nodiscard]] inline std::unexpected<Error> Fail(Reason reason, std::string message) {
  return std::unexpected(Error{reason, std::move(message)});
}

// Passes on the error of a result that failed.
template <class T>
[[nodiscard]] std::unexpected<Error> Fail(const Result<T>& failed) {
  return std::unexpected(failed.error());
}

// Passes it on as "context: message".
template <class T>
[[nodiscard]] std::unexpected<Error> Fail(const Result<T>& failed, std::string_view context) {
  return Fail(failed.error().reason, std::string(context) + ": " + failed.error().message);
}

// For std::visit.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace weft
