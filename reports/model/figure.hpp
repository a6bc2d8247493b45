// The one list of figures. Each result names its own in a `name_figures` beside its struct.
// `check`, `compare`, `summarize`, CSV and Prometheus read the list, and know no probe.
#pragma once

#include <cmath>

#include "os/files/sync_method.hpp"
#include "recovery/read_back.hpp"
#include "reports/model/commit_pattern.hpp"
#include "reports/model/outcome.hpp"
#include "stats/latency.hpp"
#include "stats/latency_series.hpp"

namespace walprobe {

// What a figure is of. The rates come first.
enum class Quantity {
  commit_rate,  // At full speed through a WAL, under one method.
  other_rate,
  synced_write_rate,  // Of another tool, with no WAL and no known method.
  capacity,
  offered_rate,
  achieved_rate,
  read_rate,       // At one depth.
  read_bandwidth,  // In bytes.
  // At a fixed rate of commits.
  commit_p50,
  commit_p99,
  commit_max,
  sync_p50,
  sync_p99,
  sync_max,
  // Elsewhere.
  other_p99,
  other_time,
  slowest_commit,
  restart,
  read_time,
  commit_p99_beside_reads,
};

// If a search ended without finding the figure, its value is only a lower or upper bound.
enum class Bound {
  exact,
  at_least,
  under,  // No load had held when the search ended, but one may.
  none,   // Not even the lightest load held, which is the value.
};

// Proof that a figure lacks. Unlike noise, it keeps every limit on that figure from passing.
struct Doubt {
  std::string why;
  std::string proof;            // What would remove the doubt.
  double above_per_second = 0;  // A rate up to this is shown to hold all the same.
};

// Holds pointers into its report, so it must not outlive the report.
struct Figure {
  std::string name;
  std::string conditions;  // What else must be equal for two figures to be compared.
  Outcome outcome;         // Of its row.
  const void* row = nullptr;
  std::optional<SyncMethod> method;
  bool direct = false;
  std::optional<CommitPattern> workload;
  std::string load;
  std::optional<unsigned> depth;  // Of a queue of reads.
  // The size of the work behind it, where that is never quite the same in two runs.
  std::optional<std::uint64_t> volume_bytes;
  const Latency* latency = nullptr;
  const Latency* sync_latency = nullptr;
  const LatencySeries* series = nullptr;

  Bound bound = Bound::exact;
  std::string limited_by;
  std::optional<double> own_rate;          // For a capacity: the workload's own commit rate.
  std::optional<std::string> no_room;      // For such a capacity: why the database does not fit.
  double most_without_changes = HUGE_VAL;  // Above it, a capacity counts on advised settings.
  std::optional<Doubt> doubt;
  bool beside_other_io = false;  // Other programs used a real share of the disk meanwhile.
  bool watched = false;          // Of a disk at its own work, with no load added.

  // `Figures` fills in the rest.
  std::string_view probe;
  Quantity quantity = Quantity::other_rate;
  std::optional<double> value;  // Null if it was not measured.
  std::optional<Interval> ci95;
  const Rate* rate = nullptr;

  // A rate is per second, and more is better. A time is in microseconds, and less is better.
  bool is_rate() const { return quantity < Quantity::commit_p50; }
  std::string unit() const { return is_rate() ? "per_second" : "us"; }
  std::string label() const { return std::string(probe) + ": " + name + conditions; }
};

struct Figures {
  void add(Figure figure, Quantity quantity, std::optional<double> value,
           std::optional<Interval> ci95 = {});
  void add(Figure figure, Quantity quantity, std::optional<Micros> time,
           std::optional<Interval> ci95 = {});
  void add(Figure figure, Quantity quantity, const Rate& rate);
  // The rate, and the slowest commit in `figure.latency`.
  void add_commits(const Figure& figure, Quantity quantity, const Rate& rate);

  std::string_view probe;
  std::vector<Figure> all;
};

// "open_sync" or "open_sync direct"
std::string method_name(const std::string& method, bool direct);

// "610/s", "at least 610/s" or "1.9 ms"
std::string describe_value(double value, bool is_rate, Bound bound = Bound::exact);

}  // namespace walprobe
