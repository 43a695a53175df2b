#include "sync/request.h"

#include <fmt/format.h>

#include "base/digest.h"
#include "source/node_file.h"

namespace weft::sync {

std::string RulesOf(const Request& request) {
  const auto& spec = request.spec;
  return Sha256Hex(
      Join({fmt::format("{} {} {} {}", source::kReadingRules, NameOf(spec.sync_mode), NameOf(spec.live_edits),
                        spec.max_prune_percent),
            request.manager, spec.path, spec.partition, Join(spec.ignore, "\n"), request.builtin.Signature()},
           std::string_view("\0", 1)));
}

}  // namespace weft::sync
