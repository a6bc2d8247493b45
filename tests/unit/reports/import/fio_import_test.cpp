#include <fmt/format.h>

#include "reports/advice/fleet/summarize.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/advice/gate/compare.hpp"
#include "reports/advice/imports/imported.hpp"
#include "reports/import/import.hpp"
#include "reports/json/report_json.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/input_variants.hpp"

namespace walprobe::testing {
namespace {

const std::string kFioSyncBlock = R"(  fsync/fdatasync/sync_file_range:
    sync (usec): min=310, max=20500, avg=470.50, stdev=90.10
    sync percentiles (nsec):
     |  1.00th=[312000], 50.00th=[390000], 90.00th=[450000],
     | 99.00th=[2090000], 99.90th=[9000000],
     | 99.99th=[20500000]
)";

std::string fio_job(const std::string& engine = "sync", int group = 0) {
  return fmt::format(
      R"(wal: (g={1}): rw=write, bs=(R) 512B-512B, (W) 16.0KiB-16.0KiB, (T) 512B-512B, ioengine={0}, iodepth=1
fio-3.30
wal: (groupid={1}, jobs=1): err= 0: pid=7: Mon Mar  2 10:00:00 2026
  write: IOPS=2.05k, BW=32.0MiB/s (33.6MB/s)(320MiB/10001msec); 0 zone resets
    clat (nsec): min=2000, max=209k, avg=9000.25, stdev=10.00
     lat (usec): min=2, max=209, avg=9.10, stdev=1.00
    clat percentiles (usec):
     |  1.00th=[    2], 50.00th=[    8], 99.00th=[   30]
   bw (  KiB/s): min=30000, max=34000, per=100.00%, avg=32800.00, stdev=9.00, samples=20
   iops        : min= 1900, max= 2100, avg=2050.00, stdev= 9.00, samples=20
  lat (usec)   : 4=20.00%, 10=60.00%
)",
      engine, group);
}

const std::string kOldFioJob = R"(t: (g=0): rw=write, bs=4K-4K/4K-4K/4K-4K, ioengine=sync, iodepth=1
t: (groupid=0, jobs=1): err= 0: pid=7: Mon Mar  2 10:00:00 2016
  write: io=8000KB, bw=819200B/s, iops=200, runt= 10000msec
    clat (msec): min=2, max=20, avg= 4.90, stdev= 0.50
Run status group 0 (all jobs):
  WRITE: io=8000KB, aggrb=800KB/s, minb=800KB/s, maxb=800KB/s, mint=10000msec, maxt=10000msec
)";

ImportedFio fio_test(const std::string& text, std::optional<std::uint64_t> run = {}) {
  return std::get<ImportedFio>(importer::read_paste(text, "f.txt", {.run = run}));
}
Report fio_report(const std::string& text) {
  return advice::report_of_fio(fio_test(text), {.source = "f.txt"});
}

TEST_CASE("fio's figures are read in their own units", "[fio]") {
  const ImportedFio test = fio_test(fio_job() + kFioSyncBlock);
  CHECK(test.ops_per_second.value() == Approx(2050));
  CHECK(test.write_bytes == 16 * kKiB);
  const Latency& sync = test.sync_latency.value();
  CHECK(std::tuple(sync.mean, sync.p50, sync.p99, sync.max) ==
        std::tuple(Micros(470.5), 390us, 2090us, 20500us));
  CHECK(fio_test(kFioSyncBlock).sync_latency.value().p99 == 2090us);
  CHECK_FALSE(fio_test(kFioSyncBlock).ops_per_second);
}

