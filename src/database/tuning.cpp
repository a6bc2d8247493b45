#include "database/tuning.hpp"

#include <algorithm>
#include <bit>
#include <bitset>

#include "database/dry_run.hpp"
#include "stats/search.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::database {
namespace {

// A setting is changed only if the volume would otherwise be more expensive by this factor.
constexpr double kMinimumGain = 1.15;

struct Subject {
  const DatabaseModel& model;
  const Settings& own;
  const VolumeGoal& goal;

  DatabaseModel under(const Settings& settings) const { return adapted_to(model, own, settings); }
  Cycle cycle_under(const Settings& settings) const {
    return dry_run(under(settings), settings, rate_to_hold(model, goal)).cycle;
  }
};

// Rounds up to the next of 1, 2, 5, 10, 20, 50 and so on.
double round_figure_from(double value) {
  const double decade = std::pow(10, std::floor(std::log10(std::max(value, 1.0))));
  return decade * (value <= decade ? 1 : value <= 2 * decade ? 2 : value <= 5 * decade ? 5 : 10);
}

void stop_forced_checkpoints(const Subject& subject, Settings& settings) {
  const std::uint64_t needed = needed_max_wal_bytes(subject.under(settings), settings,
                                                    rate_to_hold(subject.model, subject.goal));
  if (needed > settings.max_wal_bytes) settings.max_wal_bytes = std::bit_ceil(needed);
}

template <int minutes>
void space_checkpoints(const Subject& subject, Settings& settings) {
  if (settings.checkpoint_timeout >= std::chrono::minutes(minutes)) return;
  Settings spaced = settings;
  spaced.checkpoint_timeout = std::chrono::minutes(minutes);
  stop_forced_checkpoints(subject, spaced);
  if (kMinimumGain * subject.cycle_under(spaced).mean().page_writes() <=
      subject.cycle_under(settings).mean().page_writes())
    settings = spaced;
}

// Raises min_wal_size so that pg_wal keeps enough segments for twice the load. The new value stays
// below max_wal_size, because CloudNativePG refuses one that does not.
void keep_segments(const Subject& subject, Settings& settings) {
  if (!settings.wal_init_zero || !settings.wal_recycle) return;
  const double pool = wal_pool_bytes(subject.cycle_under(settings), settings);
  const std::uint64_t segment = settings.wal_segment_bytes;
  settings.min_wal_bytes = std::max(
      settings.min_wal_bytes, std::min(std::bit_ceil(static_cast<std::uint64_t>(2 * pool)),
                                       std::max(settings.max_wal_bytes, 3 * segment) - segment));
  settings.wal_is_filled = true;
}

void wake_bgwriter_often(const Subject& /*subject*/, Settings& settings) {
  settings.bgwriter_delay = std::min<Seconds>(settings.bgwriter_delay, 50ms);
}

// Raises bgwriter_lru_maxpages to 1.5 times what the busiest round needs. The margin is there
// because evictions come unevenly.
void let_bgwriter_keep_up(const Subject& subject, Settings& settings) {
  constexpr unsigned kMostPages = 1'000'000;
  Settings unlimited = settings;
  unlimited.bgwriter_lru_maxpages = kMostPages;
  double most = 0;
  for (const Work& rates : subject.cycle_under(unlimited).slices)
    most = std::max(most, rates.bgwriter.pages * settings.bgwriter_delay.count());
  if (1.5 * most > settings.bgwriter_lru_maxpages)
    settings.bgwriter_lru_maxpages = static_cast<unsigned>(round_figure_from(1.5 * most));
}

template <std::uint64_t Settings::* member, std::uint64_t kib>
void hint_after(const Subject& /*subject*/, Settings& settings) {
  if (settings.*member == 0 || settings.*member > kib * kKiB) settings.*member = kib * kKiB;
}

// Sets commit_delay to about half the time of a sync, as PostgreSQL's manual suggests.
void delay_commits(const Subject& subject, Settings& settings) {
  constexpr Micros kLongest = 100ms;
  settings.commit_delay =
      std::min(Micros(round_figure_from(subject.goal.sync_time.count() / 3)), kLongest);
}

enum class Kind {
  // Each of these changes removes one cause of bursts, so their gain shows only when they are
  // combined. The search starts with all of them applied.
  smooths_bursts,
  // These changes reduce the I/O, and are tried whatever the size of the volume.
  saves_io,
  // These changes cost restart time or latency, so they are tried only if the available caps are
  // too low.
  has_price,
};

struct Change {
  Kind kind;
  void (*apply)(const Subject&, Settings&);
};

// Changes are applied in this order, so each sees the settings that the earlier ones left. Needless
// changes are undone in the reverse order.
constexpr std::array kChanges{
    Change{Kind::saves_io, stop_forced_checkpoints},
    Change{Kind::has_price, space_checkpoints<5>},
    Change{Kind::has_price, space_checkpoints<15>},
    Change{Kind::has_price, delay_commits},
    Change{Kind::has_price, hint_after<&Settings::checkpoint_flush_after_bytes, 64>},
    Change{Kind::smooths_bursts, hint_after<&Settings::checkpoint_flush_after_bytes, 256>},
    Change{Kind::smooths_bursts, keep_segments},
    Change{Kind::smooths_bursts, wake_bgwriter_often},
    Change{Kind::smooths_bursts, let_bgwriter_keep_up},
    Change{Kind::smooths_bursts, hint_after<&Settings::backend_flush_after_bytes, 256>},
};
using ChangeSet = std::bitset<kChanges.size()>;

std::vector<SettingValue> changes_between(const Settings& from, const Settings& to) {
  std::vector<SettingValue> changes;
  for (const std::string_view name : setting_names()) {
    const bool is_filling = name == "min_wal_size" && to.wal_is_filled && !from.wal_is_filled;
    if (is_filling || show_setting(from, name) != show_setting(to, name))
      changes.push_back({std::string(name), show_setting(to, name)});
  }
  return changes;
}

class Search {
 public:
  Search(const Subject& subject, const TuningLimits& limits) : subject_(subject), limits_(limits) {}

