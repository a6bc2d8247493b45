#include "probes/scratch_database.hpp"

#include <algorithm>

#include "os/threads.hpp"

namespace walprobe::probes {
namespace {

// The rest of the space is the relations', less a little for the file system's own needs.
std::uint64_t log_space(const Context& context) {
  return std::max(context.workspace.space_bytes / 4,
                  std::min(context.workspace.space_bytes / 2, 64 * kMiB));
}

CheckpointFigures figures_of(const checkpoint::CheckpointStats& stats, Nanos origin) {
  return {std::max(stats.started - origin, 0ns),
          stats.write,
          stats.sync,
          stats.longest_fsync,
          stats.pages_written,
          stats.pages_written * kPageBytes,
          stats.files_synced};
}

checkpoint::RelationShape fill_relations(const Context& context, const DatabasePlan& plan,
                                         std::uint64_t log_id) {
  const Nanos filled_by = context.clock.running() + plan.fill_time;
  const std::uint64_t room = (context.workspace.space_bytes - log_space(context)) / 16 * 15;
  const auto pages_in = [](std::uint64_t bytes) {
    return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(bytes / kPageBytes, 2, 1U << 22U));
  };
  return create_relations(context.workspace.data,
                          checkpoint::RelationShape{pages_in(std::min(plan.relation_bytes, room)),
                                                    pages_in(plan.file_bytes)},
                          log_id, [&] { return context.clock.running() < filled_by; });
}

}  // namespace

std::uint64_t checkpoint_volume(Nanos length) {
  return static_cast<std::uint64_t>(32 * kMiB * Seconds(length).count());
}

bool writeback_hints_work(const Context& context) {
  const Target& target =
      context.so_far.data_target ? *context.so_far.data_target : context.so_far.target;
  return std::ranges::count(target.missing_calls, "sync_file_range", &MissingCall::call) == 0;
}

ScratchDatabase::ScratchDatabase(const Context& context, const DatabasePlan& plan)
    : context_(context),
      workload_(plan.workload),
      wal_(context, context.workspace.wal,
           scratch_segment_options(context, plan.method, log_space(context)),
           scratch_log_options(context), plan.workload.clients),
      shape_(fill_relations(context, plan, wal_.log().id())),
      pool_(wal_.log(), shape_.pages, context.settings().full_page_writes),
      checkpointer_(wal_.log(), pool_, context.workspace.data, shape_, context.clock) {
  for (unsigned client = 0; client < workload_.clients; ++client)
    page_choosers_.emplace_back(context.seed(), client);
  wal_.prepare(0);
}

checkpoint::Pacing ScratchDatabase::pacing(Nanos timeout) const {
  checkpoint::Pacing pacing = checkpoint::pacing_of(context_.settings(), timeout);
  if (!writeback_hints_work(context_)) pacing.flush_after_bytes = 0;
  return pacing;
}

void ScratchDatabase::dirty(std::uint32_t count, unsigned stretch) {
  const std::uint32_t range = std::clamp(2 * count, 1U, shape_.pages);
  pages_in_use_.clear();
  Random random(context_.seed(), stretch);
  wal::Lsn logged = 0;
  const checkpoint::PageId first = stretch % (shape_.pages / range) * range;
  for (checkpoint::PageId page = first; page < first + range; ++page) {
    if (random.below(first + range - page) >= count) continue;
    logged = pool_.rewrite(page);
    pages_in_use_.push_back(page);
    --count;
  }
  wal_.log().flush(logged);
}

std::uint32_t ScratchDatabase::feasible_pages(double wanted, std::size_t checkpoints) const {
  const std::uint64_t affordable = context_.write_limit_bytes / 4 / checkpoints / kPageBytes;
  return static_cast<std::uint32_t>(
      std::max(std::min({wanted, shape_.pages / 2.0, static_cast<double>(affordable)}), 1.0));
}

std::uint32_t ScratchDatabase::dirty_in_runs(std::uint32_t count, double density, Random& random) {
  std::uint32_t runs = 0;
  wal::Lsn logged = 0;
  for (checkpoint::PageId page = 0; count > 0 && page < shape_.pages; ++page, --count) {
    logged = pool_.rewrite(page);
    if (random.chance(density)) continue;
    ++page;
    ++runs;
  }
  wal_.log().flush(logged);
  return runs;
}

