#include "source/node_file.h"

#include <fmt/format.h>

#include "base/file.h"
#include "source/format.h"
#include "tests/support/expect.h"
#include "tests/support/generators.h"

namespace weft::source::node_file_test {

using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

Result<std::optional<NodeFile>> Parse(std::string_view name, std::string_view bytes) {
  static NodeFileParser parser;
  return parser.Parse(name, P(WithoutExtension(name)), bytes);
}
NodeFile Read(std::string_view name, std::string_view bytes) { return Must(Parse(name, bytes)).value(); }
std::string Fault(std::string_view name, std::string_view bytes) { return Failure(Parse(name, bytes)); }
NodeFile Page(std::string_view bytes) { return Read("P/Page.md", bytes); }
std::string PageContent(std::string_view body, std::string_view others = "") {
  return fmt::format(R"({{"$type":"MarkdownContent","content":{}{}}})", JsonString(body), others);
}

TEST(NodeFile, JsonAndYamlThatAreNoNodesAreSkipped) {
  EXPECT_FALSE(Must(Parse("P/package.json", R"({"name":"tool","version":"1"})")));
  for (const auto* yaml :
       {"", "name: CI\non: [push]", "id: x", "- nodeType: A", "a: !Ref b", "a: {{ b }}", "a: 1\n---\nb: 2"}) {
    EXPECT_FALSE(Must(Parse("P/a.yaml", yaml))) << yaml;
  }
}

TEST(NodeFile, OnlyAnUntypedRootBecomesASpace) {
  EXPECT_EQ(Read("P.json", R"({"id":"x"})").node.type, P("Space"));
  EXPECT_EQ(Read("P.yml", "nodeType:").node.type, P("Space"));
  EXPECT_EQ(Read("P.md", "").node.type, P("Markdown"));
  EXPECT_TRUE(Read("P/a.json", R"({"id":"x"})").node.type.empty());
}

TEST(NodeFile, TheFileCannotChooseItsPath) {
  EXPECT_EQ(Read("P/a.json", R"({"id":"b","namespace":"Q","path":"Q/b"})").node.path.str(), "P/a");
}

TEST(NodeFile, EveryFormatReadsTheSameWithABomAndCrlf) {
  for (const auto& [name, text] : std::map<std::string, std::string>{
           {"P/a.JSON", "{\n\"id\": \"é\",\n\"content\": [1]\n}\n"},
           {"P/a.YAML", "nodeType: A\ncontent: |\n  é\n  b\n"},
           {"P/a.MD", "---\nName: é\n---\n\na\nb\n"},
           {"P/a.CS", "// <meshweaver>\n// Id: é\n// </meshweaver>\n\na\nb\n"}}) {
    std::string saved = "\ufeff";
    for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
    EXPECT_TRUE(SaysTheSame(Read(name, saved).node, Read(name, text).node)) << name;
  }
}

TEST(NodeFile, EveryFormatRefusesWhatIsNotItsText) {
  for (const Extension& extension : kExtensions) {
    const std::string name = fmt::format("P/a{}", extension.text);
    EXPECT_THAT(Fault(name, "\n\"caf\xe9\""), StartsWith("Encoding: line 2:")) << name;
    EXPECT_THAT(Fault(name, std::string("\n\0", 2)), StartsWith("Encoding: line 2: a NUL")) << name;
    EXPECT_THAT(Fault(name, "version https://git-lfs.github.com/spec/v1\noid sha256:4d\nsize 1\n"),
                StartsWith("LfsPointer"));
    EXPECT_THAT(Fault(name, std::string(kMaxFileBytes + 1, ' ')), StartsWith("LimitExceeded"));
  }
}

TEST(NodeFile, AWrongFieldIsReportedAtItsLineInEveryFormat) {
  EXPECT_THAT(Fault("P/a.yaml", "nodeType: A\n\ncontent:\n  a: 1\nname: [x]"),
              StartsWith("InvalidField: line 5: name:"));
  EXPECT_THAT(Fault("P/a.md", "---\nTags: [a]\nOrder: first\n---\n"),
              StartsWith("InvalidField: line 3: order:"));
  EXPECT_THAT(Fault("P/a.cs", "// <meshweaver>\n// NodeType: A//B\n// </meshweaver>"),
              StartsWith("InvalidField: line 2: nodeType:"));
}

TEST(NodeFile, WhatStandsAtARulesPathHasToBeARule) {
  EXPECT_THAT(Fault("P/_Policy.json", R"({"read":false})"), StartsWith("BadAccessRule"));
  EXPECT_THAT(Fault("P/_Access/a.yaml", "nodeTyp: AccessAssignment"), StartsWith("BadAccessRule"));
  EXPECT_THAT(Fault("P/_Policy.yaml", "nodeType: PartitionAccessPolicy\ncontent: {read: no}"),
              HasSubstr("true or false"));
  EXPECT_THAT(Fault("P/_Policy.yaml", "nodeType: PartitionAccessPolicy\ncontent: {}\nread: false"),
              HasSubstr("inside content"));
}

TEST(NodeFile, ARuleInTheWrongPlaceIsWarnedAbout) {
  EXPECT_THAT(Read("P/Policy.yaml", "nodeType: PartitionAccessPolicy").warnings,
              ElementsAre(HasSubstr("no effect")));
}

TEST(YamlNode, TextFieldsKeepTheirSpelling) {
  const auto file =
      Read("P/a.yaml", "nodeType: A\nName: 1.10\ncategory: True\norder: 007\ncontent: {tag: 007}\nextra: 1");
  EXPECT_TRUE(SaysTheSame(file.node, {P("P/a"), P("A"), "1.10", "", "True", "", 7, R"({"tag":7})"}));
  EXPECT_THAT(file.unknown_fields, ElementsAre("extra"));
}

TEST(YamlNode, SoDoTheTextFieldsOfRecordsAndGrants) {
  EXPECT_EQ(
      Read("P/a.yaml",
           "content: {pinnedImageTag: 1.10, replicas: &n 2, env: {N: *n, ON: true}, volumes: [{name: 01}]}\n"
           "nodeType: Hosting/Deployment")
          .node.content,
      R"({"pinnedImageTag":"1.10","replicas":2,"env":{"N":"2","ON":"true"},"volumes":[{"name":"01"}]})");
  EXPECT_EQ(Read("P/_Access/a.yaml", "nodeType: AccessAssignment\ncontent: {accessObject: 007, roles: []}")
                .node.content,
            R"({"accessObject":"007","roles":[]})");
}

TEST(YamlNode, ANodeThatWouldLoseSomethingIsInvalid) {
  EXPECT_THAT(Fault("P/a.yaml", "nodeType: A\n---\nnodeType: B"), HasSubstr("line 3: a second document"));
  EXPECT_THAT(Fault("P/a.yaml", "nodeType: A\ncontent: !include b"), HasSubstr("line 2: this tag"));
  EXPECT_THAT(Fault("P/a.yaml", "nodeType: A\nname: \"\\0\""), HasSubstr("line 2: a NUL"));
}

TEST(MarkdownNode, APageNeedsNoFrontMatter) {
  EXPECT_TRUE(SaysTheSame(
      Page("# Hi\n").node,
      {.path = P("P/Page"), .type = P("Markdown"), .name = "Page", .content = PageContent("# Hi\n")}));
  EXPECT_EQ(Page("---\n---\nHi").node.content, PageContent("Hi"));
}

TEST(MarkdownNode, KeysMapInAnyCaseAndTheRestIsContent) {
  const auto file = Page(
      "\n--- \nnodetype: A\nTITLE: 1.10\nAbstract: d\nThumbnail: i\nCategory: c\nOrder: 2\nTags: [a, "
      "1]\nURL: u\n---\n\nHi\n---\n");
  EXPECT_TRUE(SaysTheSame(file.node, {P("P/Page"), P("A"), "1.10", "d", "c", "i", 2,
                                      PageContent("Hi\n---\n", R"(,"tags":["a",1],"uRL":"u")")}));
  EXPECT_THAT(file.warnings, IsEmpty());
}

TEST(MarkdownNode, AnOrderMayBeQuoted) { EXPECT_EQ(Page("---\nOrder: \"-3\"\n---\n").node.order, -3); }

TEST(MarkdownNode, ATitleBesideANameIsKeptAsContent) {
  const auto both = Page("---\nTitle: t\nName: n\n---\n").node;
  EXPECT_EQ(both.name, "n");
  EXPECT_EQ(both.content, PageContent("", R"(,"title":"t")"));
  EXPECT_EQ(Page("---\nName: ''\nTitle: t\n---\n").node.name, "t");
}

TEST(MarkdownNode, FrontMatterThatIsNotYamlIsReadAsPlainLines) {
  const auto file =
      Page("---\nName: Chat: a guide\nIcon: \"i\"\nOrder: 3\nDraft: true\nNote: *\n  Icon: nested\n---\nHi");
  EXPECT_TRUE(SaysTheSame(file.node, {P("P/Page"), P("Markdown"), "Chat: a guide", "", "", "i", 3,
                                      PageContent("Hi", R"(,"draft":true,"note":"*")")}));
  EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("not valid YAML (line 2:")));
  EXPECT_EQ(Page("---\nName:Chat\n---\n").node.name, "Chat");
}

