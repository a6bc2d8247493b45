// The rows of reports/model/probes.hpp, each with the code that runs it.
#pragma once

#include "probes/probe.hpp"

namespace walprobe::cli {

struct Probe : ProbeFacts {
  // Runs the probe and files its result.
  std::function<void(const probes::Context&, Probes&)> run;
  // Files a result that says only why there is none.
  std::function<void(Probes&, const Outcome&)> record;
  std::optional<std::string> (*missing)(const RunOptions&);
};

// In the order in which they run.
std::span<const Probe> all_probes();
// Throws UsageError.
const Probe& probe_named(std::string_view name);

}  // namespace walprobe::cli
