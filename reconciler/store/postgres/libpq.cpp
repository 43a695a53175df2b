#include "store/postgres/libpq.h"

#include <dlfcn.h>

#include "mesh/store.h"

namespace weft::store {

void* Libpq::Checked(void* found) {
  if (!found)
    state_ = Fail(mesh::kStoreUnavailable, std::string("PostgreSQL needs libpq 14 or newer: ") + dlerror());
  return found;
}

void* Libpq::Load() { return Checked(dlopen("libpq.so.5", RTLD_LAZY)); }

Libpq::Symbol Libpq::Find(const char* name) { return {state_ ? Checked(dlsym(library_, name)) : nullptr}; }

const Libpq& Pq() {
  static const Libpq libpq;
  return libpq;
}

}  // namespace weft::store