  Tuning run() {
    for (std::size_t at = 0; at < kChanges.size(); ++at)
      applied_[at] = kChanges.at(at).kind == Kind::smooths_bursts;
    best_ = settings_for(applied_);
    caps_ = least_caps(trial_under(best_));
    try_each(Kind::saves_io);
    const ChangeSet free_changes = applied_;
    std::optional<DiskUse> before_costs = caps_;
    try_each(Kind::has_price);
    if (applied_ == free_changes) before_costs.reset();
    undo_needless_changes();
    if (!caps_) return {changes_between(subject_.own, settings_for({})), std::nullopt};
    return {changes_between(subject_.own, best_), raised_to_available(*caps_, before_costs)};
  }

 private:
  Settings settings_for(const ChangeSet& chosen) const {
    Settings settings = subject_.own;
    if (std::ranges::count(limits_.fixed, "max_wal_size") == 0)
      settings.max_wal_bytes = std::max(settings.max_wal_bytes, limits_.least_max_wal_bytes);
    for (std::size_t at = 0; at < kChanges.size(); ++at) {
      if (!chosen[at]) continue;
      kChanges.at(at).apply(subject_, settings);
      for (const std::string& name : limits_.fixed)
        apply_setting(settings, name, show_setting(subject_.own, name));
    }
    return settings;
  }
  Trial trial_under(const Settings& settings) const {
    return trial_of(subject_.under(settings), settings, subject_.goal);
  }
  bool is_new(const Settings& settings) const {
    return !changes_between(best_, settings).empty() ||
           best_.wal_is_filled != settings.wal_is_filled;
  }

  // Raises `caps` to the available caps, but not above `before`, the caps that were needed without
  // the changes that have a price. Lower caps would gain nothing, and a lighter load, which gets no
  // such changes, would then seem to need a larger volume.
  DiskUse raised_to_available(DiskUse caps, const std::optional<DiskUse>& before) const {
    if (!before) return caps;
    for (const auto measure : {&DiskUse::operations, &DiskUse::bytes}) {
      const double available_caps = (limits_.available_caps.*measure).value_or(HUGE_VAL);
      caps.*measure = std::max(*(caps.*measure), std::min(*((*before).*measure), available_caps));
    }
    return caps;
  }

  // Whether the p99 on `caps` is clearly worse under the settings `one` than under `other`. They
  // are compared at the database's own peak, without the headroom.
  bool is_slower(const Settings& one, const Settings& other, const DiskUse& caps) const {
    constexpr double kNoise = 1.1;
    VolumeGoal goal = subject_.goal;
    goal.headroom = kProvenShare;
    Trial trial = trial_of(subject_.under(other), other, goal);
    const double p99 =
        stats::bisect(goal.target_p99.count(), goal.sync_time.count(), 0.05, [&](double micros) {
          trial.target = Micros(micros);
          return holds_with(trial, caps);
        });
    goal.target_p99 = Micros(kNoise * p99);
    return !holds_with(trial_of(subject_.under(one), one, goal), caps);
  }

