#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "base/result.h"
#include "base/yaml.h"
#include "controller/manifest_files.h"
#include "resource/feed.h"

namespace weft::controller {

// A resource as one YAML document declares it.
struct Declaration {
  const resource::Kind* kind = nullptr;  // Null for a Secret.
  resource::Manifest manifest;
  resource::Secret secret;
};

// The items of a `kind: List`, as `kubectl get -o yaml` writes it, or else the document itself.
std::vector<Document> Unlisted(Document document);

// Nullopt for a resource that is someone else's. One that is nearly ours is an error: were it ignored, a typo
// would delete it.
Result<std::optional<Declaration>> ReadDeclaration(Document document, const std::filesystem::path& file,
                                                   std::span<const DirectoryKind> kinds);

}  // namespace weft::controller
