#include "reports/advice/gate/check.hpp"

#include <fmt/format.h>

#include "experiment/turn_work.hpp"
#include "reports/model/report_lookups.hpp"

namespace walprobe::advice {
namespace {

LimitResult unmeasured_limit(const std::string& name, double allowed, bool is_rate,
                             const Doubt& doubt) {
  return {.name = name,
          .measured = "not measured",
          .allowed = (is_rate ? "at least " : "at most ") + describe_value(allowed, is_rate),
          .note = doubt.why,
          .allowed_value = allowed,
          .unit = is_rate ? "per_second" : "us",
          .proof = doubt.proof};
}

void leave_unproven(const Doubt& doubt, LimitResult& limit) {
  limit.status = LimitStatus::unproven;
  limit.too_close = false;
  limit.note = doubt.why;
  limit.proof = doubt.proof;
}

// Why the report has no figure from a probe, which may have been asked for and have failed.
Doubt lack_of(const Report& report, const std::string& probe, const std::string& how_to_ask) {
  const Outcome* outcome = outcome_of(report.probes, probe);
  if (outcome == nullptr || outcome->ok())
    return {"it was not measured", "run again with " + how_to_ask};
  const bool run_failed = report.run && report.run->error;
  return {fmt::format(
              "the `{}` probe did not finish: {}", probe,
              without_log(run_failed ? *report.run->error : outcome->reason.value_or("unknown"))),
          "fix that, and run again"};
}

Doubt lack_of_load(const Report& report) { return lack_of(report, "load", "the `load` probe"); }

stats::Ruling against_limit(const Figure& figure, double limit) {
  const double value = *figure.value;
  auto [low, high] = figure.ci95.value_or(Interval{value, value});
  // A few scattered rounds give an interval that reaches to zero. But noise acts on a rate as a
  // factor, so the truth is no more times lower than it may be higher.
  if (figure.rate != nullptr && high > 0) low = std::max(low, value * value / high);
  if (figure.is_rate())
    return stats::judge(stats::Estimate{value / limit, low / limit, high / limit}, 1);
  return stats::judge(stats::Estimate{limit / value, limit / high, limit / low}, 1);
}

// Records `figure` as the limit's measured value if it is the worst so far.
void weigh(const Figure& figure, const std::string& note, LimitResult& limit) {
  const bool is_rate = figure.is_rate();
  const double value = *figure.value;
  const stats::Ruling ruling = against_limit(figure, *limit.allowed_value);
  // One row that clearly fails settles the limit. Otherwise any row whose interval spans the limit
  // makes it a close call.
  const bool settled =
      ruling == stats::Ruling::worse || (limit.status == LimitStatus::missed && !limit.too_close);
  limit.too_close =
      !settled && (limit.too_close || (figure.ci95 && ruling == stats::Ruling::cannot_tell));
  if (limit.measured_value &&
      (is_rate ? value >= limit.measured_value : value <= limit.measured_value))
    return;
  limit.measured_value = value;
  limit.proof.reset();
  limit.measured = describe_value(value, is_rate, figure.bound);
  limit.status = pass_if(is_rate ? value >= limit.allowed_value : value <= limit.allowed_value);
  limit.note =
      note + (figure.beside_other_io ? "; other programs were using the disk (other_io)" : "");
}

// A row without the figure may have been the worst, so it leaves the limit unmeasured.
LimitResult worst_at_fixed_rate(const Report& report, const std::vector<Figure>& figures,
                                const std::string& name, Quantity quantity, Micros most,
                                const std::optional<std::string>& where = {}) {
  LimitResult limit = unmeasured_limit(name, most.count(), false, lack_of_load(report));
  std::optional<LimitResult> gap;
  for (const Figure& figure : figures) {
    if (figure.quantity != quantity) continue;
    if (figure.value)
      weigh(figure,
            where            ? *where
            : figure.watched ? "during the watch"
                             : while_under(from_name<Load>(figure.load).value_or(Load::idle),
                                           figure.beside_other_io),
            limit);
    if (figure.value) continue;
    const auto& reason = figure.outcome.reason;
    gap = unmeasured_limit(name, most.count(), false,
                           {figure.load + ": " + reason.value_or("too few samples"),
                            reason ? "fix that, and run again" : "raise --time"});
    gap->too_few_samples = !reason;
  }
  return gap && limit.status != LimitStatus::missed ? *gap : limit;
}

LimitResult stall_limit(const Report& report, const std::vector<Figure>& figures, Micros most) {
  const LimitResult of_load =
      worst_at_fixed_rate(report, figures, "max_stall", Quantity::commit_max, most);
  LimitResult limit = of_load;
  for (const Figure& figure : figures) {
    if (figure.quantity != Quantity::slowest_commit || !figure.value) continue;
    // For a method that is not recommended, count only real stalls: its usual slowness is not the
    // disk's fault.
    const bool in_use = figure.method == report.recommendation.wal_sync_method;
    if (in_use || experiment::is_stall(Micros(*figure.value),
                                       figure.latency->p50.value_or(Micros(*figure.value))))
      weigh(figure, "the slowest commit at full speed, in " + figure.label(), limit);
  }
  for (const Stall& stall : report.run ? report.run->stalls : std::vector<Stall>{}) {
    if (stall.duration.count() >= limit.measured_value) limit.measured_value.reset();
    weigh({.beside_other_io = shared_disk(report, stall.probe),
           .quantity = Quantity::slowest_commit,
           .value = stall.duration.count()},
          fmt::format("at {}, in the {} probe", stall.started_at, stall.probe), limit);
  }
  return of_load.status == LimitStatus::unproven && limit.passed() ? of_load : limit;
}

LimitResult commits_limit(const Report& report, const std::vector<Figure>& figures, double least) {
  const auto method = report.recommendation.wal_sync_method;
  LimitResult limit = unmeasured_limit(
      "min_commits", least, true,
      method || !report.complete
          ? lack_of(report, "methods", "the `methods` probe with 1 client")
          : Doubt{"no method is recommended", "run the `methods` probe on a safe disk"});
  for (const Figure& rate : figures) {
    if (rate.quantity == Quantity::synced_write_rate && rate.value && rate.workload->clients == 1)
      weigh(rate, rate.label(), limit);
  }
  for (const Figure* rate : deciding_rates(report, figures)) {
    if (rate->method != method || rate->workload->clients != 1) continue;
    weigh(*rate, rate->name, limit);
    break;
  }
  return limit;
}

LimitResult row_limit(const Report& report, std::vector<Figure> figures,
                      const std::string& limit_name, Quantity quantity, Load load, Micros most) {
  // A watch adds no load of its own, so it stands for the idle row.
  std::erase_if(figures, [&](const Figure& figure) {
    return figure.load != name(load) && (load != Load::idle || !figure.watched);
  });
  const bool shared = std::ranges::any_of(
      figures, [](const Figure& figure) { return figure.beside_other_io || figure.watched; });
  return worst_at_fixed_rate(report, figures, limit_name, quantity, most,
                             while_under(load, shared));
}

const Figure* figure_of(Quantity quantity, const std::vector<Figure>& figures) {
  const auto found = std::ranges::find(figures, quantity, &Figure::quantity);
  return found == figures.end() ? nullptr : &*found;
}

// A search that the processors ended is not helped by more time.
Doubt unfinished_search(const Figure& capacity, const std::string& why) {
  return {why, capacity.limited_by == name(LimitedBy::cpu)
                   ? "run again on a quiet host, or on one with more cores"
                   : "raise --time, --max-size or --max-write, or leave them out"};
}

std::string describe_limit(const Figure& capacity) {
  return "limited by " +
         describe(from_name<LimitedBy>(capacity.limited_by).value_or(LimitedBy::unknown));
}

// Doubts only ever keep a limit from passing: with more work, a miss would still be a miss.
void weigh_capacity(const Figure& capacity, LimitResult& limit) {
  // A stored rate has been rounded.
  const bool needs_changes = limit.allowed_value > 1.001 * capacity.most_without_changes;
  weigh(capacity,
        describe_limit(capacity) + (needs_changes ? ", with the advised settings" : "") +
            capacity.conditions,
        limit);
  if (capacity.bound > Bound::at_least) limit.measured_value.reset();
  if (capacity.bound == Bound::none) {
    limit.status = LimitStatus::missed;
    limit.too_close = false;
    limit.note = "no commit rate met the target p99" + capacity.conditions;
  } else if (capacity.bound == Bound::under) {
    leave_unproven(unfinished_search(capacity, "every rate that was tried missed the target p99"),
                   limit);
  } else if (capacity.bound == Bound::at_least && !limit.passed()) {
    leave_unproven(unfinished_search(capacity, "the test ended before it reached the disk's limit"),
                   limit);
  } else if (capacity.doubt && limit.allowed_value > capacity.doubt->above_per_second) {
    if (limit.passed()) leave_unproven(*capacity.doubt, limit);
    // Lower than that, it is the doubt that explains the figure.
    if (capacity.doubt->above_per_second > 0) limit.note = capacity.doubt->why;
  }
}

LimitResult capacity_limit(const Report& report, const Figure* capacity, double least) {
  LimitResult limit = unmeasured_limit("min_capacity", least, true,
                                       lack_of(report, "capacity", "the `capacity` probe"));
  if (capacity != nullptr) weigh_capacity(*capacity, limit);
  return limit;
}

LimitResult headroom_limit(const Report& report, const Figure* capacity, double least) {
  const double own_rate = capacity == nullptr ? 0 : capacity->own_rate.value_or(0);
  LimitResult limit =
      unmeasured_limit("min_headroom", least * own_rate, true,
                       report.run && report.run->workload
                           ? lack_of(report, "capacity", "the `capacity` probe")
                           : Doubt{"the run had no workload", "run again with --workload FILE"});
  if (own_rate > 0) weigh_capacity(*capacity, limit);
  if (limit.measured_value) {
    *limit.measured_value /= own_rate;
    limit.measured = fmt::format("{:.2f} times ({})", *limit.measured_value, limit.measured);
  }
  if (own_rate > 0 && capacity->no_room)
    limit = {"min_headroom", LimitStatus::missed, "no room", "", *capacity->no_room};
  limit.allowed = fmt::format("at least {} times", least);
  limit.allowed_value = least;
  limit.unit = "times";
  return limit;
}

// It goes by the top of the range, since a promise of "within" is no use half of the time.
LimitResult recovery_limit(const Report& report, const Figure* restart, Micros most) {
  LimitResult limit =
      unmeasured_limit("max_recovery", most.count(), false,
                       lack_of(report, "recovery", "--workload FILE, or the `recovery` probe"));
  if (restart == nullptr || !restart->ci95) return limit;
  weigh({.beside_other_io = restart->beside_other_io,
         .quantity = Quantity::restart,
         .value = std::max(*restart->value, (*restart->ci95)[1])},
        "at worst; about " + describe_roughly(Micros(*restart->value)) + " is likely", limit);
  return limit;
}

// A cache only ever makes reads quicker, so a miss stands.
LimitResult read_limit(const Report& report, const Figure* read, Micros most) {
  LimitResult limit = unmeasured_limit("max_read_latency", most.count(), false,
                                       lack_of(report, "reads", "the `reads` probe"));
  if (read == nullptr || !read->value) return limit;
  weigh(*read, "the mean, one read at a time", limit);
  if (read->doubt && limit.passed()) leave_unproven(*read->doubt, limit);
  return limit;
}

}  // namespace

std::vector<LimitResult> figure_limits(const Report& report, const Policy& policy) {
  using enum Quantity;
  const std::vector<Figure> figures = figures_of(report);
  std::vector<LimitResult> limits;
  if (policy.max_p99)
    limits.push_back(worst_at_fixed_rate(report, figures, "max_p99", commit_p99, *policy.max_p99));
  for (const auto& [load, most] : policy.max_row_p99)
    limits.push_back(row_limit(report, figures, "max_p99_" + name(load), commit_p99, load, most));
  if (policy.max_sync_p99)
    limits.push_back(
        row_limit(report, figures, "max_sync_p99", sync_p99, Load::idle, *policy.max_sync_p99));
  if (policy.max_stall) limits.push_back(stall_limit(report, figures, *policy.max_stall));
  if (policy.min_commits) limits.push_back(commits_limit(report, figures, *policy.min_commits));
  if (policy.min_capacity)
    limits.push_back(capacity_limit(report, figure_of(capacity, figures), *policy.min_capacity));
  if (policy.min_headroom)
    limits.push_back(headroom_limit(report, figure_of(capacity, figures), *policy.min_headroom));
  if (policy.max_recovery)
    limits.push_back(recovery_limit(report, figure_of(restart, figures), *policy.max_recovery));
  if (policy.max_read_latency)
    limits.push_back(read_limit(report, figure_of(read_time, figures), *policy.max_read_latency));
  return limits;
}

}  // namespace walprobe::advice
