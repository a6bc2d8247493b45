#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "reports/advice/capture/captured.hpp"
#include "reports/advice/capture/workload_advice.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "workload/fit.hpp"

namespace walprobe::testing {
namespace {

bool has_finding(const WorkloadFile& file, std::string_view code) {
  return std::ranges::count(file.findings, code, &Finding::code) > 0;
}

// One every 10 s for 20 minutes. It writes 100 commits a second, and 400 from minute 10 to 15; each
// has 4 kB of WAL and a quarter of a page. Ten times as many only read.
std::vector<ServerSample> busy_server() {
  std::vector<ServerSample> samples;
  double commits = 0;
  for (int second = 0; second <= 1200; second += 10) {
    commits += second > 600 && second <= 900 ? 4000 : 1000;
    samples.push_back({.time = Seconds(second),
                       .major = 16,
                       .connections = 12,
                       .transaction_ids = commits,
                       .commits = 11 * commits,
                       .wal_position = 4000 * commits,
                       .wal_bytes = 4000 * commits,
                       .checkpoint_writes = commits / 4,
                       .checkpoint_started = Seconds(second - second % 300),
                       .redo_position = second - second % 300});
  }
  return samples;
}

void move_to_host(ServerSample& sample) {
  sample.own_bytes_read = sample.own_bytes_written = sample.device_reads =
      sample.device_bytes_read = sample.device_writes = sample.device_bytes_written = 0;
}

TEST_CASE("the busiest checkpoint interval is the peak, and only commits that write count",
          "[capture]") {
  const WorkloadFile file = advice::workload_of(busy_server(), {}, 0);
  CHECK(file.peak.commits == 400);
  CHECK(file.peak.wal_bytes == 1.6e6);
  CHECK(file.peak.page_writes == 100);
  CHECK(file.mean->commits == 175);
  CHECK(file.clients == 12U);
  CHECK(file.findings.empty());
}

TEST_CASE("a reset of the statistics leaves a gap, not a false figure", "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  for (ServerSample& sample : std::span(samples).subspan(20)) {
    sample.era = "later";
    sample.commits -= 200'000;
    *sample.wal_bytes -= 7e7;
  }
  const WorkloadFile file = advice::workload_of(samples, {}, 0);
  CHECK(file.peak.wal_bytes == 1.6e6);
  CHECK(file.observed == 1190s);
  CHECK(has_finding(file, "capture_gaps"));
}

TEST_CASE("before version 16, a table's growth is counted once, however late it is reported",
          "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  samples.resize(31);
  for (ServerSample& sample : samples) {
    sample.major = 15;
    sample.images = 0;
    sample.backend_writes = sample.checkpoint_writes + (sample.time > 0s ? 7500 : 0);
  }
  CHECK(advice::workload_of(samples, {}, 0).peak.page_writes == 25);
}

TEST_CASE("a capture says what makes its figures less than they seem", "[capture]") {
  const std::vector<ServerSample> samples = busy_server();
  const WorkloadFile file =
      advice::workload_of(std::span(samples).subspan(1, 10),
                          {{"synchronous_commit", "off"}, {"full_page_writes", "off"}}, 0);
  for (const char* code : {"no_whole_checkpoint", "asynchronous_commits", "no_page_images"})
    CHECK(has_finding(file, code));
}

TEST_CASE("max_wal_size holds an interval's WAL by the server's arithmetic, and is never lowered",
          "[capture]") {
  // 1.6 MB a second for 300 s, a quarter more, times 1.9, is 1.06 GiB.
  const auto advised = [](const char* current) {
    return advice::workload_of(busy_server(), {{"max_wal_size", current}}, 0).settings.at(0);
  };
  CHECK(advised("1GB").value == "2GB");
  CHECK(advised("1GB").needs == Activation::reload);
  CHECK(advised("8GB").value == "8GB");
}

TEST_CASE("a statement that ends in a capture brings no false peak with it", "[capture]") {
  // A COPY of 1 MB a second, which had run for long before.
  std::vector<ServerSample> samples = busy_server();
  samples.resize(31);
  for (ServerSample& sample : samples) {
    sample.wal_position += 1e6 * sample.time.count();
    if (sample.time < 290s) continue;
    *sample.wal_bytes += 3e9;
    sample.backend_writes = 3e9 / kPageBytes;
  }
  const WorkloadRates peak = advice::workload_of(samples, {}, 0).peak;
  CHECK(peak.wal_bytes.value() == Approx(1.4e6));
  CHECK(peak.backend_writes.value() == Approx(1e6 / kPageBytes).epsilon(0.4));

  samples.resize(29);
  const WorkloadFile unfinished = advice::workload_of(samples, {}, 0);
  CHECK(unfinished.peak.wal_bytes.value() == Approx(1.4e6));
  CHECK(unfinished.peak.backend_writes.value() == Approx(1e6 / kPageBytes));
  CHECK(has_finding(unfinished, "work_unreported"));
}

TEST_CASE("the padding of segments that archive_timeout cuts short is not counted as WAL",
          "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  for (ServerSample& sample : samples) sample.wal_position += 2e5 * sample.time.count();
  CHECK(advice::workload_of(samples, {{"archive_timeout", "1min"}}, 0).peak.wal_bytes == 1.6e6);
}

TEST_CASE("savepoints are not counted as commits", "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  for (ServerSample& sample : samples) {
    sample.wal_flushes = 20 * sample.time.count();
    sample.transaction_ids = 220 * sample.time.count();
    sample.active_milliseconds = 100 * sample.time.count();
  }
  const WorkloadFile file = advice::workload_of(samples, {}, 0);
  CHECK(file.peak.commits.value() == Approx(20).epsilon(0.15));
  CHECK(has_finding(file, "commits_uncertain"));
  // Commits that share their syncs are many sessions at work.
  for (ServerSample& sample : samples) sample.active_milliseconds = 12'000 * sample.time.count();
  CHECK(advice::workload_of(samples, {}, 0).peak.commits == 220);
}

