#include "resource/sync_source.h"

#include <algorithm>

#include "base/fields.h"

namespace weft::resource {
namespace {

GitRef ReadRef(Fields& spec) {
  auto fields = spec.Object("ref");
  GitRef ref;
  if (!fields) return ref;
  using enum GitRef::Kind;
  for (const auto& [name, kind] : {std::pair{"branch", kBranch}, {"tag", kTag}, {"commit", kCommit}}) {
    const auto text = fields->Text(name);
    if (!text) continue;
    if (ref.kind != kHead) fields->Reject("", "give only one of branch, tag and commit");
    if (text->empty()) fields->Reject(name, "is empty");
    ref = {kind, kind == kCommit ? FoldCase(*text) : *text};
  }
  if (ref.kind == kCommit &&
      (ref.name.size() != 40 || ref.name.find_first_not_of("0123456789abcdef") != std::string::npos)) {
    fields->Reject("commit", Quoted(ref.name) + " is not a full hash of 40 hexadecimal digits");
  }
  fields->RejectUnknown();
  return ref;
}

std::optional<std::string> ReadSecretName(Fields& spec, std::string_view field) {
  auto reference = spec.Object(field);
  if (!reference) return std::nullopt;
  reference->Text("name");
  reference->RejectUnknown();
  return reference->RequiredText("name");
}

Duration ReadPeriod(Fields& spec, std::string_view field, Duration fallback) {
  const Duration period = spec.Span(field).value_or(fallback);
  if (period <= Duration::zero()) spec.Reject(field, "must be longer than zero");
  return period;
}

void CheckCombination(Fields& fields, const SyncSourceSpec& spec) {
  if (spec.url.empty() == spec.directory.empty()) fields.Reject("", "give exactly one of url and directory");
  if (!spec.directory.empty() && spec.ref.kind != GitRef::Kind::kHead) fields.Reject("ref", "needs a url");
  if (!spec.directory.empty() && spec.secret) fields.Reject("secretRef", "needs a url");
  if (const auto valid = CheckPartition(spec.partition); !valid)
    fields.Reject("partition", valid.error().message);
}

SyncSourceSpec ReadSpecFields(Fields& fields) {
  SyncSourceSpec spec;
  spec.url = Trim(fields.Text("url").value_or(""));
  spec.directory = fields.Text("directory").value_or("");
  spec.ref = ReadRef(fields);
  const auto path = NormalSubpath(fields.Text("path").value_or(""));
  if (!path) fields.Reject("path", path.error().message);
  spec.path = path.value_or("");
  spec.partition = Trim(fields.Text("partition").value_or(""));
  spec.interval = ReadPeriod(fields, "interval", spec.interval);
  spec.timeout = ReadPeriod(fields, "timeout", spec.timeout);
  spec.suspend = fields.Flag("suspend").value_or(spec.suspend);
  spec.secret = ReadSecretName(fields, "secretRef");
  spec.webhook_secret = ReadSecretName(fields, "webhookSecretRef");
  spec.ignore = fields.Texts("ignore");
  spec.sync_mode = fields.Choice<SyncMode>("syncMode").value_or(spec.sync_mode);
  spec.live_edits = fields.Choice<LiveEdits>("liveEdits").value_or(spec.live_edits);
  spec.max_prune_percent =
      static_cast<int>(fields.Integer("maxPrunePercent", 0, 100).value_or(spec.max_prune_percent));
  spec.deletion_policy = fields.Choice<DeletionPolicy>("deletionPolicy").value_or(spec.deletion_policy);
  fields.RejectUnknown();
  CheckCombination(fields, spec);
  return spec;
}

Result<> CheckSyncSource(const Manifest& manifest) {
  if (const auto spec = ReadSyncSourceSpec(manifest); !spec) return Fail(spec);
  return {};
}

}  // namespace

const Kind kSyncSource{.name = "SyncSource", .plural = "syncsources", .check = CheckSyncSource};

Result<SyncSourceSpec> ReadSyncSourceSpec(const Manifest& manifest) {
  Fields top(*manifest.document, manifest.file);
  auto fields = top.Object("spec");
  if (!fields) top.Reject("spec", "is required");
  SyncSourceSpec spec = fields ? ReadSpecFields(*fields) : SyncSourceSpec();
  if (const auto read = top.Finish(); !read) return Fail(kInvalidSpec, read.error().message);
  if (!spec.directory.empty())
    spec.directory = (manifest.file.parent_path() / spec.directory).lexically_normal();
  // As git has it, what has no colon before its first slash is a path.
  const bool is_path = !spec.url.empty() && !spec.url.starts_with('-') &&
                       !spec.url.substr(0, spec.url.find('/')).contains(':');
  if (is_path) spec.url = (manifest.file.parent_path() / spec.url).lexically_normal();
  return spec;
}

Result<> CheckPartition(std::string_view partition) {
  constexpr std::size_t kLongest = 255;
  const bool is_segment = !partition.contains('/') && partition != "." && partition != ".." &&
                          partition.size() <= kLongest && Printable(partition) == partition;
  if (is_segment && !partition.starts_with('~')) return {};
  return Fail(kInvalidSpec, Quoted(partition) +
                                " must be one path segment of at most 255 bytes that does not start with ~");
}

Result<std::string> NormalSubpath(std::string_view path) {
  std::vector<std::string> segments;
  for (const auto segment : Split(path, '/')) {
    if (segment == "..") return Fail(kInvalidSpec, Quoted(path) + " must not contain \"..\"");
    if (!segment.empty() && segment != ".") segments.emplace_back(segment);
  }
  return Join(segments, "/");
}

}  // namespace weft::resource
