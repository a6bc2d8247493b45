#include "probes/capacity/replay.hpp"

#include <cmath>

#include "device/limits.hpp"
#include "os/host.hpp"
#include "os/signals.hpp"
#include "os/threads.hpp"

namespace walprobe::probes {
namespace {

// The checkpointer naps this long, so its last pages go out up to that much early.
constexpr Nanos kLastNap = 100ms;

std::uint32_t pages_for(const Demand& demand, Nanos time) {
  return static_cast<std::uint32_t>(
      std::ceil(demand.pages_per_second * Seconds(kSettling + time + kLastNap).count()));
}

// With room for a gap after each page, and some pages to read even where none are written.
std::uint64_t relation_bytes_for(const Demand& demand, Nanos time) {
  return std::max(2 * kPageBytes * pages_for(demand, time), 4 * kMiB);
}

// Leaves the bytes in the kernel's cache.
void extend(os::File& file, std::uint64_t bytes, Random& random) {
  std::vector<std::byte> piece(kMiB);
  for (std::uint64_t offset = 0; offset < bytes; offset += piece.size()) {
    os::throw_if_interrupted();
    random.fill(piece);
    file.write_at(offset, piece);
  }
}

// Each sample stands for `weight` commits.
struct Weighted {
  const stats::Histogram& samples;
  double weight;
};

Latency mixed(Weighted one, Weighted other) {
  stats::Histogram all;
  for (const Weighted part : {one, other})
    all.merge(part.samples, static_cast<std::uint64_t>(std::ceil(100 * part.weight)));
  Latency latency = latency_of(all);
  latency.count = one.samples.count() + other.samples.count();
  latency.histogram.reset();
  return latency;
}

// A third of the space is kept for the growth, if there is any.
std::uint64_t relation_bytes_within(const Context& context, const Demand& demand, Nanos time) {
  return std::min(relation_bytes_for(demand, time),
                  context.workspace.space_bytes / (demand.growth_bytes > 0 ? 3 : 1));
}

// A whole number with this mean.
std::uint64_t about(double mean, Random& random) {
  return static_cast<std::uint64_t>(mean + random.fraction());
}

}  // namespace

Replay::Replay(const Context& context, const DatabaseWorkload& workload, double top_rate,
               Nanos time)
    : context_(context),
      workload_(workload),
      database_(context, {.method = method_in_use(context),
                          .workload = {workload.clients},
                          .relation_bytes = relation_bytes_within(
                              context, demand_at(workload, top_rate, context.settings()), time),
                          .file_bytes = kGiB,
                          .fill_time = context.share(0.1)}),
      random_(context.seed()),
      cores_(std::min<double>(os::usable_cpus(),
                              device::find_cpu_quota(context.system).value_or(HUGE_VAL))) {
  for (unsigned client = 0; client < workload.clients; ++client)
    clients_.push_back({Random(context.seed(), client)});
  if (workload.page_reads_per_second == 0) return;
  os::Directory& data = context.workspace.data;
  read_from_ = data.open(checkpoint::relation_name(0),
                         {.access = os::Access::read, .direct = !direct_io_refusal(data)});
}

double Replay::most_commits(double rate) const {
  const Demand demand = demand_at(workload_, rate, context_.settings());
  // Two segments are partly used, and the number of arrivals is random.
  const double log_room =
      0.8 * static_cast<double>(database_.log_bytes() - 2 * database_.wal().segment_bytes());
  return std::min(log_room / demand.wal_bytes_per_commit,
                  database_.shape().pages / (2 - demand.density) /
                      std::max(demand.pages_per_second / rate, 1e-9));
}

void Replay::get_ready(double rate, Nanos time) {
  const Demand demand = demand_at(workload_, rate, context_.settings());
  const double commits = rate * Seconds(kSettling + time).count();
  database_.wal().release_all();
  database_.wal().prepare(static_cast<std::uint64_t>(1.2 * commits * demand.wal_bytes_per_commit));
  runs_ = database_.dirty_in_runs(pages_for(demand, time), demand.density, random_);
}

void Replay::transact(unsigned number, const Demand& demand) {
  Random& random = clients_[number].random;
  context_.clock.sleep_for(to_nanos(workload_.client_time));
  const double images =
      static_cast<double>(about(demand.images_per_commit, random)) * workload_.image_bytes;
  database_.wal().session(number).commit(
      {static_cast<std::uint64_t>(workload_.record_bytes_per_commit + images)});
}

double Replay::read_pages(double per_second, Nanos time, const std::atomic<bool>& stop) {
  constexpr unsigned kReaders = 32;
  if (per_second == 0) return 0;
  os::AlignedBuffer pages(kReaders * kPageBytes);
  std::atomic<std::uint64_t> reads = 0;
  const std::uint32_t in_file = std::min(database_.shape().pages, database_.shape().pages_per_file);
  const auto read = [&](unsigned reader) {
    read_from_->read_at(Random(++reads).below(in_file) * kPageBytes,
                        pages.bytes().subspan(reader * kPageBytes, kPageBytes));
  };
  return experiment::Arrivals(per_second, context_.seed(), time)
      .take_turn(context_.clock, {.clients = kReaders, .abort = &stop}, time, read)
      .per_second();
}

CapacityStep Replay::step(double rate, Nanos time, experiment::WaitLog& waits,
                          std::uint64_t flush_after_bytes) {
  const Demand demand = demand_at(workload_, rate, context_.settings());
  wal::Log& log = database_.wal().log();
  // With writeback hints the sync at a checkpoint's end is short, and far rarer in a server than it
  // would be here, so it comes after the commits. Without them it takes its true share of the time.
  checkpoint::Pacing pacing = database_.pacing({});
  const Nanos writing = kSettling + time + kLastNap;
  pacing.timeout = writing;
  pacing.completion_target = 1;
  pacing.log_budget_bytes = 0;
  if (writeback_hints_work(context_)) pacing.flush_after_bytes = flush_after_bytes;
  checkpoint::CheckpointStats stats;
  os::Task checkpoint(
      [&] { stats = database_.checkpointer().run(checkpoint::todays_schedule(), pacing); },
      [&] { database_.checkpointer().cancel(); });

  CapacityStep step{.offered_per_second = rate};
  std::atomic<bool> stop = false;
  os::Task reading(
      [&] {
        step.reads_per_second = read_pages(rate * demand.reads_per_commit, kSettling + time, stop);
      },
      [&] { stop = true; });
  const auto play = [&](experiment::Turn& turn) {
    const bool timed = turn.candidate == 1;
    const wal::Lsn from = log.end();

    const experiment::Load load{
        .clients = workload_.clients,
        .abort = &checkpoint.failed(),
        .at_random = true,
        .hold = timed && pacing.flush_after_bytes == 0 ? &checkpoint.running() : nullptr};
    const experiment::Samples& samples =
        turn.at_rate(rate, load, [&](unsigned client) { transact(client, demand); });
    const wal::LogCounters counters = log.take_counters();
    turn.add_syncs(counters.flushes);
    const double seconds = Seconds(samples.elapsed).count();
    // Each write of the log repeats the page that the last one ended in.
    step.wal = {static_cast<double>(counters.writes) / seconds,
                static_cast<double>(log.end() - from + counters.writes * kPageBytes) / seconds};

    step.syncs_per_second = static_cast<double>(counters.flushes.count()) / seconds;
    step.cpu_share = Seconds(samples.cpu).count() / seconds / cores_;
  };
  experiment::Experiment experiment(context_.clock, waits, 2,
                                    {.time = kSettling + time,
                                     .rounds = 1,
                                     .least_rounds = 1,
                                     .shares = {Seconds(kSettling).count(), Seconds(time).count()},
                                     .seed = random_()});
  experiment.tally(0).stalls_are_its_own = true;
  experiment.tally(1).beside_other_load = true;
  const experiment::Result result = experiment.run(play).back();
  checkpoint.finish();
  reading.finish();

  step.achieved_per_second = *result.rate.per_second;
  step.data = {runs_ / Seconds(writing).count() + step.reads_per_second,
               (demand.pages_per_second + step.reads_per_second) * kPageBytes};
  step.reads_in_time = step.reads_per_second + 1 >= 0.95 * rate * demand.reads_per_commit;
  step.latency = result.latency;
  step.longest_sync = result.sync_latency.max;
  step.stalled = result.stalled;
  // The deadline leaves what the completion target does not use, and time for a sync of its own.
  const double target = std::clamp(context_.settings().checkpoint_completion_target, 0.1, 0.9);
  step.checkpoint_in_time = stats.write + stats.sync <= writing / target + kLastNap;
  return step;
}

std::pair<experiment::Samples, Seconds> Replay::commit_during_sync(os::File& file, double rate) {
  // Commits that are late for this long have missed any p99.
  constexpr Nanos kLongest = 1500ms;
  const Demand demand = demand_at(workload_, rate, context_.settings());
  const double commits = std::min(rate * Seconds(kLongest).count(), most_commits(rate));
  Seconds sync_time{};
  os::Task sync(
      [&] {
        const Nanos began = context_.clock.now();
        file.sync();
        sync_time = context_.clock.now() - began;
      },
      [] {});
  const experiment::Load load{.clients = workload_.clients,
                              .most_operations = static_cast<std::uint64_t>(commits) + 1,
                              .abort = &sync.failed(),
                              .at_random = true,
                              .hold = &sync.running(),
                              .until_caught_up = true};
  experiment::Samples samples = experiment::Arrivals(rate, random_(), kLongest)
                                    .take_turn(context_.clock, load, kLastNap,
                                               [&](unsigned client) { transact(client, demand); });
  sync.finish();
  return {std::move(samples), sync_time};
}

void Replay::add_growth(CapacityStep& step, Nanos step_time, const BurstPlan& plan) {
  const std::string name = "growth";
  const double rate = step.offered_per_second;
  const Demand demand = demand_at(workload_, rate, context_.settings());
  const std::uint64_t room = context_.workspace.space_bytes - database_.log_bytes() -
                             std::uint64_t{database_.shape().pages} * kPageBytes;
  const auto bytes =
      std::max(std::min(static_cast<std::uint64_t>(std::min(demand.growth_bytes, plan.most_bytes)),
                        room / 8 * 7) /
                   kMiB * kMiB,
               kMiB);
  database_.wal().release_all();
  database_.wal().prepare(static_cast<std::uint64_t>(2 * rate * demand.wal_bytes_per_commit));
  auto file = context_.workspace.data.open(name, {.access = os::Access::create});
  const double larger = demand.growth_bytes / static_cast<double>(bytes);
  const Nanos quiet_since = context_.clock.now();
  extend(*file, bytes, random_);
  // Credits could swallow a part of the burst whole, and hide what the rest would cost.
  if (bytes + kMiB > static_cast<std::uint64_t>(demand.growth_bytes))
    context_.clock.wait_until(quiet_since + plan.rest);
  const auto [during, sync_time] = commit_during_sync(*file, rate);
  file.reset();
  context_.workspace.data.remove(name);
  context_.workspace.data.sync_if_supported();
  database_.wal().log().take_counters();

  step.growth = {static_cast<std::uint64_t>(demand.growth_bytes), bytes, sync_time * larger};
  step.checkpoint_in_time &= step.growth->sync <= demand.growth_period;
  const Seconds seen(static_cast<double>(during.latency.count()) / rate);
  const stats::Histogram steady = *stats::Histogram::decode(*step.latency.histogram);
  const auto with_bursts = [&](double bursts) {
    const double weight = bursts * larger * std::max(sync_time / std::max<Seconds>(seen, 1ms), 1.0);
    return mixed({steady, std::max((demand.growth_period - weight * seen) / step_time, 0.0)},
                 {during.latency, weight});
  };
  // One burst was seen. The next may do half as much harm, or twice as much.
  const auto interval = step.latency.p99_ci95;
  step.latency = with_bursts(1);
  step.latency.p99_ci95 = interval;
  if (interval)
    step.latency.p99_ci95 = Interval{std::min((*interval)[0], with_bursts(0.5).p99->count()),
                                     std::max((*interval)[1], with_bursts(2).p99->count())};
}

}  // namespace walprobe::probes
