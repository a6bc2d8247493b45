// The `fio` probe: does an independent tool get the same figures for the same system calls?
#include <fmt/core.h>

#include <algorithm>

#include "os/host.hpp"
#include "os/process.hpp"
#include "os/programs.hpp"
#include "probes/fio_output.hpp"
#include "probes/probe.hpp"
#include "workload/synced_writes.hpp"
#include "workload/timing_loop.hpp"

namespace walprobe::probes {
namespace {

constexpr const char* kFioFile = "walprobe-fio.dat";
constexpr const char* kFioJobFile = "walprobe.fio";
constexpr unsigned kFioRounds = 8;
constexpr Nanos kFioStartUp = 350ms;

// Complete in itself: where the file is missing, `overwrite` makes fio write it once first.
std::string fio_job(std::uint64_t file_bytes, Nanos runtime) {
  return fmt::format(
      "[wal-sync]\nfilename={}\nsize={}\nbs={}\nrw=write\nioengine=psync\nfdatasync=1\n"
      "overwrite=1\nfallocate=none\ninvalidate=0\nfadvise_hint=0\nrefill_buffers=1\nthread=1\ndisk_"
      "util=0\n"
      "time_based=1\nruntime={}ms\n",
      kFioFile, file_bytes, kPageBytes, runtime / 1ms);
}

// One page after another from the start of the file, each followed by fdatasync.
workload::ClosedResult time_own_writes(const Context& context, std::uint64_t file_bytes,
                                       Nanos time) {
  wal::Segment file(context.workspace.wal, kFioFile, wal::policy_of(SyncMethod::fdatasync));
  workload::SyncedWrites writes(file_bytes, os::fresh_seed());
  return workload::run_closed(context.clock, {.duration = time}, {},
                              [&](unsigned) { writes.write_and_sync(file, {}); });
}

Nanos fio_turn(const Context& context, std::uint64_t file_bytes) {
  const double pages_per_second =
      time_own_writes(context, file_bytes, context.budget / 100).per_second;
  const Seconds affordable(static_cast<double>(context.write_limit_bytes) / kPageBytes /
                           pages_per_second);
  const Nanos available = context.deadline - context.clock.now() - kFioRounds * kFioStartUp;
  return std::max<Nanos>(std::min(available, to_nanos(affordable * 0.8)) / (2 * kFioRounds), 100ms);
}

// fio times the two calls apart. The write goes to memory and varies little beside the sync.
std::optional<Micros> write_plus_sync(const FioOutput& all, double fraction) {
  const auto write = all.writes.percentile(0.5);
  const auto sync = all.syncs.percentile(fraction);
  return write && sync ? std::optional(*write + *sync) : std::nullopt;
}

}  // namespace

std::optional<std::string> fio_missing(const RunOptions& /*options*/) {
  if (os::find_program("fio")) return std::nullopt;
  return "fio is not on PATH; install it (apt install fio, or dnf install fio)";
}

FioResult probe_fio(const Context& context) {
  os::PosixDirectory& directory = context.workspace.wal;
  const std::uint64_t file_bytes =
      std::min(16 * kMiB, context.workspace.space_bytes / 2 / kPageBytes * kPageBytes);
  wal::create_segment(directory, kFioFile, file_bytes, wal::Fill::noise);
  const Nanos turn = fio_turn(context, file_bytes);
  const std::string job = fio_job(file_bytes, turn);
  os::PosixFile job_file = directory.open_file(kFioJobFile, {.access = os::Access::create});
  job_file.write_at(0, std::as_bytes(std::span(job)));
  job_file.sync();
  const os::Launch fio{{os::find_program("fio").value(), "--output-format=json+", kFioJobFile},
                       directory.path()};

  std::vector<double> own_rounds;
  std::vector<double> fio_rounds;
  stats::Histogram own_latency;
  FioOutput all;
  const Nanos started = context.clock.now();
  for (unsigned round = 1; round <= kFioRounds; ++round) {
    const workload::ClosedResult own = time_own_writes(context, file_bytes, turn);
    own_rounds.push_back(own.per_second);
    own_latency.merge(own.latency);
    const FioOutput theirs =
        parse_fio_output(os::output_of(fio, turn + 5s + context.options().stall_timeout));
    fio_rounds.push_back(theirs.operations_per_second);
    all.version = theirs.version;
    all.writes.merge(theirs.writes);
    all.syncs.merge(theirs.syncs);
    os::count_bytes_written(theirs.writes.count() * kPageBytes);
    const Nanos now = context.clock.now();
    if (now + (now - started) / round > context.deadline + turn) break;
  }
  return {.fio_version = all.version,
          .job = job,
          .own = {rate_of(own_rounds), own_latency.percentile(0.5), own_latency.percentile(0.99)},
          .fio = {rate_of(fio_rounds), write_plus_sync(all, 0.5), write_plus_sync(all, 0.99)}};
}

}  // namespace walprobe::probes