  // Returns the caps that are needed under `settings`, or null unless they are cheaper than the
  // best so far by kMinimumGain.
  std::optional<DiskUse> cheaper_caps_under(const Settings& settings, Kind kind) const {
    const Trial trial = trial_under(settings);
    if (!caps_) return least_caps(trial);
    const double less = 1 / (kMinimumGain * kMinimumGain);
    if (!holds_with(trial, {less * *caps_->operations, caps_->bytes}) &&
        !holds_with(trial, {caps_->operations, less * *caps_->bytes}))
      return std::nullopt;
    const std::optional<DiskUse> caps = least_caps(trial);
    if (!caps) return std::nullopt;
    const DiskUse bought = kind == Kind::has_price ? raised_to_available(*caps, caps_) : *caps;
    return kMinimumGain * price_of(bought) <= price_of(*caps_) ? caps : std::nullopt;
  }

  void try_each(Kind kind) {
    for (std::size_t at = 0; at < kChanges.size(); ++at) {
      if (kChanges.at(at).kind != kind) continue;
      if (kind == Kind::has_price && caps_ && seconds_for(*caps_, limits_.available_caps) <= 1)
        return;
      const Settings settings = settings_for(ChangeSet(applied_).set(at));
      const auto caps = is_new(settings) ? cheaper_caps_under(settings, kind) : std::nullopt;
      if (!caps || is_slower(settings, best_, caps_.value_or(*caps))) continue;
      applied_.set(at);
      best_ = settings;
      caps_ = caps;
    }
  }

  Trial without_bursts(const Settings& settings) const {
    Trial trial = trial_under(settings);
    trial.dirty_limit_bytes = kSmallDirtyLimitBytes;
    return trial;
  }

  // Undoes each change that the volume can do without. Bursts of new pages can be so large that
  // they hide every other cause. A change therefore also stays if it would matter once a second
  // volume or a kernel limit has removed those bursts.
  void undo_needless_changes() {
    if (!caps_) return;
    const bool bursts_dominate = split_of(trial_under(best_), *caps_, &DiskUse::bytes).bursts > 0.5;
    const auto caps_without_bursts =
        bursts_dominate ? least_caps(without_bursts(best_)) : std::nullopt;
    const auto is_needed = [&](const Settings& without) {
      return (caps_without_bursts && !holds_with(without_bursts(without), *caps_without_bursts)) ||
             !holds_with(trial_under(without), *caps_);
    };
    const ChangeSet all = applied_;
    for (std::size_t at = kChanges.size(); at-- > 0;) {
      if (!applied_[at]) continue;
      const Settings settings = settings_for(ChangeSet(applied_).reset(at));
      if (is_new(settings) && is_needed(settings)) continue;
      applied_.reset(at);
      best_ = settings;
    }
    const std::optional<DiskUse> caps = applied_ == all ? caps_ : least_caps(trial_under(best_));
    if (caps && seconds_for(*caps, *caps_) <= 1) caps_ = caps;
  }

  const Subject& subject_;
  const TuningLimits& limits_;
  ChangeSet applied_;
  Settings best_;
  std::optional<DiskUse> caps_;
};

}  // namespace

Tuning tune(const DatabaseModel& model, const Settings& settings, const VolumeGoal& goal,
            const TuningLimits& limits) {
  const Subject subject{model, settings, goal};
  return Search(subject, limits).run();
}

bool is_tuned(std::string_view name) {
  constexpr std::array kNames{"min_wal_size",   "max_wal_size",          "checkpoint_timeout",
                              "bgwriter_delay", "bgwriter_lru_maxpages", "backend_flush_after",
                              "commit_delay",   "checkpoint_flush_after"};
  return std::ranges::count(kNames, name) > 0;
}

std::uint64_t needed_max_wal_bytes(DatabaseModel model, const Settings& settings, double rate) {
  constexpr double kMostBytes = 8192.0 * kGiB;
  model.checkpoint_wal_bytes.reset();
  const Cycle cycle = dry_run(model, settings, rate).cycle;
  return static_cast<std::uint64_t>(
      std::min(max_wal_bytes_for(cycle.wal_bytes(cycle.total()), settings), kMostBytes));
}

}  // namespace walprobe::database
