#include "database/tuning.hpp"

#include <algorithm>
#include <bit>
#include <bitset>

#include "database/dry_run.hpp"
#include "stats/search.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::database {
namespace {

// A default stays, unless the order would be dearer by this factor.
constexpr double kMatters = 1.15;

struct Subject {
  const DatabaseModel& model;
  const Settings& own;
  const VolumeGoal& goal;

  DatabaseModel under(const Settings& settings) const { return moved_to(model, own, settings); }
  Cycle cycle_under(const Settings& settings) const {
    return dry_run(under(settings), settings, rate_to_hold(model, goal)).cycle;
  }
};

// The least of 1, 2, 5, 10, 20, 50 and so on.
double round_figure_from(double value) {
  const double decade = std::pow(10, std::floor(std::log10(std::max(value, 1.0))));
  return decade * (value <= decade ? 1 : value <= 2 * decade ? 2 : value <= 5 * decade ? 5 : 10);
}

void stop_forced_checkpoints(const Subject& subject, Settings& settings) {
  const std::uint64_t needed = unforcing_wal_bytes(subject.under(settings), settings,
                                                   rate_to_hold(subject.model, subject.goal));
  if (needed > settings.max_wal_bytes) settings.max_wal_bytes = std::bit_ceil(needed);
}

template <int minutes>
void space_checkpoints(const Subject& subject, Settings& settings) {
  if (settings.checkpoint_timeout >= std::chrono::minutes(minutes)) return;
  Settings spaced = settings;
  spaced.checkpoint_timeout = std::chrono::minutes(minutes);
  stop_forced_checkpoints(subject, spaced);
  if (kMatters * subject.cycle_under(spaced).mean().page_writes() <=
      subject.cycle_under(settings).mean().page_writes())
    settings = spaced;
}

// With room for twice the load. CloudNativePG refuses a min_wal_size that is not under the maximum.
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

// With a half to spare, since evictions come unevenly.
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

// For about half of a sync, as PostgreSQL's manual suggests.
void delay_commits(const Subject& subject, Settings& settings) {
  constexpr Micros kLongest = 100ms;
  settings.commit_delay =
      std::min(Micros(round_figure_from(subject.goal.sync_time.count() / 3)), kLongest);
}

enum class Kind {
  spreads,  // These cure one cause each, and show their worth only together. All begin as made.
  saves,
  costs,  // In the time of a restart, or in latency.
};

struct Move {
  Kind kind;
  void (*make)(const Subject&, Settings&);
};

// Each sees what those before it have done. The last are the first to be taken back.
constexpr std::array kMoves{
    Move{Kind::saves, stop_forced_checkpoints},
    Move{Kind::costs, space_checkpoints<5>},
    Move{Kind::costs, space_checkpoints<15>},
    Move{Kind::costs, delay_commits},
    Move{Kind::costs, hint_after<&Settings::checkpoint_flush_after_bytes, 64>},
    Move{Kind::spreads, hint_after<&Settings::checkpoint_flush_after_bytes, 256>},
    Move{Kind::spreads, keep_segments},
    Move{Kind::spreads, wake_bgwriter_often},
    Move{Kind::spreads, let_bgwriter_keep_up},
    Move{Kind::spreads, hint_after<&Settings::backend_flush_after_bytes, 256>},
};
using Moves = std::bitset<kMoves.size()>;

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
    for (std::size_t at = 0; at < kMoves.size(); ++at)
      made_[at] = kMoves.at(at).kind == Kind::spreads;
    best_ = settings_for(made_);
    caps_ = least_caps(trial_under(best_));
    try_each(Kind::saves);
    const Moves free_moves = made_;
    std::optional<DiskUse> before_costs = caps_;
    try_each(Kind::costs);
    if (made_ == free_moves) before_costs.reset();
    take_back_what_is_needless();
    if (!caps_) return {changes_between(subject_.own, settings_for({})), std::nullopt};
    return {changes_between(subject_.own, best_), no_less_than_at_hand(*caps_, before_costs)};
  }

 private:
  Settings settings_for(const Moves& moves) const {
    Settings settings = subject_.own;
    if (std::ranges::count(limits_.fixed, "max_wal_size") == 0)
      settings.max_wal_bytes = std::max(settings.max_wal_bytes, limits_.least_max_wal_bytes);
    for (std::size_t at = 0; at < kMoves.size(); ++at) {
      if (!moves[at]) continue;
      kMoves.at(at).make(subject_, settings);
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

  // Nothing is gained by going below what is at hand, and a lighter load would then need more.
  DiskUse no_less_than_at_hand(DiskUse caps, const std::optional<DiskUse>& before) const {
    if (!before) return caps;
    for (const auto measure : {&DiskUse::operations, &DiskUse::bytes}) {
      const double at_hand = (limits_.at_hand.*measure).value_or(HUGE_VAL);
      caps.*measure = std::max(*(caps.*measure), std::min(*((*before).*measure), at_hand));
    }
    return caps;
  }

  // At the database's own peak, and not at the headroom.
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

  // The caps under these settings, if they are cheaper by enough to matter.
  std::optional<DiskUse> gain_from(const Settings& settings, Kind kind) const {
    const Trial trial = trial_under(settings);
    if (!caps_) return least_caps(trial);
    const double less = 1 / (kMatters * kMatters);
    if (!holds_with(trial, {less * *caps_->operations, caps_->bytes}) &&
        !holds_with(trial, {caps_->operations, less * *caps_->bytes}))
      return std::nullopt;
    const std::optional<DiskUse> caps = least_caps(trial);
    if (!caps) return std::nullopt;
    const DiskUse bought = kind == Kind::costs ? no_less_than_at_hand(*caps, caps_) : *caps;
    return kMatters * price_of(bought) <= price_of(*caps_) ? caps : std::nullopt;
  }

  void try_each(Kind kind) {
    for (std::size_t at = 0; at < kMoves.size(); ++at) {
      if (kMoves.at(at).kind != kind) continue;
      if (kind == Kind::costs && caps_ && seconds_for(*caps_, limits_.at_hand) <= 1) return;
      const Settings settings = settings_for(Moves(made_).set(at));
      const auto caps = is_new(settings) ? gain_from(settings, kind) : std::nullopt;
      if (!caps || is_slower(settings, best_, caps_.value_or(*caps))) continue;
      made_.set(at);
      best_ = settings;
      caps_ = caps;
    }
  }

  Trial without_bursts(const Settings& settings) const {
    Trial trial = trial_under(settings);
    trial.dirty_limit_bytes = kSmallDirtyLimitBytes;
    return trial;
  }

  // Bursts of new pages can hide every other cause. A change stays if it matters once a second
  // volume or the kernel has dealt with those.
  void take_back_what_is_needless() {
    if (!caps_) return;
    const bool is_hidden = split_of(trial_under(best_), *caps_, &DiskUse::bytes).bursts > 0.5;
    const auto eased = is_hidden ? least_caps(without_bursts(best_)) : std::nullopt;
    const auto is_needed = [&](const Settings& without) {
      return (eased && !holds_with(without_bursts(without), *eased)) ||
             !holds_with(trial_under(without), *caps_);
    };
    const Moves all = made_;
    for (std::size_t at = kMoves.size(); at-- > 0;) {
      if (!made_[at]) continue;
      const Settings settings = settings_for(Moves(made_).reset(at));
      if (is_new(settings) && is_needed(settings)) continue;
      made_.reset(at);
      best_ = settings;
    }
    const std::optional<DiskUse> caps = made_ == all ? caps_ : least_caps(trial_under(best_));
    if (caps && seconds_for(*caps, *caps_) <= 1) caps_ = caps;
  }

  const Subject& subject_;
  const TuningLimits& limits_;
  Moves made_;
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

std::uint64_t unforcing_wal_bytes(DatabaseModel model, const Settings& settings, double rate) {
  constexpr double kMostBytes = 8192.0 * kGiB;
  model.checkpoint_wal_bytes.reset();
  const Cycle cycle = dry_run(model, settings, rate).cycle;
  return static_cast<std::uint64_t>(
      std::min(max_wal_bytes_for(cycle.wal_bytes(cycle.total()), settings), kMostBytes));
}

}  // namespace walprobe::database
