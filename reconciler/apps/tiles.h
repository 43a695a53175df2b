#pragma once

#include <stop_token>

#include "mesh/mesh.h"

namespace weft::apps {

inline constexpr Reason kSignInRequired{"SignInRequired"};
inline constexpr Reason kNotAPage{"NotAPage"};

// A viewer on a page. The page's partition is its package.
struct Visit {
  mesh::Viewer viewer;
  mesh::Path page;
};

// The tiles in users' homes, `{home}/_App/{package}`, which say how far each user is and where to resume. A
// tile may not exist, so it is never point-read: the index is asked, and it is written through the gate.
class Tiles {
 public:
  // In production all three are the mesh. Tests put an index that lags or fails in its place.
  Tiles(mesh::Mesh& mesh, mesh::Index& index, mesh::Writes& writes)
      : mesh_(mesh), index_(index), writes_(writes) {}

  // Creates the tile, or mends its type, title and content and keeps its progress.
  Result<mesh::Written> Install(const mesh::Viewer& viewer, const mesh::Path& package,
                                const std::stop_token& stop);
  // Succeeds when there is no tile, too. The markers of visits stay.
  Result<> Uninstall(const mesh::Viewer& viewer, const mesh::Path& package, const std::stop_token& stop);

  // Fails unless it is a page that the viewer may read. Gives it as the store spells it.
  Result<Visit> CheckVisit(const mesh::Viewer& viewer, const mesh::Path& page, const std::stop_token& stop);
  // Writes the marker `{home}/_Visit/{page}`, and then stamps the tile if there is one.
  Result<> Record(const Visit& visit, const std::stop_token& stop);

 private:
  Result<mesh::Node> Listed(const mesh::Viewer& viewer, const mesh::Path& path, const std::stop_token& stop);
  // "Title · opened/total", counting only pages that the viewer may read.
  Result<std::string> Progress(const mesh::Viewer& viewer, const mesh::Path& package,
                               const std::stop_token& stop);

  mesh::Mesh& mesh_;
  mesh::Index& index_;
  mesh::Writes& writes_;
};

}  // namespace weft::apps
