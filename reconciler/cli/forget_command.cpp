#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/json.h"
#include "cli/find_key.h"
#include "cli/source_flags.h"
#include "sync/removal.h"

namespace weft::cli {
namespace {

Result<resource::Key> FindStoredSource(mesh::Store& store, std::string_view name) {
  const auto snapshot = store.Read();
  const auto states = snapshot ? sync::LoadAllStates(**snapshot) : Fail(snapshot);
  if (!states) return Fail(states);
  std::vector<resource::Key> known;
  for (const auto& [key, state] : *states) known.push_back(key);
  return FindKey(name, known, "source");
}

Result<ExitCode> RunForget(const std::string& name, const Context& context) {
  const auto store = context.OpenStore(store::IfMissing::kFail);
  if (!store) return Fail(store);
  const auto key = FindStoredSource(**store, name);
  if (!key) return Fail(key);
  if (const auto done = sync::Forget(**store, *key, std::nullopt, context.stop); !done) return Fail(done);
  source::Repositories(ReadingFlags().Options(context)).Release(*key);
  if (context.output == Output::kJson) {
    fmt::print("{{\"forgotten\": {}}}\n", JsonString(key->str()));
  } else {
    fmt::print("Forgot {}. Its nodes stay, and a source of the namespace {} may take them over.\n",
               key->str(), key->ns);
  }
  return ExitCode::kOk;
}

}  // namespace

Runner DefineForget(CLI::App& command) {
  const auto name = std::make_shared<std::string>();
  command.add_option("NAME", *name, "The source, as NAME or NAMESPACE/NAME")->required()->type_name("");
  return [name](const Context& context) { return RunForget(*name, context); };
}

}  // namespace weft::cli
