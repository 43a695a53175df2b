#include "kube/watcher.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>
#include <utility>

#include "base/log.h"
#include "base/pause.h"

namespace weft::kube {
namespace {

constexpr auto kWatchLength = std::chrono::minutes(4);
constexpr auto kFirstRetry = std::chrono::milliseconds(100);
constexpr int kMaxDoublings = 7;

// Up to a quarter longer, so that watchers that began together do not stay in step.
Duration Spread(Duration length) {
  std::random_device random;
  return length + Duration(std::uniform_int_distribution<Duration::rep>(0, length.count() / 4)(random));
}

}  // namespace

Result<> Watcher::List(std::stop_token stop) {
  sink_.Begin();
  const auto version =
      client_.ForEach(collection_, selector_, [&](Json& object) { sink_.Listed(object); }, stop);
  if (!version) return Fail(version);
  version_ = *version;
  sink_.Commit();
  return {};
}

Result<> Watcher::Watch(std::stop_token stop) {
  // A watch from a version that the server has never reached is silent until it ends, so only an event or a
  // bookmark gives a version to go on from.
  const std::string from = std::exchange(version_, {});
  const auto visit = [&](std::string_view type, Json& object) {
    faults_ = 0;
    version_ = TextAt(object, "/metadata/resourceVersion");
    if (type == "ADDED" || type == "MODIFIED") sink_.Changed(object);
    if (type == "DELETED") sink_.Removed(object);
  };
  const auto length = std::chrono::floor<std::chrono::seconds>(Spread(kWatchLength));
  return client_.Watch(collection_, {.labels = selector_}, from, length, visit, stop);
}

Result<> Watcher::Step(std::stop_token stop) {
  auto stepped = version_.empty() ? List(stop) : Watch(stop);
  if (stepped || stepped.error().reason == kCancelled) return stepped;
  version_.clear();
  ++faults_;
  sink_.Failed(stepped.error());
  return stepped;
}

void Watcher::Run(std::stop_token stop) {
  while (!stop.stop_requested()) {
    const auto stepped = Step(stop);
    if (stepped) {
      // A server that ends each watch at once must not be asked in a tight loop.
      if (version_.empty()) Pause(std::chrono::seconds(1), stop);
    } else if (stepped.error().reason != kCancelled) {
      log::Write(stepped.error().reason == kExpired ? log::Level::kInfo : log::Level::kWarning,
                 "cannot follow resources; listing them again",
                 {{"resource", collection_.plural},
                  {"namespace", collection_.ns},
                  {"error", stepped.error().message}});
      Pause(Spread(kFirstRetry * (1 << std::min(faults_ - 1, kMaxDoublings))), stop);
    }
  }
}

}  // namespace weft::kube
