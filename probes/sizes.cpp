// The same 16 kB as one write, as two, and on down to sixteen, under each method.
#include <algorithm>

#include "probes/probe.hpp"
#include "workload/rounds.hpp"
#include "workload/synced_writes.hpp"
#include "workload/timing_loop.hpp"

namespace walprobe::probes {
namespace {

constexpr std::size_t kPatternBytes = 16 * kKiB;
constexpr unsigned kMostWrites = 16;
constexpr std::uint64_t kSizesFileBytes = 2 * kMiB;
constexpr unsigned kSizesRounds = 40;

// Buffered and direct writes each get a file, or each would empty the other's page cache.
struct SizesFile {
  std::string name;
  workload::SyncedWrites writes;
};

class SizesProbe {
 public:
  explicit SizesProbe(const Context& context)
      : context_(context),
        directory_(context.workspace.files()),
        buffered_{"buffered", {kSizesFileBytes, context.seed()}},
        direct_{"direct", {kSizesFileBytes, ~context.seed()}} {}

  SizesResult run() {
    for (const SizesFile* file : {&buffered_, &direct_}) {
      wal::create_segment(directory_, file->name, kSizesFileBytes, wal::Fill::noise);
    }
    list_rows();
    const workload::RoundRates rates = compare();
    for (std::size_t at = 0; at < accepted_.size(); ++at) {
      SizeRow& row = result_.results[accepted_[at]];
      if (rates[at].empty()) row.outcome = skipped("time ran out; raise --time");
      row.operations = rate_of(rates[at], lengths_[at]);
      row.latency = latency_of(latencies_[at]);
    }
    for (const SizesFile* file : {&buffered_, &direct_}) {
      file->writes.read_back(*directory_.open(file->name, {.access = os::Access::read}));
    }
    return result_;
  }

 private:
  // Fewest writes first: if time runs out, those matter most.
  void list_rows() {
    for (unsigned writes = 1; writes <= kMostWrites; writes *= 2) {
      const std::size_t bytes = kPatternBytes / writes;
      const Outcome direct_outcome = try_direct(bytes);
      for (const bool direct : {false, true}) {
        const Outcome outcome = direct ? direct_outcome : Outcome{};
        for (const SyncMethod method : all_values<SyncMethod>()) {
          if (outcome.ok()) accepted_.push_back(result_.results.size());
          result_.results.push_back({method, direct, writes, bytes, outcome});
        }
      }
    }
    latencies_.resize(accepted_.size());
    lengths_.resize(accepted_.size());
  }

  Outcome try_direct(std::size_t bytes) {
    std::optional<wal::Segment> segment;
    try {
      segment.emplace(directory_, direct_.name, wal::kOpenDirect);
      segment->write(bytes, os::AlignedBuffer(bytes, 64 * kKiB).bytes());
      return {};
    } catch (const IoError& error) {
      if (error.code() != EINVAL) throw;
      return skipped(segment ? "the device refuses direct writes of " + format_size(bytes)
                             : "the file system refuses O_DIRECT");
    }
  }

  workload::RoundRates compare() {
    // No decision rests on these figures, so the second half of the rounds only refines them.
    const Nanos halfway = context_.deadline - context_.budget / 2;
    const auto enough = [&](const workload::RoundRates& rates) {
      return rates.front().size() >= kSizesRounds / 2 && context_.clock.now() >= halfway;
    };
    return workload::interleave(
        context_.clock, {context_.deadline, context_.seed(), kSizesRounds, enough},
        accepted_.size(), [&](std::size_t at, Nanos slice) { return take_turn(at, slice); });
  }

  double take_turn(std::size_t at, Nanos slice) {
    const SizeRow& row = result_.results[accepted_[at]];
    SizesFile& file = row.direct ? direct_ : buffered_;
    wal::Segment segment(directory_, file.name, wal::policy_of(row.method, row.direct));
    const std::uint64_t most =
        context_.write_limit_bytes / kPatternBytes / kSizesRounds / accepted_.size();
    // One write is warm-up enough to fall into step with a platter, where sixteen would take long.
    file.writes.write_and_sync(segment, {1, kPatternBytes});
    const auto timing = workload::run_closed(
        context_.clock, {1, slice, most}, {.warm_up = false},
        [&](unsigned) { file.writes.write_and_sync(segment, {row.writes, row.write_bytes}); });
    latencies_[at].merge(timing.latency);
    lengths_[at].push_back(timing.measured);
    return timing.per_second;
  }

  const Context& context_;
  os::Directory& directory_;
  SizesFile buffered_;
  SizesFile direct_;
  SizesResult result_;
  std::vector<std::size_t> accepted_;
  std::vector<stats::Histogram> latencies_;
  std::vector<std::vector<Seconds>> lengths_;
};

}  // namespace

SizesResult probe_sizes(const Context& context) { return SizesProbe(context).run(); }

}  // namespace walprobe::probes
