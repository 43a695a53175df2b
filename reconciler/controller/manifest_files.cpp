#include "controller/manifest_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/file.h"
#include "base/text.h"
#include "controller/manifest_document.h"

namespace weft::controller {
namespace {

namespace fs = std::filesystem;

// Hidden names are a ConfigMap's bookkeeping (..data) and editors' locks and swap files.
bool IsManifestName(const fs::path& file) {
  const std::string extension = FoldCase(file.extension().native());
  return !file.filename().native().starts_with('.') &&
         (extension == ".yaml" || extension == ".yml" || extension == ".json");
}

Result<std::vector<fs::path>> ListManifestFiles(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return std::vector{path};
  std::vector<fs::path> files;
  for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error)) {
    std::error_code reported_by_read;
    if (IsManifestName(*entry) && !entry->is_directory(reported_by_read)) files.push_back(*entry);
  }
  if (error) return Fail(kIoError, fmt::format("{}: {}", path.native(), error.message()));
  std::ranges::sort(files);
  return files;
}

Result<std::vector<Document>> ReadDocuments(const fs::path& file) {
  // Opening a pipe would wait for a writer.
  if (std::error_code reported_by_read; fs::is_other(file, reported_by_read)) {
    return Fail(kIoError, file.native() + ": not a regular file");
  }
  const auto text = ReadFile(file);
  if (!text) return Fail(text);
  auto parsed = ParseYaml(*text, Lines::kKeep);
  if (!parsed) return Fail(parsed, file.native());
  std::vector<Document> documents;
  for (Document& document : *parsed) {
    std::ranges::move(Unlisted(std::move(document)), std::back_inserter(documents));
  }
  return documents;
}

std::string PlaceOfName(const resource::Manifest& manifest) {
  const auto& lines = manifest.document->lines;
  const auto line = lines.find("/metadata/name");
  return manifest.file.native() + (line == lines.end() ? "" : fmt::format(": line {}", line->second));
}

// Either twin may be the stray copy, and applying that one could prune what the other brought.
void DropTwins(std::vector<Declaration>& declarations, std::vector<Error>& problems) {
  using Name = std::pair<const resource::Kind*, resource::Key>;
  std::map<Name, const resource::Manifest*> seen;
  std::set<Name> twins;
  for (const auto& [kind, manifest, secret] : declarations) {
    const auto [first, is_first] = seen.emplace(Name(kind, manifest.key), &manifest);
    if (is_first) continue;
    twins.insert(first->first);
    problems.push_back({kDuplicateName, fmt::format("{}: metadata.name: {} {} is also declared at {}",
                                                    PlaceOfName(manifest), kind ? kind->name : "Secret",
                                                    manifest.key.str(), PlaceOfName(*first->second))});
  }
  std::erase_if(declarations,
                [&](const Declaration& each) { return twins.contains({each.kind, each.manifest.key}); });
}

void ReadDeclarations(const fs::path& file, std::span<const DirectoryKind> kinds,
                      std::vector<Declaration>& declarations, std::vector<Error>& problems) {
  auto documents = ReadDocuments(file);
  if (!documents) return problems.push_back(documents.error());
  for (Document& document : *documents) {
    auto declared = ReadDeclaration(std::move(document), file, kinds);
    if (!declared) {
      problems.push_back(declared.error());
    } else if (*declared) {
      declarations.push_back(std::move(**declared));
    }
  }
}

}  // namespace

Listing ReadManifests(const fs::path& path, std::span<const DirectoryKind> kinds) {
  const auto files = ListManifestFiles(path);
  if (!files) return {.problems = {files.error()}};

  Listing listing;
  std::vector<Declaration> declarations;
  for (const fs::path& file : *files) ReadDeclarations(file, kinds, declarations, listing.problems);
  DropTwins(declarations, listing.problems);

  for (auto& [kind, manifest, secret] : declarations) {
    if (!kind) {
      listing.secrets.emplace(manifest.key, std::move(secret));
      continue;
    }
    const Result<> checked = kind->check ? kind->check(manifest) : Result<>();
    if (!checked) listing.problems.push_back(checked.error());
    listing.manifests[kind->name].push_back(std::move(manifest));
  }
  return listing;
}

}  // namespace weft::controller
