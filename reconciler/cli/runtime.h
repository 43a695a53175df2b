#pragma once

#include "base/clock.h"
#include "mesh/builtin_types.h"
#include "mesh/change_feed.h"
#include "mesh/store.h"
#include "metrics/metrics.h"
#include "resource/feed.h"

namespace weft::mesh {
class Mesh;
}

namespace weft::cli {

// What the parts of `weft run` share. It outlives them all.
struct Runtime {
  const Clock& clock;
  const metrics::Registry& metrics;
  const mesh::BuiltinTypes& builtin_types;
  mesh::Store& store;
  mesh::ChangeFeed& changes;
  mesh::Mesh& mesh;
};

// Where resources come from: a directory or a cluster.
struct Feeds {
  resource::Feed& sources;
  resource::Feed& actions;
  resource::Secrets& secrets;
};

}  // namespace weft::cli
