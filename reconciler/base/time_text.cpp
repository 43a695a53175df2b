#include "base/time_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>

#include "base/text.h"

namespace weft {
namespace {

using namespace std::chrono_literals;

struct DurationUnit {
  std::string_view name;
  Duration length;
};
constexpr std::array<DurationUnit, 6> kDurationUnits{
    {{"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}, {"us", 1us}, {"ns", 1ns}}};

std::string FormatSeconds(WallTime time) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  std::tm t{};
  gmtime_r(&seconds, &t);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", t.tm_year + 1900, t.tm_mon + 1, t.tm_mday,
                     t.tm_hour, t.tm_min, t.tm_sec);
}

}  // namespace

Result<Duration> ParseDuration(std::string_view text) {
  constexpr Duration kLongest = 24h * 3650;
  std::string_view rest = Trim(text);
  long double total = 0;  // A double would round the nanoseconds of anything over a hundred days.
  do {
    const auto digits = TakeWhile(rest, "0123456789.");
    const auto unit = std::ranges::find(kDurationUnits, TakeWhile(rest, "hmsun"), &DurationUnit::name);
    double count = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), count);
    if (error != std::errc() || end != digits.end() || unit == kDurationUnits.end()) {
      return Fail(kInvalidField, Quoted(text) + " is not a duration such as 30s, 5m or 1h30m");
    }
    total += static_cast<long double>(count) * unit->length.count();
  } while (!rest.empty());
  if (total > kLongest.count()) {
    return Fail(kInvalidField, Quoted(text) + " is longer than ten years");
  }
  return Duration(std::llround(total));
}

std::string FormatDuration(Duration duration) {
  std::string text;
  for (const auto& unit : kDurationUnits) {
    if (duration < unit.length) continue;
    text += fmt::format("{}{}", duration / unit.length, unit.name);
    duration %= unit.length;
  }
  return text.empty() ? "0s" : text;
}

Result<WallTime> ParseTime(std::string_view text) {
  const auto malformed = [&] {
    return Fail(kInvalidField, Quoted(text) + " is not a time with a zone, such as 2027-01-31T18:00:00Z");
  };
  std::string folded = FoldCase(Trim(text));
  if (folded.size() > 10 && folded[10] == ' ') folded[10] = 't';
  std::tm t{};
  const char* end = strptime(folded.c_str(), "%Y-%m-%dt%H:%M:%S", &t);
  if (end != folded.c_str() + std::string_view("0000-00-00t00:00:00").size()) return malformed();
  const auto date = std::chrono::year(t.tm_year + 1900) / (t.tm_mon + 1) / t.tm_mday;
  if (!date.ok() || t.tm_sec > 59) return malformed();
  WallTime time = std::chrono::sys_days(date) + t.tm_hour * 1h + t.tm_min * 1min + t.tm_sec * 1s;

  std::string_view rest(end, folded.c_str() + folded.size());
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    std::string micros(TakeWhile(rest, "0123456789"));
    if (micros.empty()) return malformed();
    micros.resize(6, '0');
    time += std::stoi(micros) * 1us;
  }
  if (rest == "z") return time;
  if (rest.size() != std::string_view("+00:00").size()) return malformed();
  if (strptime(rest.data(), "%z", &t) != rest.end() || std::abs(t.tm_gmtoff) * 1s >= 24h) return malformed();
  time -= t.tm_gmtoff * 1s;
  // What is stored is in UTC, and has to be read back.
  const auto year = std::chrono::year_month_day(std::chrono::floor<std::chrono::days>(time)).year();
  if (year < 0y || year > 9999y) return malformed();
  return time;
}

std::string FormatTime(WallTime time) { return FormatSeconds(time) + "Z"; }

std::string FormatMicroTime(WallTime time) {
  const auto fraction = time - std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{}.{:06}Z", FormatSeconds(time), fraction.count());
}

}  // namespace weft
