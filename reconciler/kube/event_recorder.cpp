#include "kube/event_recorder.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/digest.h"
#include "base/log.h"
#include "base/pause.h"
#include "base/text.h"
#include "base/time_text.h"

namespace weft::kube {
namespace {

constexpr int kEventBurst = 25;
constexpr auto kEventRefill = std::chrono::minutes(5);
constexpr std::size_t kMaxQueuedEvents = 4096;
constexpr std::size_t kMaxEventMessage = 1000;  // Kubernetes allows 1,024 bytes.
// Keeps a flood of Events from competing with status writes.
constexpr auto kEventSpacing = std::chrono::milliseconds(25);
constexpr int kEventAttempts = 6;

std::string EventName(const std::string& resource) {
  const std::string stem = resource.substr(0, 200);
  return stem.substr(0, stem.find_last_not_of("-.") + 1) + '.' + RandomHex(8);
}

}  // namespace

EventRecorder::EventRecorder(Client client, std::string instance, const Clock& clock)
    : client_(std::move(client)),
      instance_(std::move(instance)),
      clock_(clock),
      sender_([this](std::stop_token stop) { Run(stop); }) {}

bool EventRecorder::Admit(const std::string& uid) {
  const Instant now = clock_.Now();
  if (queue_.empty()) std::erase_if(refilled_, [&](const auto& entry) { return entry.second <= now; });
  Instant& refilled = refilled_[uid];
  const Instant after = std::max(refilled, now) + kEventRefill;
  if (after > now + kEventBurst * kEventRefill) return false;
  refilled = after;
  return true;
}

void EventRecorder::Record(const resource::Kind& kind, const resource::Manifest& about,
                           const resource::Event& event) {
  const std::scoped_lock lock(mutex_);
  if (queue_.size() >= kMaxQueuedEvents || !Admit(about.uid)) return;
  queue_.push_back({kind.name,
                    about.key,
                    about.uid,
                    {event.type, event.reason, Shortened(event.message, kMaxEventMessage)},
                    clock_.WallNow()});
  queued_.notify_one();
}

void EventRecorder::Send(const Queued& queued, std::stop_token stop) const {
  const Json event = {{"metadata", {{"name", EventName(queued.key.name)}}},
                      {"involvedObject",
                       {{"apiVersion", resource::kApiVersion},
                        {"kind", queued.kind},
                        {"namespace", queued.key.ns},
                        {"name", queued.key.name},
                        {"uid", queued.uid}}},
                      {"type", queued.event.type == resource::Event::Type::kWarning ? "Warning" : "Normal"},
                      {"reason", queued.event.reason},
                      {"message", queued.event.message},
                      {"count", 1},
                      {"firstTimestamp", FormatTime(queued.time)},
                      {"lastTimestamp", FormatTime(queued.time)},
                      {"source", {{"component", kFieldManager}}},
                      {"reportingComponent", kFieldManager},
                      {"reportingInstance", instance_}};
  for (int attempt = 1;; ++attempt) {
    const auto created = client_.Create({"v1", "events", queued.key.ns}, event, stop);
    // A conflict means that an earlier attempt arrived.
    if (created || created.error().reason == kConflict || stop.stop_requested()) return;
    if (created.error().reason != kUnavailable || attempt == kEventAttempts) {
      log::Warning("dropped an Event", {{"resource", queued.key.str()}, {"error", created.error().message}});
      return;
    }
    Pause(std::chrono::seconds(attempt), stop);
  }
}

void EventRecorder::Run(std::stop_token stop) {
  do {
    std::unique_lock lock(mutex_);
    if (!queued_.wait(lock, stop, [&] { return !queue_.empty(); })) return;
    const Queued next = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    Send(next, stop);
  } while (Pause(kEventSpacing, stop));
}

}  // namespace weft::kube
