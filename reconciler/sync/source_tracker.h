#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "resource/reconciler.h"
#include "sync/progress.h"

namespace weft::sync {

// Which sources have been asked for what, and how far they have come. It is where other threads meet the
// reconciler.
class SourceTracker final : public SourceProgress {
 public:
  explicit SourceTracker(resource::Wake wake) : wake_(std::move(wake)) {}

  [[nodiscard]] bool Busy(std::string_view ns) const override;
  Ticket RequestPass(const resource::Key& source) override;
  [[nodiscard]] Standing StandingOf(const resource::Key& source, Ticket ticket) const override;
  [[nodiscard]] Subscription OnProgress(std::function<void(const resource::Key&)> listener) override {
    return listeners_.Add(std::move(listener));
  }

  // Its resource has appeared, changed or gone.
  void Changed(const resource::Key& source);
  // Something in the store may let it close an open item, which needs no fetch.
  void Stir(const resource::Key& source);
  void StirAll();
  bool TakeStirred(const resource::Key& source);

  // Whether a request has come since the last fetch started.
  [[nodiscard]] bool Requested(const resource::Key& source) const;
  // A fetch starts, and answers every request so far.
  void Started(const resource::Key& source);
  void Finished(const resource::Key& source, const Result<std::string>& revision);
  // It is suspended or stalled: no pass will come, and nobody should wait for one.
  void Halted(const resource::Key& source, const std::optional<Error>& stalled);
  void Gone(const resource::Key& source);

  [[nodiscard]] bool AnyWorking() const;

 private:
  struct Track {
    Ticket requested = 0;
    Ticket started = 0;
    Ticket synced = 0;
    std::string revision;
    std::optional<Error> failure;
    bool working = false;
    bool suspended = false;
    bool stirred = false;
  };
  void Update(const resource::Key& source, const std::function<void(Track&)>& change);

  const resource::Wake wake_;
  Listeners<const resource::Key&> listeners_;
  mutable std::mutex mutex_;
  std::map<resource::Key, Track> tracks_;
  Ticket last_ticket_ = 0;
};

}  // namespace weft::sync
