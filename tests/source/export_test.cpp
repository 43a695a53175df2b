#include "source/export.h"

#include <map>

#include "source/directory_tree.h"
#include "source/layout.h"
#include "source/node_file.h"
#include "store/open.h"
#include "tests/support/expect.h"
#include "tests/support/generators.h"
#include "tests/support/store_writes.h"
#include "tests/support/stores.h"
#include "tests/support/workspace.h"

namespace weft::source::export_test {

using namespace test;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::StartsWith;
namespace fs = std::filesystem;
using Stored = mesh::StoredNode;

// The node that a file of the partition P gives, as an import stores it.
Stored Imported(const std::string& file, std::string_view text, std::string_view partition = "P") {
  const auto path = std::get<mesh::Path>(PlaceName(mesh::Path::Trusted(partition), file));
  return {.node = Must(NodeFileParser().Parse(file, path, text)).value().node,
          .origin = mesh::Origin{{"ns", "source"}, file}};
}

// As the folder's own source stores it.
Stored ImportedFrom(const Workspace& folder, const std::string& file) {
  Stored stored = Imported(file, Must(ReadFile(folder / file)));
  const auto files = Must(Must(OpenDirectory(folder.path(), "", kDefaultMaxFiles, {}))->List({}, {}));
  stored.origin->blob = std::ranges::find(files, file, &File::name)->blob;
  return stored;
}

Stored Edited(Stored stored, const std::function<void(mesh::Node&)>& edit) {
  edit(stored.node);
  stored.edited = true;
  return stored;
}

void SetBody(mesh::Node& node, const std::string& key, std::string_view body) {
  Json content = Json::parse(node.content);
  content[key] = body;
  node.content = DumpJson(content);
}

ExportReport ExportTo(const Workspace& folder, const std::vector<Stored>& nodes, bool overwrite = false) {
  const auto store = Must(store::Open(std::string(store::kScratchLocation), store::IfMissing::kCreate));
  InsertNodes(*store, nodes);
  return Must(Export(*Must(store->Read()), {P("p"), folder.path(), overwrite}, {}));
}

std::map<std::string, std::string> FilesIn(const Workspace& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
    if (entry.is_regular_file())
      files[entry.path().lexically_relative(folder.path())] = Must(ReadFile(entry.path()));
  }
  return files;
}

// The file after its node was edited and exported over it.
std::string Rewritten(const std::string& file, const std::string& text,
                      const std::function<void(mesh::Node&)>& edit) {
  const Workspace folder;
  folder.Write({{file, text}});
  ExportTo(folder, {Edited(ImportedFrom(folder, file), edit)});
  return FilesIn(folder).at(file);
}

auto OneRemark(const std::string& part) {
  return ElementsAre(Field(&ExportReport::Remark::message, HasSubstr(part)));
}

TEST(Export, WritesEachNodeUnderItsOriginalNameAndNoRootThatNoFileGave) {
  const Workspace folder;
  Stored root = BareNode("P", "Space");
  root.origin = mesh::Origin{{"ns", "source"}};
  const auto report =
      ExportTo(folder, {root, Imported("a.JSON", R"({"nodeType":"T","content":{"z":[1.10],"a":{}}})"),
                        Imported("b.yml", "content: [NO]\nnodeType: T"), Imported("C/Index.md", "Hi\n"),
                        Imported("d.md", "---\ntitle: T\ntags: [x]\n---\nHi\n"),
                        Imported("e.cs", "// <meshweaver>\n// Id: E\n// </meshweaver>\nclass E;\n")});
  EXPECT_EQ(report.written, 5);
  EXPECT_EQ(report.import_with.str(), "P");
  EXPECT_EQ(FilesIn(folder),
            (std::map<std::string, std::string>{
                {"a.JSON",
                 "{\n  \"id\": \"a\",\n  \"nodeType\": \"T\",\n  \"content\": {\n    \"z\": [\n      1.10\n  "
                 "  ],\n    \"a\": {}\n  }\n}\n"},
                {"b.yml", "nodeType: T\ncontent:\n- \"NO\"\n"},
                {"C/Index.md", "Hi\n"},
                {"d.md", "---\nNodeType: Markdown\nName: T\nTags:\n- x\n---\n\nHi\n"},
                {"e.cs", "// <meshweaver>\n// Id: e\n// DisplayName: E\n// </meshweaver>\n\nclass E;\n"}}));
}

