#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/text.h"
#include "e2e/support/corpus.h"
#include "e2e/support/weft.h"
#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::export_e2e {

using namespace test;
using testing::HasSubstr;
namespace fs = std::filesystem;

// Every node of a partition, without what the store adds.
Json NodesOf(const std::string& store, const std::string& partition) {
  return WeftJson(
      {"query",
       fmt::format("path:{} scope:subtree select:path,nodeType,name,description,category,icon,order,content",
                   partition),
       "--store", store});
}

std::set<std::string> NamesIn(const fs::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) names.insert(entry.path().lexically_relative(folder));
  }
  return names;
}

class CorpusRoundTrip : public testing::Test {
 public:
  void TestBody() override {
    std::set<std::string> files;
    std::set<std::string> partitions;
    const std::string expected = Must(ReadFile(corpus_ / "expected.jsonl"));
    for (const auto line : Split(Trim(expected), '\n')) {
      const Json node = Json::parse(line);
      if (node["file"].is_string()) files.insert(node["file"].get<std::string>());
      partitions.insert(P(node["path"].get<std::string>()).Partition().str());
    }
    const Workspace work;
    ASSERT_EQ(Weft({"sync", corpus_ / "meshweaver-samples", "--store", work / "first.db"}).code, 0);
    for (const auto& partition : partitions) {
      const Exit exported = Weft({"export", partition, work / "files", "--store", work / "first.db"});
      ASSERT_EQ(exported.code, 0) << exported.out << exported.err;
    }
    EXPECT_EQ(NamesIn(work / "files"), files);
    ASSERT_EQ(Weft({"sync", work / "files", "--store", work / "second.db"}).code, 0);
    for (const auto& partition : partitions) {
      const Json first = NodesOf(work / "first.db", partition);
      EXPECT_GT(first.size(), 1);
      EXPECT_EQ(Json::diff(first, NodesOf(work / "second.db", partition)), Json::array());
    }
  }

 private:
  const fs::path corpus_ = CorpusFolder();
};

const bool kHasCorpus = RegisterWithCorpus<CorpusRoundTrip>("CorpusExport", "ImportsAgainAsTheSameNodes");

TEST(Export, ALiveEditIsInSyncAgainOnceExportedAndCommitted) {
  const GitRepo repository;
  repository.Commit({{"nodes/Guide.md", "---\nTitle: Guide\n---\n\nOld\n"},
                     {"nodes/Tool.cs", "class Tool;\n"},
                     {"nodes/Hat.yaml", "# Not edited.\nnodeType: Markdown\n"}});
  const Workspace work;
  work.Write(
      {{"tokens.csv", "secret,editor,1,weft:admins\n"},
       {"manifests/source.yaml",
        fmt::format(
            "apiVersion: weft.dev/v1alpha1\nkind: SyncSource\nmetadata: {{name: shop, namespace: shop}}\n"
            "spec: {{url: '{}', path: nodes, partition: Shop, interval: 1s}}\n",
            repository.url())}});
  const Operator weft(
      {"-f", work / "manifests", "--store", work / "mesh.db", "--token-file", work / "tokens.csv"});
  const auto call = [&](const std::string& method, const std::string& path, const std::string& body = {}) {
    return weft.Api(method, "/api/v1/nodes/Shop/" + path, "secret", body);
  };
  const auto preserves = [&](double count) {
    return Eventually([&] { return weft.Metric("weft_open_items", {{"kind", "preserved"}}) == count; });
  };
  ASSERT_TRUE(Eventually([&] { return call("GET", "Guide").status == 200; })) << weft.Log();
  ASSERT_EQ(call("PATCH", "Guide", R"({"content":{"content":"New\n"}})").status, 200);
  ASSERT_EQ(call("PATCH", "Tool", R"({"icon":"wrench"})").status, 200);
  repository.Commit({{"nodes/Later.md", "Later"}});
  ASSERT_TRUE(Eventually([&] { return call("GET", "Later").status == 200; }));
  ASSERT_TRUE(preserves(2));
  const Json before = NodesOf(work / "mesh.db", "Shop");

  const std::vector<std::string> command{"export", "Shop", repository / "nodes", "--store", work / "mesh.db"};
  repository.Write({{"nodes/Guide.md", "An uncommitted draft"}});
  EXPECT_THAT(Weft(command).out,
              testing::HasSubstr("Guide.md has changes that neither the store nor git has"));
  EXPECT_EQ(Must(ReadFile(repository / "nodes/Guide.md")), "An uncommitted draft");
  repository.Git({"checkout", "nodes/Guide.md"});
  const Json report = WeftJson(command);
  EXPECT_EQ(report["written"], 1);
  EXPECT_EQ(repository.Git({"status", "--porcelain"}),
            "M nodes/Guide.md\n D nodes/Tool.cs\n?? nodes/Tool.json");
  repository.Commit();
  EXPECT_TRUE(preserves(0));
  EXPECT_EQ(NodesOf(work / "mesh.db", "Shop"), before);

  repository.Commit({{"nodes/Guide.md", "From git again"}});
  EXPECT_TRUE(Eventually([&] { return call("GET", "Guide").body.contains("From git again"); }));
}

TEST(Export, TheExitCodeSaysWhetherEverythingWasExported) {
  const Workspace work;
  work.Write({{"nodes/Shop/Guide.md", "Old"}});
  const auto run = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--store", work / "mesh.db"});
    return Weft(std::move(arguments));
  };
  ASSERT_EQ(run({"sync", work / "nodes"}).code, 0);
  EXPECT_THAT(run({"export", "shop", work / "nodes"}).out, HasSubstr("Wrote 0 files, left 1 unchanged"));
  work.Write({{"nodes/Shop/Guide.md", "Newer"}});
  EXPECT_EQ(run({"export", "Shop", work / "nodes"}).code, 1);
  EXPECT_EQ(run({"export", "Shop", work / "nodes", "--overwrite"}).code, 0);
  EXPECT_EQ(run({"export", "Absent", work / "nodes"}).code, 1);
  EXPECT_EQ(run({"export", "Shop/Guide", work / "nodes"}).code, 2);
}

}  // namespace weft::export_e2e