TEST_CASE("pasted fio output reads the same", "[fio]") {
  const std::string plain = fio_job() + kFioSyncBlock;
  const std::string expected = report_json(fio_report(plain));
  for (const auto& [kind, text] : std::vector<std::pair<const char*, std::string>>{
           {"quoted", replaced(plain, "\n", "\n> > ")},
           {"HTML", replaced(replaced(plain, " ", "&nbsp;"), "\n", "<br>\n")},
           {"Markdown",
            replaced(replaced(replaced(replaced(plain, "_", "\\_"), "[", "\\["), "]", "\\]"), "|",
                     "\\|")},
           {"collapsed", join(words(plain), " ")},
           {"a word a line", join(words(plain), "\n")},
           {"quoted-printable",
            replaced(replaced(replaced(plain, "=", "=3D"), "  ", "=20 "), "2090", "20=\n90")},
           {"PowerShell", as_utf16(replaced(plain, "\n", "\r\n"))},
           {"a CI log", replaced(plain, "\n", "\n2026-01-01T10:00:01Z ")},
           {"ansible -v", replaced(plain, "\n", "\\n") + "\", \"stdout_lines\": [\"" +
                              replaced(plain, "\n", "\", \"")}}) {
    INFO(kind);
    CHECK((report_json(fio_report(text)) == expected));
  }
}

TEST_CASE("fio's output cut at any byte gives true figures or a refusal", "[fio]") {
  const std::string plain = fio_job() + kFioSyncBlock;
  int read = 0;
  for (std::size_t size = 0; size < plain.size(); ++size) {
    usage_error_of([&] {
      const ImportedFio test = fio_test(plain.substr(0, size));
      CHECK(test.sync_latency.value().p99.value_or(2090us) == 2090us);
      CHECK(test.sync_latency.value().mean == Micros(470.5));
      ++read;
    });
  }
  CHECK(read > 100);
}

TEST_CASE("how a job synced decides what its times mean", "[fio]") {
  CHECK(fio_test("fio --direct=1 --sync=1 --name=t\n" + kOldFioJob)
            .sync_latency.value()
            .mean.value()
            .count() == Approx(4900));
  const ImportedFio old = fio_test("fio --name=perf --fdatasync=1\n" + kOldFioJob);
  CHECK(std::tuple(old.ops_per_second, old.write_bytes, old.sync_latency.has_value()) ==
        std::tuple(200, 4096U, false));
  CHECK(fio_test("fio --fsync=8\n" + kOldFioJob).ops_per_second == 25);
  CHECK_FALSE(fio_test(replaced(fio_job(), "2.05k", "20.5k") + kFioSyncBlock).ops_per_second);
  for (const std::string& other :
       {kOldFioJob, "fio --end_fsync=1 --ioengine=sync --fsync=0\n" + kOldFioJob,
        replaced(fio_job(), "write:", "read:"), "fio --sync=1\n" + fio_job("mmap"),
        fio_job("falloc") + kFioSyncBlock,
        "fio --sync_file_range=write:8\n" + fio_job() + kFioSyncBlock})
    CHECK(contains(usage_error_of([&] { fio_test(other); }), "no sync test"));
  CHECK(fio_report("fio --sync=1\n" +
                   replaced(replaced(kOldFioJob, "(msec)", "(usec)"), "=200,", "=200K,"))
            .durability.verdict == Verdict::suspect);
}

// Means in microseconds. Each p99 is twice its mean.
struct FioTimes {
  const char* options;
  int rate;
  double submission;
  double completion;
  double sync;
};

std::string fio_text(const FioTimes& job) {
  const auto block = [](const char* part, double mean, bool percentiles) {
    if (mean == 0) return std::string();
    return fmt::format("  {} (usec): min=0, max={}, avg={}, stdev=1\n", part, 3 * mean, mean) +
           (percentiles ? fmt::format("  {} percentiles (usec):\n | 50.00th=[{}], 99.00th=[{}]\n",
                                      part, mean, 2 * mean)
                        : "");
  };
  return fmt::format("fio {}\nj: (groupid=0, jobs=1): err= 0:\n write: IOPS={}, BW=1KiB/s\n",
                     job.options, job.rate) +
         block("slat", job.submission, false) + block("clat", job.completion, true) +
         block("lat", job.submission + job.completion, false) + block("sync", job.sync, true);
}

