// Commit latency at a fixed rate: on an idle disk, through a checkpoint, and beside other I/O.
#include <algorithm>

#include "probes/test_database.hpp"
#include "workload/background.hpp"
#include "workload/threads.hpp"

namespace walprobe::probes {
namespace {

// Shares of the budget. Making the files and reading back take the rest.
constexpr double kFillShare = 0.1;
constexpr double kLoadIdleShare = 0.17;
constexpr double kLoadCheckpointShare = 0.36;
constexpr double kBackgroundShare = 0.17;

constexpr std::size_t kLoadRounds = 10;

class LoadProbe {
 public:
  explicit LoadProbe(const Context& context)
      : context_(context),
        method_(method_in_use(context)),
        workload_(busiest_workload(context.options())),
        rate_{context.options().rate, context.seed()},
        planned_bytes_(checkpoint_volume(share(kLoadCheckpointShare))),
        database_(context, {.method = method_,
                            .workload = workload_,
                            .relation_bytes = 2 * planned_bytes_,
                            .filled_by = context.clock.now() + share(kFillShare)}) {}

  LoadResult run() {
    LoadResult result{.planned_checkpoint_bytes = planned_bytes_};
    result.results.push_back(row_of(Load::idle, commit_for(share(kLoadIdleShare))));
    result.results.push_back(during_checkpoint());
    result.results.push_back(beside_other_io());
    result.read_back = database_.wal().read_back();
    return result;
  }

 private:
  Nanos share(double fraction) const { return to_nanos(fraction * context_.budget); }

  // Long after a checkpoint few commits carry a page image, so these change no page.
  workload::FixedRateResult commit_for(Nanos time, const std::atomic<bool>* abort = nullptr) {
    TestLog& wal = database_.wal();
    wal.prepare(static_cast<std::uint64_t>(rate_.per_second * Seconds(time).count()) *
                workload_.commit_bytes);
    wal.session(0).commit({workload_.commit_bytes});
    wal.log().take_counters();
    return workload::run_fixed_rate(
        context_.clock, {.clients = workload_.clients, .duration = time, .abort = abort}, rate_,
        [&](unsigned client) { wal.session(client).commit({workload_.commit_bytes}); });
  }

  LoadRow during_checkpoint() {
    const Nanos time = share(kLoadCheckpointShare);
    const checkpoint::Schedule& schedule = checkpoint::todays_schedule();
    // A slow disk gets what it can write in time, with some of that time left to the commits.
    const double feasible =
        0.5 * Seconds(time).count() * database_.measure_page_rate(schedule, time / 40);
    database_.dirty(database_.feasible_pages(feasible), context_.seed());
    // The row ends with the checkpoint, so that no idle time dilutes it.
    const CheckpointUnderLoad run =
        database_.checkpoint_under_load(schedule, database_.pacing(time), time / 2, rate_);
    LoadRow row = row_of(Load::checkpoint, run.commits);
    row.checkpoint = figures_of(run.checkpoint, run.commits.started);
    row.full_page_images = database_.pool().full_page_images();
    return row;
  }

  LoadRow beside_other_io() {
    const bool direct = !direct_io_refusal(context_.workspace.data);
    std::optional<workload::BackgroundIo> background;
    try {
      background.emplace(context_.workspace.data, database_.shape(), direct, context_.seed());
    } catch (const IoError& error) {
      if (error.code() != ENOSYS && error.code() != EPERM && error.code() != EAGAIN) throw;
      return {
          Load::background, method_, workload_,
          skipped(std::string(error.what()) + "; allow asynchronous I/O, or raise fs.aio-max-nr"),
          rate_.per_second};
    }
    std::atomic<bool> stop = false;
    BackgroundFigures figures;
    workload::Task task(
        [&] { figures = background->run(context_.clock, stop, context_.write_limit_bytes / 2); },
        [&] { stop = true; });
    LoadRow row = row_of(Load::background, commit_for(share(kBackgroundShare), &task.failed()));
    stop = true;
    task.finish();
    row.background = figures;
    return row;
  }

  LoadRow row_of(Load load, const workload::FixedRateResult& commits) {
    return {.load = load,
            .method = method_,
            .workload = workload_,
            .offered_per_second = rate_.per_second,
            .achieved = rate_of(commits.rates(kLoadRounds)),
            .unfinished_commits = commits.unfinished,
            .latency = latency_of(commits.latency),
            .sync_latency = latency_of(database_.wal().log().take_counters().flushes),
            .duration = commits.elapsed,
            .series = series_of(commits.by_due_time)};
  }

  const Context& context_;
  SyncMethod method_;
  Workload workload_;
  workload::FixedRate rate_;
  std::uint64_t planned_bytes_;
  TestDatabase database_;
};

}  // namespace

LoadResult probe_load(const Context& context) {
  if (const auto refusal = settings_refusal(context)) return {skipped(*refusal)};
  return LoadProbe(context).run();
}

}  // namespace walprobe::probes
