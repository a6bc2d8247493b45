// Running totals of a server's counters, which give the rates in any window of time.
#pragma once

#include <span>
#include <vector>

#include "postgres/server_sample.hpp"

namespace walprobe::workload {

// A span of time, given as two indexes into the running totals.
struct Window {
  std::size_t from = 0;
  std::size_t to = 0;
};

// The totals leave out every interval in which a counter was reset.
class Counters {
 public:
  // `samples` must be in time order, and must outlive this object.
  explicit Counters(std::span<const ServerSample> samples);

  unsigned gaps() const { return gaps_; }
  Window all() const { return {0, sums_.size() - 1}; }
  // Returns every window of about `length`, or the whole capture if that is shorter.
  std::vector<Window> windows(Seconds length) const;
  Seconds time(Window window) const { return sums_[window.to].time - sums_[window.from].time; }
  // The sample at that position, as the server gave it.
  const ServerSample& sample(std::size_t position) const { return *samples_[position]; }

  double rate(double ServerSample::* counter, Window window) const;
  // Returns null if the server does not have this counter.
  std::optional<double> rate(std::optional<double> ServerSample::* counter, Window window) const;

 private:
  void add(const ServerSample& before, const ServerSample& after);
  void spread_backend_writes();
  void add_growth();

  std::vector<ServerSample> sums_{{}};
  std::vector<const ServerSample*> samples_;
  unsigned gaps_ = 0;
};

}  // namespace walprobe::workload