TEST_CASE("reads are the disk's own on its host, and a range from another host", "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  for (ServerSample& sample : samples)
    sample.reads = sample.allocations = 176 * sample.time.count();
  const WorkloadFile afar = advice::workload_of(samples, {}, 0);
  CHECK((afar.peak.page_reads == 176 && afar.peak.least_page_reads == 0));
  CHECK(has_finding(afar, "reads_may_be_cached"));
  const Settings settings = workload::settings_of(afar);
  CHECK(workload::fit(afar, settings).page_reads_per_second == 176);
  CHECK(workload::fit(afar, settings, workload::Assumption::less_demanding).page_reads_per_second ==
        0);

  for (ServerSample& sample : samples) {
    move_to_host(sample);
    sample.device_reads = 26 * sample.time.count();
    sample.own_bytes_read = sample.device_bytes_read = *sample.device_reads * kPageBytes;
  }
  const WorkloadFile on_host = advice::workload_of(samples, {}, 0);
  CHECK(on_host.peak.page_reads == 26);
  CHECK_FALSE(has_finding(on_host, "reads_may_be_cached"));
}

TEST_CASE("from another host a scan counts in full, in requests of the readahead size",
          "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  for (ServerSample& sample : samples) {
    sample.reads = 500.0 * kMiB / kPageBytes * sample.time.count();
    sample.read_milliseconds = 100 * sample.time.count();
  }
  const WorkloadFile file =
      advice::workload_of(samples, {{"track_io_timing", GENERATE("on", "off")}}, 0);
  CHECK(file.peak.page_reads.value() == Approx(4000));
  CHECK(file.peak.read_bytes.value() == Approx(500 * kMiB));
  CHECK(has_finding(file, "reads_may_be_cached"));
}

TEST_CASE("a neighbour's reads and writes are left out of a capture, which says so", "[capture]") {
  // Beside one long INSERT of 100 pages a second.
  const auto capture_beside = [](double neighbour) {
    std::vector<ServerSample> samples = busy_server();
    samples.resize(31);
    for (ServerSample& sample : samples) {
      const double time = sample.time.count();
      move_to_host(sample);
      sample.wal_flushes = sample.transaction_ids;
      sample.wal_position += 8e5 * time;
      sample.data_bytes = 100 * kPageBytes * time;
      sample.own_bytes_written =
          sample.wal_position +
          kPageBytes * (*sample.wal_flushes + sample.checkpoint_writes + 100 * time);
      sample.device_reads = neighbour * time;
      sample.device_bytes_read = kPageBytes * neighbour * time;
      sample.device_writes =
          *sample.wal_flushes + sample.checkpoint_writes + (4 + neighbour) * time;
      sample.device_bytes_written = *sample.own_bytes_written + *sample.device_bytes_read;
    }
    return advice::workload_of(samples, {}, 0);
  };
  const WorkloadFile alone = capture_beside(0);
  const WorkloadFile shared = capture_beside(300);
  CHECK(shared.peak.page_reads == 0);
  CHECK(shared.peak.page_writes.value() == Approx(alone.peak.page_writes.value()).margin(1));
  CHECK((has_finding(shared, "others_left_out") && !has_finding(alone, "others_left_out")));
}

TEST_CASE("a manual checkpoint does not make a short capture a whole interval", "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  samples.resize(3);
  samples.back().checkpoint_started = 12s;
  samples.back().redo_position = 1e6;
  CHECK(has_finding(advice::workload_of(samples, {}, 0), "no_whole_checkpoint"));
}

TEST_CASE("the kernel's counters show which pages are neighbours", "[capture]") {
  // The checkpointer's pages go in pairs. Every half minute 9,600 others go in 300 writes.
  std::vector<ServerSample> samples = busy_server();
  samples.resize(31);
  for (ServerSample& sample : samples) {
    move_to_host(sample);
    const double bursts = std::floor(sample.time / 30s);
    sample.wal_flushes = sample.transaction_ids;
    sample.device_writes = *sample.wal_flushes + sample.checkpoint_writes / 2 + 300 * bursts;
    sample.own_bytes_written = sample.device_bytes_written =
        sample.wal_position +
        kPageBytes * (*sample.wal_flushes + sample.checkpoint_writes + 9600 * bursts);
  }
  const WorkloadFile file = advice::workload_of(samples, {}, 0);
  CHECK(file.steady_neighbours.value() == Approx(0.5));
  CHECK(file.burst_neighbours.value() == Approx(31.0 / 32));
}

TEST_CASE("the fall of images after a checkpoint begins is captured, whatever the load does",
          "[capture]") {
  std::vector<ServerSample> samples = busy_server();
  double images = 0;
  for (double last = 0; ServerSample & sample : samples) {
    const bool early = std::fmod(sample.time.count() + 299, 300) < 25;
    images +=
        (early ? 1 : 0.1) * (sample.transaction_ids - std::exchange(last, sample.transaction_ids));
    sample.images = images;
    sample.wal_records = 5 * sample.transaction_ids;
  }
  const std::vector<double> curve = advice::workload_of(samples, {}, 0).image_curve;
  REQUIRE(curve.size() == 10);
  CHECK(curve.front() > 4 * curve[5]);
  CHECK(curve[5] == Approx(40));
}

}  // namespace

}  // namespace walprobe::testing
