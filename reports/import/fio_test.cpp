#include "reports/import/fio_test.hpp"

#include <algorithm>

#include "base/names.hpp"

namespace walprobe::importer {
namespace {

// Asynchronous engines only submit a sync, so fio times the submission and not the sync.
bool waits_for_each_call(const FioOptions& options) {
  constexpr auto kWaiting = names("sync", "psync", "pvsync", "pvsync2", "vsync", "mmap");
  return !options.engine || std::ranges::count(kWaiting, *options.engine) > 0;
}

// JSON has a block of zeros for a job that made no sync.
bool has_samples(const Latency& latency) {
  return latency.mean > 0us || latency.p50 > 0us || latency.p99 > 0us;
}

bool is_sync_test(const FioJob& job) {
  const FioOptions& options = job.options;
  const bool writes = job.writes_per_second ? *job.writes_per_second > 0 || !job.reads
                                            : !job.reads && options.pattern != "read" &&
                                                  options.pattern != "randread";
  const bool asked = options.synced_writes || options.writes_per_sync > 0U;
  return writes && options.engine != "null" && (asked || !options.writes_per_sync) &&
         (has_samples(job.sync) || (asked && job.writes_per_second));
}

ImportedFio test_of(const FioJob& job) {
  const FioOptions& options = job.options;
  const std::uint64_t depth = waits_for_each_call(options) ? 1 : options.depth.value_or(1);
  const std::uint64_t writes = options.synced_writes ? 1 : options.writes_per_sync.value_or(1);
  ImportedFio test{.clients = std::clamp<std::uint64_t>(options.jobs.value_or(1), 1, 1U << 16U) *
                              std::clamp<std::uint64_t>(depth, 1, 1U << 16U),
                   .engine = options.engine,
                   .complete = !job.failed};
  if (job.writes_per_second > 0)
    test.ops_per_second = *job.writes_per_second / static_cast<double>(writes);
  if (options.write_bytes && writes < kGiB) test.write_bytes = *options.write_bytes * writes;
  if (options.synced_writes && has_samples(job.write)) {
    test.sync_latency = job.write;
  } else if (!waits_for_each_call(options)) {
    test.no_latency_because =
        "with the " + *options.engine + " engine, fio times only the submission of a sync";
  } else if (has_samples(job.sync)) {
    test.sync_latency = job.sync;
  } else {
    test.no_latency_because =
        "the output has no sync latency section (added in fio 3.5), and its write latencies "
        "exclude the sync";
  }
  // If that many syncs could not fit in the time, the job synced only every few writes and the
  // paste does not say so. The rate of syncs is then unknown.
  if (test.sync_latency && test.sync_latency->mean && test.ops_per_second &&
      *test.ops_per_second * Seconds(*test.sync_latency->mean).count() >
          1.3 * static_cast<double>(test.clients)) {
    test.ops_per_second.reset();
    test.write_bytes.reset();
  }
  return test;
}

// Percentiles cannot be added up, so the slowest job's stand for all.
void add_job(const ImportedFio& more, ImportedFio& all) {
  all.clients += more.clients;
  all.complete &= more.complete;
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
    slowest.*figure = std::max(slowest.*figure, (*more.sync_latency).*figure);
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
