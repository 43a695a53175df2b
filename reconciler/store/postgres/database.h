#pragma once

#include "store/open.h"
#include "store/schema.h"

namespace weft::store {

Migrations PostgresMigrations();

// Brings the tables to the newest schema, once, however many replicas start together. Tables that are there
// already are only read.
Result<> PreparePostgresTables(Session& session, IfMissing if_missing, Migrations migrations);

}  // namespace weft::store
