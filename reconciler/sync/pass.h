#pragma once

#include "mesh/store.h"
#include "source/tree.h"
#include "sync/report.h"
#include "sync/request.h"

namespace weft::sync {

// Takes a source from its baseline to `tree` in one transaction, or fails having written nothing. With
// nothing to do, it reads no file and writes nothing.
Result<Report> RunPass(mesh::Store& store, source::Tree& tree, const Request& request);

// The same report, from the same functions, without writing. Its state keeps the baseline that the store has.
Result<Report> PlanPass(mesh::Store& store, source::Tree& tree, const Request& request);

// Whether a pass failed to read its tree, which a new cache might mend.
bool MayBeCacheDamage(const Error& error);

// The report of a pass that failed, with the source's state as far as the store gives it.
Report FailedReport(mesh::Store& store, const Request& request, const source::Revision& attempted,
                    const Error& error);
// Puts that failure on record, unless it is there already.
Result<> RecordFailure(mesh::Store& store, const Request& request, const Report& report);

}  // namespace weft::sync
