#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "api/api.h"
#include "tests/support/expect.h"
#include "tests/support/test_mesh.h"

namespace weft::test {

// Each token is its user's name, with groups after plus signs. Those that start with "!" name nobody.
class PlainTokens final : public api::TokenSource {
 public:
  Result<std::optional<mesh::Viewer>> Identify(std::string_view token, const std::stop_token&) override {
    if (token.starts_with('!') || token == revoked) return std::nullopt;
    const auto parts = Split(token, '+');
    return mesh::Viewer{std::string(parts.front()), {parts.begin() + 1, parts.end()}};
  }
  std::string revoked;
};

// Sources and Secrets that a test fills in.
class FixedResources final : public resource::Feed, public resource::Secrets {
 public:
  std::map<resource::Key, resource::Manifest> sources;
  Result<std::optional<resource::Secret>> secret;  // The one called shop/hook.
  bool complete = true;

  [[nodiscard]] std::optional<resource::Manifest> Find(const resource::Key& key) const override {
    return sources.contains(key) ? std::optional(sources.at(key)) : std::nullopt;
  }
  [[nodiscard]] bool Complete() const override { return complete; }
  Result<std::optional<resource::Secret>> Get(const resource::Key& key) override {
    return key.str() == "shop/hook" ? secret : std::nullopt;
  }

  [[nodiscard]] std::vector<resource::Key> Keys() const override { return {}; }
  [[nodiscard]] std::optional<std::string> Coverage(std::string_view) const override { return {}; }
  Subscription OnChange(std::function<void(const resource::Key&)>) override { return {}; }
  Result<> WriteStatus(const resource::Manifest&, const Json&) override { return {}; }
  Result<> SetFinalizer(const resource::Manifest&, bool) override { return {}; }
  void Emit(const resource::Manifest&, const resource::Event&) override {}
};

struct Reply : api::Response {
  [[nodiscard]] Json json() const { return Must(ParseJson(body)); }
  // "404 NotFound", or "200".
  [[nodiscard]] std::string outcome() const {
    return std::to_string(status) + (status < 400 ? "" : " " + json()["reason"].get<std::string>());
  }
  [[nodiscard]] std::string header(std::string_view name) const {
    return std::string(api::Request{.headers = headers}.Header(name).value_or(""));
  }
};

// The API on a TestMesh. The user `root` is named with --admin.
class TestApi : public TestMesh {
 public:
  using TestMesh::TestMesh;

  // `line` is "METHOD TARGET". An empty token is none.
  Reply Send(std::string_view line, const std::string& token = "root", std::string body = {},
             api::NamedTexts headers = {}) {
    const auto space = line.find(' ');
    api::Request request{
        .method = std::string(line.substr(0, space)), .headers = std::move(headers), .body = std::move(body)};
    Must(request.SetTarget(line.substr(space + 1)));
    if (!token.empty()) request.headers.emplace_back("Authorization", "Bearer " + token);
    return {api.Handle(request)};
  }
  // What a watch sends up to the end of its snapshot.
  std::string WatchSnapshot(const std::string& query, const std::string& token) {
    std::string text;
    Send("GET /api/v1/watch?q=" + query, token).stream([&](std::string_view part) {
      return !text.append(part).contains("event: synced");
    });
    return text;
  }

  std::shared_ptr<PlainTokens> tokens = std::make_shared<PlainTokens>();
  FixedResources resources;
  std::vector<std::string> passes_requested;
  api::Api api{{.store = faulty,
                .mesh = mesh,
                .clock = clock,
                .metrics = metrics,
                .sources = resources,
                .secrets = resources,
                .request_pass = [this](const resource::Key& key) -> Result<> {
                  passes_requested.push_back(key.str());
                  return {};
                },
                .authenticator = {{tokens}, {"root"}},
                .visit_dwell = {}}};
};

class ApiOnEachStore : public testing::TestWithParam<StoreKind>, public TestApi {
 protected:
  ApiOnEachStore() : TestApi(GetParam()) {}
};

}  // namespace weft::test
