#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "base/clock.h"
#include "kube/client.h"
#include "resource/feed.h"

namespace weft::kube {

// Sends Events in the background. A resource gets a burst of 25 and then one every five minutes, as in
// client-go; what exceeds that, or a full queue, is dropped. Thread-safe.
class EventRecorder {
 public:
  EventRecorder(Client client, std::string instance, const Clock& clock);

  void Record(const resource::Kind& kind, const resource::Manifest& about, const resource::Event& event);

 private:
  struct Queued {
    std::string_view kind;
    resource::Key key;
    std::string uid;
    resource::Event event;
    WallTime time;
  };

  bool Admit(const std::string& uid);
  void Send(const Queued& queued, std::stop_token stop) const;
  void Run(std::stop_token stop);

  const Client client_;
  const std::string instance_;
  const Clock& clock_;
  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::deque<Queued> queue_;
  std::map<std::string, Instant> refilled_;  // By UID: when its whole burst will be back.
  std::jthread sender_;
};

}  // namespace weft::kube
