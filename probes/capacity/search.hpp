// Chooses the rates to test. A step tests one commit rate on the disk. Short steps find the
// capacity roughly, and long steps then confirm it.
#pragma once

#include "probes/capacity/step_runner.hpp"
#include "stats/search.hpp"

namespace walprobe::probes {

class CapacitySearch {
 public:
  // The search writes its steps and its answer into `result`.
  CapacitySearch(const Context& context, StepRunner& runner, CapacityResult& result);

  // False if the scratch files are too small for even the lowest rate.
  bool run();

 private:
  enum class Length { short_step, long_step };
  struct Variant {
    DatabaseModel model;
    Settings settings;
  };

  bool is_user_workload() const { return !result_.workload.is_built_in(); }
  double peak_rate() const { return *result_.workload.commits_per_second; }
  double lowest_rate() const;
  double required_rate() const { return peak_rate() * context_.options().min_headroom.value_or(1); }
  // Excludes the time that is reserved for the step without the advised changes.
  Nanos time_left() const;
  database::TestPeriod period_at(double rate, Length length, const Variant& variant) const;
  bool has_time_for(const database::TestPeriod& period) const;
  bool can_afford(const database::TestPeriod& period) const;
  double highest_rate(Length length) const;
  double modelled_rate(Length length, double most, const Variant& variant) const;

  // Runs a step and adds it to the result. Null if walprobe was paused during the step, which makes
  // its timings useless.
  const CapacityStep* take_step(double rate, const database::TestPeriod& period);
  void add_to_search(stats::RateSearch& search, const CapacityStep& step);
  void search_with_short_steps(double guess, double most);
  void confirm(double guess, double most, bool may_pass_unchanged);
  void store_answer(const stats::RateSearch& search);
  void widen_interval(double most);
  void test_without_changes(const Variant& unchanged, double share);

  const Context& context_;
  StepRunner& runner_;
  CapacityResult& result_;
  // The workload with the advised setting changes.
  Variant tested_;
  // Time set aside for the step without those changes.
  Nanos reserved_{};
};

}  // namespace walprobe::probes
