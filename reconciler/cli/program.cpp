#include "cli/program.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <array>
#include <cstdio>
#include <map>

#include "base/log.h"
#include "base/memory.h"
#include "cli/stop_signals.h"

namespace weft::cli {
namespace {

struct CommandEntry {
  const char* name;
  Runner (*define)(CLI::App&);
  const char* summary;
  const char* example;
};

constexpr std::array kCommands{
    CommandEntry{"run", DefineRun, "Run the operator", "weft run -f manifests/demo --once"},
    CommandEntry{"sync", DefineSync, "Import a directory or a git repository once",
                 "weft sync ./catalog --partition Catalog"},
    CommandEntry{"plan", DefinePlan, "Show what a sync would do, writing nothing",
                 "weft plan . --base origin/main --strict -o markdown"},
    CommandEntry{"status", DefineStatus, "List sources and actions, or show one", "weft status shop/catalog"},
    CommandEntry{"explain", DefineExplain, "Say why a node is or is not there",
                 "weft explain Shop/Items/Hat"},
    CommandEntry{"get", DefineGet, "Print a node", "weft get Catalog/Product"},
    CommandEntry{"query", DefineQuery, "List the nodes that match a query",
                 "weft query 'namespace:Shop/Items content.price:<50'"},
    CommandEntry{"export", DefineExport, "Write a partition's nodes as files",
                 "weft export Catalog ./catalog"},
    CommandEntry{"backup", DefineBackup, "Copy a SQLite store, while it runs", "weft backup mesh-backup.db"},
    CommandEntry{"forget", DefineForget, "Drop a source and leave its nodes", "weft forget shop/catalog"},
};

void AddCommonFlags(CLI::App& command, Context& context) {
  command.add_option("--store", context.store, "A SQLite file or a postgres:// URL")
      ->envname("WEFT_STORE")
      ->type_name("STORE")
      ->default_str(std::string(store::kDefaultLocation));

  std::map<std::string, Output> formats{{"text", Output::kText}, {"json", Output::kJson}};
  if (command.get_name() == "plan") formats["markdown"] = Output::kMarkdown;
  command
      .add_option_function<std::string>(
          "-o,--output", [&context, formats](const std::string& name) { context.output = formats.at(name); },
          "How to print the result")
      ->type_name("")
      ->check(CLI::IsMember(formats));

  const std::map<std::string, log::Level> levels{{"debug", log::Level::kDebug},
                                                 {"info", log::Level::kInfo},
                                                 {"warning", log::Level::kWarning},
                                                 {"error", log::Level::kError}};
  command
      .add_option_function<std::string>(
          "--log-level", [levels](const std::string& name) { log::SetLevel(levels.at(name)); },
          "The least that is logged (default: info)")
      ->type_name("")
      ->check(CLI::IsMember(levels));
}

ExitCode Finish(const Result<ExitCode>& result) {
  if (!result) {
    const Error& error = result.error();
    const std::string reason = error.reason == kUsage ? "" : fmt::format("{}: ", error.reason.name());
    fmt::print(stderr, "weft: {}{}\n", reason, error.message);
    return error.reason == kUsage ? ExitCode::kUsage : ExitCode::kNotOk;
  }
  if (std::fflush(stdout) == 0) return *result;
  std::perror("weft: cannot write the result");
  return ExitCode::kNotOk;
}

}  // namespace

std::string_view Version() { return WEFT_VERSION; }

ExitCode RunProgram(int argc, char** argv) try {
  TuneAllocator();
  CLI::App app("Weft keeps a store of typed content in step with git.", "weft");
  app.set_version_flag("--version", fmt::format("weft {}", Version()));
  app.require_subcommand(0, 1);

  Context context{.store = std::string(store::kDefaultLocation), .stop = StopOnSignals()};
  std::map<const CLI::App*, Runner> runners;
  for (const CommandEntry& entry : kCommands) {
    CLI::App* command = app.add_subcommand(entry.name, entry.summary);
    runners[command] = entry.define(*command);
    AddCommonFlags(*command, context);
    command->footer(fmt::format("Example:\n  {}", entry.example));
  }
  app.footer("Example:\n  weft sync ./catalog --partition Catalog && weft query namespace:Catalog");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::kOk : ExitCode::kUsage;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return ExitCode::kUsage;
  }
  return Finish(runners.at(app.get_subcommands().front())(context));
} catch (const std::system_error& error) {
  // How fmt and the standard library report a full disk or a thread that cannot start.
  return Finish(Fail(kIoError, error.what()));
}

}  // namespace weft::cli
