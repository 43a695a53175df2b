#include "tests/support/stores.h"

#include "store/open.h"
#include "tests/support/expect.h"

namespace weft::test {

void PrintTo(StoreKind kind, std::ostream* out) {
  *out << (kind == StoreKind::kSqlite ? "Sqlite" : "Postgres");
}

TestStore::TestStore(StoreKind)
    : folder_(Must(TempDir::Create())),
      location_(folder_.path() / "mesh.db"),
      store_(Must(store::Open(location_, store::IfMissing::kCreate))) {}

std::unique_ptr<mesh::Store> TestStore::OpenAgain() const {
  return Must(store::Open(location_, store::IfMissing::kFail));
}

std::vector<StoreKind> StoreKinds() { return {StoreKind::kSqlite}; }

}  // namespace weft::test
