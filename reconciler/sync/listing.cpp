#include "sync/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sync/path_index.h"
#include "sync/path_view.h"

namespace weft::sync {

Listing PlaceFiles(std::vector<source::File> files, const source::Layout& layout, Census& census, int count) {
  auto placements = layout.Place(files);
  Listing listing;
  listing.entries.reserve(files.size() + 16);  // Room for a few roots that no file gives.
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::visit(Overloaded{[&](mesh::Path& path) {
                            listing.entries.push_back({{std::move(path)}, std::move(files[i])});
                          },
                          [&](source::Skip why) { census.CountSkipped(files[i], why, count); },
                          [&](const Error& error) {
                            listing.misplaced.push_back(OpenItem::Invalid({}, files[i].name, error));
                          }},
               placements[i]);
  }
  return listing;
}

Result<std::vector<Entry>> ListFilesOf(const std::set<mesh::Path>& paths, source::Tree& tree,
                                       const source::Layout& layout, std::stop_token stop) {
  if (paths.empty()) return std::vector<Entry>();
  // A path's files are beside the folder of its name, or are that folder's index.
  const std::size_t prefix = layout.partition().empty() ? 0 : layout.partition().str().size() + 1;
  PathViewSet names;
  PathViewSet folders;
  for (const mesh::Path& path : paths) {
    const auto name = std::string_view(path.str()).substr(std::min(prefix, path.str().size()));
    names.insert(name);
    AnyAtOrAbove(name, [&](auto folder) { return !folders.insert(folder).second; });
  }
  auto files = tree.List([&](std::string_view folder) { return folders.contains(folder); }, std::move(stop));
  if (!files) return Fail(files);
  std::erase_if(*files, [&](const source::File& file) {
    const auto stem = std::string_view(file.name).substr(0, file.name.rfind('.'));
    return !names.contains(stem) && !EqualsIgnoringCase(stem.substr(stem.rfind('/') + 1), "index");
  });

  Census uncounted;
  auto entries = PlaceFiles(std::move(*files), layout, uncounted, 1).entries;
  std::erase_if(entries, [&](const Entry& entry) { return !paths.contains(entry.path()); });
  return entries;
}

void MergeByPath(std::vector<Entry>& entries, std::span<const mesh::Path> others,
                 std::vector<OpenItem>& invalid, std::set<std::string>& plain_files) {
  for (const Entry& entry : entries) {
    if (entry.says == Says::kNothing) plain_files.insert(entry.file.name);
  }
  const PathIndex index(
      ViewsOf(entries, [](const Entry& entry) -> std::string_view { return entry.path().str(); }));
  std::vector<bool> silenced(entries.size());
  std::map<std::uint32_t, std::uint32_t> speakers;  // By the place of a path's first file.
  for (auto [first, other] : index.repeats()) {
    std::uint32_t& speaker = speakers.try_emplace(first, first).first->second;
    if (entries[speaker].says == Says::kNothing) std::swap(speaker, other);
    silenced[other] = true;
    if (const Entry& rival = entries[other]; rival.says == Says::kNode) {
      invalid.push_back(OpenItem::Invalid(
          rival.path(), rival.file.name,
          {kDuplicatePath, fmt::format("{} comes first and gives the same path, {}",
                                       Printable(entries[speaker].file.name), rival.path().str())}));
    }
  }

  const auto places = index.Find(ViewsOf(others, &mesh::Path::str));
  std::vector<const mesh::Path*> unspoken;
  PathViewSet seen;
  for (std::size_t i = 0; i < others.size(); ++i) {
    if (places[i] == PathIndex::kNone && seen.insert(others[i].str()).second) unspoken.push_back(&others[i]);
  }
  std::erase_if(entries, [&](const Entry& entry) -> bool { return silenced[&entry - entries.data()]; });
  for (const mesh::Path* path : unspoken) entries.push_back({{*path}});
}

}  // namespace weft::sync
