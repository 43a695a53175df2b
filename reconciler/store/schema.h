#pragma once

#include <span>
#include <string_view>

#include "store/session.h"

namespace weft::store {

// Script n takes the schema from version n to n + 1. A released script never changes.
using Migrations = std::span<const std::string_view>;

inline constexpr std::string_view kSelectVersion = "SELECT version FROM weft_schema";

// Refuses a version beyond the last migration, as kNewerSchema.
Result<> CheckVersion(std::int64_t version, Migrations migrations);
// The caller holds a transaction that keeps other migrators out, and has read `version` inside it.
Result<> Migrate(Session& session, std::int64_t version, Migrations migrations);

}  // namespace weft::store
