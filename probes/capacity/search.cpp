#include "probes/capacity/search.hpp"

#include "database/dry_run.hpp"
#include "wal/setting_table.hpp"
#include "workload/fit.hpp"

namespace walprobe::probes {
namespace {

// A usual short step covers a dozen of the checkpointer's write batches. At a low rate it is made
// longer, to collect enough commits for a p99.
constexpr Seconds kUsualStep = 1.2s;
constexpr Seconds kShortestStep = 400ms;
constexpr Seconds kLongestStep = 4s;
// The extra time that a step takes for its preparation and for its last sync.
constexpr Seconds kShortStepOverhead = 300ms;
constexpr Seconds kLongStepOverhead = 2s;
constexpr Seconds kLongStep = database::kLongLeadIn + database::kLongTimed + kLongStepOverhead;
constexpr double kHighestStepRate = 1e7;

Seconds length_of(const database::TestPeriod& period) { return period.until() - period.from; }

}  // namespace

CapacitySearch::CapacitySearch(const Context& context, StepRunner& runner, CapacityResult& result)
    : context_(context),
      runner_(runner),
      result_(result),
      tested_{result.workload, with_changes(context.settings(), result.changes)} {}

double CapacitySearch::lowest_rate() const {
  const double for_p99 = kFewestStepCommits / kLongestStep.count();
  return is_user_workload() ? std::min(peak_rate() / 20, for_p99) : std::ceil(for_p99 / 10) * 10;
}

Nanos CapacitySearch::time_left() const { return context_.left() + context_.spare - reserved_; }

database::TestPeriod CapacitySearch::period_at(double rate, Length length,
                                               const Variant& variant) const {
  Settings settings = variant.settings;
  if (!writeback_hints_work(context_))
    settings.checkpoint_flush_after_bytes = settings.backend_flush_after_bytes = 0;
  const database::Cycle cycle = database::dry_run(variant.model, settings, rate).cycle;
  if (length == Length::long_step) return long_period(cycle, result_.writeback.value_or(0s));
  // At a very low rate even the longest step has too few commits for a p99. The step then keeps its
  // usual length, and the slowest commit is used in place of the p99.
  const Seconds for_p99(kFewestStepCommits / rate);
  const Seconds least = std::max(for_p99 <= kLongestStep ? for_p99 : kUsualStep, kShortestStep);
  const Seconds wanted =
      is_user_workload() ? kUsualStep : std::max<Seconds>(kUsualStep, context_.budget / 16);
  const database::TestPeriod usual = short_period(
      cycle, std::max(least, std::min<Seconds>(wanted, time_left() - database::kShortLeadIn -
                                                           kShortStepOverhead)));
  const bool is_large =
      !runner_.has_room_for(usual) ||
      runner_.bytes_written_by(usual) > static_cast<double>(context_.write_limit_bytes) / 12;
  return is_large ? short_period(cycle, least) : usual;
}

bool CapacitySearch::has_time_for(const database::TestPeriod& period) const {
  const Seconds overhead =
      period.timed >= database::kLongTimed ? kLongStepOverhead : kShortStepOverhead;
  return length_of(period) - database::kCheckpointerNap + overhead <= time_left() + 1ms;
}

bool CapacitySearch::can_afford(const database::TestPeriod& period) const {
  const double bytes =
      static_cast<double>(runner_.bytes_spent()) + 1.3 * runner_.bytes_written_by(period);
  return bytes <= static_cast<double>(context_.write_limit_bytes) &&
         (has_time_for(period) || result_.steps.empty());
}

// The highest rate whose step fits in the scratch files and leaves some of the write limit for
// later steps.
double CapacitySearch::highest_rate(Length length) const {
  const double bytes =
      static_cast<double>(context_.write_limit_bytes) / (length == Length::long_step ? 4 : 8);
  return stats::bisect(lowest_rate(), kHighestStepRate, 0.1, [&](double rate) {
    const database::TestPeriod period = period_at(rate, length, tested_);
    return runner_.has_room_for(period) && runner_.bytes_written_by(period) <= bytes;
  });
}

// The capacity that the model predicts. It gives a search its first rate, and gives the ratio
// between two variants of the workload. The reported capacity always comes from real steps.
double CapacitySearch::modelled_rate(Length length, double most, const Variant& variant) const {
  return stats::bisect(lowest_rate(), most, 0.04, [&](double rate) {
    return holds(runner_.storage(), period_at(rate, length, variant), result_.target_p99);
  });
}

const CapacityStep* CapacitySearch::take_step(double rate, const database::TestPeriod& period) {
  const Nanos paused = context_.clock.paused();
  CapacityStep step = runner_.run_step(rate, period);
  // A step that missed because it waited for a CPU is repeated, but only once: walprobe's own load
  // may be what keeps the CPUs busy.
  if (was_starved(result_, step) && has_time_for(period) && can_afford(period))
    step = runner_.run_step(rate, period);
  step.is_long = period.timed >= database::kLongTimed;
  return context_.clock.paused() == paused ? &result_.steps.emplace_back(std::move(step)) : nullptr;
}

void CapacitySearch::add_to_search(stats::RateSearch& search, const CapacityStep& step) {
  // After a miss, the next rate should be below what the disk just achieved. After a stall it
  // should be far below, because a stall hits a slightly lower rate just as hard.
  search.add(step.offered_per_second, strain_of(result_, step),
             step.achieved_per_second * (step.stalled > 0s ? 0.25 : 0.95));
}

void CapacitySearch::search_with_short_steps(double guess, double most) {
  stats::RateSearch search(guess, lowest_rate(), most);
  // The user's peak rate is always tested first, because the report gives the latency at that rate.
  // The search uses that result too.
  if (is_user_workload() && peak_rate() <= most) {
    const CapacityStep* step = nullptr;
    while (step == nullptr)
      step = take_step(peak_rate(), period_at(peak_rate(), Length::short_step, tested_));
    result_.latency = step->latency;
    search.add_extra(peak_rate(), strain_of(result_, *step));
    store_answer(search);
  }
  const bool will_confirm = is_user_workload() && time_left() >= kLongStep + 4 * kUsualStep;
  const Seconds for_long = will_confirm ? std::max<Seconds>(kLongStep, time_left() - 25s) : 0s;
  while (const auto rate = search.next()) {
    const database::TestPeriod period = period_at(*rate, Length::short_step, tested_);
    if (!can_afford(period) || (will_confirm && time_left() - length_of(period) < for_long)) break;
    const CapacityStep* step = take_step(*rate, period);
    if (step == nullptr) continue;
    add_to_search(search, *step);
    store_answer(search);
    if (search.is_close() && (will_confirm || (context_.left() < kUsualStep &&
                                               !context_.leaves_doubt({.capacity = result_}))))
      break;
  }
}

void CapacitySearch::confirm(double guess, double most, bool may_pass_unchanged) {
  stats::RateSearch search(guess, lowest_rate(), most);
  while (auto rate = search.next()) {
    // If no long step has passed and there is time for only one more, lower its rate so that it is
    // likely to pass. Otherwise the run could end with no capacity at all.
    if (result_.steps.back().is_long && !search.answer() && time_left() < 2 * kLongStep)
      rate = std::max(kProvenShare * *rate, lowest_rate());
    const database::TestPeriod period = period_at(*rate, Length::long_step, tested_);
    if (search.is_close() || !can_afford(period)) break;
    const CapacityStep* step = take_step(*rate, period);
    if (step == nullptr) continue;
    add_to_search(search, *step);
    store_answer(search);
    result_.confirmed = result_.commits_per_second.has_value();
    // Reserve time for a step without the changes only if the disk is enough with them. Otherwise
    // that step could not change the answer.
    reserved_ = may_pass_unchanged && result_.commits_per_second >= required_rate()
                    ? to_nanos(kLongStep)
                    : 0ns;
  }
}

void CapacitySearch::store_answer(const stats::RateSearch& search) {
  const auto answer = search.answer();
  result_.commits_per_second = answer ? std::optional(answer->value) : std::nullopt;
  result_.ci95 = answer ? std::optional(Interval{answer->low, answer->high}) : std::nullopt;
  result_.out_of_time = !answer && search.next();
  if (is_user_workload())
    result_.headroom = is_unsettled(result_)
                           ? std::nullopt
                           : std::optional(result_.commits_per_second.value_or(0) / peak_rate());
  // The capacity is only a lower bound if no higher rate missed, or if the CPUs were so busy that
  // the miss does not show that the disk reached its limit.
  const CapacityStep& bound = *bounding_step(result_);
  result_.at_least = answer && (!search.is_bounded() || was_starved(result_, bound) ||
                                processors_needed(result_, bound) >= kBusyProcessors);
}

// Widens the interval of the capacity. The low end allows for work that a real server does and the
// test does not. The high end allows for the less demanding interpretation of the capture.
void CapacitySearch::widen_interval(double most) {
  auto& [low, high] = *result_.ci95;
  const double capacity = *result_.commits_per_second;
  low = std::min(low, kProvenShare * capacity);
  // With syncs this slow, a commit that waits for a row lock misses the target. In the worst case
  // all transactions update one row, and above this rate more than 1% of them would wait.
  if (database::lock_wait_exceeds_target(*result_.sync_time, result_.target_p99))
    low = std::min(low, 0.01 / Seconds(2 * *result_.sync_time).count());
  if (result_.at_least) return;
  const Variant cheaper{
      fit(*context_.so_far.run->workload, tested_.settings, workload::Assumption::less_demanding),
      tested_.settings};
  most = std::min(most, 30 * capacity);
  const double gain = modelled_rate(Length::long_step, most, cheaper) /
                      modelled_rate(Length::long_step, most, tested_);
  result_.cheaper_per_second = capacity * std::max(gain, 1.0);
  high = std::max(high, *result_.cheaper_per_second);
}

// Finds out whether the disk is also enough without the advised changes. `share` is the part of the
// capacity that the model expects to remain without them. If a real step misses where the model
// expects a pass, the estimate is wrong and is not reported.
void CapacitySearch::test_without_changes(const Variant& unchanged, double share) {
  const double capacity = *result_.commits_per_second;
  double modelled = share * capacity;
  reserved_ = 0ns;
  const database::TestPeriod period = period_at(required_rate(), Length::long_step, unchanged);
  if (result_.confirmed && capacity >= required_rate() && runner_.has_room_for(period) &&
      can_afford(period) && take_step(required_rate(), period) != nullptr) {
    result_.unchanged = std::move(result_.steps.back());
    result_.steps.pop_back();
    if (result_.unchanged->met) modelled = std::max(modelled, required_rate());
    if (!result_.unchanged->met && modelled >= required_rate()) return;
  }
  result_.unchanged_per_second = modelled;
}

bool CapacitySearch::run() {
  if (!runner_.has_room_for(period_at(lowest_rate(), Length::short_step, tested_))) return false;
  const double most = highest_rate(Length::short_step);
  const double guess = modelled_rate(Length::short_step, most, tested_);
  search_with_short_steps(guess, most);
  if (!is_user_workload() || !result_.commits_per_second) return true;
  const double most_long = highest_rate(Length::long_step);
  const double modelled = modelled_rate(Length::long_step, most, tested_);
  const Variant unchanged{workload::fit(*context_.so_far.run->workload, context_.settings()),
                          context_.settings()};
  const bool has_changes = !result_.changes.empty();
  const double without = has_changes ? modelled_rate(Length::long_step, most, unchanged) : modelled;
  if (time_left() >= kLongStep &&
      runner_.has_room_for(period_at(most_long, Length::long_step, tested_))) {
    // Long steps see full-size write bursts and the effect of burst credits, and short steps do
    // not. So the first long step scales the rate found so far by the ratio that the model
    // predicts.
    confirm(*result_.commits_per_second * std::clamp(modelled / guess, 0.25, 4.0), most_long,
            has_changes && without >= required_rate() / 2);
  }
  if (!result_.commits_per_second) return true;
  widen_interval(most);
  if (has_changes) test_without_changes(unchanged, std::min(without / modelled, 1.0));
  return true;
}

}  // namespace walprobe::probes
