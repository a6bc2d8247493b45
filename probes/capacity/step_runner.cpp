#include "probes/capacity/step_runner.hpp"

#include "database/dry_run.hpp"
#include "os/files/wear.hpp"

namespace walprobe::probes {
namespace {

using database::TestPeriod;

// Every step of every run uses the same pattern of commit arrivals, so that two steps differ only
// in the rate and the disk.
constexpr std::uint64_t kArrivalsSeed = 1;

bool has_two_disks(const Report& report) {
  const auto& data = report.data_target;
  if (!data) return false;
  if (report.target.leaves().empty())
    return data->filesystem.mount_point != report.target.filesystem.mount_point;
  return !share_a_drive(report.target, *data);
}

// The limit that throttled an Amazon volume the longest, if it did so for 5% of `time` or more.
std::optional<std::string> throttled_by(const device::Throttling& before,
                                        const device::Throttling& after, Seconds time) {
  using Limits = device::Throttling;
  std::optional<std::string> worst;
  Micros longest = time / 20;
  for (const auto& [limit, name] : {std::pair{&Limits::volume_operations, "volume_iops"},
                                    {&Limits::volume_bytes, "volume_bandwidth"},
                                    {&Limits::instance_operations, "instance_iops"},
                                    {&Limits::instance_bytes, "instance_bandwidth"}}) {
    if (after.*limit - before.*limit < longest) continue;
    longest = after.*limit - before.*limit;
    worst = name;
  }
  return worst;
}

DiskUse disk_use_of(const database::Writes& writes) {
  return {writes.operations, writes.pages * kPageBytes};
}

void add_io_figures(const database::CycleRunResult& ran, const TestPeriod& period,
                    CapacityStep& step) {
  const double seconds = ran.time.count();
  step.reads_per_second = static_cast<double>(ran.reads) / seconds;
  step.data = {ran.page_writes.operations / seconds + step.reads_per_second,
               ran.page_writes.pages * kPageBytes / seconds +
                   step.reads_per_second * static_cast<double>(period.cycle.read_bytes)};
  if (ran.making_segments > 0s) step.making_segments = ran.making_segments;
  step.checkpoint_in_time = ran.checkpoints_in_time;
  step.read_p99 = ran.other_reads.percentile(0.99);
  const database::Writes burst = period.cycle.burst();
  if (ran.checkpoints.empty() || burst.pages * kPageBytes <= kLargestOperationBytes) return;
  const auto bytes = static_cast<std::uint64_t>(burst.pages) * kPageBytes;
  step.burst = {bytes, bytes, std::ranges::max(ran.checkpoints, {}, &CheckpointFigures::sync).sync,
                burst.operations};
}

// The share of the tables' space that is filled before the first step. The rest is left for them to
// grow into.
double share_for_old_pages(const DatabaseModel& model) {
  return model.new_pages_per_commit > model.pages_per_commit / 10 ? 3.0 / 8 : 7.0 / 8;
}

// The most pages that the tables may grow by. The number is random, so 10% is added to the mean.
double most_growth_in(const TestPeriod& period) {
  return 1.1 * period.cycle.between(period.from, period.until()).new_pages;
}

}  // namespace

std::uint64_t space_for_long_step(const DatabaseModel& model, const Settings& settings,
                                  double rate) {
  const TestPeriod period = long_period(database::dry_run(model, settings, rate).cycle);
  const double share = share_for_old_pages(model);
  const double pages =
      std::max(pages_needed(period.cycle) / share, most_growth_in(period) / (1 - share));
  return static_cast<std::uint64_t>(std::min(pages * kPageBytes / kShareForTables, 1e18));
}

class StepRunner::StallTimer {
 public:
  explicit StallTimer(const StepRunner& runner) : runner_(runner), clock_(runner.context_.clock) {}

  // Checks the work done since the last call. `queued` is how long that work may have had to wait
  // behind earlier writes.
  void done(Nanos queued = {}) {
    const auto bytes = static_cast<double>(os::bytes_written() - written_);
    const DiskUse work{bytes / (kLargestOperationBytes / 2), bytes};
    const database::Storage& storage = runner_.storage_;
    const Seconds needed(std::max(seconds_for(work, storage.wal.caps),
                                  seconds_for(work, storage.data.value_or(storage.wal).caps)));
    const Nanos took = clock_.running() - running_;
    if (runner_.wal_finder_.has_measured() &&
        took > kThrottledWait + experiment::kStall + queued + 2 * needed)
      runner_.context_.waits.add_stall(clock_.wall_time_at(clock_.now() - took),
                                       took - to_nanos(needed));
    running_ = clock_.running();
    written_ = os::bytes_written();
  }