TEST_CASE("a synced write's time is the one that accounts for the job's rate", "[fio]") {
  const auto [where, job, mean, p99] = GENERATE(table<std::string, FioTimes, double, double>({
      {"sync", {"--fdatasync=1", 119, 0, 40, 8300}, 8300, 16600},
      {"sync, unknown command", {"", 119, 0, 40, 8300}, 8300, 16600},
      {"queued sync", {"--ioengine=io_uring --fsync=1", 119, 30, 70, 8250}, 8250, 16500},
      {"sync queued behind its write", {"--ioengine=libaio", 119, 50, 7000, 8300}, 8300, 16600},
      {"direct write", {"--direct=1 --fdatasync=1", 119, 0, 8250, 90}, 8340, 16680},
      {"both", {"--ioengine=posixaio --fsync=1", 33, 0, 10000, 20000}, 30000, 60000},
      {"four writes and a sync", {"--fsync=4", 400, 0, 2000, 2000}, 10000, 20000},
      {"O_SYNC write", {"--sync=1", 52, 0, 19000, 0}, 19000, 38000},
      {"submission", {"--ioengine=libaio --sync=1", 52, 19000, 12, 0}, 19012, 0},
      {"submission, deep", {"--ioengine=libaio --iodepth=8 --sync=1", 52, 19e3, 133e3, 0}, 19e3, 0},
      {"a rate rounded down by half", {"--sync=1", 1, 0, 510e3, 0}, 510e3, 1020e3},
  }));
  CAPTURE(where);
  const Report report = fio_report(fio_text(job));
  const Latency& time = report.probes.fio->imported->sync_latency.value();
  CHECK(time.mean.value().count() == Approx(mean));
  CHECK(time.p99.value_or(0us).count() == Approx(p99));
  CHECK(report.sync_range.value().sync_time.count() == Approx(mean));
  CHECK((finding_of(report, "import_no_sync_latency") != nullptr) == (p99 == 0));
  CHECK_FALSE(advice::check(report, advice::etcd_policy()).passed);
}

TEST_CASE("a quick sync is not said to show that a cache is protected", "[fio]") {
  const Report report = fio_report(fio_text({"--sync=1", 5000, 0, 195, 0}));
  CHECK(report.sync_range.value().summary == "usual for a cache (safe or not)");
  CHECK(report.sync_range->usual_for == std::vector<std::string>{"a protected cache"});
}

TEST_CASE("a p99 that was added up says so, and a slow tail of the writes is in it", "[fio]") {
  const Report report = fio_report(replaced(fio_job(), "[   30]", "[30000]") + kFioSyncBlock);
  const ImportedFio& test = report.probes.fio->imported.value();
  CHECK(std::tuple(test.sync_latency.value().p99, test.p99_at_least) == std::tuple(32090us, 30ms));
  CHECK(finding_of(report, "import_times_added") != nullptr);
}

TEST_CASE("times that do not account for the rate give no figure, and the reason", "[fio]") {
  const auto [text, reason, rate] = GENERATE(table<std::string, std::string, double>({
      {fio_text({"--ioengine=libaio --fsync=1", 91, 13, 10900, 0.75}), "only the submission", 91},
      {fio_text({"--fsync=1 --rate_iops=100", 100, 0, 10, 90}), "do not account", 0},
      {fio_text({"", 800, 0, 1100, 1200}), "do not account", 0},
      {"fio --fsync=1 --thinktime=5ms\n" + kOldFioJob, "version 3.5", 0},
      {"fio --direct=1 --fsync=1\n" + kFioSyncBlock, "output is missing", 0},
  }));
  CAPTURE(text);
  const Report report = fio_report(text);
  const ImportedFio& test = report.probes.fio->imported.value();
  CHECK_FALSE(test.sync_latency);
  CHECK(contains(test.no_latency_because.value(), reason));
  CHECK(test.ops_per_second.value_or(0) == rate);
  CHECK(report.sync_range.has_value() == (rate > 0));
}

