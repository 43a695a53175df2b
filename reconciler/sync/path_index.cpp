#include "sync/path_index.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/text.h"

namespace weft::sync {

// Calls `visit(i, slot, hash)` with the slot that holds wanted[i], or the free one where it belongs.
template <class Visit>
void PathIndex::ForEachSlot(std::span<const std::string_view> wanted, Visit visit) const {
  const std::size_t mask = slots_.size() - 1;
  std::array<std::uint32_t, 32> hashes;
  for (std::size_t first = 0; first < wanted.size(); first += hashes.size()) {
    const std::size_t count = std::min(hashes.size(), wanted.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = static_cast<std::uint32_t>(HashIgnoringCase(wanted[first + i]));
      __builtin_prefetch(&slots_[hashes[i] & mask]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const auto is_another = [&](const Slot& slot) {
        return slot.place != kNone &&
               (slot.hash != hashes[i] || !EqualsIgnoringCase(paths_[slot.place], wanted[first + i]));
      };
      std::size_t at = hashes[i] & mask;
      while (is_another(slots_[at])) at = (at + 1) & mask;
      visit(static_cast<std::uint32_t>(first + i), at, hashes[i]);
    }
  }
}

PathIndex::PathIndex(std::vector<std::string_view> paths)
    : paths_(std::move(paths)), slots_(std::bit_ceil(2 * paths_.size() + 1)) {
  ForEachSlot(paths_, [&](std::uint32_t place, std::size_t at, std::uint32_t hash) {
    if (slots_[at].place == kNone) {
      slots_[at] = {hash, place};
    } else {
      repeats_.push_back({slots_[at].place, place});
    }
  });
}

std::vector<std::uint32_t> PathIndex::Find(std::span<const std::string_view> wanted) const {
  std::vector<std::uint32_t> places(wanted.size());
  ForEachSlot(wanted, [&](std::uint32_t i, std::size_t at, std::uint32_t) { places[i] = slots_[at].place; });
  return places;
}

}  // namespace weft::sync
