#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "base/file.h"
#include "mesh/store.h"

namespace weft::test {

enum class StoreKind { kSqlite, kPostgres };
void PrintTo(StoreKind kind, std::ostream* out);

// An empty store that is removed when this goes. PostgreSQL ones share one throwaway server a program.
class TestStore {
 public:
  explicit TestStore(StoreKind kind = StoreKind::kSqlite);
  TestStore(const TestStore&) = delete;
  TestStore& operator=(const TestStore&) = delete;

  mesh::Store& operator*() const { return *store_; }
  mesh::Store* operator->() const { return store_.get(); }
  // What --store takes.
  [[nodiscard]] const std::string& location() const { return location_; }
  // The same store through a second handle, as another process has it.
  [[nodiscard]] std::unique_ptr<mesh::Store> OpenAgain() const;

 private:
  TempDir folder_;
  std::string location_;
  std::unique_ptr<mesh::Store> store_;
};

// Both kinds; or, where PostgreSQL is not installed, SQLite alone, with a notice that says how to get it.
std::vector<StoreKind> StoreKinds();

// A suite that runs on each store:
//
//   class Import : public test::OnEachStore {};
//   INSTANTIATE_TEST_SUITE_P(, Import, test::EachStore(), testing::PrintToStringParamName());
//   TEST_P(Import, LandsATypeFirst) { store_->Read(); }
//
// --gtest_filter='*/Sqlite' then runs it on one.
class OnEachStore : public testing::TestWithParam<StoreKind> {
 protected:
  TestStore store_{GetParam()};
};

inline auto EachStore() { return testing::ValuesIn(StoreKinds()); }

}  // namespace weft::test