TEST(MarkdownNode, ProseBetweenRulesStaysInThePage) {
  for (const auto* text : {"---\nSee https://example.org\n---\nHi", "---\n- a\n---\n", "---\n*Hi\n---\n",
                           "----\na: b\n----\n"}) {
    EXPECT_EQ(Page(text).node.content, PageContent(text)) << text;
  }
}

TEST(MarkdownNode, WhatCannotBeKeptIsWarnedAbout) {
  EXPECT_THAT(Page("---\nName: n\nHi").warnings, ElementsAre(HasSubstr("no closing ---")));
  const auto file = Page("---\nContent: x\n---\nHi");
  EXPECT_EQ(file.node.content, PageContent("Hi"));
  EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("\"Content\" is dropped")));
}

TEST(MarkdownNode, RepeatedKeysAndLimitsAreNotForgiven) {
  for (const auto* keys : {"a: 1\na: 2", "Name: a\nNAME: b", "Tags: a\ntags: b", "a: b: c\na: d"}) {
    EXPECT_THAT(Fault("P/a.md", fmt::format("---\n{}\n---\n", keys)), StartsWith("RepeatedKey: line 3:"))
        << keys;
  }
  EXPECT_THAT(Fault("P/a.md", fmt::format("---\na: {}\n---\n", Nested(200))), StartsWith("LimitExceeded"));
}

