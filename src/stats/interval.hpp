// Estimates from repeated rounds, with their uncertainty.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace walprobe::stats {

// With fewer rounds there is no interval.
constexpr std::size_t kFewestRounds = 3;

struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

// Of at least one value.
double mean(std::span<const double> values);
double median(std::vector<double> values);

// Half the width of Student's interval for the mean of independent values.
double half_width(std::span<const double> values, double confidence);

// The mean of rounds given in time order. A disk drifts, so neighbouring rounds are not
// independent: the interval is the wider of the plain one and that of a few consecutive batches.
// Null with fewer than three rounds.
std::optional<Estimate> mean_interval(std::span<const double> rounds, double confidence = 0.95);

struct Cluster {
  double centre = 0;
  double width = 0;
};

// The narrowest stretch that holds a third of the values. Late wake-ups throw many timings far
// off, and to one side, which would drag a median along.
Cluster densest_third(std::vector<double> values);

}  // namespace walprobe::stats
