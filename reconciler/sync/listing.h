#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "source/layout.h"
#include "sync/entry.h"
#include "sync/open_items.h"

namespace weft::sync {

// From files to entries.

struct Listing {
  std::vector<Entry> entries;       // One a file, not yet read.
  std::vector<OpenItem> misplaced;  // Files whose names give a bad path.
};

// Counts the files that are skipped by name into the census, `count` times each.
Listing PlaceFiles(std::vector<source::File> files, const source::Layout& layout, Census& census, int count);

// The files that give these paths, found without listing the rest of the tree.
Result<std::vector<Entry>> ListFilesOf(const std::set<mesh::Path>& paths, source::Tree& tree,
                                       const source::Layout& layout, std::stop_token stop);

// Turns one entry a file, read and in byte order, into one a path: the first file that is a node, or should
// be, speaks for it. Each of `others` that no file gives gets an entry that says nothing.
void MergeByPath(std::vector<Entry>& entries, std::span<const mesh::Path> others,
                 std::vector<OpenItem>& invalid, std::set<std::string>& plain_files);

}  // namespace weft::sync
