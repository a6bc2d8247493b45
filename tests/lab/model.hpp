// What a simulated disk is: its medium, its cache and its faults.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string_view>

namespace lab {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::nanoseconds;

inline constexpr std::uint64_t mib = std::uint64_t{1} << 20;

enum class Cache {
  off,             // A write is answered once it is on the medium.
  honest,          // Volatile; a flush empties it and takes the time that needs.
  lying,           // Volatile; a flush is answered at once and does nothing.
  battery_backed,  // Timed as `lying`, but it survives a power cut.
};

// Trivially copyable: the fixture sends it to the disk program as it is.
struct Model {
  Cache cache = Cache::off;
  // The oldest write moves to the medium when the cache is full, and not before.
  std::uint64_t cache_bytes = 8 * mib;

  // Added to every read and write. Queued commands wait it out side by side.
  Duration latency{};
  // Added to every flush, even one that does nothing.
  Duration flush_latency{};
  // What an honest flush of a dirty cache costs on top of moving the data.
  Duration flush_cost{};

  // A platter if not 0: byte N passes the head at (N % track_bytes) / track_bytes of each turn.
  double rpm = 0;
  std::uint64_t track_bytes = std::uint64_t{245} * 4096;
  Duration shortest_seek = std::chrono::microseconds{500};
  Duration longest_seek = std::chrono::milliseconds{8};

  // Without a platter: the bandwidth that all commands share.
  std::uint64_t bytes_per_second = 1000 * mib;
  // Burst credits if not 0. They refill at the baseline rate, which is all that is left without.
  std::uint64_t burst_bytes = 0;
  std::uint64_t baseline_bytes_per_second = 0;

  // A token bucket if not 0, which reads and writes share. They overlap while there are tokens.
  // Each
  // takes one for every 256 KiB or part of that.
  double operations_per_second = 0;
  double burst_operations = 0;

  // Nothing is answered during the last `stall` of every `stall_period`.
  Duration stall_period{};
  Duration stall{};
  // If not 0, one flush in this many takes `stall` as well.
  std::uint64_t stall_every_flushes = 0;

  // How many flushes succeed before all fail with EIO.
  std::uint64_t good_flushes = UINT64_MAX;
};

struct Preset {
  std::string_view name;
  std::string_view description;
  Model model;
};

std::span<const Preset> presets();

// Throws std::invalid_argument, listing the names, if there is no such preset.
Model preset(std::string_view name);

}  // namespace lab
