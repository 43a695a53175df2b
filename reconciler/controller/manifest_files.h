#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "resource/feed.h"

namespace weft::controller {

inline constexpr Reason kDuplicateName{"DuplicateName"};

struct DirectoryKind {
  const resource::Kind* kind;
  // For a command, as opposed to a desired state: putting its manifest back must not make a new one.
  bool runs_once = false;
};

// What a directory of manifests says at one moment.
struct Listing {
  // By the kind's name, in the order of files and documents. Only key, annotations, file and document are
  // set.
  std::map<std::string_view, std::vector<resource::Manifest>> manifests;
  std::map<resource::Key, resource::Secret> secrets;
  // While there are any, what is missing above may only be unreadable.
  std::vector<Error> problems;
};

// Reads one file, or the .yaml, .yml and .json files at the top of a folder, hidden ones excepted. A document
// that cannot be identified for certain is left out, and so are all that share a name. One that only fails
// its kind's check is listed too, so that its status can say why.
Listing ReadManifests(const std::filesystem::path& path, std::span<const DirectoryKind> kinds);

}  // namespace weft::controller
