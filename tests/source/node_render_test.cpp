#include "source/node_render.h"

#include <fmt/format.h>

#include "base/yaml.h"
#include "mesh/draft.h"
#include "mesh/json_text.h"
#include "tests/support/expect.h"
#include "tests/support/generators.h"

namespace weft::source::node_render_test {

using namespace test;

mesh::Node NodeOf(const std::string& file, const std::string& text) {
  return Must(NodeFileParser().Parse(file, mesh::Path::Trusted("P/a"), text)).value().node;
}

std::string Rendered(const std::string& file, const std::string& text, const mesh::Node& node) {
  NodeFileParser parser;
  return RenderNodeFile(parser, file, node, text).value();
}

// The file after a merge patch of its node.
std::string Patched(const std::string& file, const std::string& text, std::string_view patch) {
  return Rendered(file, text, Must(Must(mesh::ReadMergePatch(patch))({.node = NodeOf(file, text)})).node);
}

TEST(NodeRender, AnEditOfYamlChangesOnlyItsOwnLines) {
  const std::string text = R"(# The build server.
nodeType: Hosting/Deployment
content:
  pinnedImageTag: 1.10   # ask before a major version
  replicas: 2 # one for each zone

  # Not secrets.
  env: {MODE: "a # b"}  # in flow style
  host: old.example
  volumes:
    # Backed up.
    - name: data
      size: 8Gi # grows
    # Not backed up.
    - name: cache
# The end.
)";
  EXPECT_EQ(Patched("a.yaml", text, R"({"name":"Build","content":{"replicas":3,"env":{"TZ":"UTC"},"host":null,
            "volumes":[{"name":"data","size":"9Gi"},{"name":"cache"},{"name":"logs","size":"1Gi"}]}})"),
            R"(# The build server.
nodeType: Hosting/Deployment
content:
  pinnedImageTag: 1.10   # ask before a major version
  replicas: 3 # one for each zone

  # Not secrets.
  env:  # in flow style
    MODE: 'a # b'
    TZ: UTC
  volumes:
    # Backed up.
    - name: data
      size: 9Gi # grows
    # Not backed up.
    - name: cache
    - name: logs
      size: 1Gi
name: Build
# The end.
)");
}

TEST(NodeRender, ARemovedItemLeavesTheOthersTheirComments) {
  EXPECT_EQ(
      Patched("a.yaml", "nodeType: T\ncontent:\n- a # 1\n- b # 2\n- c # 3\n", R"({"content":["a","c"]})"),
      "nodeType: T\ncontent:\n- a # 1\n- c # 3\n");
}

TEST(NodeRender, AnAliasIsReplacedAndItsAnchorStays) {
  EXPECT_EQ(Patched("a.yaml", "nodeType: T # t\ncontent:\n  a: &x\n    n: 1\n  b: *x\n",
                    R"({"content":{"b":{"n":2}}})"),
            "nodeType: T # t\ncontent:\n  a: &x\n    n: 1\n  b:\n    \"n\": 2\n");
}

TEST(NodeRender, AFileThatIsWrittenAnewHasItsCommentsAtTheTop) {
  EXPECT_EQ(Patched("a.yaml", "# one\n{nodeType: T} # two\n", R"({"name":"b"})"),
            "# one\n# two\nnodeType: T\nname: b\n");
  EXPECT_THAT(
      Patched("a.json", R"({"id":"a", /* one */ "content":{"k":1,"k":2}} // two)", R"({"content":{"k":3}})"),
      testing::StartsWith("/* one */\n// two\n{"));
}

TEST(NodeRender, AnEditOfJsonKeepsItsCommentsAndItsLayout) {
  const std::string text = R"(// A hat.
{
    "id": "a",
    "icon": "hat",
    "content": {
        "price": 1.10, /* in euros */
        "sizes": [1, 2],
        "old": true // since May
    }
}
)";
  EXPECT_EQ(Patched("a.json", text, R"({"icon":null,"content":{"sizes":[1,2,3],"old":false,"new":{"a":1}}})"),
            R"(// A hat.
{
    "id": "a",
    "content": {
        "price": 1.10, /* in euros */
        "sizes": [1, 2, 3],
        "old": false, // since May
        "new": {
          "a": 1
        }
    }
}
)");
}

TEST(NodeRender, AnEditOfFrontMatterKeepsItsCommentsAndItsKeys) {
  EXPECT_EQ(Patched("a.md", "\xef\xbb\xbf---\r\n# Why.\r\ntitle: Old # short\r\ntags: [x]\r\n---\r\nBody\r\n",
                    R"({"name":"New","order":2})"),
            "\xef\xbb\xbf---\r\n# Why.\r\ntitle: New # short\r\ntags: [x]\r\nOrder: 2\r\n---\r\nBody\r\n");
}

// Changes, adds or removes values here and there.
Json Mutated(Json value) {
  if (!value.is_structured() || *rc::gen::inRange(0, 8) == 0)
    return *rc::gen::arbitrary<bool>() ? PickJson() : value;
  Json changed = value.is_object() ? Json::object() : Json::array();
  for (const auto& item : value.items()) {
    if (*rc::gen::inRange(0, 5) == 0) continue;
    (value.is_object() ? changed[item.key()] : changed.emplace_back()) = Mutated(item.value());
  }
  if (*rc::gen::arbitrary<bool>())
    (value.is_object() ? changed["added"] : changed.emplace_back()) = PickJson();
  return changed;
}

TEST(NodeRender, NoEditOfContentLosesACommentBesideIt) {
  EXPECT_TRUE(rc::check([] {
    const Json before{{"a", PickJson()}, {"b", Json::array({PickJson(), PickJson()})}};
    const Json after = Mutated(before);
    for (const auto& [file, text] :
         {std::pair{"a.yaml",
                    fmt::format("# first\n{}nodeType: T # last\n", DumpYaml({{"content", before}}))},
          {"a.json", fmt::format("// first\n{{\n  \"content\": {},\n  \"id\": 1 // last\n}}\n",
                                 mesh::IndentedJson(DumpJson(before), "\n  "))}}) {
      mesh::Node node = NodeOf(file, text);
      node.content = after.is_null() ? "" : DumpJson(after);
      const std::string edited = Rendered(file, text, node);
      RC_LOG() << text << "becomes\n" << edited;
      RC_ASSERT(edited.contains(" first\n") &&
                (edited.contains("T # last\n") || edited.contains("1 // last\n")));
    }
  }));
}

}  // namespace weft::source::node_render_test
