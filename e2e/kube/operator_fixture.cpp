#include "e2e/kube/operator_fixture.h"

#include <iostream>

#include "resource/key.h"

namespace weft::test {

void OperatorFixture::SetUp() {
  ClusterTest::SetUp();
  if (!IsSkipped()) ns_ = cluster().NewNamespace("shop");
}

void OperatorFixture::TearDown() {
  if (!HasFailure()) return;
  for (const auto& replica : replicas_) std::cerr << "A replica's log:\n" << replica->Log();
  std::cerr << DumpJson(cluster().Get(Target("")).at("items")).substr(0, 20000) << '\n';
}

Operator& OperatorFixture::Start(std::vector<std::string> extra) {
  if (!release_) Install();
  extra.push_back("--allow-local=" + repo_.path().string());
  return *replicas_.emplace_back(release_->Start(extra));
}

std::string OperatorFixture::Target(const std::string& source) const {
  const auto key = source.contains('/') ? resource::Key::From(source) : resource::Key{ns_, source};
  return fmt::format("/apis/weft.dev/v1alpha1/namespaces/{}/syncsources/{}", key.ns, key.name);
}

void OperatorFixture::Create(const std::string& source, const Json& spec, const Json& metadata) const {
  const std::string name = resource::Key::From(source).name;
  Json object = {{"apiVersion", "weft.dev/v1alpha1"},
                 {"kind", "SyncSource"},
                 {"metadata", {{"name", name}}},
                 {"spec", {{"url", repo_.url()}, {"partition", name}, {"interval", "1h"}}}};
  object.merge_patch({{"spec", spec}, {"metadata", metadata}});
  const std::string target = Target(source);
  cluster().Must2xx("POST", target.substr(0, target.rfind('/')), object);
}

void OperatorFixture::Patch(const std::string& source, const Json& patch) const {
  cluster().Must2xx("PATCH", Target(source), patch);
}

void OperatorFixture::Delete(const std::string& source) const {
  cluster().Must2xx("DELETE", Target(source), nullptr);
}

void OperatorFixture::RequestPass(const std::string& source, const std::string& value) const {
  Patch(source, {{"metadata", {{"annotations", {{"weft.dev/requested-at", value}}}}}});
}

std::string OperatorFixture::Kubectl(std::vector<std::string> arguments, const std::string& input) const {
  arguments.push_back("--namespace=" + ns_);
  return cluster().Kubectl(std::move(arguments), input);
}

resource::SyncSourceStatus OperatorFixture::Status(const std::string& source) const {
  Json object = cluster().Get(Target(source));
  return resource::ReadSyncSourceStatus(&object["status"]);
}

resource::Condition OperatorFixture::Condition(const std::string& source, const std::string& type) const {
  const auto status = Status(source);
  const resource::Condition* found = resource::FindCondition(status.conditions, type);
  return found ? *found : resource::Condition();
}

bool OperatorFixture::BecomesReadyAt(const std::string& source, const std::string& commit) const {
  return Eventually([&] { return Status(source).baseline == commit && Condition(source, "Ready").status; });
}

std::string OperatorFixture::AwaitFailure(const std::string& source) const {
  EXPECT_TRUE(Eventually([&] {
    return Status(source).outcome == resource::Outcome::kFailed || Condition(source, "Stalled").status;
  })) << source;
  const auto ready = Condition(source, "Ready");
  EXPECT_FALSE(ready.status);
  return ready.reason + ": " + ready.message;
}

bool OperatorFixture::Stored(const std::string& path) const {
  const Exit exit = Weft({"get", path, "--store", release_->store()});
  EXPECT_TRUE(exit.code == 0 || exit.err.contains("there is no node")) << exit.err;
  return exit.code == 0;
}

}  // namespace weft::test
