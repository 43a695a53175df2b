#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "base/clock.h"
#include "kube/client.h"
#include "resource/key.h"

namespace weft::kube {

// One replica's view of a Lease. Another's hold is timed from when we saw it change, never from the times in
// it, so clocks need not agree. Used by one thread at a time.
class Lease {
 public:
  Lease(Client client, resource::Key key, std::string identity, std::chrono::seconds duration,
        const Clock& clock);
  ~Lease();

  // Creates, renews or takes over the lease. False when another holds it. No request outlasts `deadline`.
  Result<bool> Claim(Instant deadline, std::stop_token stop = {});
  // Follows another's hold until it is released, or for about as long as it could still last.
  Result<> AwaitChance(std::stop_token stop);
  // Lets a successor start at once. Leaves another's hold alone.
  Result<> Release(Instant deadline);

  [[nodiscard]] const resource::Key& key() const { return key_; }

 private:
  [[nodiscard]] Client Until(Instant deadline) const;
  [[nodiscard]] Collection Leases() const;
  [[nodiscard]] std::string Holder() const;
  // How much longer another may hold it.
  [[nodiscard]] Duration Remaining() const;
  void Observe(Json object);
  Result<> Refresh(Instant deadline, std::stop_token stop);
  Result<> WriteOurs(Instant deadline, std::stop_token stop);

  Client client_;
  resource::Key key_;
  std::string identity_;
  std::chrono::seconds duration_;
  const Clock& clock_;
  std::unique_ptr<Json> seen_;  // Outlives a deletion, which its holder may not have noticed yet.
  bool exists_ = false;
  Instant changed_;
};

}  // namespace weft::kube
