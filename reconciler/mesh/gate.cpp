#include "mesh/gate.h"

#include <condition_variable>
#include <mutex>

namespace weft::mesh {

Result<std::optional<StoredNode>> LookUp(Index& index, const Viewer& viewer, const Path& path,
                                         const std::stop_token& stop) {
  std::mutex mutex;
  std::condition_variable_any answered;
  std::optional<Result<Page>> first;
  const Subscription asked = index.Ask(viewer, {.anchor = path}, [&](const Result<Page>& answer) {
    const std::scoped_lock lock(mutex);
    if (!first) first = answer;
    answered.notify_one();
  });

  std::unique_lock lock(mutex);
  if (!answered.wait_for(lock, stop, std::chrono::seconds(30), [&] { return first.has_value(); })) {
    return Fail(stop.stop_requested() ? kCancelled : kTimeout,
                "the index has not said whether " + path.str() + " exists");
  }
  if (!*first) return Fail(*first);
  if ((*first)->items.empty()) return std::nullopt;
  return std::move((*first)->items.front());
}

Result<std::optional<Written>> UpdateIfPresent(Index& index, Writes& writes, const Viewer& viewer,
                                               const Path& path, const std::function<Result<Edit>()>& build,
                                               const WriteOptions& options) {
  const auto listed = LookUp(index, viewer, path, options.stop);
  if (!listed) return Fail(listed);
  if (!*listed) return std::nullopt;
  const auto edit = build();
  if (!edit) return Fail(edit);
  auto written = writes.Update(viewer, (*listed)->node.path, *edit, options);
  if (written) return std::move(*written);
  if (written.error().reason == kNodeNotFound) return std::nullopt;  // Deleted since it was listed.
  return Fail(written);
}

}  // namespace weft::mesh
