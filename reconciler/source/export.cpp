#include "source/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "base/subprocess.h"
#include "mesh/query.h"
#include "source/directory_tree.h"
#include "source/format.h"
#include "source/layout.h"
#include "source/node_render.h"
#include "source/output_folder.h"

namespace weft::source {
namespace {

constexpr Reason kNotExported{"NotExported"};

// With `select`, content may be left out.
Result<> VisitPartition(mesh::Snapshot& snapshot, const mesh::Path& partition,
                        std::vector<mesh::FieldRef> select, const std::stop_token& stop,
                        const std::function<void(const mesh::StoredNode&)>& visit) {
  const mesh::Query query{.anchor = partition, .scope = mesh::Scope::kSubtree, .select = std::move(select)};
  auto visited = mesh::ForEachMatch(snapshot, query, [&](const mesh::StoredNode& stored) {
    visit(stored);
    return !stop.stop_requested();
  });
  return stop.stop_requested() ? Fail(kCancelled, "the export was stopped") : visited;
}

bool Gives(const mesh::Path& partition, std::string_view name, const mesh::Path& path) {
  const auto placed = PlaceName(partition, name);
  return std::holds_alternative<mesh::Path>(placed) && std::get<mesh::Path>(placed) == path;
}

// What has to be known of the whole partition before the first file is named.
struct PartitionSurvey {
  mesh::Path import_with;
  std::int64_t nodes = 0;
  std::unordered_set<mesh::Path> folders_named_like_files;
};

Result<PartitionSurvey> SurveyPartition(mesh::Snapshot& snapshot, const mesh::Path& partition,
                                        const std::stop_token& stop) {
  PartitionSurvey survey;
  // Nodes that an earlier source left behind may have the other layout, so the files vote.
  std::int64_t lead_of_whole_names = 0;
  const auto visited =
      VisitPartition(snapshot, partition, {{mesh::FieldRef::Name::kPath}}, stop, [&](const auto& stored) {
        const mesh::Path& path = stored.node.path;
        if (survey.nodes++ == 0) survey.import_with = path.Partition();
        if (stored.origin && !stored.origin->file.empty())
          lead_of_whole_names += Gives({}, stored.origin->file, path) ? 1 : -1;
        for (auto folder = path.Parent(); folder.str().contains('.'); folder = folder.Parent()) {
          if (FormatOf(folder.id())) survey.folders_named_like_files.insert(folder);
        }
      });
  if (!visited) return Fail(visited);
  if (survey.nodes == 0)
    return Fail(kNoSuchPartition, "the store has no partition " + Quoted(partition.str()));
  if (lead_of_whole_names > 0) survey.import_with = {};
  return survey;
}

class Exporter {
 public:
  Exporter(const ExportRequest& request, PartitionSurvey survey, OutputFolder output, std::vector<File> files,
           BlobReader& reader)
      : request_(request),
        survey_(std::move(survey)),
        layout_(survey_.import_with, {}),
        output_(std::move(output)),
        files_(std::move(files)),
        reader_(reader),
        report_{.import_with = survey_.import_with} {
    const auto placements = layout_.Place(files_);
    for (std::size_t i = 0; i < files_.size(); ++i) {
      if (const auto* path = std::get_if<mesh::Path>(&placements[i]))
        files_by_path_[*path].push_back(&files_[i]);
    }
  }

  void Take(const mesh::StoredNode& stored) {
    const bool made_by_import = stored.origin && stored.origin->file.empty() && !stored.edited;
    if (made_by_import && survey_.nodes > 1) return;
    if (const auto done = ExportNode(stored); !done)
      report_.not_exported.push_back({stored.node.path, done.error().message});
  }

  ExportReport Finish() { return std::move(report_); }

 private:
  // The file that stands for a node in the directory now.
  struct Present {
    const File* file = nullptr;
    std::optional<mesh::Node> says;
    std::string text;  // Empty unless it says something.
  };

  [[nodiscard]] const File* Listed(const std::string& name) const {
    const auto found = std::ranges::lower_bound(files_, name, {}, &File::name);
    return found != files_.end() && found->name == name ? &*found : nullptr;
  }

  Result<Present> Look(const File& file, const mesh::Path& path) {
    if (file.kind != File::Kind::kRegular)
      return Fail(kNotExported, file.name + " is a link, which is never followed");
    const auto bytes = reader_.Read(file);
    if (!bytes) return Fail(bytes);
    auto read = parser_.Parse(file.name, path, *bytes);
    if (!read || !*read) return Present{&file};
    return Present{&file, std::move((*read)->node), std::string(*bytes)};
  }

  // The original file, or else one that gives the path and reads as a node, such as an earlier export's.
  Result<Present> FindPresent(const mesh::Path& path, const std::string& original) {
    Result<Present> present;
    if (const File* file = Listed(original)) present = Look(*file, path);
    const auto others = files_by_path_.find(path);
    if (!present || others == files_by_path_.end()) return present;
    for (const File* file : others->second) {
      if (file == present->file) continue;
      auto other = Look(*file, path);
      if (!other || !other->says) continue;
      if (present->file) {
        Warn(path, fmt::format("{} and {} give the same path; keep one", present->file->name, file->name));
      } else {
        present = std::move(other);
      }
    }
    return present;
  }

