#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "resource/sync_source.h"
#include "source/layout.h"
#include "sync/claims.h"
#include "sync/entry.h"
#include "sync/open_items.h"

namespace weft::sync {

struct Circumstances {
  const resource::SyncSourceSpec& spec;
  const source::Layout& layout;
  const Claims& claims;
  const Census& census;
  const Census::ByPartition& partitions;
  const std::set<std::string>& plain_files;
  const std::set<mesh::Path>& broken_rules;  // The paths of invalid _Policy and _Access files.
};

// Gives each entry its verdict from what the source says and the store holds, and adds the open items that
// explain them. A root that no file gives becomes a Space.
void Classify(std::span<Entry> entries, const Circumstances& circumstances, OpenItems& items);

// Whether a node that no source imported is pruned for not being in this one.
bool FullReplaceTakes(const resource::SyncSourceSpec& spec, const source::Layout& layout,
                      const mesh::Path& path);

inline const mesh::Path kSpaceType = mesh::Path::Trusted("Space");

}  // namespace weft::sync
