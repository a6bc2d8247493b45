// The same 16 kB as one write, as two, and on down to sixteen, under each method.
#include <algorithm>
#include <utility>

#include "probes/probe.hpp"
#include "wal/synced_writes.hpp"

namespace walprobe::probes {
namespace {

constexpr std::size_t kPatternBytes = 16 * kKiB;
constexpr unsigned kMostWrites = 16;
constexpr std::uint64_t kSizesFileBytes = 2 * kMiB;
constexpr unsigned kSizesRounds = 40;

// Buffered and direct writes each get a file, or each would empty the other's page cache.
struct SizesFile {
  std::string name;
  wal::SyncedWrites writes;
};

class SizesProbe {
 public:
  explicit SizesProbe(const Context& context)
      : context_(context),
        directory_(context.workspace.wal),
        buffered_{"buffered", {kSizesFileBytes, context.seed()}},
        direct_{"direct", {kSizesFileBytes, ~context.seed()}} {}

  SizesResult run() {
    for (const SizesFile* file : {&buffered_, &direct_}) {
      wal::create_segment(directory_, file->name, kSizesFileBytes, wal::Fill::noise);
    }
    list_rows();
    const std::vector<experiment::Result> results = compare();
    for (std::size_t at = 0; at < accepted_.size(); ++at) {
      SizeRow& row = result_.results[accepted_[at]];
      if (!results[at].measured()) row.outcome = out_of_time();
      row.operations = results[at].rate;
      row.latency = results[at].latency;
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

  std::vector<experiment::Result> compare() {
    // No decision rests on these figures, so the second half of the rounds only refines them.
    const auto enough = [&](const experiment::Experiment& so_far) {
      return so_far.rounds_done() >= kSizesRounds / 2 && context_.left() <= context_.share(0.5);
    };
    return context_
        .experiment(accepted_.size(),
                    {.time = context_.left(), .rounds = kSizesRounds, .settled = enough})
        .run([&](experiment::Turn& turn) { take_turn(turn); });
  }

  void take_turn(experiment::Turn& turn) {
    const SizeRow& row = result_.results[accepted_[turn.candidate]];
    SizesFile& file = row.direct ? direct_ : buffered_;
    wal::Segment segment(directory_, file.name, wal::policy_of(row.method, row.direct));
    // One write is warm-up enough to fall into step with a platter, where sixteen would take long.
    bool warm = false;
    turn.flat_out({.bytes_each = kPatternBytes}, [&](unsigned) {
      file.writes.write_and_sync(segment, std::exchange(warm, true)
                                              ? wal::WritePattern{row.writes, row.write_bytes}
                                              : wal::WritePattern{1, kPatternBytes});
    });
  }

  const Context& context_;
  os::Directory& directory_;
  SizesFile buffered_;
  SizesFile direct_;
  SizesResult result_;
  std::vector<std::size_t> accepted_;
};

}  // namespace

SizesResult measure(const Context& context, Ask<SizesResult>) { return SizesProbe(context).run(); }

}  // namespace walprobe::probes
