// The result of the `segments` probe.
#pragma once

#include "reports/model/results/sweep.hpp"

namespace walprobe {

struct SegmentsResult {
  Outcome outcome;
  std::vector<Sweep> sweeps;
};

inline void name_figures(const SegmentsResult& result, Figures& figures) {
  for (const Sweep& sweep : result.sweeps) {
    for (const Trial& trial : sweep.trials)
      figures.add({.name = describe(trial), .conditions = " (" + describe(sweep.workload) + ")"},
                  Quantity::other_rate, trial.commits);
  }
}

}  // namespace walprobe
