#include "controller/watch_points.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <deque>
#include <vector>

namespace weft::controller {
namespace {

using std::filesystem::directory_entry;
using std::filesystem::path;
using VisitPoint = std::function<bool(const WatchPoint&)>;

constexpr int kMaxLinkHops = 40;  // As in the kernel.

// What cannot be listed is the business of whoever reads the folder.
void ForEachEntry(const path& folder, const std::function<void(const directory_entry&)>& visit) {
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry(folder, ignored), end; entry != end;
       entry.increment(ignored)) {
    if (!IsUnwatchedName(entry->path().filename().native())) visit(*entry);
  }
}

// Follows `steps` from a folder as the kernel would, and lets `arrive` visit what is at their end, if
// anything.
bool WalkSteps(path at, const path& steps, const VisitPoint& visit,
               const std::function<bool(const path&)>& arrive) {
  std::deque<path> ahead(steps.begin(), steps.end());
  for (int hops = 0; !ahead.empty();) {
    const path step = std::move(ahead.front());
    ahead.pop_front();
    if (step.empty() || step == ".") continue;
    if (step == "/" || step == "..") {
      at = step == "/" ? step : at.parent_path();
      continue;
    }
    if (!visit({at, step})) return false;
    std::error_code error;
    const path target = std::filesystem::read_symlink(at / step, error);
    if (error == std::errc::invalid_argument) {  // It is there, and is no link.
      at /= step;
    } else if (error || ++hops > kMaxLinkHops) {
      return true;
    } else {
      ahead.insert(ahead.begin(), target.begin(), target.end());
    }
  }
  return arrive(at);
}

bool WalkTree(const path& top, const VisitPoint& visit) {
  for (std::vector<path> folders = {top}; !folders.empty();) {
    const path folder = std::move(folders.back());
    folders.pop_back();
    if (!visit({folder})) return false;
    ForEachEntry(folder, [&](const directory_entry& entry) {
      std::error_code ignored;
      if (!entry.is_symlink(ignored) && entry.is_directory(ignored)) folders.push_back(entry);
    });
  }
  return true;
}

bool WalkTopLevel(const path& folder, const VisitPoint& visit) {
  bool going = visit({folder});
  ForEachEntry(folder, [&](const directory_entry& entry) {
    std::error_code ignored;
    if (!going || !entry.is_symlink(ignored)) return;
    going = WalkSteps(folder, entry.path().filename(), visit, [&](const path& end) { return visit({end}); });
  });
  return going;
}

// A folder's own times are left out: they move with entries that do not matter.
std::uint64_t HashMetadata(const path& file) {
  struct stat info = {};
  lstat(file.c_str(), &info);
  if (S_ISDIR(info.st_mode)) info = {.st_ino = info.st_ino, .st_mode = info.st_mode};
  return std::hash<std::string>()(fmt::format("{} {} {} {} {} {}", file.native(), info.st_ino, info.st_mode,
                                              info.st_size, info.st_ctim.tv_sec, info.st_ctim.tv_nsec));
}

}  // namespace

bool ForEachWatchPoint(const path& path, Reach reach, const VisitPoint& visit) {
  std::error_code ignored;
  return WalkSteps("/", std::filesystem::absolute(path, ignored), visit, [&](const auto& end) {
    return reach == Reach::kTree ? WalkTree(end, visit) : WalkTopLevel(end, visit);
  });
}

std::uint64_t Fingerprint(const path& path, Reach reach) {
  std::uint64_t sum = 0;
  ForEachWatchPoint(path, reach, [&](const WatchPoint& point) {
    if (point.entry.empty()) {
      ForEachEntry(point.path, [&](const directory_entry& entry) { sum += HashMetadata(entry); });
    } else {
      sum += HashMetadata(point.path / point.entry);
    }
    return true;
  });
  return sum;
}

}  // namespace weft::controller
