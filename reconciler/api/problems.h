#pragma once

#include "api/http.h"

namespace weft::api {

inline constexpr Reason kNoSuchRoute{"NoSuchRoute"};
inline constexpr Reason kMethodNotAllowed{"MethodNotAllowed"};

// Whether the request was turned down for what it asks, and did not just find nothing or meet a failure.
bool IsRefusal(Reason reason);
// Whether the fault is on our side.
bool IsFailure(Reason reason);

// The answer to a request that ended in `error`. The cause of a failure on our side is left out: it may name
// hosts, files, or nodes that the viewer cannot read.
Response ProblemFor(const Error& error);

}  // namespace weft::api
