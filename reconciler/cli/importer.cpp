#include "cli/importer.h"

#include "cli/progress_bar.h"

namespace weft::cli {

Result<source::Location> Importer::Resolve(const SourceFlags& flags) const {
  auto location = ResolveSource(flags);
  if (!location) return location;
  if (const auto allowed = repositories_.Check(location->spec); !allowed)
    return Fail(kUsage, allowed.error().message);
  return location;
}

sync::Report Importer::Run(mesh::Store& store, const source::Location& location, sync::Intent intent,
                           const std::string& confirm_prune) {
  ProgressBar bar(clock_);
  return sync::Attempt(store, repositories_, location.credentials,
                       {.source = location.source,
                        .spec = location.spec,
                        .builtin = builtin_,
                        .clock = clock_,
                        .confirm_prune = confirm_prune,
                        .list_items = true,
                        .list_changes = intent == sync::Intent::kPlan,
                        .stop = stop_,
                        .progress = std::bind_front(&ProgressBar::Show, &bar)},
                       intent);
}

}  // namespace weft::cli
