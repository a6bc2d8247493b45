// The WAL and the tables of a test database, in a probe's workspace.
#pragma once

#include "database/cycle_runner.hpp"
#include "probes/scratch_log.hpp"

namespace walprobe::probes {

struct DatabasePlan {
  SyncMethod method = SyncMethod::fdatasync;
  CommitPattern workload;
  // The tables are made smaller than this if the space or `fill_time` runs out.
  std::uint64_t table_bytes = 0;
  std::uint64_t file_bytes = 32 * kMiB;
  Nanos fill_time{};
  // Called after each sync while the tables are being filled.
  std::function<void()> on_progress = [] {};
};

// The bytes that a checkpoint of this length should write, at the pace of a server that writes 8.5
// GiB in 270 seconds.
std::uint64_t checkpoint_volume(Nanos length);
bool writeback_hints_work(const Context& context);
// The bytes of the workspace that the WAL leaves for the tables. In a large workspace that is
// `kShareForTables` of the whole.
constexpr double kShareForTables = 3.0 / 4 * 15 / 16;
std::uint64_t room_for_tables(const Context& context);
// Creates and fills the table files that `plan` describes.
checkpoint::RelationShape fill_relations(const Context& context, const DatabasePlan& plan,
                                         std::uint64_t log_id);
// Creates a WAL in the space that the tables leave.
ScratchLog database_log(const Context& context, const DatabasePlan& plan);
// The pages per second that a checkpoint writes at full speed. It runs larger and larger
// checkpoints until one lasts for `trial`.
double measure_page_rate(const Context& context, std::uint32_t most_pages, Nanos trial,
                         const std::function<Seconds(std::uint32_t pages)>& checkpoint);
// The pages for each checkpoint to write: `wanted`, lowered if needed to half of the tables, and so
// that `checkpoints` checkpoints stay within the write limit.
std::uint32_t feasible_pages(const Context& context, checkpoint::RelationShape shape, double wanted,
                             std::size_t checkpoints);
// Creates the WAL segments for a turn of commits at the run's rate. It then commits once, so that
// I/O left over from earlier work does not delay the timed commits.
void get_ready(const Context& context, ScratchLog& wal, experiment::Turn& turn,
               std::uint64_t bytes_each);

class ScratchDatabase {
 public:
  ScratchDatabase(const Context& context, const DatabasePlan& plan);

  ScratchLog& wal() { return wal_; }
  database::Tables& tables() { return tables_; }
  checkpoint::RelationShape shape() const { return tables_.shape(); }
  database::Parts parts();

  // A cycle with the plan's commits at `rate`, and a checkpoint that writes `pages` pages. Those
  // are half of the pages in their range of the tables, and each commit changes one of them.
  database::Cycle commits_and_checkpoint(double rate, double pages, Seconds writing) const;

 private:
  const Context& context_;
  CommitPattern workload_;
  ScratchLog wal_;
  database::Tables tables_;
};

}  // namespace walprobe::probes
