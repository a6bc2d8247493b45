#include "probes/watch/witness.hpp"

#include <algorithm>
#include <utility>

#include "device/limits.hpp"

namespace walprobe::probes {

Witness::Witness(const device::System& system, const Target& target, os::Clock& clock)
    : system_(system),
      target_(target),
      clock_(clock),
      counters_(system, target),
      waits_(system),
      started_(clock.now()),
      first_pressure_(waits_.io_pressure()),
      last_(counters_.read()) {
  keep_up();
  older_ = newer_;
}

Nanos Witness::look() {
  device::LeafActivity reading = counters_.read();
  total_ += device::activity_between(last_, reading);
  last_ = std::move(reading);
  const Nanos stuck = stuck_.stuck_for(clock_.now(), last_);
  longest_stuck_ = std::max(longest_stuck_, stuck);
  return stuck;
}

Witness::Moment Witness::moment() {
  look();
  const device::ProcessorWaits waits = waits_.processors();
  const Nanos paused = clock_.paused();
  return {clock_.now(), paused, last_, waits};
}

void Witness::take_census() {
  const Nanos cpu = os::cpu_time();
  older_ = std::exchange(newer_, {clock_.now(), device::read_process_totals(system_)});
  // With thousands of processes the census is taken less often, to stay within 0.2% of a core.
  next_census_ = clock_.now() + std::clamp<Nanos>(500 * (os::cpu_time() - cpu), 2s, 1min);
}

void Witness::keep_up() {
  if (!sees_device() || clock_.now() < next_census_) return;
  take_census();
  if (older_.totals.empty()) return;
  const auto found =
      device::heaviest_processes(system_, older_.totals, newer_.totals, newer_.at - older_.at);
  if (!found.empty() &&
      (heaviest_.empty() || found.front().bytes_per_second > heaviest_.front().bytes_per_second))
    heaviest_ = found;
}

StallEvidence Witness::evidence(const Moment& rested, const Moment& began, const Moment& ended,
                                Nanos late) {
  StallEvidence evidence{.queued = ended.waits.queued - rested.waits.queued,
                         .throttled = ended.waits.throttled - rested.waits.throttled,
                         .stolen = ended.waits.stolen - rested.waits.stolen,
                         .stuck = longest_stuck_,
                         .io_limits = device::find_io_limits(system_, target_),
                         .rebuilding = device::rebuilding_arrays(system_, target_)};
  evidence.not_running = std::max<Micros>(
      {late, ended.paused - rested.paused, ended.waits.queued - began.waits.queued});
  if (!sees_device()) return evidence;
  evidence.traffic =
      traffic_of(device::activity_between(began.disk, ended.disk), ended.at - began.at);
  // One stall may follow another at once, and a census for each would cost too much.
  if (next_census_ - clock_.now() < (next_census_ - newer_.at) * 3 / 4) take_census();
  evidence.processes =
      device::heaviest_processes(system_, older_.totals, newer_.totals, newer_.at - older_.at);
  return evidence;
}

std::optional<DeviceFigures> Witness::device_figures() const {
  if (!sees_device()) return std::nullopt;
  const Seconds time = std::max<Seconds>(clock_.now() - started_, 1ms);
  const auto mean = [](Micros total, std::uint64_t count) {
    return count > 0 ? std::optional(total / static_cast<double>(count)) : std::nullopt;
  };
  DeviceFigures figures{traffic_of(total_, time), mean(total_.write_time, total_.writes),
                        mean(total_.flush_time, total_.flushes),
                        (total_.read_time + total_.write_time) / time};
  if (const auto pressure = waits_.io_pressure(); pressure && first_pressure_)
    figures.pressure = std::min((*pressure - *first_pressure_) / time, 1.0);
  return figures;
}

}  // namespace walprobe::probes
