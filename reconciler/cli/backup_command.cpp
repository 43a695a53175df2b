#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/json.h"
#include "cli/command.h"
#include "store/backup.h"

namespace weft::cli {

Runner DefineBackup(CLI::App& command) {
  const auto file = std::make_shared<std::string>();
  command.add_option("FILE", *file, "Where the copy goes; it must not exist yet")->required()->type_name("");
  return [file](const Context& context) -> Result<ExitCode> {
    if (const auto done = store::Backup(context.store, *file, context.stop); !done) return Fail(done);
    if (context.output == Output::kJson) {
      fmt::print("{{\"backup\": {}}}\n", JsonString(*file));
    } else {
      fmt::print("Backed up to {}.\n", Printable(*file));
    }
    return ExitCode::kOk;
  };
}

}  // namespace weft::cli
