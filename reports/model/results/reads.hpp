// The result of the `reads` probe.
#pragma once

#include "reports/model/figure.hpp"
#include "wal/settings.hpp"

namespace walprobe {

struct DepthRow {
  unsigned depth = 1;
  Rate reads;  // With no other I/O on the disk.
  // The fields below are measured while commits run beside the reads.
  std::optional<double> reads_beside_commits;
  std::optional<Micros> commit_p99;
  std::optional<Micros> sync_time;  // The median: in so short a test, far steadier than a p99.
};

// Whether the reads were answered by a cache under the file, and not by the medium.
enum class ReadCache { no_sign, possible, answered };
constexpr auto names_of(ReadCache) { return names("no_sign", "possible", "answered"); }
constexpr ReadCache if_unknown(ReadCache) { return ReadCache::answered; }

struct ReadsResult {
  Outcome outcome;
  Latency latency;  // Of one read at a time.
  std::optional<double> sequential_bytes_per_second;
  std::vector<DepthRow> depths;  // Rising from 1, each twice the last.
  std::optional<std::uint64_t> file_bytes;
  std::optional<double> commits_per_second;  // The commit rate offered beside the reads.
  // The share of the bytes read that the devices' own counters saw.
  std::optional<double> device_share;

  // The advice fills in the fields below.
  ReadCache cache = ReadCache::no_sign;
  std::optional<std::string> cache_evidence;
  // The smallest depth that gets most of the speed and does not slow commits down.
  std::optional<unsigned> best_depth;
  // The largest depth that does not slow commits down.
  std::optional<unsigned> deepest_harmless;
  // How many times as long a page takes to read at random as in sequence.
  std::optional<double> random_to_sequential;

  // Null if that depth was not tried.
  const DepthRow* at_depth(std::optional<unsigned> depth) const;
};

void name_figures(const ReadsResult& result, Figures& figures);

// All that the advice on scans needs to know of one host.
struct ScanHost {
  std::vector<DepthRow> depths;
  unsigned best_depth = 1;
  unsigned deepest_harmless = 1;
  bool may_be_cached = false;
  unsigned cpus = 1;
  Settings settings;
};

}  // namespace walprobe
