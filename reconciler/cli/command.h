#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/result.h"
#include "mesh/builtin_types.h"
#include "mesh/store.h"
#include "store/open.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace weft::cli {

enum class ExitCode { kOk = 0, kNotOk = 1, kUsage = 2 };

// An error with this reason exits with kUsage; any other with kNotOk.
inline constexpr Reason kUsage{"Usage"};
inline constexpr Reason kNotFound{"NotFound"};

enum class Output { kText, kJson, kMarkdown };

// What every command takes.
struct Context {
  std::string store;  // May hold a password: never print it.
  Output output = Output::kText;
  std::stop_token stop;  // SIGINT and SIGTERM.

  [[nodiscard]] Result<std::unique_ptr<mesh::Store>> OpenStore(store::IfMissing if_missing) const {
    return store::Open(store, if_missing);
  }
  // For a command that only reads.
  [[nodiscard]] Result<ExitCode> WithSnapshot(
      const std::function<Result<ExitCode>(mesh::Snapshot&)>& use) const;
};

// A command declares its own flags, and returns what to run once they are parsed. Main adds --store and -o,
// and prints an error that comes back.
using Runner = std::function<Result<ExitCode>(const Context&)>;

Runner DefineRun(CLI::App& command);
Runner DefineSync(CLI::App& command);
Runner DefinePlan(CLI::App& command);
Runner DefineExplain(CLI::App& command);
Runner DefineStatus(CLI::App& command);
Runner DefineGet(CLI::App& command);
Runner DefineQuery(CLI::App& command);
Runner DefineExport(CLI::App& command);
Runner DefineBackup(CLI::App& command);
Runner DefineForget(CLI::App& command);

CLI::Option* AddDurationFlag(CLI::App& command, const std::string& name, Duration& value,
                             const std::string& help);
CLI::Option* AddBuiltinTypeFlag(CLI::App& command, std::vector<mesh::Path>& types);

// A source's or an action's name as given on the command line: NAME or NAMESPACE/NAME.
Result<resource::Key> ParseKey(std::string_view text);

}  // namespace weft::cli
