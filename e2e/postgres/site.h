#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "e2e/support/weft.h"
#include "store/postgres/connection.h"
#include "tests/support/postgres.h"
#include "tests/support/stores.h"
#include "tests/support/workspace.h"

namespace weft::test {

inline const std::string kRootToken = "root-token";

// An administrator's request for a node.
HttpAnswer CallNode(const Operator& weft, const std::string& method, const std::string& path,
                    const std::string& body = {});
// A node's name, or the status of an answer that has none.
std::string NameThrough(const Operator& weft, const std::string& path);
[[nodiscard]] bool GetsName(const Operator& weft, const std::string& path, const std::string& name);
std::string NodeFile(const std::string& name, const std::string& type = "Markdown");

// A store, and a folder of manifests for the operators that use it.
class Site {
 public:
  explicit Site(StoreKind kind = StoreKind::kPostgres);

  // Follows a repository into a partition of the source's name. Its webhook takes kRootToken.
  void AddSource(const std::string& name, const std::string& url, const std::string& interval) const;
  [[nodiscard]] std::unique_ptr<Operator> Start() const { return StartIn("manifests"); }
  // One without sources. Start it first, since it would take the others' sources for deleted.
  [[nodiscard]] std::unique_ptr<Operator> StartServing() const { return StartIn("none"); }
  [[nodiscard]] const std::string& location() const { return location_; }
  [[nodiscard]] std::string Baseline(const std::string& source) const;

 private:
  [[nodiscard]] std::unique_ptr<Operator> StartIn(const std::string& manifests) const;

  Workspace folder_;
  std::string location_;
};

std::string BaselineIn(const std::string& location, const std::string& source);

// While it lives, transactions wait at their first write to a node: the way to hold a pass in its middle.
class WriteBarrier {
 public:
  explicit WriteBarrier(const std::string& url);
  // Waits until that many transactions wait for a lock, this one or each other's.
  [[nodiscard]] bool Holds(int transactions) const;

 private:
  store::PostgresAddress address_;
  std::unique_ptr<store::PostgresConnection> connection_;
};

class NeedsPostgres : public testing::Test {
 protected:
  void SetUp() override {
    if (!PostgresServer::Installed()) GTEST_SKIP() << PostgresServer::kHowToInstall;
  }
  static PostgresServer& server() { return PostgresServer::Shared(); }
};

}  // namespace weft::test
