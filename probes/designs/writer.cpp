// Page-at-a-time, multi-page and vectored writes under each method, and then the WAL's settings.
#include "probes/scratch_log.hpp"
#include "probes/sweeps.hpp"

namespace walprobe::probes {
namespace {

constexpr unsigned kWriterRounds = 20;
constexpr std::uint64_t kFourPagesBytes = 4 * wal::kPayloadBytes;

struct WriterTally {
  WriterRow row;
  wal::SyncPolicy policy;

  std::uint64_t commits = 0;
  std::uint64_t writes = 0;
};

std::vector<WriterTally> writer_candidates() {
  std::vector<WriterTally> tallies;
  const auto add = [&](const std::string& method, wal::SyncPolicy policy, bool durable) {
    for (const WritePath path : all_values<WritePath>())
      tallies.push_back({{path, method, policy.direct, durable}, policy});
  };
  for (const bool direct : {false, true}) {
    for (const SyncMethod method : all_values<SyncMethod>())
      add(name(method), wal::policy_of(method, direct), true);
  }
  add("open_direct", wal::kOpenDirect, false);
  return tallies;
}

void compare_writers(const Context& context, WriterResult& result) {
  std::vector<WriterTally> tallies = writer_candidates();
  const auto refusal = direct_io_refusal(context.workspace.wal);
  // The direct ones come last.
  const auto accepted = static_cast<std::size_t>(std::ranges::count_if(
      tallies, [&](const WriterTally& tally) { return !refusal || !tally.row.direct; }));

  wal::SegmentOptions segments =
      scratch_segment_options(context, SyncMethod::fdatasync, context.workspace.space_bytes);
  segments.policy.direct = false;
  ScratchLog log(context, context.workspace.wal, segments, scratch_log_options(context), 1);
  // One page first, so that commits straddle the ring's wrap as they would in a server.
  log.session(0).commit({wal::kPayloadBytes});

  const auto take_turn = [&](experiment::Turn& turn) {
    WriterTally& tally = tallies[turn.candidate];
    log.store().set_policy(tally.policy);
    log.log().set_write_path(tally.row.writer);
    const Commits commits = log.commit_flat_out(turn, {1, *result.commit_bytes});
    tally.commits += commits.count;
    tally.writes += commits.counters.writes;
  };
  auto results = context
                     .experiment(accepted, {.time = context.left() - context.share(0.5),
                                            .write_bytes = context.write_limit_bytes / 2,
                                            .rounds = kWriterRounds})
                     .run(take_turn);
  results.resize(tallies.size());
  for (std::size_t at = 0; at < tallies.size(); ++at) {
    WriterRow& row = result.results.emplace_back(tallies[at].row);
    if (!results[at].measured()) {
      row.outcome = at < accepted ? out_of_time() : skipped(*refusal);
      continue;
    }
    row.commits = results[at].rate;
    row.latency = results[at].latency;
    row.writes_per_commit =
        static_cast<double>(tallies[at].writes) / static_cast<double>(tallies[at].commits);
  }
  result.read_back = log.read_back();
}

}  // namespace

WriterResult measure(const Context& context, Ask<WriterResult>) {
  const auto& given = context.options().commit_bytes;
  WriterResult result{.commit_bytes = given.empty() ? kFourPagesBytes : given.back()};
  compare_writers(context, result);
  for (const std::string& name : context.workspace.wal.list()) context.workspace.wal.remove(name);
  if (!settings_refusal(context)) result.sweeps = sweep_wal_settings(context);
  return result;
}

}  // namespace walprobe::probes