TEST(Export, NewNodesFollowTheLayoutOfTheImportedOnes) {
  const Workspace folder;
  Stored page = Imported("P/page.md", "Hi", "");
  page.origin.reset();
  const auto report = ExportTo(folder, {BareNode("P", "Space"), Imported("P/a.md", "", ""), page,
                                        BareNode("P/index"), BareNode("P/x"), BareNode("P/x.json/y")});
  EXPECT_TRUE(report.import_with.empty());
  EXPECT_THAT(FilesIn(folder), ElementsAre(Key("P/a.md"), Key("P/index.json"), Key("P/index/index.json"),
                                           Key("P/page.md"), Key("P/x.json/y.json"), Key("P/x/index.json")));
}

TEST(Export, LeavesAFileThatAlreadySaysTheSame) {
  const Workspace folder;
  const std::string text = "# a comment\nnodeType:   T\n";
  folder.Write({{"a.yaml", text}});
  EXPECT_EQ(ExportTo(folder, {Imported("a.yaml", text)}).unchanged, 1);
  EXPECT_EQ(FilesIn(folder).at("a.yaml"), text);
}

TEST(Export, AnEditKeepsWhatElseTheFileHad) {
  EXPECT_EQ(Rewritten("a.json", R"({"Name":"a","namespace":"P","icon":"i","id":"a"} // c)",
                      [](auto& node) {
                        node.name = "b";
                        node.icon = "";
                      }),
            R"({"Name":"b","namespace":"P","id":"a"} // c)");
  EXPECT_EQ(Rewritten("a.md", "---\r\ntitle: T # why\r\n---\r\nOld\r\n",
                      [](auto& node) { SetBody(node, "content", "New\n"); }),
            "---\r\ntitle: T # why\r\n---\r\nNew\r\n");
}

TEST(Export, AReplacedFileKeepsItsPermissions) {
  const Workspace folder;
  folder.Write({{"a.md", "Old"}});
  fs::permissions(folder / "a.md", fs::perms::owner_all);
  EXPECT_EQ(
      ExportTo(folder, {Edited(ImportedFrom(folder, "a.md"), [](auto& node) { node.name = "b"; })}).written,
      1);
  EXPECT_EQ(fs::status(folder / "a.md").permissions(), fs::perms::owner_all);
}

TEST(Export, JsonTakesThePlaceOfAFormatThatCannotSayAnEdit) {
  const Workspace folder;
  folder.Write({{"a.cs", "class A;"}});
  const Stored edited = Edited(ImportedFrom(folder, "a.cs"), [](auto& node) { node.icon = "i"; });
  EXPECT_THAT(ExportTo(folder, {edited}).warnings, OneRemark("a.json takes its place"));
  EXPECT_EQ(ExportTo(folder, {edited}).unchanged, 1);
  EXPECT_THAT(FilesIn(folder), ElementsAre(Key("a.json")));
}

TEST(Export, KeepsChangesThatOnlyTheCheckoutHasUnlessTold) {
  const Workspace folder;
  folder.Write({{"a.md", "Not committed yet"}});
  EXPECT_THAT(ExportTo(folder, {Imported("a.md", "Old")}).not_exported, OneRemark("--overwrite"));
  EXPECT_EQ(FilesIn(folder).at("a.md"), "Not committed yet");
  EXPECT_EQ(ExportTo(folder, {Imported("a.md", "Old")}, /*overwrite=*/true).written, 1);
  EXPECT_EQ(FilesIn(folder).at("a.md"), "Old");
}

TEST(Export, AnEditedNodeReplacesOnlyAFileThatIsAsImportedOrThatGitHas) {
  const auto rename = [](mesh::Node& node) { node.name = "live"; };
  const Workspace plain;
  plain.Write({{"a.md", "Old"}});
  const Stored edited = Edited(ImportedFrom(plain, "a.md"), rename);
  plain.Write({{"a.md", "Typed by hand"}});
  EXPECT_THAT(ExportTo(plain, {edited}).not_exported, OneRemark("--overwrite"));
  EXPECT_EQ(FilesIn(plain).at("a.md"), "Typed by hand");

  const GitRepo checkout;
  checkout.Commit({{".gitignore", "ignored.md"}, {"committed.md", "New"}, {"modified.md", "New"}});
  checkout.Write({{"modified.md", "Typed"}, {"ignored.md", "Typed"}, {"untracked.md", "Typed"}});
  std::vector<Stored> nodes;
  for (const char* file : {"committed.md", "modified.md", "ignored.md", "untracked.md"}) {
    nodes.push_back(Edited(Imported(file, "Old"), rename));
  }
  EXPECT_EQ(ExportTo(checkout, nodes).not_exported.size(), 3);
  EXPECT_THAT(Must(ReadFile(checkout / "committed.md")), HasSubstr("live"));
}

