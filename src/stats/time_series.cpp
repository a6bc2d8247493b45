#include "stats/time_series.hpp"

#include <utility>

namespace walprobe::stats {
namespace {

void add(TimeSeries::Window& window, const TimeSeries::Window& more) {
  window.count += more.count;
  window.total += more.total;
  window.max = std::max(window.max, more.max);
}

}  // namespace

void TimeSeries::record(Nanos at, Nanos latency, std::uint64_t times) {
  at = std::max(at, Nanos::zero());
  while (static_cast<std::size_t>(at / width_) >= windows_.size()) widen();
  add(windows_[static_cast<std::size_t>(at / width_)],
      {times, Micros(latency) * static_cast<double>(times), latency});
}

void TimeSeries::merge(TimeSeries other) {
  while (width_ < other.width_) widen();
  while (other.width_ < width_) other.widen();
  for (std::size_t at = 0; at < windows_.size(); ++at) add(windows_[at], other.windows_.at(at));
}

std::span<const TimeSeries::Window> TimeSeries::windows() const {
  std::size_t used = windows_.size();
  while (used > 0 && windows_[used - 1].count == 0) --used;
  return {windows_.data(), used};
}

void TimeSeries::widen() {
  width_ *= 2;
  for (std::size_t at = 1; at < windows_.size(); ++at) {
    add(windows_[at / 2], std::exchange(windows_[at], {}));
  }
}

}  // namespace walprobe::stats
