#include "reports/model/results/recovery.hpp"

namespace walprobe {

std::string longest_phase(const RestartPhases& phases) {
  if (phases.sync_files > std::max(phases.redo, phases.checkpoint)) return "syncing the files";
  return phases.redo > phases.checkpoint ? "replaying the WAL" : "the final checkpoint";
}

std::string describe_roughly(Seconds time) {
  const Seconds unit = time >= 10min && time < 2h ? 1min : time >= 9.5s ? Seconds(1s) : 100ms;
  return format_duration(std::max(std::round(time / unit), 1.0) * unit);
}

void name_figures(const RecoveryResult& result, Figures& figures) {
  if (!result.time || !result.range_seconds) return;
  const auto micros = [](double seconds) { return Micros(Seconds(seconds)).count(); };
  figures.add({.name = "restart after a crash",
               .conditions = " (" + result.conditions + ")",
               .row = &result},
              Quantity::restart, std::optional<Micros>(*result.time),
              Interval{micros((*result.range_seconds)[0]), micros((*result.range_seconds)[1])});
}

}  // namespace walprobe
