// What every probe's result is made of. Each struct lists its JSON keys once, in `fields`;
// shapes.hpp says how. The writer, the reader and the schema all follow that list.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "base/units.hpp"
#include "stats/histogram.hpp"

namespace walprobe {

enum class SyncMethod { fdatasync, open_datasync, fsync, open_sync };
constexpr auto names_of(SyncMethod) {
  return names("fdatasync", "open_datasync", "fsync", "open_sync");
}
// The write itself is synchronous, and no sync call follows it.
constexpr bool syncs_by_flag(SyncMethod method) {
  return method == SyncMethod::open_datasync || method == SyncMethod::open_sync;
}

enum class Status { ok, skipped, failed };
constexpr auto names_of(Status) { return names("ok", "skipped", "failed"); }

// Of a probe, or of one of its rows.
struct Outcome {
  Status status = Status::ok;
  std::optional<std::string> reason;

  bool ok() const { return status == Status::ok; }
  void fields(auto& field) {
    field("status", status);
    field.if_present("reason", reason);
  }
};

inline Outcome skipped(std::string reason) { return {Status::skipped, std::move(reason)}; }
inline Outcome failed(std::string reason) { return {Status::failed, std::move(reason)}; }

struct Latency {
  static constexpr const char* kSchemaName = "latency";

  std::optional<std::uint64_t> count;
  std::optional<Micros> mean;
  std::optional<Micros> p50;
  std::optional<Micros> p90;
  std::optional<Micros> p99;
  std::optional<Micros> p999;
  std::optional<Micros> max;
  std::optional<std::string> histogram;

  void fields(auto& field) {
    field("count", count);
    field("mean", mean);
    field("p50", p50);
    field("p90", p90);
    field("p99", p99);
    field("p999", p999);
    field("max", max);
    field("histogram", histogram);
  }
};

Latency latency_of(const stats::Histogram& histogram);

using Interval = std::array<double, 2>;

struct Rate {
  std::optional<double> per_second;
  // In time order. Within one probe, equal positions ran in the same round.
  std::vector<double> rounds;
  std::optional<Interval> ci95;

  // Written into the enclosing object, with the rate under `key`.
  void fields(auto& field, const char* key) {
    field(key, per_second);
    field("rounds", rounds);
    field("ci95", ci95);
  }
};

// For rounds of equal length.
Rate rate_of(std::vector<double> rounds);
// Each round weighs as much as it lasted, so the rate is all the operations over all the time. A
// plain mean would flatter: it counts a stall as one slow round, and a lucky short round in full.
Rate rate_of(std::vector<double> rounds, std::span<const Seconds> lengths);
// For rates measured in turns on one disk. One whose turns happened to miss every stall looks both
// faster and steadier than it is, so no interval stays narrower, for its rate, than the median one.
void share_noise(std::span<Rate* const> rates);

// How many times a baseline something is, with a 95% interval.
struct Ratio {
  double value = 1;
  Interval ci95{};

  void fields(auto& field) {
    field.required("value", value);
    field.required("ci95", ci95);
  }
};

// Round by round. Null with too few rounds.
std::optional<Ratio> ratio_of(const std::vector<double>& candidate,
                              const std::vector<double>& baseline);

struct Workload {
  unsigned clients = 1;
  std::uint64_t commit_bytes = 512;

  bool operator==(const Workload&) const = default;
  void fields(auto& field) {
    field.required("clients", clients);
    field.required("commit_bytes", commit_bytes);
  }
};

// "8 clients, 12 KiB"
std::string describe(Workload workload);

// The part of a probe's log that was read back and found whole.
struct ReadBack {
  std::uint64_t commits = 0;
  std::uint64_t bytes = 0;
  bool direct = false;

  void fields(auto& field) {
    field("commits", commits);
    field("bytes", bytes);
    field("direct", direct);
  }
};

}  // namespace walprobe
