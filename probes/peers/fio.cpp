// The `fio` probe: does an independent tool get the same figures for the same system calls?
#include <fmt/core.h>

#include <algorithm>

#include "os/files/posix_file.hpp"
#include "os/host.hpp"
#include "os/processes/process.hpp"
#include "os/processes/programs.hpp"
#include "probes/peers/fio_output.hpp"
#include "probes/probe.hpp"
#include "wal/synced_writes.hpp"

namespace walprobe::probes {
namespace {

constexpr const char* kFioFile = "walprobe-fio.dat";
constexpr const char* kFioJobFile = "walprobe.fio";
constexpr unsigned kFioRounds = 8;
constexpr Nanos kFioStartUp = 350ms;

// The job also runs on its own: where the file is missing, `overwrite` makes fio write it once
// first.
std::string fio_job(std::uint64_t file_bytes, Nanos runtime) {
  return fmt::format(
      "[wal-sync]\nfilename={}\nsize={}\nbs={}\nrw=write\nioengine=psync\nfdatasync=1\n"
      "overwrite=1\nfallocate=none\ninvalidate=0\nfadvise_hint=0\nrefill_buffers=1\nthread=1\ndisk_"
      "util=0\n"
      "time_based=1\nruntime={}ms\n",
      kFioFile, file_bytes, kPageBytes, runtime / 1ms);
}

// One page after another from the start of the file, each followed by fdatasync.
void time_own_writes(const Context& context, std::uint64_t file_bytes, experiment::Turn& turn) {
  wal::Segment file(context.workspace.wal, kFioFile, wal::policy_of(SyncMethod::fdatasync));
  wal::SyncedWrites writes(file_bytes, os::fresh_seed());
  turn.flat_out({}, [&](unsigned) { writes.write_and_sync(file, {}); });
}

Nanos fio_turn(const Context& context, std::uint64_t file_bytes) {
  const double pages_per_second =
      *context.experiment(1, {.time = context.share(0.01), .rounds = 1})
           .run([&](experiment::Turn& turn) { time_own_writes(context, file_bytes, turn); })
           .front()
           .rate.per_second;
  const Seconds affordable(static_cast<double>(context.write_limit_bytes) / kPageBytes /
                           pages_per_second);
  const Nanos available = context.left() - kFioRounds * kFioStartUp;
  return std::max<Nanos>(std::min(available, to_nanos(affordable * 0.8)) / (2 * kFioRounds), 100ms);
}

// fio times the write and the sync separately. The write only goes to memory and varies little, so
// its median is added to the sync's percentile.
std::optional<Micros> write_plus_sync(const FioOutput& all, double fraction) {
  const auto write = all.writes.percentile(0.5);
  const auto sync = all.syncs.percentile(fraction);
  return write && sync ? std::optional(*write + *sync) : std::nullopt;
}

}  // namespace

std::optional<std::string> missing_for(const RunOptions& /*options*/, Ask<FioResult>) {
  if (os::find_program("fio")) return std::nullopt;
  return "fio is not on PATH; install it (apt install fio, or dnf install fio)";
}

FioResult measure(const Context& context, Ask<FioResult>) {
  auto& directory = dynamic_cast<os::PosixDirectory&>(context.workspace.wal);
  const std::uint64_t file_bytes =
      std::min(16 * kMiB, context.workspace.space_bytes / 2 / kPageBytes * kPageBytes);
  wal::create_segment(directory, kFioFile, file_bytes, wal::Fill::noise);
  const Nanos turn_time = fio_turn(context, file_bytes);
  const std::string job = fio_job(file_bytes, turn_time);
  os::PosixFile job_file = directory.open_file(kFioJobFile, {.access = os::Access::create});
  job_file.write_at(0, std::as_bytes(std::span(job)));
  job_file.sync();
  const os::Launch fio{{os::find_program("fio").value(), "--output-format=json+", kFioJobFile},
                       directory.path()};

  FioOutput all;
  const auto take_turn = [&](experiment::Turn& turn) {
    if (turn.candidate == 0) return time_own_writes(context, file_bytes, turn);
    const FioOutput theirs =
        parse_fio_output(os::output_of(fio, turn_time + 5s + context.options().stall_timeout));
    const std::uint64_t writes = theirs.writes.count();
    os::count_bytes_written(writes * kPageBytes);
    if (!turn.counts()) return;
    turn.record({.operations = writes,
                 .measured = Seconds(static_cast<double>(writes) /
                                     std::max(theirs.operations_per_second, 1e-9))});
    all.version = theirs.version;
    all.writes.merge(theirs.writes);
    all.syncs.merge(theirs.syncs);
  };
  const auto results = context
                           .experiment(2, {.time = context.left() + turn_time,
                                           .rounds = kFioRounds,
                                           .least_rounds = 1,
                                           .turn_time = turn_time})
                           .run(take_turn);
  return {.fio_version = all.version,
          .job = job,
          .own = {results[0].rate, results[0].latency.p50, results[0].latency.p99},
          .fio = {results[1].rate, write_plus_sync(all, 0.5), write_plus_sync(all, 0.99)}};
}

}  // namespace walprobe::probes
