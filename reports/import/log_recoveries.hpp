// Puts the lines that a server logs as it starts together into its recoveries from crashes.
#pragma once

#include "postgres/server_log.hpp"

namespace walprobe::importer {

struct RecoveryStep {
  // In the order in which a server logs them.
  enum class Kind {
    clean_start,
    interrupted,
    interrupted_in_replay,
    syncing_files,
    from_archive,
    files_synced,
    redo_starts,
    redo_goes_on,
    consistent,
    ready_to_read,
    redo_done,
    promoted,
    ready
  };

  std::optional<LogTime> time;
  Kind kind{};
  std::optional<std::uint64_t> position;
  std::optional<Seconds> cpu;
  std::optional<Seconds> elapsed;

  bool operator==(const RecoveryStep&) const = default;
};

// Without its time.
std::optional<RecoveryStep> recovery_step_in(std::string_view message);
// A standby's or an archive's replay waits for its WAL, and so is left out, unless it follows a
// crash. Then it counts as far as the standby's first consistent state.
std::vector<LoggedRecovery> recoveries_of(std::span<const RecoveryStep> steps);

}  // namespace walprobe::importer
