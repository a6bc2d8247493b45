// Turns the checkpoint lines of a server's logs into a workload.
#pragma once

#include "reports/model/logged_checkpoint.hpp"
#include "reports/model/workload_file.hpp"

namespace walprobe::advice {

class CheckpointLog {
 public:
  // Lines may come in any order. A repeated line counts once.
  void add(const LoggedCheckpoint& line);
  // Throws UsageError if no line was added.
  WorkloadFile finish(std::optional<double> commits_per_second);

 private:
  // The work between the starts of checkpoints that followed each other.
  struct Stretch {
    Seconds time{};
    double intervals = 0;
    double pages = 0;
    std::optional<double> wal_bytes;

    void add(const Stretch& more);
    WorkloadRates rates() const;
  };
  void fold();
  void add_interval(const LoggedCheckpoint& previous, const LoggedCheckpoint& line, Stretch& open);

  std::vector<LoggedCheckpoint> lines_;
  bool any_ = false;
  bool before_version_10_ = false;
  CheckpointHistory history_;
  Stretch all_;
  Stretch busiest_;
  std::optional<double> most_pages_;  // Per second. It may peak outside `busiest_`.
  std::optional<Seconds> timeout_;
};

}  // namespace walprobe::advice
