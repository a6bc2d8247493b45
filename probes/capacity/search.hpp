// Finds the highest rate that holds: with short steps first, and then with long ones.
#pragma once

#include "probes/capacity/stage.hpp"
#include "stats/search.hpp"

namespace walprobe::probes {

class CapacitySearch {
 public:
  // Adds its steps and its answer to `result`.
  CapacitySearch(const Context& context, Stage& stage, CapacityResult& result);

  // False if the files have no room for even the lightest step.
  bool run();

 private:
  enum class Length { short_step, long_step };
  struct Subject {
    DatabaseModel model;
    Settings settings;
  };

  bool is_own() const { return !result_.workload.is_built_in(); }
  double own_rate() const { return *result_.workload.commits_per_second; }
  double least_rate() const;
  double required_rate() const { return own_rate() * context_.options().min_headroom.value_or(1); }
  // Less what the step without the changes will take.
  Nanos time_left() const;
  database::Stretch stretch_at(double rate, Length length, const Subject& subject) const;
  bool has_time_for(const database::Stretch& stretch) const;
  bool can_afford(const database::Stretch& stretch) const;
  double most_rate(Length length) const;
  double modelled_rate(Length length, double most, const Subject& subject) const;

  // Null if walprobe was paused meanwhile.
  const CapacityStep* take_step(double rate, const database::Stretch& stretch);
  void tell(stats::RateSearch& search, const CapacityStep& step);
  void search_with_short_steps(double guess, double most);
  void confirm(double guess, double most, bool may_hold_unchanged);
  void take_answer(const stats::RateSearch& search);
  void widen_for_doubt(double most);
  void try_unchanged(const Subject& unchanged, double share);

  const Context& context_;
  Stage& stage_;
  CapacityResult& result_;
  Subject played_;
  Nanos kept_{};
};

}  // namespace walprobe::probes
