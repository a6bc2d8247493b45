#include "probes/scratch_database.hpp"

#include <algorithm>

#include "checkpoint/control.hpp"

namespace walprobe::probes {
namespace {

std::uint64_t log_space(const Context& context) {
  return std::max(context.workspace.space_bytes / 4,
                  std::min(context.workspace.space_bytes / 2, 64 * kMiB));
}

// Every table file stays open, and the limit on open files may be low. So use few, large files.
DatabasePlan in_few_files(DatabasePlan plan) {
  constexpr std::uint64_t kMostFiles = 8;
  plan.file_bytes = std::max(plan.file_bytes, plan.table_bytes / kMostFiles + kPageBytes);
  return plan;
}

}  // namespace

std::uint64_t checkpoint_volume(Nanos length) {
  return static_cast<std::uint64_t>(32 * kMiB * Seconds(length).count());
}

bool writeback_hints_work(const Context& context) {
  const Target& target =
      context.so_far.data_target ? *context.so_far.data_target : context.so_far.target;
  return std::ranges::count(target.missing_calls, "sync_file_range", &MissingCall::call) == 0;
}

// One sixteenth is left for the file system's own needs.
std::uint64_t room_for_tables(const Context& context) {
  return (context.workspace.space_bytes - log_space(context)) / 16 * 15;
}

checkpoint::RelationShape fill_relations(const Context& context, const DatabasePlan& plan,
                                         std::uint64_t log_id) {
  const Nanos filled_by = context.clock.running() + plan.fill_time;
  const auto pages_in = [](std::uint64_t bytes) {
    return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(bytes / kPageBytes, 2, 1U << 31U));
  };
  const checkpoint::RelationShape shape{
      pages_in(std::min(plan.table_bytes, room_for_tables(context))), pages_in(plan.file_bytes)};
  return create_relations(context.workspace.data, shape, log_id, [&] {
    plan.on_progress();
    return context.clock.running() < filled_by;
  });
}

ScratchLog database_log(const Context& context, const DatabasePlan& plan) {
  return {context, context.workspace.wal,
          scratch_segment_options(context, plan.method, log_space(context)),
          scratch_log_options(context), plan.workload.clients};
}

double measure_page_rate(const Context& context, std::uint32_t most_pages, Nanos trial,
                         const std::function<Seconds(std::uint32_t pages)>& checkpoint) {
  for (std::uint32_t pages = 16;; pages *= 3) {
    const Seconds took = std::max<Seconds>(checkpoint(pages), 1ns);
    if (took >= trial || 6 * pages > most_pages ||
        32 * kPageBytes * pages > context.write_limit_bytes)
      return pages / took.count();
  }
}

std::uint32_t feasible_pages(const Context& context, checkpoint::RelationShape shape, double wanted,
                             std::size_t checkpoints) {
  const std::uint64_t affordable = context.write_limit_bytes / 4 / checkpoints / kPageBytes;
  return static_cast<std::uint32_t>(
      std::max(std::min({wanted, shape.pages / 2.0, static_cast<double>(affordable)}), 1.0));
}

void get_ready(const Context& context, ScratchLog& wal, experiment::Turn& turn,
               std::uint64_t bytes_each) {
  wal.require_time_for(turn, busiest_workload(context.options()));
  const double commits = 1.5 * context.options().rate * Seconds(turn.time).count();
  wal.prepare(std::min(static_cast<std::uint64_t>(commits) * bytes_each, turn.write_bytes));
  turn.watch([&] { wal.session(0).commit({}); });
  wal.log().take_counters();
}

ScratchDatabase::ScratchDatabase(const Context& context, const DatabasePlan& plan)
    : context_(context),
      workload_(plan.workload),
      wal_(database_log(context, plan)),
      tables_(context.workspace.data, fill_relations(context, in_few_files(plan), wal_.log().id()),
              !direct_io_refusal(context.workspace.data)) {
  checkpoint::create_control(context.workspace.data,
                             {.log_id = wal_.log().id(), .relations = shape()});
}

database::Parts ScratchDatabase::parts() {
  return {context_.clock,  wal_.log(), wal_.store(),
          wal_.sessions(), tables_,    writeback_hints_work(context_)};
}

database::Cycle ScratchDatabase::commits_and_checkpoint(double rate, double pages,
                                                        Seconds writing) const {
  const Settings& settings = context_.settings();
  const double seconds = writing.count();
  database::Cycle cycle = database::steady_cycle(
      {.record_bytes = rate * static_cast<double>(workload_.commit_bytes),
       .images = settings.full_page_writes ? pages_hit(rate * seconds, pages) / seconds : 0,
       .checkpointer = database::Writes::of(pages / seconds, 0.5)},
      writing);
  cycle.commits_per_second = rate;
  cycle.clients = workload_.clients;
  cycle.flush_after_bytes = settings.checkpoint_flush_after_bytes;
  return cycle;
}

}  // namespace walprobe::probes