 private:
  const StepRunner& runner_;
  os::Clock& clock_;
  Nanos running_ = clock_.running();
  std::uint64_t written_ = os::bytes_written();
};

StepRunner::StepRunner(const Context& context, const DatabaseModel& model, Nanos ceiling_time,
                       Nanos fill_time)
    : context_(context), wal_finder_(context, context.workspace.wal), random_(context.seed()) {
  if (has_two_disks(context.so_far)) data_finder_.emplace(context, context.workspace.data);
  const std::uint64_t written_before = os::bytes_written();
  storage_ = measure_disks(ceiling_time);
  const std::uint64_t ceiling_test_bytes = os::bytes_written() - written_before;
  StallTimer filling(*this);
  database_.emplace(context, DatabasePlan{.method = method_in_use(context),
                                          .workload = {model.clients},
                                          .table_bytes = static_cast<std::uint64_t>(
                                              share_for_old_pages(model) *
                                              static_cast<double>(room_for_tables(context))),
                                          .file_bytes = kGiB * kGiB,
                                          .fill_time = fill_time,
                                          .on_progress = [&] { filling.done(); }});
  filling.done();
  uncounted_bytes_ = os::bytes_written() - ceiling_test_bytes;
}

database::Storage StepRunner::measure_disks(Nanos time) {
  database::Storage storage{.latency = wal_finder_.time_sync(method_in_use(context_))};
  wal_finder_.find_ceilings(data_finder_ ? time * 2 / 3 : time);
  storage.wal = wal_finder_.volume();
  if (!data_finder_) return storage;
  data_finder_->find_ceilings(time * 2 / 3);
  storage.data = data_finder_->volume();
  return storage;
}

bool StepRunner::has_room_for(const TestPeriod& period) const {
  const double pages = database_->shape().pages;
  const double bytes = (pages + most_growth_in(period)) * kPageBytes +
                       static_cast<double>(period.new_segments().bytes_each);
  return pages_needed(period.cycle) <= pages &&
         bytes <= static_cast<double>(room_for_tables(context_));
}

double StepRunner::bytes_written_by(const TestPeriod& period) const {
  const database::Demand demand = demand_of(period.cycle, storage_.latency);
  return (*demand.wal.bytes + *demand.page_writes.bytes) * (period.until() - period.from).count();
}

std::uint64_t StepRunner::bytes_spent() const { return os::bytes_written() - uncounted_bytes_; }

// Creates and recycles WAL segments before the step, because a server that has run for a while has
// its segments ready.
void StepRunner::prepare_step(const TestPeriod& period) {
  // Preparation has a time limit. A slow disk need not create every segment now, because the
  // checkpointer recycles more during the step.
  const Nanos until = context_.clock.running() + to_nanos(period.timed / 5);
  ScratchLog& wal = database_->wal();
  StallTimer timer(*this);
  database_->tables().reset();
  wal.release_all([&] { timer.done(); });
  const double wanted =
      1.2 * period.cycle.wal_bytes(period.cycle.between(period.from, period.until()));
  const auto segment = static_cast<double>(wal.segment_bytes());
  for (double bytes = 0;
       bytes < wanted && (bytes < 2 * segment || context_.clock.running() < until);) {
    bytes += segment;
    wal.prepare(static_cast<std::uint64_t>(std::min(bytes, wanted)));
    timer.done();
  }
  const database::Demand demand = demand_of(period.cycle, storage_.latency);
  wal_finder_.spend_burst_credits(data_finder_ ? demand.wal : demand.all());
  if (data_finder_) data_finder_->spend_burst_credits(demand.data());
}

// How long a call may have to wait behind the step's own I/O, estimated from the measured ceilings.
// A wait up to this long is not reported as a stall.
Nanos StepRunner::own_queue(const TestPeriod& period) const {
  const database::Demand demand = demand_of(period.cycle, storage_.latency);
  const DiskUse& data_caps = storage_.data.value_or(storage_.wal).caps;
  const double used = storage_.data ? std::max(seconds_for(demand.wal, storage_.wal.caps),
                                               seconds_for(demand.data(), data_caps))
                                    : seconds_for(demand.all(), storage_.wal.caps);
  // An overloaded disk builds a queue for about 2 s at most, because an overloaded long step is
  // stopped early.
  const Seconds overload =
      std::max(used - 1, 0.0) * std::min<Seconds>(period.lead_in + period.timed, 2s);
  const Seconds burst(seconds_for(disk_use_of(period.cycle.burst()), data_caps));
  // The ceilings were measured with writes that lie close together. A checkpoint's writes are
  // scattered, so a hard disk seeks for each one, and a seek can take as long as a sync.
  const double at_once = std::max(static_cast<double>(period.cycle.flush_after_bytes) / kPageBytes,
                                  period.cycle.burst().operations);
  const Seconds seeks = storage_.data ? 0s : Seconds(at_once * storage_.latency);
  const auto segment_bytes = static_cast<double>(period.new_segments().bytes_each);
  const Seconds segment(
      seconds_for({segment_bytes / kLargestOperationBytes, segment_bytes}, storage_.wal.caps));
  return to_nanos(std::min(used, 1.0) * kThrottledWait + 2 * (overload + segment) +
                  std::max(2 * burst, seeks));
}

experiment::Result StepRunner::time_commits(database::CycleRunner& runner, const TestPeriod& period,
                                            CapacityStep& step) {
  wal::Log& log = database_->wal().log();
  const double rate = period.cycle.commits_per_second;
  const auto take_turn = [&](experiment::Turn& turn) {
    const bool timed = turn.candidate == 1;
    const wal::Lsn from = log.end();
    experiment::TurnWork load{
        .clients = period.cycle.clients,
        .abort = &runner.failed(),
        .at_random = true,
        .hold = timed && period.waits_for_sync ? &runner.checkpointing() : nullptr};
    // Stop the step early once clearly more than 1% of its commits are late. The p99 has then
    // missed for certain, and going on would waste time.
    const bool is_long = timed && period.timed >= database::kLongTimed;
    load.late = to_nanos(context_.options().target_p99);
    load.most_late =
        static_cast<std::uint64_t>((is_long ? 0.02 : 0.25) * rate * Seconds(turn.time).count()) + 1;
    const experiment::Samples& samples =
        turn.at_rate(rate, load, [&](unsigned client) { runner.transact(client); });
    const wal::LogCounters counters = log.take_counters();
    turn.add_syncs(counters.flushes);
    const double seconds = Seconds(samples.elapsed).count();
    // Each write of the log repeats the page that the last one ended in.
    const double bytes = static_cast<double>(log.end() - from + counters.writes * kPageBytes);
    step.wal = {
        std::max(static_cast<double>(counters.writes), bytes / kLargestOperationBytes) / seconds,
        bytes / seconds};
    step.syncs_per_second = static_cast<double>(counters.flushes.count()) / seconds;
    step.cpu_share = Seconds(samples.cpu).count() / seconds / context_.cores();
    step.cpu_wait = samples.overslept->percentile(0.99);
    if (!step.cpu_wait) step.cpu_wait = samples.overslept->max();
  };
  experiment::Experiment experiment(context_.clock, context_.waits, 2,
                                    {.time = to_nanos(period.lead_in + period.timed),
                                     .rounds = 1,
                                     .least_rounds = 1,
                                     .shares = {period.lead_in.count(), period.timed.count()},
                                     .seed = kArrivalsSeed});
  for (const std::size_t turn : {0U, 1U}) {
    experiment.tally(turn).beside_other_load = true;
    experiment.tally(turn).own_queue = own_queue(period);
  }
  return experiment.run(take_turn).back();
}

CapacityStep StepRunner::run_step(double rate, const TestPeriod& period) {
  database_->wal().log().set_commit_delay(to_nanos(period.cycle.commit_delay));
  prepare_step(period);
  const auto before = throttling();
  CapacityStep step{.offered_per_second = rate};
  database::CycleRunner runner(database_->parts(), period.cycle,
                               {.from = period.from,
                                .until = period.until(),
                                .seed = random_(),
                                .new_segments = period.new_segments()});
  const experiment::Result result = time_commits(runner, period, step);
  if (result.duration < 0.99 * period.timed) runner.cancel();
  StallTimer ending(*this);
  add_io_figures(runner.finish(), period, step);
  ending.done(own_queue(period));
  if (const auto after = throttling(); before && after)
    step.throttled_by = throttled_by(*before, *after, period.lead_in + result.duration);

  step.duration = period.lead_in + result.duration;
  step.achieved_per_second = *result.rate.per_second * rate / period.cycle.commits_per_second;
  step.latency = result.latency;
  step.longest_sync = result.sync_latency.max;
  step.stalled = result.stalled;
  const Micros target = context_.options().target_p99;
  step.reads_in_time = step.read_p99.value_or(0us) <= target;
  step.met = step.checkpoint_in_time && step.reads_in_time &&
             result.duration >= 0.99 * period.timed &&
             step.latency.p99.value_or(step.latency.max.value_or(Micros::max())) <= target;
  return step;
}

void StepRunner::read_back() {
  StallTimer timer(*this);
  database_->wal().read_back();
  const auto bytes = static_cast<double>(2 * database_->wal().segment_bytes());
  timer.done(
      to_nanos(Seconds(seconds_for({bytes / kLargestOperationBytes, bytes}, storage_.wal.caps))));
}

std::optional<device::Throttling> StepRunner::throttling() const {
  return device::read_throttling(
      context_.system, with_devices_of(context_.so_far.target, context_.so_far.data_target));
}

}  // namespace walprobe::probes
