// Finds the highest rate that passes a noisy test, in few tries.
#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "stats/interval.hpp"

namespace walprobe::stats {

// Finds the value at which `holds` turns false, between `low` and `high`, to a relative error of
// `precision`. `holds(low)` is assumed to be true. Both bounds must be above 0, and either may be
// the larger. The result is on the side where `holds` is true.
double bisect(double low, double high, double precision, const std::function<bool(double)>& holds);

class RateSearch {
 public:
  RateSearch(double guess, double least, double most);

  // Records a try. `strain` is the measured figure divided by its limit, so the try passed if it is
  // 1 or less. After a failure, `ceiling` is the highest rate that is worth trying next.
  void add(double rate, double strain, double ceiling = HUGE_VAL);
  // Records a try at a rate that the caller chose. It counts towards the answer, but the search
  // still begins at its guess.
  void add_extra(double rate, double strain) {
    add(rate, strain);
    ++extra_tries_;
  }
  // The next rate to try. Null when more tries could not change the answer: the lowest allowed rate
  // has failed, or the highest has passed.
  std::optional<double> next() const;

  // The rate at which a rising curve, fitted through all the tries, meets the limit. Its interval
  // covers every try that contradicts that rate, and the next failure above it. Null if no rate
  // passed, or if the lowest allowed rate failed and most tries agree with that.
  std::optional<Estimate> answer() const;
  // Whether any try above the answer failed.
  bool is_bounded() const { return lowest_failure_above(best_pass()).has_value(); }
  // Whether the best pass and the next failure above it are too close for a try between them to
  // help.
  bool is_close() const;

 private:
  struct Try {
    double rate;
    bool passed;
    bool near;      // So near the limit that noise may have decided the try.
    double excess;  // The logarithm of the strain.
  };
  double crossing() const;
  double end_of_noise(double rate, bool upwards) const;
  double best_pass() const;  // The passed rate that the fewest tries contradict, or 0.
  std::optional<double> lowest_failure_above(double rate) const;

  double guess_;
  double least_;
  double most_;
  double ceiling_ = HUGE_VAL;
  std::vector<Try> tries_;
  std::size_t extra_tries_ = 0;  // How many tries came from `add_extra`.
};

}  // namespace walprobe::stats
