#include "tests/action/rig.h"

#include <fmt/format.h>

#include <atomic>

#include "base/log.h"
#include "mesh/ownership.h"
#include "mesh/records.h"
#include "mesh/writer.h"
#include "tests/support/store_writes.h"

namespace weft::test {

using resource::Key;

action::Grants GrantsOf(const std::vector<std::string>& pairs) { return Must(action::Grants::Parse(pairs)); }

ActionRig::ActionRig() : options_{.grants = GrantsOf({"shop=shop"}), .cluster = kube::Client(cluster_)} {
  log::SetLevel(log::Level::kError);
  Own("Deployments", "shop/records");
  Restart();
}

void ActionRig::Restart() {
  reconciler_.reset();
  timers_.clear();
  while (TakeWoken()) continue;
  reconciler_ = std::make_unique<action::ActionReconciler>(
      feed_, action::RecordSources{store_, index_, mesh_, changes_, sources_}, options_, clock_, registry_,
      [this](const Key& key) { Wake(key); });
}

void ActionRig::Wake(const Key& key) {
  const std::scoped_lock lock(mutex_);
  if (queued_.insert(key).second) youngest_first_ ? woken_.push_front(key) : woken_.push_back(key);
}

std::optional<Key> ActionRig::TakeWoken() {
  const std::scoped_lock lock(mutex_);
  if (woken_.empty()) return std::nullopt;
  const Key key = woken_.front();
  woken_.pop_front();
  queued_.erase(key);
  return key;
}

void ActionRig::Settle() {
  while (const auto key = TakeWoken()) {
    ++reconciles_;
    timers_.erase(*key);
    const resource::Next next = reconciler_->Reconcile(*key, {});
    if (const auto* later = std::get_if<resource::RunAfter>(&next))
      timers_[*key] = clock_.Now() + later->delay;
    if (std::holds_alternative<resource::Retry>(next)) timers_[*key] = clock_.Now() + std::chrono::seconds(1);
  }
}

void ActionRig::Elapse(Duration span) {
  const Instant end = clock_.Now() + span;
  do {
    Settle();
    Instant next = end;
    for (const auto& [key, due] : timers_) next = std::min(next, due);
    clock_.Advance(next - clock_.Now());
    for (const auto& [key, due] : timers_) {
      if (due <= next) Wake(key);
    }
  } while (clock_.Now() < end);
  Settle();
}

Key ActionRig::KeyOf(const std::string& name) {
  return Key::From(name.contains('/') ? name : "shop/" + name);
}

void ActionRig::Add(const std::string& name, const std::string& spec) {
  resource::Manifest manifest = ActionManifest("spec: {" + spec + "}");
  manifest.key = KeyOf(name);
  manifest.uid = fmt::format("uid-{}", ++added_);
  manifest.created = clock_.WallNow();
  feed_.Edit(manifest.key, manifest);
}

resource::InstanceActionStatus ActionRig::Act(const std::string& name, const std::string& spec) {
  Add(name, spec);
  Settle();
  return StatusOf(name);
}

resource::InstanceActionStatus ActionRig::StatusOf(const std::string& name) const {
  return resource::ReadInstanceActionStatus(feed_.manifests.at(KeyOf(name)).status.get());
}

std::string ActionRig::State(const resource::InstanceActionStatus& status) {
  return fmt::format("{} {}", NameOf(status.phase), status.reason);
}

std::string ActionRig::StateOf(const std::string& name) const { return State(StatusOf(name)); }

void ActionRig::Own(const std::string& partition, const std::string& source) {
  const auto transaction = BeginWith(*real_store_);
  Must(mesh::SetOwner(*transaction, P(partition), mesh::Ownership{Key::From(source)}));
  Must(transaction->Commit({}));
}

void ActionRig::WriteNodes(const std::function<void(mesh::Transaction&)>& write) {
  std::atomic<bool> told = false;
  const auto listening = changes_.OnChanges([&](const auto& set) { told = told || !set.changes.empty(); });
  write(*BeginWith(*real_store_));
  ASSERT_TRUE(Eventually([&] { return told.load(); }));
}

void ActionRig::PutRecords(const std::vector<std::string>& paths, const std::string& content) {
  WriteNodes([&](mesh::Transaction& transaction) {
    std::vector<mesh::Path> places;
    for (const auto& path : paths) places.push_back(P(path));
    const auto stored = Must(transaction.Get(places));
    std::vector<mesh::Write> batch;
    for (std::size_t i = 0; i < places.size(); ++i) {
      batch.push_back({.node = {.path = places[i], .type = P(action::kRecordType), .content = content},
                       .stored = stored[i] ? &*stored[i] : nullptr,
                       .origin = mesh::Origin{KeyOf("records"), paths[i] + ".yaml"}});
    }
    mesh::Writer writer(transaction, builtin_, mesh::Writer::Role::kImport, "test", clock_.WallNow());
    Must(writer.Upsert(batch));
    Must(writer.Commit());
  });
}

void ActionRig::PutRecord(const std::string& path, const Json& changes) {
  Json content = Json::parse(kPlainRecord);
  content.merge_patch(changes);
  PutRecords({path}, DumpJson(content));
}

void ActionRig::DeleteRecord(const std::string& path) {
  WriteNodes([&](mesh::Transaction& transaction) {
    Must(transaction.Delete(std::vector{P(path)}));
    Must(transaction.Commit({.changes = {{mesh::Change::Kind::kDeleted, P(path)}}}));
  });
}

}  // namespace weft::test
