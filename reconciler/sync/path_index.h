#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

namespace weft::sync {

// Finds many paths in a long list. Working in bulk lets it fetch memory ahead, so that a path costs about the
// same among a million as among a thousand; in a std::unordered_map it costs seven times as much.
class PathIndex {
 public:
  static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

  // The paths' text outlives it.
  explicit PathIndex(std::vector<std::string_view> paths);

  // For each of `wanted`, the first place in the list that has it, or kNone.
  [[nodiscard]] std::vector<std::uint32_t> Find(std::span<const std::string_view> wanted) const;

  struct Repeat {
    std::uint32_t first;
    std::uint32_t again;
  };
  // The places that have the path of an earlier one, in order.
  [[nodiscard]] const std::vector<Repeat>& repeats() const { return repeats_; }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t place = kNone;
  };
  template <class Visit>
  void ForEachSlot(std::span<const std::string_view> wanted, Visit visit) const;

  std::vector<std::string_view> paths_;
  std::vector<Slot> slots_;
  std::vector<Repeat> repeats_;
};

std::vector<std::string_view> ViewsOf(const auto& items, auto text_of) {
  std::vector<std::string_view> views;
  views.reserve(items.size());
  for (const auto& item : items) views.emplace_back(std::invoke(text_of, item));
  return views;
}

}  // namespace weft::sync
