// The highest rate of a workload at which the p99 keeps to its target, and the checkpoint to its
// deadline. docs/capacity.md explains the steps.
#include <cmath>
#include <utility>

#include "device/limits.hpp"
#include "os/wear.hpp"
#include "probes/capacity/flood.hpp"
#include "probes/capacity/replay.hpp"
#include "probes/sweeps.hpp"
#include "stats/search.hpp"
#include "wal/setting_values.hpp"

namespace walprobe::probes {
namespace {

// A step needs enough commits for a p99, and a dozen of the checkpointer's bursts.
constexpr double kFewestStepCommits = 270;
constexpr Nanos kUsualStep = 1200ms;
constexpr Nanos kShortestStep = 400ms;
constexpr double kLightestRate = 70;
constexpr Seconds kLongestBurst = 2s;

DiskUse sum_of(const DiskUse& one, const DiskUse& other) {
  return {*one.operations + *other.operations, *one.bytes + *other.bytes};
}

bool is_within(const DiskUse& use, const DiskUse& ceiling) {
  return use.operations <= ceiling.operations.value_or(HUGE_VAL) &&
         use.bytes <= ceiling.bytes.value_or(HUGE_VAL);
}

// The limit that held an Amazon volume back for a twentieth of the time or more.
std::optional<std::string> throttled_by(const device::Throttling& before,
                                        const device::Throttling& after, Nanos time) {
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

// The disk will not take more than it just took. And a stall hits any rate alike.
double worth_trying_after(const CapacityStep& step) {
  return step.achieved_per_second * (step.stalled > 0s ? 0.25 : 0.95);
}

class CapacityProbe {
 public:
  explicit CapacityProbe(const Context& context)
      : context_(context),
        result_{.workload = context.so_far.run->replayed.value_or(built_in_workload()),
                .method = method_in_use(context),
                .target_p99 = context.options().target_p99},
        wal_flood_(context, context.workspace.wal) {
    if (has_two_disks()) data_flood_.emplace(context, context.workspace.data);
  }

  CapacityResult run() {
    result_.sync_time = wal_flood_.time_sync(result_.method);
    find_ceilings();
    const double guess = likely_capacity();
    if (is_own())
      kept_for_settings_ = context_.share((flush_after_could_matter(guess) ? 0.22 : 0) +
                                          (delay_could_matter() ? 0.15 : 0));
    {
      Replay replay(context_, result_.workload, 1.5 * guess,
                    std::max(usual_step(), time_for_samples(guess)));
      if (replay.most_commits(guess) < 1.3 * kFewestStepCommits)
        return {too_small("space", "--max-size")};
      search(replay, guess);
      if (result_.steps.empty()) return {too_small("bytes to write", "--max-write")};
      if (is_own() && flush_after_could_matter(guess)) sweep_flush_after(replay);
      replay.read_back();
    }
    if (is_own() && delay_could_matter() && context_.left() > 1s) sweep_commit_delay();
    return result_;
  }

 private:
  bool is_own() const { return !result_.workload.is_built_in(); }
  double own_rate() const { return *result_.workload.commits_per_second; }
  Nanos usual_step() const { return std::max(kUsualStep, context_.budget / (is_own() ? 28 : 16)); }
  // A lighter workload is tried at its own rate, if a fifth of the time gives that a p99.
  double lightest_rate() const {
    return is_own() ? std::min(kLightestRate,
                               std::max(own_rate(),
                                        kFewestStepCommits / Seconds(context_.share(0.2)).count()))
                    : kLightestRate;
  }

  bool has_two_disks() const {
    const auto& data = context_.so_far.data_target;
    const Target& wal = context_.so_far.target;
    if (!data) return false;
    if (wal.leaves().empty()) return data->filesystem.mount_point != wal.filesystem.mount_point;
    return !share_a_drive(wal, *data);
  }

  // In a default run it gives way, so that options which worked without it still do.
  Outcome too_small(const std::string& what, const std::string& flag) const {
    const std::string reason = "there is not enough " + what + " for one step; raise " + flag;
    return std::ranges::count(context_.options().named_probes, "capacity") > 0 ? failed(reason)
                                                                               : skipped(reason);
  }

  void find_ceilings() {
    const Nanos time = context_.share((data_flood_ ? 0.12 : 0.17) / (is_own() ? 2 : 1));
    wal_flood_.find_ceilings(time);
    result_.wal_ceiling = wal_flood_.ceilings();
    if (!data_flood_) return;
    data_flood_->find_ceilings(time);
    result_.data_ceiling = data_flood_->ceilings();
  }

  // Of the WAL's disk, and of the other if there is one.
  std::pair<DiskUse, DiskUse> expected_use(double rate) const {
    const Demand demand = demand_at(result_.workload, rate, context_.settings());
    // Commits that arrive during a sync share the next.
    const double shared = rate * Seconds(*result_.sync_time).count();
    const double syncs = rate / (shared + std::exp(-shared));
    const double reads = rate * demand.reads_per_commit;
    const DiskUse wal{syncs, rate * demand.wal_bytes_per_commit + syncs * kPageBytes};
    const DiskUse data{demand.pages_per_second * (1 - demand.density) + reads,
                       (demand.pages_per_second + reads) * kPageBytes};
    return {data_flood_ ? wal : sum_of(wal, data), data};
  }

  // Only where the search begins. Every figure of the result comes from a step.
  double likely_capacity() const {
    // A commit may have to wait out the sync before its own.
    if (2 * *result_.sync_time > 0.75 * result_.target_p99) return lightest_rate();
    const DatabaseWorkload& workload = result_.workload;
    double rate = 0.95 * workload.clients /
                  Seconds(2 * *result_.sync_time + workload.client_time / 2).count();
    for (rate = std::min(rate, 0.9 * clients_ceiling()); rate > lightest_rate(); rate *= 0.98) {
      const auto [wal, data] = expected_use(rate);
      if (is_within(wal, result_.wal_ceiling) &&
          is_within(data, result_.data_ceiling.value_or(DiskUse{})))
        break;
    }
    return rate;
  }

  // Near this the clients are busy with the server's own work, whatever the disk.
  double clients_ceiling() const {
    return 0.6 * result_.workload.clients / Seconds(result_.workload.client_time).count();
  }

  static Nanos time_for_samples(double rate) {
    return to_nanos(Seconds(kFewestStepCommits / rate));
  }

  // Null if it does not fit in the time or the bytes that are left.
  std::optional<Nanos> time_for_step(const Replay& replay, double rate) const {
    const Nanos by_room = to_nanos(Seconds(replay.most_commits(rate) / rate)) - kSettling;
    const Nanos left = context_.left() + context_.spare - kept_for_settings_ - kept_for_growth_ -
                       kSettling - 300ms;
    const Nanos wanted = usual_step();
    const Nanos time = std::max(std::min({wanted, by_room, left}),
                                std::max(time_for_samples(rate), kShortestStep));
    const auto [wal, data] = expected_use(rate);
    const double bytes =
        (*wal.bytes + (data_flood_ ? *data.bytes : 0)) * Seconds(kSettling + time).count() +
        growth_to_replay(rate);
    const bool affordable =
        static_cast<double>(os::bytes_written() - written_before_) + 1.3 * bytes <=
        static_cast<double>(context_.write_limit_bytes) +
            static_cast<double>(context_.workspace.space_bytes) / 4;
    return affordable && (time <= left || result_.steps.empty()) ? std::optional(time)
                                                                 : std::nullopt;
  }

  CapacityStep take_step(Replay& replay, double rate, Nanos time, bool light,
                         std::optional<std::uint64_t> flush_after = {}) {
    replay.get_ready(rate, time);
    const auto [wal, data] = expected_use(rate);
    wal_flood_.spend_tokens(wal);
    if (data_flood_) data_flood_->spend_tokens(data);
    const auto before = throttling();
    experiment::WaitLog own_waits;
    CapacityStep step =
        replay.step(rate, time, light ? context_.waits : own_waits,
                    flush_after.value_or(context_.settings().checkpoint_flush_after_bytes));
    if (const auto after = throttling(); before && after)
      step.throttled_by = throttled_by(*before, *after, kSettling + time);
    step.met = meets_target(step);
    return step;
  }

  bool meets_target(const CapacityStep& step) const {
    return step.checkpoint_in_time && step.reads_in_time &&
           step.latency.p99.value_or(step.latency.max.value_or(Micros::max())) <=
               result_.target_p99;
  }

  bool is_near_target(const CapacityStep& step) const {
    constexpr double kNoise = 1.25;
    // Once bursts delay a hundredth of the commits the p99 leaps, so it gives no warning itself.
    if (step.met && step.growth && step.latency.p99_ci95 &&
        (*step.latency.p99_ci95)[1] > result_.target_p99.count())
      return true;
    return step.latency.p99 > result_.target_p99 / kNoise &&
           step.latency.p99 < result_.target_p99 * kNoise;
  }

  DiskUse data_ceiling() const { return result_.data_ceiling.value_or(result_.wal_ceiling); }

  // A burst is cut to what the disk takes in a short time, and to a fortieth of the write limit.
  double growth_to_replay(double rate) const {
    return std::min({demand_at(result_.workload, rate, context_.settings()).growth_bytes,
                     data_ceiling().bytes.value_or(HUGE_VAL) * kLongestBurst.count(),
                     static_cast<double>(context_.write_limit_bytes) / 40});
  }

  // A step begins with the disk's credits spent. In a server, whatever share of a cap the steady
  // load leaves unused is saved up between one burst and the next.
  Nanos rest_before_burst(const CapacityStep& step) const {
    const DiskUse use = data_flood_ ? step.data : sum_of(step.wal, step.data);
    const DiskUse ceiling = data_ceiling();
    const double used = std::max(*use.operations / ceiling.operations.value_or(HUGE_VAL),
                                 *use.bytes / ceiling.bytes.value_or(HUGE_VAL));
    const Demand demand = demand_at(result_.workload, step.offered_per_second, context_.settings());
    return to_nanos(std::min({std::max(1 - used, 0.0) * demand.growth_period,
                              time_to_write(demand.growth_bytes, ceiling), kLongestBurst}));
  }

  void add_growth(Replay& replay, CapacityStep& step, Nanos time) {
    const double bytes = growth_to_replay(step.offered_per_second);
    if (!step.met || bytes == 0) return;
    const Nanos began = context_.clock.running();
    replay.add_growth(step, time, {bytes, rest_before_burst(step)});
    step.met = meets_target(step);
    kept_for_growth_ = context_.clock.running() - began;
  }

  std::optional<device::Throttling> throttling() const {
    return device::read_throttling(
        context_.system, with_devices_of(context_.so_far.target, context_.so_far.data_target));
  }

  void search(Replay& replay, double guess) {
    const double most = std::min(
        clients_ceiling(), replay.most_commits(guess) / Seconds(kSettling + kShortestStep).count());
    stats::RateSearch search(guess, lightest_rate(), most);
    // The workload's own rate is tried whatever the search would do, and counts in it.
    bool own_is_due = is_own() && own_rate() >= lightest_rate() && own_rate() <= most;
    while (const auto rate = own_is_due ? own_rate() : search.next()) {
      const auto time = time_for_step(replay, *rate);
      if (!time) break;
      const Nanos paused = context_.clock.paused();
      CapacityStep step = take_step(replay, *rate, *time, *rate <= guess / 2);
      add_growth(replay, step, *time);
      if (context_.clock.paused() != paused) continue;
      result_.steps.push_back(step);
      if (std::exchange(own_is_due, false)) {
        result_.latency = step.latency;
        search.add_aside(*rate, step.met);
      } else {
        search.add(*rate, step.met, worth_trying_after(step));
      }
      if (is_near_target(step)) search.mark_near();
      note_answer(search);
      if (search.is_close() && context_.left() - kept_for_settings_ < kUsualStep &&
          !context_.leaves_doubt({.capacity = result_}))
        break;
    }
  }

  // A delay is slept only with enough others at work, and gains only where syncs are slow.
  bool delay_could_matter() const {
    return result_.workload.clients > context_.settings().commit_siblings &&
           *result_.sync_time >= 500us;
  }

  // It shapes the bursts that share a disk with the log, if they are larger than its smallest
  // value.
  bool flush_after_could_matter(double rate) const {
    return !data_flood_ && writeback_hints_work(context_) &&
           demand_at(result_.workload, std::min(rate, own_rate()), context_.settings())
                   .pages_per_second >= 80;
  }

  Workload as_commits() const {
    return {result_.workload.clients,
            static_cast<std::uint64_t>(
                std::min<double>(result_.workload.wal_bytes_per_second / own_rate(), kMiB))};
  }

  // At the workload's own rate, or else just within what the disk holds.
  void sweep_flush_after(Replay& replay) {
    const double rate = std::max(std::min(own_rate(), 0.9 * result_.commits_per_second.value_or(0)),
                                 kFewestStepCommits / 1.5);
    const Nanos time = std::max(kUsualStep, time_for_samples(rate));
    if (!result_.commits_per_second || rate > *result_.commits_per_second ||
        replay.most_commits(rate) < rate * Seconds(kSettling + time).count())
      return;
    std::vector values{context_.settings().checkpoint_flush_after_bytes};
    for (const std::uint64_t bytes : {64 * kKiB, 256 * kKiB, 2 * kMiB}) {
      if (values.size() < 3 && bytes != values.front()) values.push_back(bytes);
    }
    experiment::WaitLog own_waits;
    const auto results =
        context_
            .experiment(values.size(),
                        {.time = context_.share(0.22),
                         .write_bytes = context_.write_limit_bytes / 8,
                         .least_rounds = 1},
                        &own_waits)
            .run([&](experiment::Turn& turn) {
              const CapacityStep step =
                  take_step(replay, rate, time, false, values[turn.candidate]);
              turn.record(
                  {static_cast<std::uint64_t>(step.achieved_per_second * Seconds(time).count()),
                   time, *stats::Histogram::decode(*step.latency.histogram)});
            });
    Sweep& sweep = result_.sweeps.emplace_back(Sweep{Aim::p99, result_.method, as_commits()});
    for (std::size_t at = 0; at < values.size(); ++at)
      sweep.trials.push_back({{{"checkpoint_flush_after", show_memory(values[at])}},
                              results[at].rate,
                              results[at].latency,
                              results[at].p99_rounds_us});
  }

  void sweep_commit_delay() {
    for (os::Directory* directory : {&context_.workspace.wal, &context_.workspace.data}) {
      for (const std::string& name : directory->list()) directory->remove(name);
    }
    result_.sweeps.push_back(sweep_delay(context_, as_commits()));
  }

  void note_answer(const stats::RateSearch& search) {
    // With the processors this busy, a step that misses does not show that the disk gave way.
    constexpr double kBusyProcessors = 0.7;
    const auto answer = search.answer();
    result_.commits_per_second = answer ? std::optional(answer->value) : std::nullopt;
    result_.ci95 = answer ? std::optional(Interval{answer->low, answer->high}) : std::nullopt;
    if (is_own()) result_.headroom = result_.commits_per_second.value_or(0) / own_rate();
    result_.at_least =
        answer && (!search.is_bounded() || bounding_step(result_)->cpu_share >= kBusyProcessors);
  }

  const Context& context_;
  std::uint64_t written_before_ = os::bytes_written();
  CapacityResult result_;
  Nanos kept_for_settings_{};
  Nanos kept_for_growth_{};
  Flood wal_flood_;
  std::optional<Flood> data_flood_;
};

}  // namespace

CapacityResult measure(const Context& context, Ask<CapacityResult>) {
  if (const auto refusal = settings_refusal(context)) return {failed(*refusal)};
  return CapacityProbe(context).run();
}

}  // namespace walprobe::probes