std::uint64_t ScratchDatabase::log_bytes() const { return log_space(context_); }

void ScratchDatabase::commit(unsigned client) {
  Random& random = page_choosers_[client];
  const auto page = pages_in_use_.empty()
                        ? static_cast<checkpoint::PageId>(random.below(shape_.pages))
                        : pages_in_use_[random.below(pages_in_use_.size())];
  wal_.session(client).commit({workload_.commit_bytes}, pool_, page);
}

double ScratchDatabase::measure_page_rate(const checkpoint::Schedule& schedule, Nanos trial) {
  for (std::uint32_t pages = 16;; pages *= 3) {
    dirty(pages);
    const checkpoint::CheckpointStats stats = checkpointer_.run(schedule, pacing(0ns));
    const Nanos took = std::max(stats.write + stats.sync, 1ns);
    if (took >= trial || 6 * pages > shape_.pages ||
        32 * kPageBytes * pages > context_.write_limit_bytes)
      return static_cast<double>(stats.pages_written) / Seconds(took).count();
  }
}

void ScratchDatabase::time_commits(experiment::Turn& turn, experiment::Load load,
                                   const experiment::Operation& commit) {
  load.clients = workload_.clients;
  turn.at_rate(context_.options().rate, load, commit);
  turn.add_syncs(wal_.log().take_counters().flushes);
}

void ScratchDatabase::get_ready(experiment::Turn& turn, std::uint64_t bytes_each) {
  wal_.require_time_for(turn, workload_);
  const double commits = 1.5 * context_.options().rate * Seconds(turn.time).count();
  wal_.prepare(std::min(static_cast<std::uint64_t>(commits) * bytes_each, turn.write_bytes));
  turn.watch([&] { wal_.session(0).commit({}); });  // Absorbs earlier work's leftover I/O.
  wal_.log().take_counters();
}

void ScratchDatabase::commit_at_rate(experiment::Turn& turn,
                                     const std::function<const std::atomic<bool>*()>& start_load) {
  get_ready(turn, workload_.commit_bytes);
  time_commits(
      turn,
      {.bytes_each = most_written_by(workload_), .abort = start_load ? start_load() : nullptr},
      [&](unsigned client) { wal_.session(client).commit({workload_.commit_bytes}); });
}

CheckpointUnderLoad ScratchDatabase::checkpoint_under_load(experiment::Turn& turn,
                                                           const checkpoint::Schedule& schedule,
                                                           const checkpoint::Pacing& pacing,
                                                           Nanos least_time) {
  get_ready(turn, workload_.commit_bytes + kPageBytes);
  // Each round has its own pages, the same for every schedule.
  for (unsigned client = 0; client < workload_.clients; ++client)
    page_choosers_[client] = Random(context_.seed() + turn.round, client);

  // Each commit claims the images logged since the last one looked.
  std::atomic<std::uint64_t> claimed = pool_.full_page_images();
  std::array<std::atomic<std::uint64_t>, kImageParts> images{};
  const Nanos began = context_.clock.now();
  const auto commit_and_count = [&](unsigned client) {
    commit(client);
    const auto part = static_cast<std::size_t>(
        kImageParts * (Seconds(context_.clock.now() - began) / std::max(turn.time, 1ns)));
    const std::uint64_t logged = pool_.full_page_images();
    std::uint64_t seen = claimed;
    if (logged > seen && claimed.compare_exchange_strong(seen, logged))
      images.at(std::min(part, kImageParts - 1)) += logged - seen;
  };

  const Nanos origin = began - turn.position();
  checkpoint::CheckpointStats stats;
  os::Task task([&] { stats = checkpointer_.run(schedule, pacing); },
                [&] { checkpointer_.cancel(); });
  time_commits(turn,
               {.bytes_each = most_written_by(workload_) + kPageBytes,
                .abort = &task.failed(),
                .hold = &task.running(),
                .least_time = least_time},
               commit_and_count);
  task.finish();
  CheckpointUnderLoad result{figures_of(stats, origin)};
  std::ranges::copy(images, result.images.begin());
  return result;
}

}  // namespace walprobe::probes