TEST(CodeNode, TheHeaderNamesTheNodeAndIsNotCode) {
  const auto node = Read("P/a.cs",
                         "// <meshweaver>\n// Id: B\n//displayname : A: b\n//\n// NodeType: T\n// "
                         "</meshweaver>\n\nclass A;\n")
                        .node;
  EXPECT_TRUE(SaysTheSame(
      node, {.path = P("P/a"),
             .type = P("T"),
             .name = "A: b",
             .content = R"({"$type":"CodeConfiguration","language":"csharp","code":"class A;\n"})"}));
  EXPECT_EQ(Read("P/a.cs", "// <meshweaver>\n// Id: B\n// </meshweaver>").node.name, "B");
}

TEST(CodeNode, WithoutAHeaderAtTheTopAllIsCode) {
  const auto node = Read("P/a.cs", "class A;\n// <meshweaver>\n").node;
  EXPECT_EQ(node.type, P("Code"));
  EXPECT_EQ(node.name, "a");
  EXPECT_THAT(node.content, HasSubstr("<meshweaver>"));
}

TEST(CodeNode, ABrokenHeaderSwallowsNoCode) {
  EXPECT_THAT(Fault("P/a.cs", "// <meshweaver>\nclass A;"),
              StartsWith("Syntax: line 1: the header has no closing"));
  EXPECT_THAT(Fault("P/a.cs", "// <meshweaver>\nclass A;\n// </meshweaver>"), StartsWith("Syntax: line 2:"));
  EXPECT_THAT(Read("P/a.cs", "// <meshweaver>\n// Name: x\n// </meshweaver>").warnings,
              ElementsAre(HasSubstr("is dropped")));
}

}  // namespace weft::source::node_file_test
