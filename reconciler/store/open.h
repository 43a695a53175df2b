#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "mesh/store.h"

namespace weft::store {

inline constexpr std::string_view kDefaultLocation = ".weft/mesh.db";
// A private SQLite store that is gone when it closes.
inline constexpr std::string_view kScratchLocation = ":memory:";

inline constexpr Reason kBadLocation{"BadStoreLocation"};
inline constexpr Reason kNoStore{"NoStore"};
inline constexpr Reason kNewerSchema{"NewerSchema"};

enum class IfMissing { kCreate, kFail };

// Opens a SQLite file or a postgres:// URL, and migrates its schema forward. With kFail, a store that has
// never been set up is kNoStore and stays so.
Result<std::unique_ptr<mesh::Store>> Open(const std::string& location, IfMissing if_missing);

bool IsPostgres(std::string_view location);

}  // namespace weft::store
