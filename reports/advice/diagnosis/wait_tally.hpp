// Sorts a server's waits into groups, look after look, in fixed memory.
#pragma once

#include <map>

#include "reports/model/commands/diagnosis.hpp"

namespace walprobe::advice {

// Sightings, or processes on average, by what they were doing.
using ByCause = std::map<Cause, double>;

inline double count_of(const ByCause& counts, Cause group) {
  return counts.contains(group) ? counts.at(group) : 0;
}
double sum_of(const ByCause& counts);
double disks_part_of(const ByCause& counts);

// A server counts a transaction's reads only once it ends. This is how much of the reading that was
// seen so far its counters cover.
struct CountedReading {
  double looks = 0;
  double seen = 0;
  double ended = 0;  // Of those sightings.
  Seconds
      earlier{};  // What the ended transactions read before the first look, at their later pace.
};

// Each count is of sightings: one process in one look.
class WaitTally {
 public:
  struct JobSeen {
    double at_work = 0;  // Looks in which one of its processes was.
    std::uint64_t pid = 0;
    std::optional<double> bytes;
  };

  void add(const ServerActivity& activity);

  double looks = 0;
  ByCause sessions;      // With the workers of subscriptions.
  ByCause in_jobs;       // Those of them that worked in bulk.
  ByCause behind_locks;  // Waits for a lock, by what its holder was doing.
  ByCause receiver;
  ByCause replayers;        // A standby's, or the workers of subscriptions.
  double replay_looks = 0;  // In which one of those was at work.
  // Looks in which commits queued for the WAL while nobody wrote it, and the commits in them.
  double unserved_looks = 0;
  double unserved = 0;
  double wal_looks = 0;       // In which somebody wrote or synced the WAL.
  std::vector<Seconds> naps;  // The latest.
  Seconds longest_spill{};    // The age of the oldest transaction that waited for a temporary file.
  CountedReading reading;
  // The server's own names for the waits that are `contention` or `unknown`.
  std::map<Cause, std::map<std::string, double>> events;
  double row_locks = 0;
  std::optional<std::uint64_t> lock_holder;  // The latest.
  std::size_t most_hidden = 0;
  std::map<Job, JobSeen> jobs;

 private:
  struct IoUnderWay;
  struct OpenTransaction {
    std::optional<Seconds> began;
    Seconds before_first_look{};
    double looks = 0;
    double reading = 0;
  };
  static std::optional<Cause> group_of(const Backend& backend, IoUnderWay io);
  void add_jobs(const ServerActivity& activity, IoUnderWay io);
  void add_process(const Backend& backend, Cause group);
  void follow_reading(const ServerActivity& activity);

  // Both as at the last look, by pid.
  std::map<std::uint64_t, std::uint64_t> bytes_;
  std::map<std::uint64_t, OpenTransaction> open_;
};

}  // namespace walprobe::advice
