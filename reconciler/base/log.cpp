#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <unistd.h>

#include <array>

#include "base/json.h"
#include "base/text.h"

namespace weft::log {
namespace {

bool OnTerminal() {
  static const bool on_terminal = isatty(STDERR_FILENO) != 0;
  return on_terminal;
}

spdlog::logger& Logger() {
  static spdlog::logger logger = [] {
    spdlog::logger made("weft", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    if (OnTerminal()) {
      made.set_pattern("%T %^%-7l%$ %v");
    } else {
      made.set_pattern(R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l",%v})", spdlog::pattern_time_type::utc);
    }
    return made;
  }();
  return logger;
}

spdlog::level::level_enum SpdlogLevel(Level level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                               spdlog::level::err};
  return kLevels[static_cast<std::size_t>(level)];
}

}  // namespace

void Write(Level level, std::string_view message, Fields fields) {
  if (!Logger().should_log(SpdlogLevel(level))) return;
  std::string line = OnTerminal() ? Printable(message) : "\"msg\":" + JsonString(message);
  for (const Field& field : fields) {
    if (OnTerminal()) {
      const bool bare = !field.value.empty() && field.value.find(' ') == std::string::npos;
      line += fmt::format(" {0}={1}{2}{1}", field.key, bare ? "" : "\"", Printable(field.value));
    } else {
      line += fmt::format(",\"{}\":{}", field.key, field.is_number ? field.value : JsonString(field.value));
    }
  }
  Logger().log(SpdlogLevel(level), spdlog::string_view_t(line));
}

void SetLevel(Level level) { Logger().set_level(SpdlogLevel(level)); }

}  // namespace weft::log
