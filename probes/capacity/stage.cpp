#include "probes/capacity/stage.hpp"

#include "database/dry_run.hpp"
#include "os/files/wear.hpp"

namespace walprobe::probes {
namespace {

using database::Stretch;

// Every step of every run meets the same pattern of arrivals, so that only the rate and the disk
// tell two steps apart.
constexpr std::uint64_t kArrivalsSeed = 1;

bool has_two_disks(const Report& report) {
  const auto& data = report.data_target;
  if (!data) return false;
  if (report.target.leaves().empty())
    return data->filesystem.mount_point != report.target.filesystem.mount_point;
  return !share_a_drive(report.target, *data);
}

// The limit that held an Amazon volume back for a twentieth of the time or more.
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

void add_played(const database::Played& played, const Stretch& stretch, CapacityStep& step) {
  const double seconds = played.time.count();
  step.reads_per_second = static_cast<double>(played.reads) / seconds;
  step.data = {played.page_writes.operations / seconds + step.reads_per_second,
               played.page_writes.pages * kPageBytes / seconds +
                   step.reads_per_second * static_cast<double>(stretch.cycle.read_bytes)};
  if (played.making_segments > 0s) step.making_segments = played.making_segments;
  step.checkpoint_in_time = played.checkpoints_in_time;
  step.read_p99 = played.other_reads.percentile(0.99);
  const database::Writes burst = stretch.cycle.burst();
  if (played.checkpoints.empty() || burst.pages * kPageBytes <= kLargestOperationBytes) return;
  const auto bytes = static_cast<std::uint64_t>(burst.pages) * kPageBytes;
  step.burst = {bytes, bytes,
                std::ranges::max(played.checkpoints, {}, &CheckpointFigures::sync).sync,
                burst.operations};
}

// Of the room for tables. The rest is for their growth.
double share_for_old_pages(const DatabaseModel& model) {
  return model.new_pages_per_commit > model.pages_per_commit / 10 ? 3.0 / 8 : 7.0 / 8;
}

// The number of new pages is random.
double most_growth_in(const Stretch& stretch) {
  return 1.1 * stretch.cycle.between(stretch.from, stretch.until()).new_pages;
}

}  // namespace

std::uint64_t space_for_long_step(const DatabaseModel& model, const Settings& settings,
                                  double rate) {
  const Stretch stretch = long_stretch(database::dry_run(model, settings, rate).cycle);
  const double share = share_for_old_pages(model);
  const double pages =
      std::max(pages_needed(stretch.cycle) / share, most_growth_in(stretch) / (1 - share));
  return static_cast<std::uint64_t>(std::min(pages * kPageBytes / kShareForTables, 1e18));
}

class Stage::Chore {
 public:
  explicit Chore(const Stage& stage) : stage_(stage), clock_(stage.context_.clock) {}

  // For the work since the last call. `queued` is what was still ahead of it.
  void done(Nanos queued = {}) {
    const auto bytes = static_cast<double>(os::bytes_written() - written_);
    const DiskUse work{bytes / (kLargestOperationBytes / 2), bytes};
    const database::Storage& storage = stage_.storage_;
    const Seconds needed(std::max(seconds_for(work, storage.wal.caps),
                                  seconds_for(work, storage.data.value_or(storage.wal).caps)));
    const Nanos took = clock_.running() - running_;
    if (stage_.wal_flood_.has_flooded() &&
        took > kThrottledWait + experiment::kStall + queued + 2 * needed)
      stage_.context_.waits.add_stall(clock_.wall_time_at(clock_.now() - took),
                                      took - to_nanos(needed));
    running_ = clock_.running();
    written_ = os::bytes_written();
  }

