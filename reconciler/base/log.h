#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>

namespace weft::log {

enum class Level { kDebug, kInfo, kWarning, kError };

struct Field {
  Field(std::string_view key, std::string_view text) : key(key), value(text) {}
  Field(std::string_view key, std::integral auto number)
      : key(key), value(std::to_string(number)), is_number(true) {}

  std::string_view key;
  std::string value;
  bool is_number = false;
};
using Fields = std::initializer_list<Field>;

// Logs go to stderr: text on a terminal, JSON otherwise. The message is a constant; what varies is a field.
void Write(Level level, std::string_view message, Fields fields);
void SetLevel(Level level);

inline void Debug(std::string_view message, Fields fields = {}) { Write(Level::kDebug, message, fields); }
inline void Info(std::string_view message, Fields fields = {}) { Write(Level::kInfo, message, fields); }
inline void Warning(std::string_view message, Fields fields = {}) { Write(Level::kWarning, message, fields); }
inline void Error(std::string_view message, Fields fields = {}) { Write(Level::kError, message, fields); }

}  // namespace weft::log