TEST(Export, ANewNodeReplacesNoOtherFileAndMakesNoHiddenOne) {
  const Workspace folder;
  folder.Write({{"package.json", "{}"}});
  const auto report =
      ExportTo(folder, {BareNode("P/package"), BareNode("P/.vscode/tasks"), BareNode("P/content/a")});
  EXPECT_THAT(report.not_exported, OneRemark("hidden"));
  EXPECT_THAT(report.warnings, OneRemark("content/a.json is ignored"));
  EXPECT_THAT(FilesIn(folder), ElementsAre(Key("content/a.json"), testing::Pair("package.json", "{}"),
                                           Key("package/index.json")));
}

TEST(Export, FollowsNoLink) {
  const Workspace folder;
  const Workspace outside;
  outside.Write({{"a.md", "Outside"}});
  fs::create_symlink(outside / "a.md", folder / "a.md");
  fs::create_directory_symlink(outside.path(), folder / "B");
  const auto report = ExportTo(
      folder, {Imported("a.md", "a"), Imported("B/b.md", "b"), Imported("c.md", "c")}, /*overwrite=*/true);
  EXPECT_EQ(report.written, 1);
  EXPECT_THAT(report.not_exported,
              testing::Each(Field(&ExportReport::Remark::message, HasSubstr("is a link"))));
  EXPECT_THAT(FilesIn(outside), ElementsAre(testing::Pair("a.md", "Outside")));
}

TEST(Export, AnAbsentPartitionIsAnErrorAndMakesNoFolder) {
  const Workspace folder;
  const TestStore store;
  EXPECT_THAT(Failure(Export(*Must(store->Read()), {P("P"), folder / "new"}, {})),
              StartsWith("NoSuchPartition"));
  EXPECT_THAT(FilesIn(folder), IsEmpty());
  EXPECT_FALSE(fs::exists(folder / "new"));
}

void EditAtRandom(mesh::Node& node) {
  for (std::string* field : {&node.name, &node.description, &node.category, &node.icon}) {
    if (*rc::gen::weightedElement<bool>({{1, true}, {3, false}})) *field = *AwkwardText();
  }
  if (*rc::gen::arbitrary<bool>())
    node.type = mesh::Path::Trusted(*rc::gen::element<std::string>("", "Code", "1.10", "Hosting/Deployment"));
  Json content = Json::parse(node.content);
  content[content.contains("code") ? "code" : "content"] = *AwkwardText();
  if (*rc::gen::arbitrary<bool>())
    content[*rc::gen::oneOf(AwkwardText(), rc::gen::element<std::string>("env", "title", "order"))] =
        PickJson();
  node.content = DumpJson(content);
}

TEST(Export, AnyEditOfAnyFormatImportsAsTheSameNodeFromOneFile) {
  const std::map<std::string, std::string> originals{
      {"a.json", R"({"id":"a","content":{}})"},
      {"b.yaml", "nodeType: T\r\ncontent: {}\r\n"},
      {"C/index.md", "---\nTitle: C\n---\nHi"},
      {"d.md", "Hi"},
      {"e.cs", "// <meshweaver>\n// Id: E\n// </meshweaver>\n"}};
  EXPECT_TRUE(rc::check([&] {
    const Workspace folder;
    std::vector<Stored> nodes;
    for (const auto& [name, text] : originals) {
      const bool present = *rc::gen::arbitrary<bool>();
      if (present) folder.Write({{name, text}});
      nodes.push_back(Edited(present ? ImportedFrom(folder, name) : Imported(name, text), EditAtRandom));
    }
    RC_ASSERT(ExportTo(folder, nodes).not_exported.empty());
    const auto files = FilesIn(folder);
    RC_ASSERT(files.size() == nodes.size());
    for (const auto& [name, text] : files) {
      const mesh::Node again = Imported(name, text).node;
      RC_ASSERT(
          std::ranges::any_of(nodes, [&](const Stored& stored) { return SaysTheSame(stored.node, again); }));
    }
  }));
}

}  // namespace weft::source::export_test
