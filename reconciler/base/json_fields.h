#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <type_traits>

#include "base/json.h"
#include "base/names.h"
#include "base/time_text.h"

// A type lists its fields once, in an `EachField(value, field)` that is given one of these two. For source
// files only.
namespace weft {

struct JsonWriter {
  enum class Empty { kWritten, kLeftOut };  // An empty text or list, or false. Nullopt is always left out.

  Json& out;
  Empty empty = Empty::kWritten;
  std::string (*format_time)(WallTime) = FormatTime;

  template <class Value>
  void operator()(const char* name, const Value& value) const {
    if constexpr (std::is_enum_v<Value>) {
      out[name] = NameOf(value);
    } else if (empty == Empty::kWritten || !IsEmpty(value)) {
      out[name] = value;
    }
  }
  template <class Value>
  void operator()(const char* name, const std::optional<Value>& value) const {
    if (value) (*this)(name, *value);
  }
  void operator()(const char* name, const WallTime& time) const { out[name] = format_time(time); }

 private:
  static bool IsEmpty(bool value) { return !value; }
  template <class Value>
  static bool IsEmpty(const Value& value) {
    if constexpr (requires { value.empty(); }) return value.empty();
    return false;
  }
};

// A field that is absent keeps its value, so adding one needs no migration. So does a name or a time that
// cannot be read. Any other value of the wrong kind throws Json::exception.
struct JsonReader {
  const Json& in;

  template <class Value>
  void operator()(const char* name, Value& value) const {
    if (auto read = Read<Value>(name)) value = std::move(*read);
  }
  template <class Value>
  void operator()(const char* name, std::optional<Value>& value) const {
    value = Read<Value>(name);
  }

 private:
  template <class Value>
  std::optional<Value> Read(const char* name) const {
    const auto found = in.find(name);
    if (found == in.end()) return std::nullopt;
    if constexpr (std::is_enum_v<Value>) {
      return FromName<Value>(found->get<std::string>());
    } else if constexpr (std::is_same_v<Value, WallTime>) {
      const auto time = ParseTime(found->get<std::string>());
      return time ? std::optional(*time) : std::nullopt;
    } else {
      return found->template get<Value>();
    }
  }
};

}  // namespace weft
