#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

#include "base/result.h"

namespace weft::store {

// Copies a SQLite store as of one moment, without holding up its writers. The copy appears whole and durable
// or not at all, and never replaces a file.
Result<> Backup(const std::string& location, const std::filesystem::path& copy, const std::stop_token& stop);

}  // namespace weft::store
