#include <nlohmann/json.hpp>

#include "e2e/support/weft.h"
#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::test::released_store_test {
namespace {

TEST(ReleasedStore, OpensWholeAndGoesOnWhereItLeftOff) {
  const Workspace work;
  const std::string store = work / "mesh.db";
  Sh({"sqlite3", store}, Must(ReadFile("e2e/sync/store-0.1.0.sql")));

  const Json all = WeftJson({"status", "--store", store});
  EXPECT_EQ(all["sources"].size(), 4);
  EXPECT_EQ(all["actions"][1]["status"]["reason"], "NoRecord");
  EXPECT_EQ(WeftJson({"status", "shop", "--store", store})["history"][1]["blocked"]["count"], 3);
  EXPECT_EQ(WeftJson({"get", "Shop/Items/Kettle", "--store", store})["content"]["price"], 34.5);
  const Json items = WeftJson({"status", "extra", "--store", store})["openItems"];
  EXPECT_EQ(items["blocked"], Json::parse(R"([{"path": "Extra/waiting", "type": "Later/Type"}])"));
  EXPECT_EQ(items["invalid"][0]["file"], "broken.json");

  work.Write({{"extra/waiting.yaml", "nodeType: Later/Type\n"},
              {"extra/page.md", "A page.\n"},
              {"types/Later/Type.yaml", "nodeType: NodeType\n"}});
  Weft({"sync", work / "types", "--store", store});
  const Json report =
      WeftJson({"sync", work / "extra", "--partition", "Extra", "--name", "demo/extra", "--store", store});
  EXPECT_EQ(report["outcome"], "Imported");
  EXPECT_EQ(report["created"], 1);
  EXPECT_EQ(report["unchanged"], 2);
}

}  // namespace
}  // namespace weft::test::released_store_test
