#include "tests/lab/server/drive.hpp"

#include <algorithm>
#include <optional>

namespace lab {

Drive::Drive(std::uint64_t bytes, Clock::time_point now)
    : store_{bytes}, medium_{model_, bytes, now}, model_set_{now} {}

bool Drive::serves(Extent extent) const {
  return powered_ && extent.offset + extent.bytes <= store_.size();
}

Clock::time_point Drive::admit(Extent extent, Clock::time_point now) {
  if (model_.operations_per_second == 0) return now;
  const auto time_for = [&](double tokens) {
    return std::chrono::duration_cast<Duration>(
        std::chrono::duration<double>{tokens / model_.operations_per_second});
  };
  const std::uint64_t tokens = (extent.bytes - 1) / (mib / 4) + 1;
  tokens_spent_until_ = std::max(tokens_spent_until_, now - time_for(model_.burst_operations)) +
                        time_for(static_cast<double>(tokens));
  return std::max(now, tokens_spent_until_);
}

Outcome Drive::read(Extent extent, Clock::time_point now) {
  if (!serves(extent)) return {.due = now, .failed = true};
  ++counters_.reads;
  return {.due = medium_.access(extent, admit(extent, now) + model_.latency)};
}

Outcome Drive::write(std::uint64_t offset, std::span<const char> data, Clock::time_point now) {
  const Extent extent{offset, data.size()};
  if (!serves(extent)) return {.due = now, .failed = true};
  ++counters_.writes;
  counters_.bytes_written += data.size();
  store_.write(offset, data);

  const auto arrival = admit(extent, now) + model_.latency;
  if (model_.cache == Cache::off) {
    return {.due = medium_.access(extent, arrival), .hardens = store_.write_count()};
  }
  const std::uint64_t destaged = store_.shrink_to(model_.cache_bytes);
  return {.due = destaged > 0 ? medium_.stream(destaged, arrival) : arrival};
}

Outcome Drive::flush(Clock::time_point now) {
  if (!powered_ || ++counters_.flushes > model_.good_flushes) return {.due = now, .failed = true};
  if (model_.stall_every_flushes > 0 && counters_.flushes % model_.stall_every_flushes == 0)
    stalled_until_ = now + model_.stall;
  const auto arrival = now + model_.flush_latency;
  if (model_.cache != Cache::honest || store_.volatile_bytes() == 0) return {.due = arrival};
  for (const Extent extent : store_.volatile_extents()) medium_.access(extent, arrival);
  return {.due = medium_.occupy(model_.flush_cost, arrival), .hardens = store_.write_count()};
}

Clock::time_point Drive::release_time(const Outcome& outcome) const {
  if (!powered_) return {};
  const auto due = std::max(outcome.due, stalled_until_);
  if (model_.stall_period == Duration{}) return due;
  const Duration left = model_.stall_period - (due - model_set_) % model_.stall_period;
  return left <= model_.stall ? due + left : due;
}

bool Drive::complete(const Outcome& outcome) {
  if (!powered_ || outcome.failed) return false;
  store_.harden(outcome.hardens);
  return true;
}

Counters Drive::obey(const Request& request, Clock::time_point now) {
  switch (request.command) {
    case Command::count:
      break;
    case Command::set_model:
      model_ = request.model;
      medium_ = Medium{model_, store_.size(), now};
      counters_ = {};
      model_set_ = now;
      tokens_spent_until_ = {};
      break;
    case Command::settle:
      store_.shrink_to(0);
      break;
    case Command::make_resident:
      store_.make_resident();
      break;
    case Command::stall:
      stalled_until_ = now + std::min(request.stall, longest_stall);
      break;
    case Command::cut:
    case Command::cut_and_tear:
      powered_ = false;
      if (model_.cache == Cache::battery_backed) store_.shrink_to(0);
      store_.lose_volatile(request.command == Command::cut ? std::nullopt
                                                           : std::optional{request.seed});
      break;
    case Command::power_on:
      powered_ = true;
      break;
  }
  counters_.volatile_bytes = model_.cache == Cache::battery_backed ? 0 : store_.volatile_bytes();
  counters_.credits_exhausted = medium_.credits_exhausted();
  return counters_;
}

}  // namespace lab
