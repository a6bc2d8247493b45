// The figures of a report that can be compared, each with how far noise alone could move it.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe::advice {

// Points into its report.
struct Figure {
  std::string probe;
  std::string name;
  // What else must be equal for two figures to be compared.
  std::string conditions;
  double value = 0;
  double noise = 0;
  bool is_rate = true;
  bool decides = false;
  const std::vector<std::optional<Micros>>* over_time = nullptr;
  const Latency* latency = nullptr;
  const Latency* sync_latency = nullptr;
  std::optional<SyncMethod> method;  // Of those syncs.

  std::string label() const { return probe + ": " + name + conditions; }
};

// For a comparison with `other`.
std::vector<Figure> figures_of(const Report& report, const Report& other);

}  // namespace walprobe::advice
