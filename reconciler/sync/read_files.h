#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "sync/entry.h"
#include "sync/open_items.h"
#include "sync/request.h"

namespace weft::sync {

// What there is to say about files, apart from their nodes.
struct Findings {
  std::vector<OpenItem> invalid;
  std::vector<std::string> warnings;
};

// Reads and parses each entry's file on all cores, and fills in what it says. A file that cannot be read
// fails the whole call: it must not pass for an invalid or an absent one.
Result<Findings> ReadFiles(source::Tree& tree, std::span<Entry> entries, const Request& request);

}  // namespace weft::sync
