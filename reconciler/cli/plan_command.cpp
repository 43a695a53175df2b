#include <CLI/CLI.hpp>
#include <filesystem>

#include "base/file.h"
#include "cli/command.h"
#include "cli/importer.h"
#include "cli/report_text.h"

namespace weft::cli {
namespace {

struct PlanFlags {
  SourceFlags source;
  ReadingFlags reading;
  std::string base;
  std::vector<std::string> with;
  bool strict = false;

  [[nodiscard]] bool SaysWhatIsThere() const { return !base.empty() || !with.empty(); }
};

// SOURCE, or SOURCE#partition=P,ref=R,path=D
Result<SourceFlags> ParseWith(const std::string& argument, const SourceFlags& planned) {
  const auto hash = argument.rfind('#');
  const bool has_settings = hash != std::string::npos && argument.find('=', hash) != std::string::npos;
  SourceFlags flags{.location = argument.substr(0, has_settings ? hash : std::string::npos)};
  flags.spec.timeout = planned.spec.timeout;
  if (!has_settings) return flags;
  const std::map<std::string_view, std::string*> settings{
      {"partition", &flags.spec.partition}, {"ref", &flags.ref}, {"path", &flags.spec.path}};
  for (const auto setting : Split(std::string_view(argument).substr(hash + 1), ',')) {
    const auto equals = setting.find('=');
    const auto known = settings.find(setting.substr(0, equals));
    if (equals == std::string_view::npos || known == settings.end()) {
      return Fail(kUsage, "--with: " + Quoted(setting) + " is not partition=, ref= or path=");
    }
    *known->second = setting.substr(equals + 1);
  }
  return flags;
}

// The same source at another commit. A directory is looked for in the checkout that it is part of.
Result<source::Location> AtBase(source::Location location, const std::string& base) {
  auto& spec = location.spec;
  spec.ref = {resource::GitRef::Kind::kRevision, base};
  if (spec.directory.empty()) return location;
  std::filesystem::path top = spec.directory;
  for (std::error_code ignored; !std::filesystem::exists(top / ".git", ignored); top = top.parent_path()) {
    if (top == top.root_path()) return Fail(kUsage, "--base needs a SOURCE that is in a git repository");
  }
  spec.path =
      resource::NormalSubpath((spec.directory.lexically_relative(top) / spec.path).string()).value_or("");
  spec.url = top;
  spec.directory.clear();
  return location;
}

// Imports what --with and --base say is there, again while that heals something.
Result<> FillScratchStore(mesh::Store& store, Importer& importer, const PlanFlags& flags,
                          const source::Location& planned) {
  std::vector<source::Location> sources;
  for (const std::string& argument : flags.with) {
    const auto with = ParseWith(argument, flags.source);
    const auto location = with ? importer.Resolve(*with) : Fail(with);
    if (!location) return Fail(location);
    sources.push_back(*location);
  }
  if (!flags.base.empty()) {
    const auto base = AtBase(planned, flags.base);
    if (!base) return Fail(base);
    sources.push_back(*base);
  }
  for (bool again = true; again;) {
    bool changed = false;
    bool blocked = false;
    for (const source::Location& location : sources) {
      const auto report = importer.Run(store, location, sync::Intent::kImport);
      const bool is_base = location.source == planned.source;
      // The pull request may be what adds the folder.
      if (report.error && !(is_base && report.error->reason == source::kPathNotFound)) {
        return Fail(report.error->reason, (is_base ? "--base: " : "--with: ") + report.error->message);
      }
      changed |= report.counts.Changed() > 0;
      blocked |= !report.state.missing.empty();
    }
    again = changed && blocked;
  }
  return {};
}

Result<std::unique_ptr<mesh::Store>> OpenStoreForPlan(const PlanFlags& flags, const Context& context) {
  if (!flags.SaysWhatIsThere()) {
    auto existing = context.OpenStore(store::IfMissing::kFail);
    if (existing || existing.error().reason != store::kNoStore) return existing;
  }
  return store::Open(std::string(store::kScratchLocation), store::IfMissing::kCreate);
}

bool PassesStrictly(const sync::Report& report) {
  using enum sync::OpenItem::Kind;
  return report.cycles.empty() && report.items.shelf(kBlocked).empty() &&
         report.items.shelf(kPruneHeld).empty();
}

Result<ExitCode> RunPlan(const PlanFlags& flags, const Context& context) {
  // A plan leaves nothing behind, not even a cache.
  const auto scratch = TempDir::Create();
  if (!scratch) return Fail(scratch);
  auto options = flags.reading.Options(context);
  if (std::error_code ignored;
      flags.reading.cache_dir.empty() && !std::filesystem::exists(options.cache, ignored)) {
    options.cache = scratch->path();
  }
  Importer importer(flags.reading, std::move(options), context.stop);
  const auto location = importer.Resolve(flags.source);
  if (!location) return Fail(location);
  const auto store = OpenStoreForPlan(flags, context);
  if (!store) return Fail(store);
  if (const auto filled = FillScratchStore(**store, importer, flags, *location); !filled) return Fail(filled);

  const auto report = importer.Run(**store, *location, sync::Intent::kPlan, flags.source.confirm_prune);
  PrintReport(location->source, report, sync::Intent::kPlan, context.output);
  return sync::IsReady(report.outcome) && (!flags.strict || PassesStrictly(report)) ? ExitCode::kOk
                                                                                    : ExitCode::kNotOk;
}

}  // namespace

Runner DefinePlan(CLI::App& command) {
  const auto flags = std::make_shared<PlanFlags>();
  AddSourceFlags(command, flags->source);
  command.add_option("--base", flags->base, "Compare with this revision of SOURCE, and not with the store")
      ->type_name("REF");
  command
      .add_option("--with", flags->with, "Another source that is there already, for its types; repeatable")
      ->type_name("SOURCE[#partition=P,ref=R,path=D]")
      ->allow_extra_args(false);
  command.add_flag("--strict", flags->strict, "Also exit 1 on blocked creates, cycles and held prunes");
  AddReadingFlags(command, flags->reading);
  return [flags](const Context& context) { return RunPlan(*flags, context); };
}

}  // namespace weft::cli
