#include "cli/command.h"
#include "cli/importer.h"
#include "cli/report_text.h"
#include "sync/pass_log.h"

namespace weft::cli {
namespace {

struct SyncFlags {
  SourceFlags source;
  ReadingFlags reading;
};

Result<ExitCode> RunSync(const SyncFlags& flags, const Context& context) {
  Importer importer(flags.reading, flags.reading.Options(context), context.stop);
  const auto location = importer.Resolve(flags.source);
  if (!location) return Fail(location);
  const auto store = context.OpenStore(store::IfMissing::kCreate);
  const auto report =
      store ? importer.Run(**store, *location, sync::Intent::kImport, flags.source.confirm_prune)
            : sync::Report{.outcome = sync::Outcome::kFailed, .error = store.error()};
  sync::LogPass(location->source, report);
  PrintReport(location->source, report, sync::Intent::kImport, context.output);
  return sync::IsReady(report.outcome) ? ExitCode::kOk : ExitCode::kNotOk;
}

}  // namespace

Runner DefineSync(CLI::App& command) {
  const auto flags = std::make_shared<SyncFlags>();
  AddSourceFlags(command, flags->source);
  AddReadingFlags(command, flags->reading);
  return [flags](const Context& context) { return RunSync(*flags, context); };
}

}  // namespace weft::cli
