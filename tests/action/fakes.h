#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kube/transport.h"
#include "mesh/reads.h"
#include "resource/feed.h"
#include "sync/progress.h"

// For one thread. They exist to inject faults; e2e/actions has the real feeds, sources and API server.
namespace weft::test {

// A manifest whose document is this YAML.
resource::Manifest ActionManifest(const std::string& yaml);

class MemoryFeed final : public resource::Feed {
 public:
  // Changes the resources, and tells the listeners.
  void Edit(const resource::Key& key, const std::optional<resource::Manifest>& manifest);

  [[nodiscard]] std::optional<resource::Manifest> Find(const resource::Key& key) const override;
  [[nodiscard]] std::vector<resource::Key> Keys() const override;
  [[nodiscard]] bool Complete() const override { return complete; }
  [[nodiscard]] std::optional<std::string> Coverage(std::string_view) const override { return coverage; }
  [[nodiscard]] Subscription OnChange(std::function<void(const resource::Key&)> listener) override {
    return listeners_.Add(std::move(listener));
  }
  Result<> WriteStatus(const resource::Manifest& manifest, const Json& status) override;
  Result<> SetFinalizer(const resource::Manifest&, bool) override { return {}; }
  void Emit(const resource::Manifest& manifest, const resource::Event& event) override {
    events.push_back(manifest.key.name + ' ' + event.reason);
  }

  std::map<resource::Key, resource::Manifest> manifests;
  std::vector<std::string> events;
  bool complete = true;
  std::string coverage = "memory";
  int status_writes = 0;
  std::function<void()> before_status_write = [] {};

 private:
  Listeners<const resource::Key&> listeners_;
};

// Sources whose passes succeed at once, unless the test says otherwise.
class ScriptedSources final : public sync::SourceProgress {
 public:
  [[nodiscard]] bool Busy(std::string_view ns) const override { return busy.contains(ns); }
  Ticket RequestPass(const resource::Key& source) override {
    requests.push_back(source.str());
    return requests.size();
  }
  [[nodiscard]] Standing StandingOf(const resource::Key&, Ticket) const override { return standing; }
  [[nodiscard]] Subscription OnProgress(std::function<void(const resource::Key&)> listener) override {
    return listeners.Add(std::move(listener));
  }

  std::set<std::string, std::less<>> busy;
  Standing standing = Synced{"rev-1"};
  std::vector<std::string> requests;
  Listeners<const resource::Key&> listeners;
};

// The real index, made to lag, fail or stay silent.
class FaultyIndex final : public mesh::Index {
 public:
  explicit FaultyIndex(mesh::Index& real) : real_(real) {}
  [[nodiscard]] Subscription Ask(const mesh::Viewer& viewer, const mesh::Query& query,
                                 Answer answer) override;
  // Answers the questions that met silence and are still open.
  void Speak();

  std::set<mesh::Path> not_seen_yet;
  std::optional<mesh::Path> still_listed;
  std::optional<mesh::Scope> failing;  // Queries of this scope fail,
  std::optional<mesh::Scope> silent;   // and those of this one get no answer.
  std::vector<std::string> asked;

 private:
  mesh::Index& real_;
  std::vector<std::weak_ptr<std::function<void()>>> held_;
};

// Keeps objects by "plural/name", whatever their namespace. Rollouts finish at once unless `stuck`.
class MemoryCluster final : public kube::Transport {
 public:
  Result<kube::Response> Send(const kube::Request& request, std::stop_token stop) override;

  std::map<std::string, Json> objects;
  bool stuck = false;
  int requests = 0;
  std::vector<std::string> writes;  // "PATCH deployments/build", dry runs aside.
  std::function<std::optional<int>(const kube::Request&)> refuse = [](auto&) { return std::nullopt; };
  std::function<void()> after_write = [] {};

 private:
  [[nodiscard]] Json Shown(Json object) const;
  Json Patched(const std::string& id, const kube::Request& request);
  int uids_ = 0;
};

}  // namespace weft::test
