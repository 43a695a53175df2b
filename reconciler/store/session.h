#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string_view>
#include <variant>

#include "base/result.h"

namespace weft::store {

// Unlike a text, these need not be UTF-8.
struct Bytes {
  std::string_view data;
};

// A statement's parameter. It points into what the caller keeps alive.
using Value = std::variant<std::monostate, std::int64_t, std::string_view, Bytes>;

// Valid only during the callback that is given it.
class Row {
 public:
  virtual ~Row() = default;
  [[nodiscard]] virtual bool IsNull(int column) const = 0;
  [[nodiscard]] virtual std::int64_t Integer(int column) const = 0;
  [[nodiscard]] virtual std::string_view Text(int column) const = 0;  // Bytes too. Empty for null.
};

// A row, and which run of the statement gave it.
using OnRow = std::function<void(std::size_t run, const Row& row)>;

// A connection to either database. Statements number their parameters $1, $2, ... and stay prepared.
// After a failure every later call fails too, so that a broken transaction cannot go on or commit.
class Session {
 public:
  virtual ~Session() = default;

  // Runs a statement `runs` times, with no round trip between them. Each takes an equal share of `values`.
  virtual Result<> RunEach(std::string_view sql, std::size_t runs, std::span<const Value> values,
                           const OnRow& on_row) = 0;
  // Several statements without parameters.
  virtual Result<> RunScript(std::string_view sql) = 0;

  Result<> Run(std::string_view sql, std::initializer_list<Value> values = {}, const OnRow& on_row = {}) {
    return RunEach(sql, 1, values, on_row);
  }
  // The first column of the last row; 0 without one.
  Result<std::int64_t> Number(std::string_view sql, std::initializer_list<Value> values = {}) {
    std::int64_t number = 0;
    const auto ran = Run(sql, values, [&](std::size_t, const Row& row) { number = row.Integer(0); });
    if (!ran) return Fail(ran);
    return number;
  }
};

}  // namespace weft::store
