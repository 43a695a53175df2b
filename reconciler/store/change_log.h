#pragma once

#include <optional>
#include <string>

#include "mesh/store.h"
#include "store/session.h"

namespace weft::store {

// An entry is dropped once this many entries, or this many bytes, have been logged after it.
inline constexpr std::int64_t kLogEntries = 10'000;
inline constexpr std::int64_t kLogBytes = std::int64_t{16} << 20;

inline constexpr std::string_view kSelectHead = "SELECT max(position) FROM weft_log";
// Positions have no gaps, so the caller must be alone in appending until it has committed.
// $1 is the entry and $2 its size.
inline constexpr std::string_view kAppendToLog =
    "INSERT INTO weft_log (position, bytes_so_far, entry) "
    "SELECT position + 1, bytes_so_far + $2, $1 FROM weft_log ORDER BY position DESC LIMIT 1";
// $1 is kLogEntries and $2 kLogBytes.
inline constexpr std::string_view kTrimLog =
    "DELETE FROM weft_log WHERE position < (SELECT position FROM weft_log "
    "WHERE position > (SELECT max(position) FROM weft_log) - $1 "
    "AND bytes_so_far > (SELECT bytes_so_far FROM weft_log ORDER BY position DESC LIMIT 1) - $2 "
    "ORDER BY position LIMIT 1)";

// Empty when there is nothing to log.
std::string EncodeEntry(const mesh::ChangeSet& changes);

// Nullopt while `after` is the newest entry.
Result<std::optional<mesh::LogPage>> ReadLog(Session& session, mesh::Position after);

}  // namespace weft::store
