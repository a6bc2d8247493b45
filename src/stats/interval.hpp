// Estimates from repeated rounds, with their uncertainty.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace walprobe::stats {

struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

// Of at least one value.
double mean(std::span<const double> values);
double median(std::vector<double> values);

// The mean of rounds given in time order. A disk drifts, so neighbouring rounds are not
// independent: the interval is the wider of the plain one and that of a few consecutive batches.
// Null with fewer than three rounds.
std::optional<Estimate> mean_interval(std::span<const double> rounds, double confidence = 0.95);

// How many times `baseline` the `candidate` is, where equal positions ran in the same round.
// Null with fewer than three pairs of positive values.
std::optional<Estimate> paired_ratio(std::span<const double> candidate,
                                     std::span<const double> baseline, double confidence = 0.95);

}  // namespace walprobe::stats