TEST_CASE("the times of the sync alone pass a gate only with their command", "[fio]") {
  const auto passes = [](const std::string& text) {
    return advice::check(fio_report(text), advice::etcd_policy()).passed;
  };
  CHECK_FALSE(passes(kFioSyncBlock));
  CHECK(passes("fio --fdatasync=1\n" + kFioSyncBlock));
}

TEST_CASE("the summaries of fio's wrappers are named, and do not hide a sync test", "[fio]") {
  const auto [tool, text] = GENERATE(table<std::string, std::string>({
      {"kubestr",
       "JobName: w\n  blocksize=4K iodepth=64 rw=randwrite\nwrite:\n"
       "  IOPS=700.250000 BW(KiB/s)=2801\n  iops: min=600 max=800 avg=701.5\n"},
      {"kbench", "IOPS (Read/Write)\n  Random:  9,000 / 2,000\n  Sequential:  9,500 / 4,000\n"},
      {"dbench", "Random Read/Write IOPS: 9000/2000. BW: 100MiB/s / 50MiB/s\n"},
  }));
  const std::string& paste = text;
  CHECK(contains(usage_error_of([&] { fio_test(paste); }), tool + "'s output, which has no sync"));
  CHECK(fio_test(paste + fio_job() + kFioSyncBlock).sync_latency.value().p99 == 2090us);
}

TEST_CASE("fio's jobs add up if they ran together, and are runs if they did not", "[fio]") {
  const std::string slower = replaced(kFioSyncBlock, "2090000", "3000000");
  const std::string second = fio_job().substr(fio_job().find("wal: (groupid")) + slower;
  const std::string first = fio_job() + kFioSyncBlock;
  const ImportedFio both = fio_test(first + second);
  CHECK(both.ops_per_second.value() == Approx(4100));
  CHECK(std::tuple(both.clients, both.sync_latency.value().p99) == std::tuple(2U, 3ms));
  for (const std::string& later :
       {fio_job() + slower, replaced(second, "groupid=0", "groupid=1"), slower}) {
    CHECK(contains(usage_error_of([&] { fio_test(first + later); }), "--run"));
    CHECK(fio_test(first + later, 2).sync_latency.value().p99 == 3ms);
  }
}

TEST_CASE("JSON with its middle cut out gives only what it still shows", "[fio]") {
  const ImportedFio test = fio_test(
      R"({"fio version": "fio-3.30", "global options": {"ioengine": "sync", "fdatasync": "1", "bs": "2300"},
      "jobs": [{"groupid": 0, "write": {"io_bytes": 5, ... "iops": 77.0, "percentile": {"99.000000": 5}}}]}
      INFO: 99th percentile of fsync is 12500000 ns)");
  CHECK(std::tuple(test.write_bytes, test.ops_per_second, test.sync_latency.value().p99) ==
        std::tuple(2300U, std::optional<double>(), 12500us));
}

TEST_CASE("an import of fio can be checked, compared and summarized, and names no method",
          "[fio]") {
  const Report quick = fio_report(fio_job() + kFioSyncBlock);
  const Report slow =
      fio_report(replaced(fio_job(), "2.05k", "500") +
                 replaced(replaced(kFioSyncBlock, "470.50", "1980.00"), "2090000", "10100000"));
  CHECK_FALSE(quick.recommendation.wal_sync_method);
  CHECK(advice::check(quick, advice::etcd_policy()).passed);
  CHECK_FALSE(advice::check(slow, advice::etcd_policy()).passed);
  CHECK(slow.sync_range.value().meets_etcd == false);
  CHECK_FALSE(advice::compare(quick, slow).passed);
  CHECK(advice::compare(quick, quick).passed);
  CHECK(advice::member_of(slow, {}, "f").p99 == 10100us);
}

}  // namespace

}  // namespace walprobe::testing
