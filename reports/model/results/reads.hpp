// The result of the `reads` probe.
#pragma once

#include "reports/model/figure.hpp"
#include "wal/settings.hpp"

namespace walprobe {

struct DepthRow {
  unsigned depth = 1;
  Rate reads;  // With the disk to themselves.
  // Beside commits.
  std::optional<double> reads_beside_commits;
  std::optional<Micros> commit_p99;
  std::optional<Micros> sync_time;  // The median, which is far steadier than so short a tail.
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
  std::optional<double> commits_per_second;  // Offered beside the reads.
  std::optional<double> device_share;        // Of the bytes read, those that the devices counted.

  // From the advice.
  ReadCache cache = ReadCache::no_sign;
  std::optional<std::string> cache_evidence;
  std::optional<unsigned> best_depth;  // The least that gets most of the speed, and spares commits.
  std::optional<unsigned> deepest_harmless;
  std::optional<double> random_to_sequential;  // What a page costs at random, as a multiple.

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
