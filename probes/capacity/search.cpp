#include "probes/capacity/search.hpp"

#include "database/dry_run.hpp"
#include "wal/setting_table.hpp"
#include "workload/fit.hpp"

namespace walprobe::probes {
namespace {

// A short step has a dozen of the checkpointer's bursts, and where it can, commits for a p99.
constexpr Seconds kUsualStep = 1.2s;
constexpr Seconds kShortestStep = 400ms;
constexpr Seconds kLongestStep = 4s;
// For getting a step ready, and for its last sync.
constexpr Seconds kAroundStep = 300ms;
constexpr Seconds kAroundLongStep = 2s;
constexpr Seconds kLongStep = database::kLongLeadIn + database::kLongTimed + kAroundLongStep;
constexpr double kMostRate = 1e7;

Seconds length_of(const database::Stretch& stretch) { return stretch.until() - stretch.from; }

}  // namespace

CapacitySearch::CapacitySearch(const Context& context, Stage& stage, CapacityResult& result)
    : context_(context),
      stage_(stage),
      result_(result),
      played_{result.workload, with_changes(context.settings(), result.changes)} {}

double CapacitySearch::least_rate() const {
  const double for_p99 = kFewestStepCommits / kLongestStep.count();
  return is_own() ? std::min(own_rate() / 20, for_p99) : std::ceil(for_p99 / 10) * 10;
}

Nanos CapacitySearch::time_left() const { return context_.left() + context_.spare - kept_; }

database::Stretch CapacitySearch::stretch_at(double rate, Length length,
                                             const Subject& subject) const {
  Settings settings = subject.settings;
  if (!writeback_hints_work(context_))
    settings.checkpoint_flush_after_bytes = settings.backend_flush_after_bytes = 0;
  const database::Cycle cycle = database::dry_run(subject.model, settings, rate).cycle;
  if (length == Length::long_step) return long_stretch(cycle, result_.writeback.value_or(0s));
  // With few commits even the longest step gives no p99, and the slowest commit stands in for it.
  const Seconds for_p99(kFewestStepCommits / rate);
  const Seconds least = std::max(for_p99 <= kLongestStep ? for_p99 : kUsualStep, kShortestStep);
  const Seconds wanted =
      is_own() ? kUsualStep : std::max<Seconds>(kUsualStep, context_.budget / 16);
  const database::Stretch usual = short_stretch(
      cycle, std::max(least, std::min<Seconds>(
                                 wanted, time_left() - database::kShortLeadIn - kAroundStep)));
  const bool is_large =
      !stage_.has_room_for(usual) ||
      stage_.bytes_written_by(usual) > static_cast<double>(context_.write_limit_bytes) / 12;
  return is_large ? short_stretch(cycle, least) : usual;
}

bool CapacitySearch::has_time_for(const database::Stretch& stretch) const {
  const Seconds around = stretch.timed >= database::kLongTimed ? kAroundLongStep : kAroundStep;
  return length_of(stretch) - database::kCheckpointerNap + around <= time_left() + 1ms;
}

bool CapacitySearch::can_afford(const database::Stretch& stretch) const {
  const double bytes =
      static_cast<double>(stage_.bytes_spent()) + 1.3 * stage_.bytes_written_by(stretch);
  return bytes <= static_cast<double>(context_.write_limit_bytes) &&
         (has_time_for(stretch) || result_.steps.empty());
}

// That the files have room for, and that leaves bytes for other steps.
double CapacitySearch::most_rate(Length length) const {
  const double bytes =
      static_cast<double>(context_.write_limit_bytes) / (length == Length::long_step ? 4 : 8);
  return stats::bisect(least_rate(), kMostRate, 0.1, [&](double rate) {
    const database::Stretch stretch = stretch_at(rate, length, played_);
    return stage_.has_room_for(stretch) && stage_.bytes_written_by(stretch) <= bytes;
  });
}

// Only for where a search begins, and for how far a doubt reaches. The capacity comes from a step.
double CapacitySearch::modelled_rate(Length length, double most, const Subject& subject) const {
  return stats::bisect(least_rate(), most, 0.04, [&](double rate) {
    return holds(stage_.storage(), stretch_at(rate, length, subject), result_.target_p99);
  });
}

const CapacityStep* CapacitySearch::take_step(double rate, const database::Stretch& stretch) {
  const Nanos paused = context_.clock.paused();
  CapacityStep step = stage_.play(rate, stretch);
  // Only once, since our own load may be what keeps the processors busy.
  if (was_starved(result_, step) && has_time_for(stretch) && can_afford(stretch))
    step = stage_.play(rate, stretch);
  step.is_long = stretch.timed >= database::kLongTimed;
  return context_.clock.paused() == paused ? &result_.steps.emplace_back(std::move(step)) : nullptr;
}

void CapacitySearch::tell(stats::RateSearch& search, const CapacityStep& step) {
  // The disk will not take more than it just took. And a stall hits any rate alike.
  search.add(step.offered_per_second, strain_of(result_, step),
             step.achieved_per_second * (step.stalled > 0s ? 0.25 : 0.95));
}

void CapacitySearch::search_with_short_steps(double guess, double most) {
  stats::RateSearch search(guess, least_rate(), most);
  // The workload's own rate is tried whatever the search would do, and counts in it.
  if (is_own() && own_rate() <= most) {
    const CapacityStep* step = nullptr;
    while (step == nullptr)
      step = take_step(own_rate(), stretch_at(own_rate(), Length::short_step, played_));
    result_.latency = step->latency;
    search.add_aside(own_rate(), strain_of(result_, *step));
    take_answer(search);
  }
  const bool will_confirm = is_own() && time_left() >= kLongStep + 4 * kUsualStep;
  const Seconds for_long = will_confirm ? std::max<Seconds>(kLongStep, time_left() - 25s) : 0s;
  while (const auto rate = search.next()) {
    const database::Stretch stretch = stretch_at(*rate, Length::short_step, played_);
    if (!can_afford(stretch) || (will_confirm && time_left() - length_of(stretch) < for_long))
      break;
    const CapacityStep* step = take_step(*rate, stretch);
    if (step == nullptr) continue;
    tell(search, *step);
    take_answer(search);
    if (search.is_close() && (will_confirm || (context_.left() < kUsualStep &&
                                               !context_.leaves_doubt({.capacity = result_}))))
      break;
  }
}

void CapacitySearch::confirm(double guess, double most, bool may_hold_unchanged) {
  stats::RateSearch search(guess, least_rate(), most);
  while (auto rate = search.next()) {
    // The last chance of an answer is not spent on a close call.
    if (result_.steps.back().is_long && !search.answer() && time_left() < 2 * kLongStep)
      rate = std::max(kProvenShare * *rate, least_rate());
    const database::Stretch stretch = stretch_at(*rate, Length::long_step, played_);
    if (search.is_close() || !can_afford(stretch)) break;
    const CapacityStep* step = take_step(*rate, stretch);
    if (step == nullptr) continue;
    tell(search, *step);
    take_answer(search);
    result_.confirmed = result_.commits_per_second.has_value();
    // Without a yes, nothing depends on the changes.
    kept_ = may_hold_unchanged && result_.commits_per_second >= required_rate()
                ? to_nanos(kLongStep)
                : 0ns;
  }
}

void CapacitySearch::take_answer(const stats::RateSearch& search) {
  const auto answer = search.answer();
  result_.commits_per_second = answer ? std::optional(answer->value) : std::nullopt;
  result_.ci95 = answer ? std::optional(Interval{answer->low, answer->high}) : std::nullopt;
  result_.out_of_time = !answer && search.next();
  if (is_own())
    result_.headroom = is_unsettled(result_)
                           ? std::nullopt
                           : std::optional(result_.commits_per_second.value_or(0) / own_rate());
  // With the processors busy, a step that misses does not show that the disk gave way.
  const CapacityStep& bound = *bounding_step(result_);
  result_.at_least = answer && (!search.is_bounded() || was_starved(result_, bound) ||
                                processors_needed(result_, bound) >= kBusyProcessors);
}

// Downwards for what no model has, and upwards for the cheaper reading of the capture.
void CapacitySearch::widen_for_doubt(double most) {
  auto& [low, high] = *result_.ci95;
  const double capacity = *result_.commits_per_second;
  low = std::min(low, kProvenShare * capacity);
  // If all transactions wanted one row, more than one in a hundred would wait for it above this
  // rate.
  if (database::lock_wait_misses(*result_.sync_time, result_.target_p99))
    low = std::min(low, 0.01 / Seconds(2 * *result_.sync_time).count());
  if (result_.at_least) return;
  const Subject cheaper{
      fit(*context_.so_far.run->workload, played_.settings, workload::Reading::cheaper),
      played_.settings};
  most = std::min(most, 30 * capacity);
  const double gain = modelled_rate(Length::long_step, most, cheaper) /
                      modelled_rate(Length::long_step, most, played_);
  result_.cheaper_per_second = capacity * std::max(gain, 1.0);
  high = std::max(high, *result_.cheaper_per_second);
}

// Whether the answer depends on the changes. `share` of the capacity is left without them, by the
// model.
void CapacitySearch::try_unchanged(const Subject& unchanged, double share) {
  const double capacity = *result_.commits_per_second;
  double modelled = share * capacity;
  kept_ = 0ns;
  const database::Stretch stretch = stretch_at(required_rate(), Length::long_step, unchanged);
  if (result_.confirmed && capacity >= required_rate() && stage_.has_room_for(stretch) &&
      can_afford(stretch) && take_step(required_rate(), stretch) != nullptr) {
    result_.unchanged = std::move(result_.steps.back());
    result_.steps.pop_back();
    if (result_.unchanged->met) modelled = std::max(modelled, required_rate());
    if (!result_.unchanged->met && modelled >= required_rate()) return;
  }
  result_.unchanged_per_second = modelled;
}

bool CapacitySearch::run() {
  if (!stage_.has_room_for(stretch_at(least_rate(), Length::short_step, played_))) return false;
  const double most = most_rate(Length::short_step);
  const double guess = modelled_rate(Length::short_step, most, played_);
  search_with_short_steps(guess, most);
  if (!is_own() || !result_.commits_per_second) return true;
  const double most_long = most_rate(Length::long_step);
  const double modelled = modelled_rate(Length::long_step, most, played_);
  const Subject unchanged{workload::fit(*context_.so_far.run->workload, context_.settings()),
                          context_.settings()};
  const bool has_changes = !result_.changes.empty();
  const double without = has_changes ? modelled_rate(Length::long_step, most, unchanged) : modelled;
  if (time_left() >= kLongStep &&
      stage_.has_room_for(stretch_at(most_long, Length::long_step, played_))) {
    // The model knows what the longer run adds: bursts of their true size, and saved credits.
    confirm(*result_.commits_per_second * std::clamp(modelled / guess, 0.25, 4.0), most_long,
            has_changes && without >= required_rate() / 2);
  }
  if (!result_.commits_per_second) return true;
  widen_for_doubt(most);
  if (has_changes) try_unchanged(unchanged, std::min(without / modelled, 1.0));
  return true;
}

}  // namespace walprobe::probes
