#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "metrics/metrics.h"

namespace weft::metrics {

// The series that belong to a source. They are kept as one small record a source and spelt out only for a
// scrape, so that a scrape never sees half an update, and so that they all go when the source does.
class SourceSeries {
 public:
  void SetStanding(Source source, const ImportMetrics::Standing& standing);
  void CountPass(Source source, const ImportMetrics::Pass& pass);
  void Forget(Source source);
  void Write(std::ostream& out) const;

  static constexpr std::array<std::string_view, 5> kOutcomes = {
      "Failed", "ImportedWithContentErrors", "ImportedWithBlockedCreates", "Imported", "Unchanged"};

  using Name = std::pair<std::string, std::string>;
  struct Record {
    ImportMetrics::Standing standing;  // Its views are empty: `reason` and the stages are held below.
    std::string reason = "Progressing";
    std::int64_t stages = 0;
    std::vector<std::int64_t> stage_nodes;

    std::array<std::int64_t, kOutcomes.size()> passes{};
    ImportMetrics::Pass totals;
    std::int64_t advanced = 0;
    std::int64_t held = 0;
    std::int64_t last_success = 0;
  };

 private:
  mutable std::mutex mutex_;
  std::map<Name, Record> records_;
};

}  // namespace weft::metrics
