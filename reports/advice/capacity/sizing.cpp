#include "reports/advice/capacity/sizing.hpp"

#include <fmt/format.h>

#include <bit>
#include <future>

#include "reports/advice/capacity/changes.hpp"
#include "reports/advice/capacity/compression.hpp"
#include "reports/advice/capture/workload_advice.hpp"
#include "wal/setting_table.hpp"
#include "workload/fit.hpp"

namespace walprobe::advice {
namespace {

using database::Contents;

VolumeCaps as_order(const std::optional<DiskUse>& caps) {
  return caps ? VolumeCaps{caps->operations, caps->bytes} : VolumeCaps{};
}
DiskUse as_caps(const VolumeCaps& order) { return {order.iops, order.bytes_per_second}; }

VolumeCaps no_more_than(const VolumeCaps& most, const std::optional<DiskUse>& caps) {
  if (!caps) return most;
  return {std::min(most.iops, caps->operations), std::min(most.bytes_per_second, caps->bytes)};
}

Settings settings_with(const Settings& settings, const std::optional<TunedOrder>& tuned) {
  std::vector<SettingValue> changes;
  for (const AdvisedSetting& setting : tuned.value_or(TunedOrder{}).settings)
    changes.push_back({setting.name, setting.value});
  return with_changes(settings, changes);
}

OrderDetails details_of(const WorkloadFile& file, const Settings& settings, const VolumeGoal& goal,
                        const VolumeCaps& order) {
  const database::Trial trial = database::trial_of(workload::fit(file, settings), settings, goal);
  const DatabaseModel cheaper = fit(file, settings, workload::Assumption::less_demanding);
  return {no_more_than(order, least_caps(trial, Contents::wal)),
          no_more_than(order, least_caps(trial, Contents::data)),
          no_more_than(order, least_caps(database::trial_of(cheaper, settings, goal))),
          split_of(trial, as_caps(order), &DiskUse::operations),
          split_of(trial, as_caps(order), &DiskUse::bytes)};
}

std::vector<OtherWay> other_ways_of(const WorkloadFile& file, const Settings& settings,
                                    const Sizing& sizing) {
  constexpr double kWorthTelling = 0.75;
  std::vector<OtherWay> ways;
  const auto offer = [&](const std::string& change, const database::Trial& trial) {
    const VolumeCaps order = no_more_than(sizing.best(), least_caps(trial));
    if (database::price_of(as_caps(order)) <=
        kWorthTelling * database::price_of(as_caps(sizing.best())))
      ways.push_back({change, order});
  };
  const VolumeGoal& goal = sizing.need.goal;
  database::Trial trial = database::trial_of(workload::fit(file, settings), settings, goal);
  const database::Work work = trial.period.cycle.mean();
  if (sizing.best_details().bytes.bursts > 0.25) {
    trial.dirty_limit_bytes = database::kSmallDirtyLimitBytes;
    offer(fmt::format("the kernel's vm.dirty_background_bytes = {}", *trial.dirty_limit_bytes),
          trial);
  }
  if (work.bgwriter.pages + work.backends.pages > work.checkpointer.pages / 4) {
    Settings larger = settings;
    larger.shared_buffers_bytes = std::bit_ceil(3 * settings.shared_buffers_bytes);
    offer("shared_buffers = " + show_setting(larger, "shared_buffers"),
          database::trial_of(workload::fit(file, larger), larger, goal));
  }
  return ways;
}

std::string how_to_shrink(const Sizing& sizing) {
  if (sizing.best_details().bytes.bursts > 0.4)
    return "put the WAL on a separate volume: no setting avoids a growing table's write bursts";
  if (!sizing.other_ways.empty()) return "use " + sizing.other_ways.front().change;
  const Split& split = sizing.best_details().operations;
  if (split.reads >= std::max(split.wal, split.page_writes))
    return "more memory would reduce reads";
  if (split.wal >= split.page_writes)
    return "fewer and larger transactions would need fewer WAL syncs";
  return "fewer checkpoints may write less, but lengthen a restart. Try -c checkpoint_timeout";
}

void add_space(const WorkloadFile& file, const Settings& settings, Sizing& sizing) {
  // Allows for the space that a file system reserves for itself and for root.
  constexpr double kOverhead = 1.1;
  // Amazon and Azure sell no more IOPS than this for each GiB, beyond the baseline.
  constexpr double kMostOperationsPerGiB = 500;
  if (!file.data_bytes) return;
  const double new_pages =
      file.mean.value_or(file.peak).new_pages.value_or(workload::new_pages_per_second(file));
  const Space& space = sizing.space.emplace(
      Space{*file.data_bytes,
            static_cast<double>(std::max(settings.max_wal_bytes, settings.min_wal_bytes)),
            new_pages * kPageBytes * Seconds(kGrowthTime).count()});
  const double gib = std::max(
      kOverhead * (space.data_bytes + space.wal_bytes + space.growth_bytes) / kGiB,
      std::max(sizing.need.caps.iops, sizing.best().iops).value_or(0) / kMostOperationsPerGiB);
  const double unit = std::pow(10, std::max(std::floor(std::log10(gib)) - 1, 0.0));
  sizing.space_bytes = std::ceil(gib / unit) * unit * kGiB;
}

// Adds wal_compression to the advice. The order stays the same, because the saving is not known.
void offer_compression(const WorkloadFile& file, const Settings& settings, Sizing& sizing) {
  if (sizing.best().bytes_per_second <= kBaselineVolume.bytes) return;
  const auto setting =
      advise_compression(workload::fit(file, settings), settings, sizing.best_details().bytes,
                         file.wal_compression_methods, sizing.server_major);
  if (!setting) return;
  if (!sizing.tuned) sizing.tuned = {sizing.need.caps, sizing.details};
  sizing.tuned->settings.push_back(*setting);
}

}  // namespace

VolumeNeed need_of(const DatabaseModel& model, const Settings& settings, const VolumeGoal& goal) {
  const database::Trial trial = database::trial_of(model, settings, goal);
  if (const auto caps = least_caps(trial)) return {goal, as_order(caps)};
  // No volume is fast enough, so find the sync time or the connections that would help. Aim at half
  // of the target: just meeting it would leave no time for requests to queue.
  database::Trial stricter = trial;
  stricter.target /= 2;
  const std::optional<unsigned> clients = fewest_clients(stricter);
  return {goal, {}, slowest_latency(stricter), clients ? clients : fewest_clients(trial)};
}

std::optional<TunedOrder> tuned_order(const WorkloadFile& file, const Settings& settings,
                                      VolumeNeed& as_it_is, std::vector<std::string> fixed) {
  const VolumeGoal& goal = as_it_is.goal;
  const auto [changes, caps] =
      database::tune(workload::fit(file, settings), settings, goal,
                     {kBaselineVolume, std::move(fixed), file.advised_max_wal_bytes()});
  VolumeCaps& order = as_it_is.caps;
  if (changes.empty() || !caps ||
      (order.iops && database::price_of(*caps) > database::price_of(as_caps(order))))
    return std::nullopt;
  // The changes spread writes out, so fewer merge and one cap may rise. Raise the untuned order to
  // match, so that it is also enough if the admin applies the changes later.
  if (order.iops)
    order = {std::max(order.iops, caps->operations), std::max(order.bytes_per_second, caps->bytes)};
  return TunedOrder{
      .caps = as_order(caps),
      .settings = explain_changes(file, settings, changes, {*caps, goal.sync_time}, goal.headroom)};
}

Sizing size_volume(const WorkloadFile& file, const Settings& settings, const VolumeGoal& goal,
                   std::vector<std::string> fixed) {
  constexpr double kMostCommits = 1e6;
  if (*file.peak.commits * goal.headroom > kMostCommits)
    throw UsageError("size supports at most a million commits a second, including the headroom",
                     "check commits_per_second, or lower --headroom");
  const DatabaseModel model = workload::fit(file, settings);
  Sizing sizing{.commits_per_second = *model.commits_per_second,
                .need = need_of(model, settings, goal),
                .server_major = settings.server_major ? settings.server_major : file.server_major,
                .untested = untested_work(file, model),
                .findings = doubts_about(file, settings)};
  std::ranges::copy(doubts_about(model, goal.sync_time, goal.target_p99),
                    std::back_inserter(sizing.findings));
  const bool may_compress = std::ranges::count(fixed, "wal_compression") == 0;
  sizing.tuned = tuned_order(file, settings, sizing.need, std::move(fixed));
  if (!sizing.best().iops) return sizing;
  const Settings best = settings_with(settings, sizing.tuned);
  std::future<OrderDetails> as_it_is = std::async([&] {
    return sizing.need.caps.iops ? details_of(file, settings, goal, sizing.need.caps)
                                 : OrderDetails{};
  });
  if (sizing.tuned) sizing.tuned->details = details_of(file, best, goal, sizing.tuned->caps);
  sizing.details = as_it_is.get();
  if (may_compress) offer_compression(file, best, sizing);
  sizing.baseline_is_enough = seconds_for(as_caps(sizing.best()), kBaselineVolume) <= 1;
  add_space(file, best, sizing);
  sizing.other_ways = other_ways_of(file, best, sizing);
  sizing.next = how_to_shrink(sizing);
  return sizing;
}

}  // namespace walprobe::advice
