// What each of a server's busy processes was doing at one moment.
#pragma once

#include <optional>
#include <vector>

#include "base/names.hpp"
#include "base/units.hpp"

namespace walprobe {

// Work in bulk, which can flood a disk. `program` is one that is no part of the server.
enum class Job { copy, vacuum, autovacuum, index_build, backup, checkpoint, program };
constexpr auto names_of(Job) {
  return names("copy", "vacuum", "autovacuum", "index_build", "backup", "checkpoint", "program");
}

struct Backend {
  // A session serves a client. `hidden` is one that our role may not look at. A standby's
  // `receiver` stores WAL and its `replayer` applies it. A `subscriber` applies logical changes.
  enum class Role { session, background, hidden, receiver, replayer, subscriber };

  std::uint64_t pid = 0;
  Role role = Role::session;
  std::optional<Job> job;
  std::string wait_type;  // Empty if it waits for nothing.
  std::string wait;
  std::optional<Seconds> transaction_began;  // By the server's clock.
  std::optional<std::uint64_t> bytes_moved;  // Since it began. Known only on the server's host.
};
constexpr auto names_of(Backend::Role) {
  return names("session", "background", "hidden", "receiver", "replayer", "subscriber");
}

struct ServerActivity {
  std::vector<Backend> backends;
  // At the head of the queue in which one of those who wait for a lock stands, picked at random.
  std::optional<std::uint64_t> lock_holder;
  Seconds time{};  // By the server's clock.
  Seconds cost{};  // The server's time for this answer.
  // How long the shortest sleep took there. It grows when a process that wakes finds no free CPU.
  std::optional<Seconds> nap;
};

// Work that piles up, at one moment. WAL positions are in bytes, and null on a primary.
struct ServerBacklog {
  Seconds time{};
  double temp_bytes_gone = 0;  // Of all temporary files that have been removed.
  double temp_bytes_held = 0;
  std::optional<double> replayed;
  std::optional<double> flushed;
  std::optional<double>
      announced;  // Where the sender last said its WAL ends. Null if there is none.
  std::optional<Seconds> last_commit_age;  // Of the last that was replayed.
  std::optional<Seconds>
      changes_queued;                   // How long a subscription's latest message was on its way.
  std::optional<Seconds> replicas_lag;  // Of the slowest replica that this server sends WAL to.
  bool replay_is_paused = false;
};

}  // namespace walprobe
