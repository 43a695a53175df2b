#include "source/node_file.h"

#include <fmt/format.h>

#include "base/encoding.h"
#include "base/file.h"
#include "mesh/access_rule.h"
#include "mesh/node_reader.h"
#include "source/format.h"
#include "source/node_text.h"

namespace weft::source {
namespace {

Result<> CheckAsAccessRule(NodeFile& file) {
  const auto rule = mesh::ParseAccessRule(file.node);
  if (!rule) return Fail(rule);
  if (*rule && !file.unknown_fields.empty()) {
    return Fail(mesh::kBadAccessRule,
                Quoted(file.unknown_fields[0]) + " is not a field of a node; a rule goes inside content");
  }
  const std::string& type = file.node.type.str();
  if (!*rule && (EqualsIgnoringCase(type, mesh::kGrantType) || EqualsIgnoringCase(type, mesh::kPolicyType))) {
    file.warnings.emplace_back(
        "this rule has no effect: a grant goes in an _Access folder, and a policy is named _Policy");
  }
  return {};
}

}  // namespace

struct NodeFileParser::Buffers {
  // Nullopt for a file that is not a node.
  Result<std::optional<std::string_view>> AsJson(Format format, const mesh::Path& path,
                                                 std::string_view bytes) {
    restated.Reset();
    if (format == Format::kJson) return bytes;
    const auto decoded = Utf8Text(bytes);
    if (!decoded) return Fail(decoded);
    const auto text = WithLineFeeds(*decoded, line_feeds);
    if (format == Format::kYaml) {
      const auto is_node = RestateYaml(text, restated);
      if (!is_node) return Fail(is_node);
      if (!*is_node) return std::nullopt;
    } else if (const auto done =
                   (format == Format::kCode ? RestateCode : RestateMarkdown)(text, path, restated);
               !done) {
      return Fail(done);
    }
    return restated.Finish();
  }

  mesh::NodeReader reader;
  NodeText restated;
  std::string line_feeds;
};

NodeFileParser::NodeFileParser() : buffers_(std::make_unique<Buffers>()) {}
NodeFileParser::~NodeFileParser() = default;

Result<std::optional<NodeFile>> NodeFileParser::Parse(std::string_view file_name, const mesh::Path& path,
                                                      std::string_view bytes) {
  const auto format = FormatOf(file_name);
  if (!format) return std::nullopt;
  if (bytes.size() > kMaxFileBytes) return Fail(kLimitExceeded, "larger than the limit of 16 MiB");
  if (bytes.starts_with("version https://git-lfs.github.com/spec/")) {
    return Fail(kLfsPointer, "a Git LFS pointer; commit the file itself, since LFS objects are not fetched");
  }
  const auto json = buffers_->AsJson(*format, path, bytes);
  if (!json) return Fail(json);
  auto object = *json ? buffers_->reader.Read(**json, mesh::NodeReader::From::kFile) : std::nullopt;
  if (!object) return Fail(object);
  if (!*object || !(*object)->declares_node) {
    if (mesh::AccessScope(path))
      return Fail(mesh::kBadAccessRule, "an access rule must be a node, and this has no nodeType");
    return std::nullopt;
  }

  NodeFile file{std::move((*object)->node), std::move((*object)->unknown_fields),
                std::move(buffers_->restated.warnings)};
  file.node.path = path;
  if (path.IsRoot() && file.node.type.empty()) file.node.type = mesh::Path::Trusted("Space");
  if (const auto checked = CheckAsAccessRule(file); !checked) return Fail(checked);
  return file;
}

}  // namespace weft::source
