#include "tests/support/stores.h"

#include <iostream>

#include "store/open.h"
#include "tests/support/expect.h"
#include "tests/support/postgres.h"

namespace weft::test {

void PrintTo(StoreKind kind, std::ostream* out) {
  *out << (kind == StoreKind::kSqlite ? "Sqlite" : "Postgres");
}

TestStore::TestStore(StoreKind kind)
    : folder_(Must(TempDir::Create())),
      location_(kind == StoreKind::kSqlite ? (folder_.path() / "mesh.db").string()
                                           : PostgresServer::Shared().NewStore()),
      store_(Must(store::Open(location_, store::IfMissing::kCreate))) {}

std::unique_ptr<mesh::Store> TestStore::OpenAgain() const {
  return Must(store::Open(location_, store::IfMissing::kFail));
}

std::vector<StoreKind> StoreKinds() {
  if (PostgresServer::Installed()) return {StoreKind::kSqlite, StoreKind::kPostgres};
  std::cerr << "Skipping a suite's second store. " << PostgresServer::kHowToInstall << '\n';
  return {StoreKind::kSqlite};
}

}  // namespace weft::test
