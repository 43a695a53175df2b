#include "sync/listing.h"

#include <fmt/format.h>

#include <algorithm>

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
  PathViewMap<const Entry*> speakers;
  speakers.reserve(entries.size());
  for (const Entry& entry : entries) {
    if (entry.says == Says::kNothing) plain_files.insert(entry.file.name);
  }
  std::vector<bool> silenced(entries.size());
  for (const Entry& entry : entries) {
    const auto [speaker, first] = speakers.try_emplace(entry.path().str(), &entry);
    if (first) continue;
    const Entry* other = &entry;
    if (speaker->second->says == Says::kNothing) std::swap(speaker->second, other);
    silenced[other - entries.data()] = true;
    if (other->says != Says::kNode) continue;
    invalid.push_back(OpenItem::Invalid(
        other->path(), other->file.name,
        {kDuplicatePath, fmt::format("{} comes first and gives the same path, {}",
                                     Printable(speaker->second->file.name), other->path().str())}));
  }

  std::vector<const mesh::Path*> unspoken;
  for (const mesh::Path& path : others) {
    if (speakers.try_emplace(path.str(), nullptr).second) unspoken.push_back(&path);
  }
  std::erase_if(entries, [&](const Entry& entry) -> bool { return silenced[&entry - entries.data()]; });
  for (const mesh::Path* path : unspoken) entries.push_back({{*path}});
}

}  // namespace weft::sync
