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

std::uint64_t checkpoint_volume(Nanos length) {
  return static_cast<std::uint64_t>(32 * kMiB * Seconds(length).count());
}

bool writeback_hints_work(const Context& context) {
  const Target& target =
      context.so_far.data_target ? *context.so_far.data_target : context.so_far.target;
  return std::ranges::count(target.missing_calls, "sync_file_range", &MissingCall::call) == 0;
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

TestDatabase::TestDatabase(const Context& context, const DatabasePlan& plan)
    : context_(context),
      workload_(plan.workload),
      wal_(context, context.workspace.wal,
           test_segment_options(context, plan.method, log_space(context)),
           test_log_options(context), plan.workload.clients),
      shape_(fill_relations(context, plan, wal_.log().id())),
      pool_(wal_.log(), shape_.pages, context.settings().full_page_writes),
      checkpointer_(wal_.log(), pool_, context.workspace.data, shape_, context.clock) {
  for (unsigned client = 0; client < workload_.clients; ++client)
    page_choosers_.emplace_back(context.seed(), client);
  wal_.prepare(0);
}

checkpoint::Pacing TestDatabase::pacing(Nanos timeout) const {
  checkpoint::Pacing pacing = checkpoint::pacing_of(context_.settings(), timeout);
  if (!writeback_hints_work(context_)) pacing.flush_after_bytes = 0;
  return pacing;
}

void TestDatabase::dirty(std::uint32_t count, std::uint64_t seed) {
  const std::uint32_t range = std::clamp(2 * count, 1U, shape_.pages);
  pages_in_use_.clear();
  Random random(seed);
  wal::Lsn logged = 0;
  for (checkpoint::PageId page = 0; page < range; ++page) {
    if (random.below(range - page) >= count) continue;
    logged = pool_.rewrite(page);
    pages_in_use_.push_back(page);
    --count;
  }
  wal_.log().flush(logged);
}

std::uint32_t TestDatabase::feasible_pages(double wanted) const {
  return static_cast<std::uint32_t>(std::clamp(wanted, 1.0, shape_.pages / 2.0));
}

void TestDatabase::commit(unsigned client) {
  Random& random = page_choosers_[client];
  const auto page = pages_in_use_.empty()
                        ? static_cast<checkpoint::PageId>(random.below(shape_.pages))
                        : pages_in_use_[random.below(pages_in_use_.size())];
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

  // Each commit claims the images logged since the last one looked.
  std::atomic<std::uint64_t> claimed = pool_.full_page_images();
  std::array<std::atomic<std::uint64_t>, kImageParts> images{};
  const Nanos began = context_.clock.now();
  const auto commit_and_count = [&](unsigned client) {
    commit(client);
    const auto part =
        static_cast<std::size_t>(kImageParts * (Seconds(context_.clock.now() - began) / time));
    const std::uint64_t logged = pool_.full_page_images();
    std::uint64_t seen = claimed;
    if (logged > seen && claimed.compare_exchange_strong(seen, logged))
      images.at(std::min(part, kImageParts - 1)) += logged - seen;
  };

  checkpoint::CheckpointStats stats;
  workload::Task task([&] { stats = checkpointer_.run(schedule, pacing); },
                      [&] { checkpointer_.cancel(); });
  rate.hold = &task.running();
  auto timing = workload::run_fixed_rate(
      context_.clock, {.clients = workload_.clients, .duration = time, .abort = &task.failed()},
      rate, commit_and_count);
  task.finish();
  CheckpointUnderLoad result{stats, std::move(timing)};
  std::ranges::copy(images, result.images.begin());
  return result;
}

}  // namespace walprobe::probes
