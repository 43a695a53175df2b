#include "controller/manifest_files.h"

#include <sys/stat.h>

#include "resource/instance_action.h"
#include "resource/sync_source.h"
#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::controller::manifest_files_test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kHeader = "apiVersion: weft.dev/v1alpha1\nkind: SyncSource\n";
const std::string kSecretHeader = "apiVersion: v1\nkind: Secret\nmetadata: {name: git}\n";

std::string Source(const std::string& name) {
  return kHeader + "metadata: {name: " + name + "}\nspec: {directory: nodes}\n";
}

class ManifestFilesTest : public testing::Test {
 protected:
  void Read(const test::Files& files, const std::string& below = "") {
    folder_.Write(files);
    const DirectoryKind kinds[] = {{&resource::kSyncSource}, {&resource::kInstanceAction, true}};
    listing_ = ReadManifests(below.empty() ? folder_.path() : folder_.path() / below, kinds);
  }
  std::vector<std::string> Sources() {
    std::vector<std::string> keys;
    for (const auto& manifest : listing_.manifests["SyncSource"]) keys.push_back(manifest.key.str());
    return keys;
  }
  std::vector<std::string> Problems() const {
    std::vector<std::string> messages;
    for (const Error& problem : listing_.problems) messages.push_back(problem.message);
    return messages;
  }

  test::Workspace folder_;
  Listing listing_;
};

TEST_F(ManifestFilesTest, ListsTheTopLevelInOrderAndIgnoresWhatIsNotOurs) {
  Read({{"b.YML",
         Source("z") + "---\n---\napiVersion: v1\nkind: ConfigMap\n---\n- a list\n---\n" + Source("y")},
        {"c.json", R"({"apiVersion": "weft.dev/v1alpha1", "kind": "SyncSource",
                       "metadata": {"name": "j", "namespace": "shop"}, "spec": {"directory": "n"}})"},
        {"a.yaml", Source("first")},
        {"sealed.yaml", "apiVersion: vault.example/v1\nkind: Secret\nspec: {}\n"},
        {"empty.yaml", ""},
        {".#a.yaml", "{"},
        {"a.yaml~", "{"},
        {"nodes.yaml/deep.yaml", "{"}});
  EXPECT_THAT(Sources(), ElementsAre("default/first", "default/z", "default/y", "shop/j"));
  EXPECT_THAT(Problems(), IsEmpty());
}

TEST_F(ManifestFilesTest, ASingleFileIsReadWhateverItIsCalled) {
  Read({{"manifest", Source("a")}, {"other.yaml", Source("b")}}, "manifest");
  EXPECT_THAT(Sources(), ElementsAre("default/a"));
}

