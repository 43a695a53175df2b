#pragma once

#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "e2e/support/cluster.h"
#include "resource/sync_source_status.h"
#include "tests/support/expect.h"

namespace weft::test {

// A namespace with the chart installed in it, and a local repository that the operator may read.
class OperatorFixture : public ClusterTest {
 protected:
  void SetUp() override;
  void TearDown() override;

  void Install(const std::string& values = {}) { release_.emplace(cluster(), ns_, values); }
  // Installs the chart first unless the test has.
  Operator& Start(std::vector<std::string> extra = {});

  // Sources are named "name" in the test's namespace, or "namespace/name".
  [[nodiscard]] std::string Target(const std::string& source) const;
  // Follows the repository into a partition of the source's name, with an interval that never comes.
  void Create(const std::string& source, const Json& spec = Json::object(),
              const Json& metadata = Json::object()) const;
  void Patch(const std::string& source, const Json& patch) const;
  void Delete(const std::string& source) const;
  void RequestPass(const std::string& source, const std::string& value) const;
  std::string Kubectl(std::vector<std::string> arguments, const std::string& input = {}) const;

  [[nodiscard]] resource::SyncSourceStatus Status(const std::string& source) const;
  // An empty one when the source does not have it.
  [[nodiscard]] resource::Condition Condition(const std::string& source, const std::string& type) const;
  [[nodiscard]] bool BecomesReadyAt(const std::string& source, const std::string& commit) const;
  // Waits until the source has failed, and gives "Reason: message".
  [[nodiscard]] std::string AwaitFailure(const std::string& source) const;
  [[nodiscard]] bool Stored(const std::string& path) const;

  std::string ns_;
  GitRepo repo_;
  std::string first_commit_ = repo_.Commit({{"Hat.md", "A hat"}, {"Cap.md", "A cap"}});
  std::optional<Release> release_;
  std::vector<std::unique_ptr<Operator>> replicas_;
};

}  // namespace weft::test
