#include "probes/test_database.hpp"

#include <algorithm>

#include "workload/threads.hpp"

namespace walprobe::probes {
namespace {

// The rest of the space is the relations', less a little for the file system's own needs.
std::uint64_t log_space(const Context& context) {
  return std::max(context.workspace.space_bytes / 4,
                  std::min(context.workspace.space_bytes / 2, 64 * kMiB));
}

checkpoint::RelationShape fill_relations(const Context& context, const DatabasePlan& plan,
                                         std::uint64_t log_id) {
  const std::uint64_t room = (context.workspace.space_bytes - log_space(context)) / 16 * 15;
  const auto pages_in = [](std::uint64_t bytes) {
    return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(bytes / kPageBytes, 2, 1U << 22U));
  };
  return create_relations(context.workspace.data,
                          checkpoint::RelationShape{pages_in(std::min(plan.relation_bytes, room)),
                                                    pages_in(plan.file_bytes)},
                          log_id, [&] { return context.clock.now() < plan.filled_by; });
}

}  // namespace

CheckpointFigures figures_of(const checkpoint::CheckpointStats& stats, Nanos origin) {
  return {std::max(stats.started - origin, 0ns),
          stats.write,
          stats.sync,
          stats.longest_fsync,
          stats.pages_written,
          stats.pages_written * kPageBytes,
          stats.files_synced};
}

TestDatabase::TestDatabase(const Context& context, const DatabasePlan& plan)
    : context_(context),
      workload_(plan.workload),
      wal_(context, context.workspace.wal,
           test_segment_options(context, plan.method, log_space(context)),
           test_log_options(context), plan.workload.clients),
      shape_(fill_relations(context, plan, wal_.log().id())),
      pool_(wal_.log(), shape_.pages, context.settings().full_page_writes),
      checkpointer_(wal_.log(), pool_, context.workspace.data, shape_, context.clock),
      pages_in_use_(shape_.pages) {
  for (unsigned client = 0; client < workload_.clients; ++client)
    page_choosers_.emplace_back(context.seed(), client);
  wal_.prepare(0);
}

checkpoint::Pacing TestDatabase::pacing(Nanos timeout) const {
  checkpoint::Pacing pacing = checkpoint::pacing_of(context_.settings(), timeout);
  const Target& target = context_.so_far.data_target.value_or(context_.so_far.target);
  for (const auto& missing : target.missing_calls) {
    if (missing.call == "sync_file_range") pacing.flush_after_bytes = 0;
  }
  return pacing;
}

void TestDatabase::dirty(std::uint32_t count, std::uint64_t seed) {
  const std::uint32_t range = std::clamp(2 * count, 1U, shape_.pages);
  pages_in_use_ = range;
  Random random(seed);
  wal::Lsn logged = 0;
  for (checkpoint::PageId page = 0; page < range; ++page) {
    if (random.below(range - page) >= count) continue;
    logged = pool_.rewrite(page);
    --count;
  }
  wal_.log().flush(logged);
}

void TestDatabase::commit(unsigned client) {
  const auto page = static_cast<checkpoint::PageId>(page_choosers_[client].below(pages_in_use_));
  wal_.session(client).commit({workload_.commit_bytes}, pool_, page);
}

double TestDatabase::measure_page_rate(const checkpoint::Schedule& schedule, Nanos trial) {
  for (std::uint32_t pages = 16;; pages *= 3) {
    dirty(pages, context_.seed());
    const checkpoint::CheckpointStats stats = checkpointer_.run(schedule, pacing(0ns));
    const Nanos took = std::max(stats.write + stats.sync, 1ns);
    if (took >= trial || 6 * pages > shape_.pages)
      return static_cast<double>(stats.pages_written) / Seconds(took).count();
  }
}

CheckpointUnderLoad TestDatabase::checkpoint_under_load(const checkpoint::Schedule& schedule,
                                                        const checkpoint::Pacing& pacing,
                                                        Nanos time, workload::FixedRate rate) {
  const double commits = 1.5 * rate.per_second * Seconds(time).count();
  wal_.prepare(static_cast<std::uint64_t>(commits) * (workload_.commit_bytes + kPageBytes));
  for (unsigned client = 0; client < workload_.clients; ++client)
    page_choosers_[client] = Random(rate.seed, client);
  wal_.log().take_counters();

  checkpoint::CheckpointStats stats;
  workload::Task task([&] { stats = checkpointer_.run(schedule, pacing); },
                      [&] { checkpointer_.hurry(); });
  rate.hold = &task.running();
  auto timing = workload::run_fixed_rate(
      context_.clock, {.clients = workload_.clients, .duration = time, .abort = &task.failed()},
      rate, [&](unsigned client) { commit(client); });
  task.finish();
  return {stats, std::move(timing)};
}

}  // namespace walprobe::probes
