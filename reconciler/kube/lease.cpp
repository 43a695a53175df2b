#include "kube/lease.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/pause.h"
#include "base/time_text.h"

namespace weft::kube {

Lease::Lease(Client client, resource::Key key, std::string identity, std::chrono::seconds duration,
             const Clock& clock)
    : client_(std::move(client)),
      key_(std::move(key)),
      identity_(std::move(identity)),
      duration_(duration),
      clock_(clock),
      seen_(std::make_unique<Json>(Json{{"spec", Json::object()}})) {}

Lease::~Lease() = default;

Client Lease::Until(Instant deadline) const { return client_.WithTimeout(deadline - clock_.Now()); }

Collection Lease::Leases() const { return {"coordination.k8s.io/v1", "leases", key_.ns}; }

std::string Lease::Holder() const { return TextAt(*seen_, "/spec/holderIdentity"); }

Duration Lease::Remaining() const {
  if (Holder().empty() || Holder() == identity_) return Duration::zero();
  const std::chrono::seconds promised(seen_->at("spec").value("leaseDurationSeconds", duration_.count()));
  return changed_ + promised - clock_.Now();
}

void Lease::Observe(Json object) {
  if (!object["spec"].is_object()) object["spec"] = Json::object();
  if (object["spec"] != seen_->at("spec")) changed_ = clock_.Now();
  *seen_ = std::move(object);
  exists_ = true;
}

Result<> Lease::Refresh(Instant deadline, std::stop_token stop) {
  auto object = Until(deadline).Get(Leases(), key_.name, stop);
  if (!object) return Fail(object);
  if (*object) {
    Observe(std::move(**object));
  } else if (std::exchange(exists_, false)) {
    changed_ = clock_.Now();  // It may have been renewed since we last looked.
  }
  return {};
}

Result<> Lease::WriteOurs(Instant deadline, std::stop_token stop) {
  Json object = *seen_;
  if (!exists_) object["metadata"] = {{"name", key_.name}};
  Json& spec = object["spec"];
  spec["renewTime"] = FormatMicroTime(clock_.WallNow());
  spec["leaseDurationSeconds"] = duration_.count();
  if (Holder() != identity_) {
    spec["holderIdentity"] = identity_;
    spec["acquireTime"] = spec["renewTime"];
    spec["leaseTransitions"] = spec.value("leaseTransitions", -1) + 1;
  }
  auto written = exists_ ? Until(deadline).Update(Leases(), key_.name, object, stop)
                         : Until(deadline).Create(Leases(), object, stop);
  if (!written) return Fail(written);
  Observe(std::move(*written));
  return {};
}

Result<bool> Lease::Claim(Instant deadline, std::stop_token stop) {
  // A renewal is one request, since the version in it proves that nobody came between.
  if (exists_ && Holder() == identity_ && WriteOurs(deadline, stop)) return true;
  if (const auto read = Refresh(deadline, stop); !read) return Fail(read);
  if (Remaining() > Duration::zero()) return false;
  const auto written = WriteOurs(deadline, stop);
  if (!written && written.error().reason != kConflict) return Fail(written);
  if (written) return true;
  // The write that came between may be an earlier one of ours, whose answer was lost.
  if (Holder() == identity_) return Fail(written);
  return false;
}

Result<> Lease::AwaitChance(std::stop_token stop) {
  const auto whole_seconds = std::chrono::floor<std::chrono::seconds>(Remaining());
  if (!exists_ || whole_seconds.count() < 1) {
    Pause(std::min<Duration>(Remaining(), std::chrono::seconds(1)), stop);
    return {};
  }
  std::stop_source enough;
  const std::stop_callback on_stop(stop, [&] { enough.request_stop(); });
  const auto visit = [&](std::string_view type, Json& object) {
    if (type == "MODIFIED") Observe(std::move(object));
    if (type == "DELETED" || Holder().empty()) enough.request_stop();
  };
  const auto watched = client_.WithTimeout(std::chrono::seconds(1))
                           .Watch(Leases(), {.name = key_.name}, TextAt(*seen_, "/metadata/resourceVersion"),
                                  whole_seconds, visit, enough.get_token());
  return enough.stop_requested() ? Result<>() : watched;
}

Result<> Lease::Release(Instant deadline) {
  while (true) {
    if (auto read = Refresh(deadline, {}); !read) return read;
    if (!exists_ || Holder() != identity_) return {};
    Json object = *seen_;
    object["spec"]["holderIdentity"] = "";
    auto written = Until(deadline).Update(Leases(), key_.name, object);
    if (written) {
      Observe(std::move(*written));
      return {};
    }
    if (written.error().reason != kConflict || clock_.Now() >= deadline) return Fail(written);
  }
}

}  // namespace weft::kube