 private:
  const Stage& stage_;
  os::Clock& clock_;
  Nanos running_ = clock_.running();
  std::uint64_t written_ = os::bytes_written();
};

Stage::Stage(const Context& context, const DatabaseModel& model, Nanos flood_time, Nanos fill_time)
    : context_(context), wal_flood_(context, context.workspace.wal), random_(context.seed()) {
  if (has_two_disks(context.so_far)) data_flood_.emplace(context, context.workspace.data);
  const std::uint64_t before_flood = os::bytes_written();
  storage_ = flood(flood_time);
  const std::uint64_t flooded = os::bytes_written() - before_flood;
  Chore filling(*this);
  database_.emplace(context, DatabasePlan{.method = method_in_use(context),
                                          .workload = {model.clients},
                                          .table_bytes = static_cast<std::uint64_t>(
                                              share_for_old_pages(model) *
                                              static_cast<double>(room_for_tables(context))),
                                          .file_bytes = kGiB * kGiB,
                                          .fill_time = fill_time,
                                          .on_progress = [&] { filling.done(); }});
  filling.done();
  not_spent_ = os::bytes_written() - flooded;
}

database::Storage Stage::flood(Nanos time) {
  database::Storage storage{.latency = wal_flood_.time_sync(method_in_use(context_))};
  wal_flood_.find_ceilings(data_flood_ ? time * 2 / 3 : time);
  storage.wal = wal_flood_.volume();
  if (!data_flood_) return storage;
  data_flood_->find_ceilings(time * 2 / 3);
  storage.data = data_flood_->volume();
  return storage;
}

bool Stage::has_room_for(const Stretch& stretch) const {
  const double pages = database_->shape().pages;
  const double bytes = (pages + most_growth_in(stretch)) * kPageBytes +
                       static_cast<double>(stretch.new_segments().bytes_each);
  return pages_needed(stretch.cycle) <= pages &&
         bytes <= static_cast<double>(room_for_tables(context_));
}

double Stage::bytes_written_by(const Stretch& stretch) const {
  const database::Demand demand = demand_of(stretch.cycle, storage_.latency);
  return (*demand.wal.bytes + *demand.page_writes.bytes) * (stretch.until() - stretch.from).count();
}

std::uint64_t Stage::bytes_spent() const { return os::bytes_written() - not_spent_; }

// Segments are made and recycled here, as a server that has run for a while has them ready.
void Stage::get_ready(const Stretch& stretch) {
  // The checkpointer recycles as the log goes on, so a slow disk need not make them all.
  const Nanos until = context_.clock.running() + to_nanos(stretch.timed / 5);
  ScratchLog& wal = database_->wal();
  Chore chore(*this);
  database_->tables().reset();
  wal.release_all([&] { chore.done(); });
  const double wanted =
      1.2 * stretch.cycle.wal_bytes(stretch.cycle.between(stretch.from, stretch.until()));
  const auto segment = static_cast<double>(wal.segment_bytes());
  for (double bytes = 0;
       bytes < wanted && (bytes < 2 * segment || context_.clock.running() < until);) {
    bytes += segment;
    wal.prepare(static_cast<std::uint64_t>(std::min(bytes, wanted)));
    chore.done();
  }
  const database::Demand demand = demand_of(stretch.cycle, storage_.latency);
  wal_flood_.spend_tokens(data_flood_ ? demand.wal : demand.all());
  if (data_flood_) data_flood_->spend_tokens(demand.data());
}

// How long our own work can keep a call waiting, going by what the disks took when flooded.
Nanos Stage::own_queue(const Stretch& stretch) const {
  const database::Demand demand = demand_of(stretch.cycle, storage_.latency);
  const DiskUse& data_caps = storage_.data.value_or(storage_.wal).caps;
  const double used = storage_.data ? std::max(seconds_for(demand.wal, storage_.wal.caps),
                                               seconds_for(demand.data(), data_caps))
                                    : seconds_for(demand.all(), storage_.wal.caps);
  // A long stretch is given up about as soon as a short one ends.
  const Seconds overload =
      std::max(used - 1, 0.0) * std::min<Seconds>(stretch.lead_in + stretch.timed, 2s);
  const Seconds burst(seconds_for(disk_use_of(stretch.cycle.burst()), data_caps));
  // The flood's writes lie close together. A platter seeks for each of the checkpoint's, and that
  // can take as long as a sync.
  const double at_once = std::max(static_cast<double>(stretch.cycle.flush_after_bytes) / kPageBytes,
                                  stretch.cycle.burst().operations);
  const Seconds seeks = storage_.data ? 0s : Seconds(at_once * storage_.latency);
  const auto segment_bytes = static_cast<double>(stretch.new_segments().bytes_each);
  const Seconds segment(
      seconds_for({segment_bytes / kLargestOperationBytes, segment_bytes}, storage_.wal.caps));
  return to_nanos(std::min(used, 1.0) * kThrottledWait + 2 * (overload + segment) +
                  std::max(2 * burst, seeks));
}

experiment::Result Stage::time_commits(database::Play& play, const Stretch& stretch,
                                       CapacityStep& step) {
  wal::Log& log = database_->wal().log();
  const double rate = stretch.cycle.commits_per_second;
  const auto take_turn = [&](experiment::Turn& turn) {
    const bool timed = turn.candidate == 1;
    const wal::Lsn from = log.end();
    experiment::TurnWork load{
        .clients = stretch.cycle.clients,
        .abort = &play.failed(),
        .at_random = true,
        .hold = timed && stretch.waits_for_sync ? &play.checkpointing() : nullptr};
    // It is given up well past the hundredth that a p99 allows, so that a miss costs little time.
    const bool is_long = timed && stretch.timed >= database::kLongTimed;
    load.late = to_nanos(context_.options().target_p99);
    load.most_late =
        static_cast<std::uint64_t>((is_long ? 0.02 : 0.25) * rate * Seconds(turn.time).count()) + 1;
    const experiment::Samples& samples =
        turn.at_rate(rate, load, [&](unsigned client) { play.transact(client); });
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
                                    {.time = to_nanos(stretch.lead_in + stretch.timed),
                                     .rounds = 1,
                                     .least_rounds = 1,
                                     .shares = {stretch.lead_in.count(), stretch.timed.count()},
                                     .seed = kArrivalsSeed});
  for (const std::size_t turn : {0U, 1U}) {
    experiment.tally(turn).beside_other_load = true;
    experiment.tally(turn).own_queue = own_queue(stretch);
  }
  return experiment.run(take_turn).back();
}

CapacityStep Stage::play(double rate, const Stretch& stretch) {
  database_->wal().log().set_commit_delay(to_nanos(stretch.cycle.commit_delay));
  get_ready(stretch);
  const auto before = throttling();
  CapacityStep step{.offered_per_second = rate};
  database::Play play(database_->parts(), stretch.cycle,
                      {.from = stretch.from,
                       .until = stretch.until(),
                       .seed = random_(),
                       .new_segments = stretch.new_segments()});
  const experiment::Result result = time_commits(play, stretch, step);
  if (result.duration < 0.99 * stretch.timed) play.cancel();
  Chore ending(*this);
  add_played(play.finish(), stretch, step);
  ending.done(own_queue(stretch));
  if (const auto after = throttling(); before && after)
    step.throttled_by = throttled_by(*before, *after, stretch.lead_in + result.duration);

  step.duration = stretch.lead_in + result.duration;
  step.achieved_per_second = *result.rate.per_second * rate / stretch.cycle.commits_per_second;
  step.latency = result.latency;
  step.longest_sync = result.sync_latency.max;
  step.stalled = result.stalled;
  const Micros target = context_.options().target_p99;
  step.reads_in_time = step.read_p99.value_or(0us) <= target;
  step.met = step.checkpoint_in_time && step.reads_in_time &&
             result.duration >= 0.99 * stretch.timed &&
             step.latency.p99.value_or(step.latency.max.value_or(Micros::max())) <= target;
  return step;
}

void Stage::read_back() {
  Chore chore(*this);
  database_->wal().read_back();
  const auto bytes = static_cast<double>(2 * database_->wal().segment_bytes());
  chore.done(
      to_nanos(Seconds(seconds_for({bytes / kLargestOperationBytes, bytes}, storage_.wal.caps))));
}

std::optional<device::Throttling> Stage::throttling() const {
  return device::read_throttling(
      context_.system, with_devices_of(context_.so_far.target, context_.so_far.data_target));
}

}  // namespace walprobe::probes
