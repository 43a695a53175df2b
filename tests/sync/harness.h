#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "source/repositories.h"
#include "sync/attempt.h"
#include "tests/support/expect.h"
#include "tests/support/faulty_store.h"
#include "tests/support/manual_clock.h"
#include "tests/support/stores.h"
#include "tests/support/workspace.h"

namespace weft::sync {

using test::Files;
using test::Must;
using test::P;
using Call = test::FaultyStore::Call;
using Strings = std::vector<std::string>;

// A JSON node file.
std::string Of(std::string_view type, std::string_view name = "");
inline std::string Page(std::string_view name = "") { return Of("Markdown", name); }
inline std::string Type() { return Of("NodeType"); }
// FOLDER/n0.json and on; with nullopt, their removal.
Files Many(std::string_view folder, int count, const std::optional<std::string>& text);
Files operator+(Files a, const Files& b);

// The paths of one kind of open item, or for invalid ones, "file Reason".
Strings Listed(const Report& report, OpenItem::Kind kind);
inline Strings Blocked(const Report& report) { return Listed(report, OpenItem::Kind::kBlocked); }
inline Strings Invalid(const Report& report) { return Listed(report, OpenItem::Kind::kInvalid); }
inline Strings Preserved(const Report& report) { return Listed(report, OpenItem::Kind::kPreserved); }
inline Strings Held(const Report& report) { return Listed(report, OpenItem::Kind::kPruneHeld); }

// A real git repository that is imported as `weft sync` imports it.
class Source {
 public:
  Source(mesh::Store& store, std::string_view key, std::string partition = "");

  // Commits the files, if any, and makes a pass.
  Report Sync(const Files& files = {});
  Report Plan(const Files& files = {});
  [[nodiscard]] Request MakeRequest() const;
  [[nodiscard]] std::unique_ptr<source::Tree> Head();

  test::GitRepo repo;
  resource::Key key;
  resource::SyncSourceSpec spec;
  mesh::BuiltinTypes builtin;
  std::string confirm_prune;
  test::ManualClock clock;

 private:
  Report Run(const Files& files, Intent intent);
  mesh::Store& store_;
  source::Repositories repositories_{{}};
};

// What a store holds, and what the API would do to it.
class Nodes {
 public:
  explicit Nodes(mesh::Store& store) : store_(store) {}

  [[nodiscard]] std::optional<mesh::StoredNode> Find(std::string_view path) const;
  [[nodiscard]] mesh::StoredNode At(std::string_view path) const { return Find(path).value(); }
  [[nodiscard]] Strings Paths() const;
  // One line a node, with all that a file can say of it.
  [[nodiscard]] Strings Dump() const;
  [[nodiscard]] mesh::Position Head() const;
  // The last entry of the log, as "created PATH".
  [[nodiscard]] Strings LastChanges() const;

  void Put(std::string_view path, std::string_view type, std::string_view name = "") const;
  void Claim(std::string_view path, mesh::SyncBehavior claim) const;
  void Delete(std::string_view path) const;

 private:
  void Write(std::string_view path, const std::optional<mesh::Node>& node,
             std::optional<mesh::SyncBehavior> claim) const;
  mesh::Store& store_;
};

// One source, with the partition P, whose store calls are counted and can be made to fail.
class ImportTest : public test::OnEachStore {
 protected:
  test::FaultyStore faulty_{*store_};
  Nodes nodes_{*store_};
  Source source_{faulty_, "team/main", "P"};
};

}  // namespace weft::sync