TEST_F(ManifestFilesTest, ReadsWhatKubectlGetWrites) {
  Read({{"all.yaml", R"(apiVersion: v1
kind: List
items:
- apiVersion: weft.dev/v1alpha1
  kind: SyncSource
  metadata: {name: 007, uid: abc, generation: 3, resourceVersion: "9", finalizers: [weft.dev/finalizer],
             creationTimestamp: "2027-01-01T00:00:00Z", labels: {team: shop}}
  spec:
    directory: nodes
    interval: often
  status: {nodes: 3}
)"}});
  EXPECT_THAT(Sources(), ElementsAre("default/007"));
  EXPECT_THAT(Problems(), ElementsAre(HasSubstr("all.yaml: line 10: spec.interval: ")));
}

TEST_F(ManifestFilesTest, AFaultNamesFileLineAndFieldAndLeavesItsDocumentOut) {
  const std::string rest = "metadata: {name: a}\nspec: {directory: n}\n";
  const std::pair<std::string, std::string> cases[] = {
      {"apiVersion: weft.dev/v1\nkind: SyncSource\n" + rest,
       "line 1: apiVersion: expected weft.dev/v1alpha1"},
      {"apiVersion: weft.io/v1alpha1\nkind: SyncSource\n" + rest, "line 1: apiVersion: expected"},
      {"apiVersion: weft.dev/v1alpha1\nkind: SyncSorce\n" + rest,
       "line 2: kind: expected SyncSource or InstanceAction, not \"SyncSorce\""},
      {"ApiVersion: weft.dev/v1alpha1\nKind: syncsource\n" + rest, "apiVersion: expected"},
      {kHeader + "metadata:\n  name: My_Source\n", "line 4: metadata.name: \"My_Source\" must be"},
      {kHeader + "metadata:\n  name: a\n  namespace: a/b\n", "line 5: metadata.namespace: "},
      {kHeader + "metadata:\n  name: a\n  Namespace: b\n", "line 5: metadata.Namespace: unknown field"},
      {kHeader + "metadata:\n  namespace: b\n", "line 3: metadata.name: is required"},
      {kHeader + "metadata:\n  name: a\n  annotations: [x]\n", "line 5: metadata.annotations: expected"},
      {kHeader + "spec: {directory: n}\n", "metadata: is required"},
      {kHeader + rest + "partition: Shop\n", "line 5: partition: unknown field"},
      {kHeader + "metadata: {name: a\n", "line "},
  };
  for (const auto& [text, message] : cases) {
    Read({{"bad.yaml", text}, {"good.yaml", Source("good")}});
    EXPECT_THAT(Problems(), ElementsAre(AllOf(HasSubstr("/bad.yaml: "), HasSubstr(message)))) << text;
    EXPECT_THAT(Sources(), ElementsAre("default/good")) << text;
  }
}

TEST_F(ManifestFilesTest, AnActionKeepsItsStrayFieldsSoThatItCanBeRefused) {
  Read({{"a.yaml",
         "apiVersion: weft.dev/v1alpha1\nkind: InstanceAction\nmetadata: {name: a}\ndryRun: true\n"}});
  EXPECT_THAT(Problems(), IsEmpty());
  EXPECT_TRUE(listing_.manifests["InstanceAction"].at(0).document->lines.contains("/dryRun"));
}

TEST_F(ManifestFilesTest, NeitherOfTwoResourcesWithOneNameIsUsed) {
  Read({{"a copy.yaml", Source("a")}, {"a.yaml", Source("b") + "---\n" + Source("a")}});
  EXPECT_THAT(Sources(), ElementsAre("default/b"));
  EXPECT_THAT(Problems(), ElementsAre(AllOf(HasSubstr("a.yaml: line 8: metadata.name: SyncSource default/a"),
                                            HasSubstr("a copy.yaml: line 3"))));
}

TEST_F(ManifestFilesTest, StringDataIsLaidOverData) {
  Read({{"s.yaml", kSecretHeader + "type: Opaque\ndata: {username: Ym90, password: b2xk}\n" +
                       "stringData: {password: 0123}\n"}});
  EXPECT_EQ(listing_.secrets.at({"default", "git"}),
            (resource::Secret{{"username", "bot"}, {"password", "0123"}}));
}

TEST_F(ManifestFilesTest, AFaultySecretIsNeverQuoted) {
  for (const char* body : {"data:\n  password: hunter2!\n", "stringData:\n  password: [hunter2]\n",
                           "stringData: hunter2\n", "stringData:\n  password: \"hunter2\n",
                           "stringData:\n  password: *hunter2\n", "stringData:\n  password: !hunter2\n"}) {
    Read({{"s.yaml", kSecretHeader + body}});
    EXPECT_THAT(Problems(),
                ElementsAre(AllOf(HasSubstr("s.yaml: line "), testing::Not(HasSubstr("hunter2")))))
        << body;
  }
}

TEST_F(ManifestFilesTest, WhatCannotBeReadIsAProblemAndNotAnAbsence) {
  std::filesystem::create_symlink("nowhere", folder_ / "link.yaml");
  ASSERT_EQ(mkfifo((folder_ / "pipe.yaml").c_str(), 0600), 0);
  Read({});
  EXPECT_THAT(Problems(),
              ElementsAre(HasSubstr("link.yaml: No such file"), HasSubstr("pipe.yaml: not a regular")));
  Read({}, "gone");
  EXPECT_THAT(Problems(), ElementsAre(HasSubstr("gone: No such file")));
}

}  // namespace weft::controller::manifest_files_test
