// Commit latency at a fixed rate: on an idle disk, through checkpoints, and beside other I/O. The
// three take turns, so that one bad second is not the whole sample of any.
#include "os/processes/threads.hpp"
#include "probes/load_row.hpp"
#include "probes/queued_io.hpp"
#include "probes/scratch_database.hpp"

namespace walprobe::probes {
namespace {

// Shares of the budget.
constexpr double kFillShare = 0.1;
constexpr double kReadBackShare = 0.04;
constexpr double kQuietRowShare = 0.17;  // Of `idle`, and of `background`.
constexpr double kLoadCheckpointShare = 0.36;

constexpr unsigned kBackgroundDepth = 16;
constexpr double kBackgroundWriteShare = 0.3;

BackgroundFigures background_figures(const QueuedIo& io) {
  const double seconds = std::max<Seconds>(io.time(), 1ns).count();
  return {io.is_direct() ? kBackgroundDepth : 1, io.is_direct(),
          static_cast<double>(io.reads()) / seconds, static_cast<double>(io.writes()) / seconds};
}

class LoadProbe {
 public:
  explicit LoadProbe(const Context& context)
      : context_(context),
        // On a shorter budget, setting up three rounds would use most of it.
        rounds_(context.budget >= 2s ? 3 : 1),
        planned_bytes_(checkpoint_volume(context.share(kLoadCheckpointShare))),
        database_(context, {.method = method_in_use(context),
                            .workload = commits_,
                            .table_bytes = 2 * planned_bytes_,
                            .fill_time = context.share(kFillShare)}) {}

  LoadResult run() {
    plan_checkpoints();
    const Outcome background =
        open_queued_io(background_, context_.workspace.data, database_.shape(),
                       !direct_io_refusal(context_.workspace.data), context_.seed());
    // If earlier probes ran too briefly to see the disk's stalls, `idle` gets the spare time.
    const double spare = Seconds(context_.left()) / context_.budget - kReadBackShare -
                         kQuietRowShare - kLoadCheckpointShare;
    const double idle =
        std::max(least_idle_share(), context_.waits.has_enough_quiet_time() ? 0 : spare);
    const Nanos time = context_.share(idle + kQuietRowShare + kLoadCheckpointShare);
    const auto settled = [&](const experiment::Experiment& so_far) {
      return so_far.rounds_done() >= rounds_ &&
             !context_.leaves_doubt(
                 {.load = result_of({so_far.result(0), so_far.result(1), so_far.result(2)},
                                    background)});
    };
    auto experiment = context_.experiment(
        all_values<Load>().size(),
        {.time = time,
         .write_bytes = context_.write_limit_bytes / 4,
         .rounds = rounds_,
         .least_rounds = rounds_,
         .extra_time = context_.left() - context_.share(kReadBackShare) - time + context_.spare,
         .shares = {idle, kLoadCheckpointShare, kQuietRowShare},
         .settled = settled});
    experiment.tally(1).beside_other_load = experiment.tally(2).beside_other_load = true;
    const auto results = experiment.run([&](experiment::Turn& turn) {
      const auto load = static_cast<Load>(turn.candidate);
      if (load == Load::idle) on_idle_disk(turn);
      if (load == Load::checkpoint) during_checkpoint(turn);
      if (load == Load::background && background_) beside_other_io(turn);
    });

    LoadResult result = result_of(results, background);
    result.read_back = database_.wal().read_back();
    return result;
  }

 private:
  // Commits share syncs on a slow disk, so there the syncs' own p99 takes longer to collect.
  double least_idle_share() const {
    constexpr double kSyncsForP99 = 280;
    const auto* cache = if_ok(context_.so_far.probes.cache);
    const Micros sync = cache != nullptr ? cache->synced_write.p50.value_or(0us) : 0us;
    return std::clamp(kSyncsForP99 * sync / context_.budget, kQuietRowShare, 1.7 * kQuietRowShare);
  }

  LoadResult result_of(const std::vector<experiment::Result>& results, const Outcome& background) {
    LoadResult result{.planned_checkpoint_bytes = planned_bytes_};
    for (const Load load : all_values<Load>()) {
      result.results.push_back(load_row(load, method_in_use(context_), context_.options(),
                                        results.at(static_cast<std::size_t>(load))));
    }
    add_checkpoints(result.results[1]);
    result.results[2].outcome = background;
    if (background_) result.results[2].background = background_figures(*background_);
    return result;
  }

