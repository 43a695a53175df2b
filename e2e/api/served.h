#pragma once

#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "e2e/support/weft.h"
#include "tests/support/expect.h"
#include "tests/support/raw_client.h"
#include "tests/support/stores.h"
#include "tests/support/workspace.h"

namespace weft::test {

inline std::string GrantFile(std::string_view subject, std::string_view role) {
  return fmt::format("nodeType: AccessAssignment\ncontent: {{accessObject: '{}', roles: [{{role: {}}}]}}\n",
                     subject, role);
}

// `weft run` with one git source, shop/catalog, which only a webhook makes fetch again. Each user's token is
// their name, and `root` is an admin.
class Served : public testing::Test {
 protected:
  explicit Served(StoreKind kind = StoreKind::kSqlite) : store_(kind) {}
  void TearDown() override {
    if (HasFailure() && weft_) std::cerr << weft_->Log();
  }

  // `spec` is more fields of the source, each after a comma.
  void Start(const Files& files, const std::string& spec = {}, std::vector<std::string> arguments = {}) {
    const std::string commit = repo_.Commit(files);
    std::string tokens;
    for (const auto* user : {"root", "editor", "viewer", "stranger"})
      tokens += fmt::format("{0},{0},{0}\n", user);
    folder_.Write({{"tokens.csv", tokens},
                   {"manifests/source.yaml", fmt::format(R"(
apiVersion: weft.dev/v1alpha1
kind: SyncSource
metadata: {{name: catalog, namespace: shop}}
spec: {{url: "{}", interval: 1h, webhookSecretRef: {{name: hook}}{}}}
---
apiVersion: v1
kind: Secret
metadata: {{name: hook, namespace: shop}}
stringData: {{token: Jefe}}
)",
                                                         repo_.url(), spec)}});
    arguments.insert(arguments.end(), {"-f", folder_ / "manifests", "--store", store_.location(),
                                       "--token-file", folder_ / "tokens.csv", "--admin", "root"});
    weft_ = std::make_unique<Operator>(std::move(arguments));
    AwaitBaseline(commit);
  }

  // Commits, and waits until that is imported.
  void Push(const Files& files) {
    const std::string commit = repo_.Commit(files);
    ASSERT_EQ(weft_->Api("POST", "/hooks/shop/catalog", "", "{}", {{"X-Gitlab-Token", "Jefe"}}).status, 202);
    AwaitBaseline(commit);
  }
  void AwaitBaseline(const std::string& commit) {
    ASSERT_TRUE(Eventually([&] {
      return weft_->Api("GET", "/api/v1/sources/shop/catalog", "root")
          .body.contains(R"("baseline":")" + commit);
    })) << Source();
  }

  Json Source() { return Admin("sources/shop/catalog"); }
  Json Admin(const std::string& route) {
    return ParseJson(weft_->Api("GET", "/api/v1/" + route, "root").body).value_or(Json());
  }
  int Node(const std::string& method, const std::string& path, const std::string& user,
           const std::string& body = {}) {
    return weft_->Api(method, "/api/v1/nodes/" + path, user, body).status;
  }
  RawClient Watch(const std::string& query, const std::string& user) {
    return RawClient(
        weft_->api_port(),
        fmt::format("GET /api/v1/watch?q={} HTTP/1.1\r\nAuthorization: Bearer {}\r\n\r\n", query, user));
  }

  GitRepo repo_;
  Workspace folder_;
  TestStore store_;
  std::unique_ptr<Operator> weft_;
};

class ServedFromEachStore : public Served, public testing::WithParamInterface<StoreKind> {
 protected:
  ServedFromEachStore() : Served(GetParam()) {}
};

}  // namespace weft::test
