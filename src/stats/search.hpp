// Finds the highest rate that passes a noisy test, in few tries.
#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "stats/interval.hpp"

namespace walprobe::stats {

// The edge between `low`, where `holds` is taken to be true, and `high`, to within a share
// `precision` of its value. Both are above 0, and either may be the larger. The result is on the
// side that holds.
double bisect(double low, double high, double precision, const std::function<bool(double)>& holds);

class RateSearch {
 public:
  RateSearch(double guess, double least, double most);

  // `strain` is the try's figure as a share of its limit, so it passed up to 1. A failure may show
  // that nothing above `ceiling` is worth trying next.
  void add(double rate, double strain, double ceiling = HUGE_VAL);
  // A try that the search did not choose. It counts, but the search still begins at its guess.
  void add_aside(double rate, double strain) {
    add(rate, strain);
    ++aside_;
  }
  // Null when more tries could not change the answer: the least has failed, or the most has passed.
  std::optional<double> next() const;

  // Where one rising curve through all the tries meets the limit. Its interval reaches past all the
  // tries that contradict it, and past the next failure. Null if no rate passed, or if the least
  // failed and most tries agree.
  std::optional<Estimate> answer() const;
  // Whether any try above the answer failed.
  bool is_bounded() const { return lowest_failure_above(best_pass()).has_value(); }
  bool is_close() const;

 private:
  struct Try {
    double rate;
    bool passed;
    bool near;      // Noise may have decided it.
    double excess;  // The logarithm of its strain.
  };
  double crossing() const;
  double end_of_doubt(double rate, bool upwards) const;
  double best_pass() const;  // 0 for none.
  std::optional<double> lowest_failure_above(double rate) const;

  double guess_;
  double least_;
  double most_;
  double ceiling_ = HUGE_VAL;
  std::vector<Try> tries_;
  std::size_t aside_ = 0;
};

}  // namespace walprobe::stats