  // On a slow disk, checkpoints shrink to half of what it can write in time, leaving room for
  // commits.
  void plan_checkpoints() {
    const Nanos time = context_.share(kLoadCheckpointShare);
    const double rate =
        measure_page_rate(context_, database_.shape().pages, time / 40, [&](std::uint32_t pages) {
          const database::Cycle cycle =
              database_.commits_and_checkpoint(rate_, pages, database::kCheckpointerNap);
          const CheckpointFigures figures =
              database::CycleRunner(database_.parts(), cycle,
                                    {.until = cycle.length, .seed = random_()})
                  .finish()
                  .checkpoints.at(0);
          return figures.write + figures.sync;
        });
    const double feasible = 0.5 * Seconds(time).count() * rate;
    pages_each_ = std::max(feasible_pages(context_, database_.shape(), feasible, 1) / rounds_, 1U);
  }

  void time_commits(experiment::Turn& turn, experiment::TurnWork load,
                    const experiment::Operation& commit) {
    load.clients = commits_.clients;
    load.bytes_each += most_written_by(commits_);
    turn.at_rate(rate_, load, commit);
    turn.add_syncs(database_.wal().log().take_counters().flushes);
  }

  // Long after a checkpoint few commits carry a page image, so these change no page.
  void time_plain_commits(experiment::Turn& turn, const std::atomic<bool>* abort) {
    time_commits(turn, {.abort = abort}, [&](unsigned client) {
      database_.wal().session(client).commit({commits_.commit_bytes});
    });
  }

  void on_idle_disk(experiment::Turn& turn) {
    get_ready(context_, database_.wal(), turn, commits_.commit_bytes);
    time_plain_commits(turn, nullptr);
  }

  void during_checkpoint(experiment::Turn& turn) {
    get_ready(context_, database_.wal(), turn, commits_.commit_bytes + kPageBytes);
    const Seconds writing =
        std::max<Seconds>(context_.settings().checkpoint_completion_target * turn.time, 1ms);
    const Seconds began = turn.position();
    database::CycleRunner runner(database_.parts(),
                                 database_.commits_and_checkpoint(rate_, pages_each_, writing),
                                 {.until = writing, .seed = random_()});
    // The turn ends with the checkpoint, so that no idle time dilutes it.
    time_commits(turn,
                 {.bytes_each = kPageBytes,
                  .abort = &runner.failed(),
                  .hold = &runner.checkpointing(),
                  .least_time = turn.time / 2},
                 [&](unsigned client) { runner.transact(client); });
    const database::CycleRunResult ran = runner.finish();
    if (!turn.counts()) return;
    checkpoints_.emplace_back(ran.checkpoints.at(0)).started += began;
    images_ += ran.images;
  }

  void beside_other_io(experiment::Turn& turn) {
    get_ready(context_, database_.wal(), turn, commits_.commit_bytes);
    std::atomic<bool> stop = false;
    const IoPattern pattern{.depth = kBackgroundDepth,
                            .write_share = kBackgroundWriteShare,
                            .write_limit_bytes = context_.write_limit_bytes / 2};
    os::Task task(
        [&] { background_->run(context_.clock, pattern, [&](Nanos) { return stop.load(); }); },
        [&] { stop = true; });
    time_plain_commits(turn, &task.failed());
    stop = true;
    task.finish();
  }

  void add_checkpoints(LoadRow& row) {
    row.checkpoints = checkpoints_;
    row.checkpoint = total_of(checkpoints_);
    row.full_page_images = images_;
  }

  const Context& context_;
  CommitPattern commits_ = busiest_workload(context_.options());
  double rate_ = context_.options().rate;
  Random random_{context_.seed()};
  unsigned rounds_;
  std::uint64_t planned_bytes_;
  ScratchDatabase database_;
  std::uint32_t pages_each_ = 0;
  std::optional<QueuedIo> background_;
  std::vector<CheckpointFigures> checkpoints_;
  std::uint64_t images_ = 0;
};

}  // namespace

LoadResult measure(const Context& context, Ask<LoadResult>) {
  if (const auto refusal = settings_refusal(context)) return {failed(*refusal)};
  return LoadProbe(context).run();
}

}  // namespace walprobe::probes
