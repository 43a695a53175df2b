#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "e2e/support/weft.h"
#include "tests/bench/measure.h"
#include "tests/bench/repository.h"
#include "tests/support/stores.h"

// Weft, as the benchmarks drive it.
namespace weft::bench {

using test::StoreKind;

// An empty store. Unlike a TestStore it is durable and not held open,
// so each command on SQLite ends with its checkpoint.
class FreshStore {
 public:
  FreshStore(const Settings& settings, StoreKind kind);
  ~FreshStore();

  [[nodiscard]] const std::string& location() const { return location_; }
  // `weft ARGUMENTS` on this store.
  [[nodiscard]] Command Weft(std::vector<std::string> arguments) const;
  // The same, untimed; it has to succeed.
  void Run(std::vector<std::string> arguments) const;
  // Whether a node is stored at the path.
  [[nodiscard]] bool Has(const std::string& path) const;

 private:
  Scratch folder_;
  std::string location_;
};

// What git needs to read every file once.
Side GitRead(const std::string& repository, const std::string& tree = "main");
// `weft sync ARGUMENTS` into a fresh store, which has to hold `last` afterwards.
Trial FirstImport(const Settings& settings, StoreKind kind, std::vector<std::string> arguments,
                  std::string last);
Trial FirstImport(const Settings& settings, StoreKind kind, const Shape& shape);

// `spec` is the inside of a flow mapping.
std::string SourceManifest(const std::string& name, const std::string& spec);

// `weft run` with one source, once that has been imported. It knows the tokens `admin` and `reader`.
class Serving {
 public:
  Serving(const Settings& settings, StoreKind kind, const std::string& url,
          const std::string& interval = "24h");

  [[nodiscard]] const test::Operator& weft() const { return *weft_; }
  [[nodiscard]] const FreshStore& store() const { return store_; }
  void CallWebhook() const;
  // Asks for a pass, and gives the time that the operator spent on it.
  [[nodiscard]] Sample TimePass() const;

 private:
  void AwaitPasses(double count) const;

  test::Workspace files_;
  FreshStore store_;
  std::unique_ptr<test::Operator> weft_;
};

// An open watch, read without polling.
class Watcher {
 public:
  Watcher(const test::Operator& weft, const std::string& query);
  // Reads until the stream has had this text.
  void ReadUntil(std::string_view text);

 private:
  Descriptor socket_;
  std::string unread_;
};

}  // namespace weft::bench
