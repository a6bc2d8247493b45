#include "database/volume_queue.hpp"

#include <functional>
#include <numeric>

namespace walprobe::database {

Seconds VolumeQueue::admit(Seconds now, Cause cause, double operations, double bytes) {
  bool was_idle = true;
  double longest = 0;
  const auto pass = [&](Seconds& until, Seconds saved, double amount, std::optional<double> cap) {
    if (!cap) return;
    was_idle &= until + 1us < now - saved;
    longest = std::max(longest, amount / *cap);
    until = std::max(until, now - saved) + Seconds(amount / *cap);
  };
  // The two caps delay a batch in parallel and not one after the other, because its first requests
  // move on while its last ones still wait.
  pass(operations_until_, volume_.operations_saved, operations, volume_.caps.operations);
  pass(bytes_until_, volume_.bytes_saved, bytes, volume_.caps.bytes);
  if (was_idle) since_idle_ = {};
  since_idle_.at(static_cast<std::size_t>(cause)) += longest;
  return clear_at(now);
}

std::optional<Seconds> VolumeQueue::feed(Seconds now) {
  // Buffered writes may take three quarters of a queue, which usually holds 256 requests.
  constexpr double kMostInFlight = 192;
  // A queue that drains faster than this would only add events and slow the simulation down.
  constexpr Seconds kShortestQueue = 1ms;
  while (!waiting_.empty()) {
    auto& [cause, writes] = waiting_.front();
    const Seconds takes(seconds_for({writes.operations, writes.pages * kPageBytes}, volume_.caps));
    const Seconds queue =
        std::max(takes * kMostInFlight / std::max(writes.operations, 1e-9), kShortestQueue);
    const Seconds room = queue - (clear_at(now) - now);
    if (room < takes && room < queue / 4) return now + queue / 3 - room;
    const double share = room < takes ? room / takes : 1;
    admit(now, cause, share * writes.operations, share * writes.pages * kPageBytes);
    writes.add(Writes(writes), -share);
    if (share == 1) waiting_.pop_front();
  }
  return std::nullopt;
}

void VolumeQueue::take_blame() {
  std::ranges::transform(blamed_, since_idle_, blamed_.begin(), std::plus{});
  since_idle_ = {};
}

std::optional<Split> VolumeQueue::blame() const {
  const double all = std::accumulate(blamed_.begin(), blamed_.end(), 0.0);
  if (all == 0) return std::nullopt;
  const auto share = [&](Cause cause) { return blamed_.at(static_cast<std::size_t>(cause)) / all; };
  return Split{share(Cause::wal) + share(Cause::new_segments),
               share(Cause::hinted_pages) + share(Cause::bursts), share(Cause::reads),
               share(Cause::new_segments), share(Cause::bursts)};
}

}  // namespace walprobe::database
