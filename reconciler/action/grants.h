#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"

namespace weft::action {

inline constexpr Reason kNotGranted{"NotGranted"};

// Which namespaces the actions of each namespace may change. None by default, not even their own.
class Grants {
 public:
  // Each is "FROM=TO".
  static Result<Grants> Parse(std::span<const std::string> pairs);

  // Fails with kNotGranted, saying what to add.
  [[nodiscard]] Result<> Check(const std::string& from, const std::string& to) const;

 private:
  std::set<std::pair<std::string, std::string>> pairs_;
};

}  // namespace weft::action
