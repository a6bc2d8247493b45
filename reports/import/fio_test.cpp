// fio times a write's submission, its completion and its sync apart, and the wait for the disk may
// lie in any of them. So a time counts as a synced write's only if it accounts for the job's rate.
#include "reports/import/fio_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/names.hpp"

namespace walprobe::importer {
namespace {

// The share of a job's time that may go unexplained: fio's own work, or a part too small to matter.
constexpr double kSlack = 0.15;

bool uses(const FioOptions& options, std::span<const std::string_view> engines) {
  return std::ranges::count(engines, options.engine.value_or("sync")) > 0;
}

// JSON has a block of zeros for what was not timed.
bool has_samples(const Latency& latency) {
  return latency.mean > 0us || latency.p50 > 0us || latency.p99 > 0us;
}

// O_SYNC does nothing to a store into mapped memory, but with `direct` fio calls msync.
bool syncs_in_write(const FioOptions& options) {
  return options.synced_writes && (options.engine != "mmap" || options.direct == true);
}

bool is_sync_test(const FioJob& job) {
  const FioOptions& options = job.options;
  constexpr auto kWriteNoData =
      names("null", "net", "falloc", "ftruncate", "filecreate", "filestat", "filedelete");
  const bool writes = job.writes_per_second ? *job.writes_per_second > 0 || !job.reads
                                            : !job.reads && options.pattern != "read" &&
                                                  options.pattern != "randread";
  const bool asked = syncs_in_write(options) || options.writes_per_sync > 0U;
  return writes && !uses(options, kWriteNoData) && (asked || !options.writes_per_sync) &&
         (has_samples(job.sync) || (asked && job.writes_per_second));
}

// By default fio gives percentiles of the completion alone. They stand for the whole write unless
// the submission matters.
Latency write_time(const FioJob& job) {
  if (job.write.p99) return job.write;
  const Micros submission = job.submission.mean.value_or(0us);
  const Micros rest = job.completion.mean.value_or(0us) + job.sync.mean.value_or(0us);
  Latency write = submission <= kSlack * rest ? job.completion : Latency{};
  write.mean = job.write.mean.value_or(submission + job.completion.mean.value_or(0us));
  write.max = std::max(write.max, job.write.max);
  return write;
}

// The means add up exactly. Adding the tails takes the slow writes to be those with the slow
// syncs, which is the more demanding reading. The middle of a sum cannot be told from its parts.
Latency added_up(const Latency& write, double writes, const Latency& sync) {
  Latency sum{.count = sync.count};
  for (const auto figure : {&Latency::mean, &Latency::p99, &Latency::p999, &Latency::max}) {
    if (write.*figure && sync.*figure) sum.*figure = *(write.*figure) * writes + *(sync.*figure);
  }
  return sum;
}

// Finds the times that account for the rate, or else gives the reason why none does.
void time_by_rate(const FioJob& job, std::uint64_t jobs, double writes, ImportedFio& test) {
  const double rate = *test.ops_per_second;
  const auto accounts = [&](const Latency& time, std::uint64_t clients) {
    const double busy = Seconds(time.mean.value_or(0us)).count() / static_cast<double>(clients);
    // Text rounds the rate of writes down.
    return busy * (rate + 1 / writes) >= 1 - kSlack && busy * rate <= 1 + kSlack;
  };
  const Latency write = write_time(job);
  const Latency sum = added_up(write, writes, job.sync);
  const bool sum_accounts = accounts(sum, test.clients);
  // A sync that was queued behind its write has the write's time in its own.
  const bool sync_has_all = sum_accounts ? write.p99 <= job.sync.p99.value_or(Micros::max())
                                         : has_samples(job.submission) || !has_samples(write);
  if (syncs_in_write(job.options) && test.clients > jobs && accounts(job.submission, jobs)) {
    test.clients = jobs;  // Each submission waited for the disk, so nothing was queued there.
    test.sync_latency = job.submission;
  } else if (syncs_in_write(job.options) && accounts(write, test.clients)) {
    test.sync_latency = write;
  } else if (sync_has_all && accounts(job.sync, test.clients)) {
    test.sync_latency = job.sync;
  } else if (sum_accounts && has_samples(job.sync)) {
    test.sync_latency = sum;
    if (sum.p99) test.p99_at_least = std::max(write.p99, job.sync.p99);
  } else {
    test.no_latency_because = fmt::format(
        "fio's times of {} a write and {} a sync do not account for its {} writes a second. The "
        "job may have paused, read, or synced less often than the paste shows",
        format_duration(write.mean.value_or(0us)), format_duration(job.sync.mean.value_or(0us)),
        format_number(*job.writes_per_second));
    test.ops_per_second.reset();
    test.write_bytes.reset();
  }
}

ImportedFio test_of(const FioJob& job) {
  const FioOptions& options = job.options;
  constexpr auto kOneAtATime =
      names("sync", "psync", "pvsync", "pvsync2", "vsync", "mmap", "splice");
  const auto count = [](auto option) { return std::clamp<std::uint64_t>(option, 1, 1U << 16U); };
  const std::uint64_t jobs = count(options.jobs.value_or(1));
  const std::uint64_t depth = uses(options, kOneAtATime) ? 1 : count(options.depth.value_or(1));
  const std::uint64_t writes = syncs_in_write(options) ? 1 : options.writes_per_sync.value_or(1);
  ImportedFio test{.clients = jobs * depth, .engine = options.engine, .failed = job.failed};
  if (job.writes_per_second > 0)
    test.ops_per_second = *job.writes_per_second / static_cast<double>(writes);
  if (options.write_bytes && writes < kGiB) test.write_bytes = *options.write_bytes * writes;

  // A sync that is handed to another thread cannot come back sooner than this.
  constexpr Micros kQuickestQueuedSync = 2us;
  const Micros sync = job.sync.mean.value_or(job.sync.p99.value_or(0us));
  if (syncs_in_write(options) ? !has_samples(write_time(job)) : !has_samples(job.sync)) {
    test.no_latency_because =
        "the output has no times that include the sync; fio prints them from version 3.5, and not "
        "with gtod_reduce";
  } else if (!syncs_in_write(options) && has_samples(job.submission) &&
             sync < kQuickestQueuedSync) {
    test.no_latency_because =
        "fio timed only the submission of each sync, " + format_duration(sync);
  } else if (test.ops_per_second && (job.sync.mean || syncs_in_write(options))) {
    time_by_rate(job, jobs, static_cast<double>(writes), test);
  } else if (options.direct == true || syncs_in_write(options) || write_time(job).mean > sync) {
    test.no_latency_because =
        "most of the wait may be in the writes, and too much of the output is missing to tell";
  } else {
    // A buffered write takes next to no time, but only the command shows that it was one.
    test.sync_latency = job.sync;
    test.sync_alone = !options.writes_per_sync;
  }
  // With no times, the rate would be taken for the disk's.
  if (!test.sync_latency && (options.paced == true || job.reads)) test.ops_per_second.reset();
  return test;
}

// Percentiles cannot be added up, so the slowest job's stand for all.
void add_job(const ImportedFio& more, ImportedFio& all) {
  all.clients += more.clients;
  all.failed |= more.failed;
  all.sync_alone |= more.sync_alone;
  all.p99_at_least = std::max(all.p99_at_least, more.p99_at_least);
  all.ops_per_second = all.ops_per_second && more.ops_per_second
                           ? std::optional(*all.ops_per_second + *more.ops_per_second)
                           : std::nullopt;
  if (all.write_bytes != more.write_bytes) all.write_bytes.reset();
  if (!all.sync_latency) return;
  if (!more.sync_latency) {
    all.sync_latency.reset();
    all.no_latency_because = more.no_latency_because;
    return;
  }
  Latency& slowest = *all.sync_latency;
  for (const auto figure :
       {&Latency::mean, &Latency::p50, &Latency::p90, &Latency::p99, &Latency::p999, &Latency::max})
    slowest.*figure = slowest.*figure && (*more.sync_latency).*figure
                          ? std::max(slowest.*figure, (*more.sync_latency).*figure)
                          : std::nullopt;
  if (slowest.count) *slowest.count += more.sync_latency->count.value_or(0);
}

}  // namespace

std::optional<ImportedFio> sync_test_of(const FioRun& run) {
  std::optional<ImportedFio> all;
  for (FioJob job : run) {
    if (!is_sync_test(job)) continue;
    // Without group_reporting, JSON repeats numjobs in each job.
    if (run.size() > 1) job.options.jobs.reset();
    if (all) add_job(test_of(job), *all);
    if (!all) all = test_of(job);
  }
  return all;
}

}  // namespace walprobe::importer