  Result<> ExportNode(const mesh::StoredNode& stored) {
    const mesh::Node& node = stored.node;
    const bool imported = stored.origin && Gives(survey_.import_with, stored.origin->file, node.path);
    const std::string original = imported ? stored.origin->file : "";
    const auto present = FindPresent(node.path, original);
    if (!present) return Fail(present);
    if (present->says && mesh::SaysTheSame(*present->says, node)) {
      ++report_.unchanged;
      return {};
    }
    if (present->file && imported && !stored.edited && !request_.overwrite) {
      return Fail(kNotExported,
                  present->file->name + " has changes that the store lacks; sync them, or pass --overwrite");
    }
    const bool as_imported = imported && present->file && present->file->blob == stored.origin->blob;
    if (present->file && !request_.overwrite && !as_imported && !GitHas(present->file->name)) {
      return Fail(kNotExported, present->file->name +
                                    " has changes that neither the store nor git has; "
                                    "commit them, or pass --overwrite");
    }

    const std::string& preferred = present->file ? present->file->name : original;
    for (const std::string& name : NamesFor(node.path, preferred)) {
      const bool replaces = present->file && name == preferred;
      if (!replaces && !IsFree(name, node.path)) continue;
      const auto text = RenderNodeFile(parser_, name, node, replaces ? std::string_view(present->text) : "");
      if (!text) continue;
      if (auto allowed = preferred.empty() ? CheckNewName(name, node.path) : Result<>(); !allowed)
        return allowed;
      if (auto done = replaces ? output_.Replace(name, *text) : output_.Create(name, *text); !done)
        return done;
      ++report_.written;
      if (preferred.empty() || name == preferred) return {};
      Warn(node.path, fmt::format("{} cannot say this, so {} takes its place", preferred, name));
      return present->file ? output_.Remove(preferred) : Result<>();
    }
    return Fail(kNotExported, "no file would import as this node");
  }

  // Whether git could bring the file back as it is. A git that fails, as outside a checkout, lists nothing.
  bool GitHas(const std::string& name) {
    if (!in_git_) {
      const auto listed = RunCommand({.arguments = {"git", "ls-files", "-z", "-t", "--cached", "--modified"},
                                      .directory = request_.directory});
      in_git_.emplace();
      if (listed && listed->code == 0) {
        for (const auto line : Split(listed->out, '\0')) in_git_->emplace(line);
      }
    }
    return in_git_->contains("H " + name) && !in_git_->contains("C " + name);
  }

  // The best first.
  [[nodiscard]] std::vector<std::string> NamesFor(const mesh::Path& path,
                                                  const std::string& preferred) const {
    const std::size_t prefix = survey_.import_with.empty() ? 0 : survey_.import_with.str().size() + 1;
    const std::string index = (path.str() + "/index").substr(prefix);
    if (!preferred.empty())
      return {preferred, fmt::format("{}.json", WithoutExtension(preferred)), index + ".json"};
    const std::string stem =
        path.IsRoot() || EqualsIgnoringCase(path.id(), "index") ? index : path.str().substr(prefix);
    // The default rules ignore a README.md at the top.
    const bool may_be_page = !EqualsIgnoringCase(stem, "README");
    return {(may_be_page ? stem : index) + ".md", stem + ".cs", stem + ".json", index + ".json"};
  }

  [[nodiscard]] bool IsFree(const std::string& name, const mesh::Path& path) const {
    if (Listed(name)) return false;
    if (survey_.folders_named_like_files.empty()) return true;
    const std::string prefix = survey_.import_with.empty() ? "" : path.Partition().str() + '/';
    return !survey_.folders_named_like_files.contains(mesh::Path::Trusted(prefix + name));
  }

  // Whoever may create nodes chooses these names, and must not reach .git, .github or an editor's settings.
  Result<> CheckNewName(const std::string& name, const mesh::Path& path) {
    if (name.starts_with('.') || name.contains("/."))
      return Fail(kNotExported, name + " would be a hidden file");
    const std::vector<File> file{{.name = name}};
    if (std::holds_alternative<Skip>(layout_.Place(file)[0])) {
      Warn(path, name + " is ignored on import, unless the source's ignore lines include it again");
    }
    return {};
  }

  void Warn(const mesh::Path& path, std::string message) {
    report_.warnings.push_back({path, std::move(message)});
  }

  const ExportRequest& request_;
  PartitionSurvey survey_;
  Layout layout_;
  OutputFolder output_;
  std::vector<File> files_;
  std::unordered_map<mesh::Path, std::vector<const File*>> files_by_path_;
  std::optional<std::unordered_set<std::string>> in_git_;  // Each name after git's letter for its state.
  BlobReader& reader_;
  NodeFileParser parser_;
  ExportReport report_;
};

}  // namespace

Result<ExportReport> Export(mesh::Snapshot& snapshot, const ExportRequest& request, std::stop_token stop) {
  auto survey = SurveyPartition(snapshot, request.partition, stop);
  if (!survey) return Fail(survey);
  auto output = OutputFolder::Open(request.directory);
  if (!output) return Fail(output);
  const auto tree = OpenDirectory(request.directory, "", kDefaultMaxFiles, stop);
  if (!tree) return Fail(tree);
  auto files = (*tree)->List({}, stop);
  if (!files) return Fail(files);
  const auto reader = (*tree)->NewReader();
  if (!reader) return Fail(reader);

  Exporter exporter(request, std::move(*survey), std::move(*output), std::move(*files), **reader);
  const auto visited = VisitPartition(snapshot, request.partition, {}, stop,
                                      [&](const auto& stored) { exporter.Take(stored); });
  if (!visited) return Fail(visited);
  return exporter.Finish();
}

}  // namespace weft::source
