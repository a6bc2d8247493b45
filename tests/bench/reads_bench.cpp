// The `reads` probe against fio, and its advice against a real server.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "stats/interval.hpp"
#include "tests/lab/real_server.hpp"
#include "tests/lab/require.hpp"
#include "tests/lab/scan_server.hpp"
#include "tests/support/bench.hpp"
#include "tests/support/read_curves.hpp"

namespace walprobe::testing {
namespace {

struct ReadDisk {
  std::string name;
  lab::Model model;

  bool is_platter() const { return model.rpm > 0; }
};

std::vector<ReadDisk> read_disks() {
  lab::Model distant = volume_of_iops(12'000);
  distant.latency = 1500us;
  distant.bytes_per_second = 250 * kMiB;
  lab::Model wide = volume_of_iops(16'000);
  wide.latency = 600us;
  lab::Model quick = lab::preset("ssd_protected");
  quick.latency = 80us;
  return {{"platter", lab::preset("platter")},
          {"3,000 IOPS, 1 ms", volume_of_iops(3000)},
          {"12,000 IOPS, 1.5 ms", distant},
          {"16,000 IOPS, 0.6 ms", wide},
          {"SSD, 80 us", quick},
          {"SSD with a 2 ms flush", lab::preset("ssd")}};
}

Report reads_report(const Path& directory, unsigned major) {
  return report_of(run_on(
      directory, {"--probe", "reads", "--pg-version", std::to_string(major), "--allow-live"}));
}

std::string describe_trial(const ScanTrial& trial) {
  return fmt::format("{}, {}", format_duration(Seconds(3000 / trial.pages_per_second)),
                     format_duration(trial.commit_p99));
}

// pgtune's values for a spinning disk and for an SSD.
postgres::Configuration pgtune_for(const ReadDisk& disk, unsigned major) {
  postgres::Configuration values{{"effective_io_concurrency", disk.is_platter() ? "2" : "200"}};
  if (major >= 18) values["io_method"] = "io_uring";
  return values;
}

// The best speed of any depth that does not double the p99. That is counted from the defaults' p99,
// or on a disk where they starve the commits, from the p99 at a depth of 1.
double best_harmless_speed(const std::function<ScanTrial(const postgres::Configuration&)>& trial,
                           const ScanTrial& defaults, bool is_platter, unsigned major) {
  double best = 0;
  Micros usual = defaults.commit_p99;
  for (unsigned depth = 1; depth <= (is_platter ? 4 : 64); depth *= 2) {
    postgres::Configuration values{{"effective_io_concurrency", std::to_string(depth)}};
    if (major >= 18) values["io_workers"] = std::to_string(std::clamp(depth, 3U, 32U));
    const ScanTrial found = trial(values);
    if (depth == 1 && is_platter) usual = found.commit_p99;
    if (found.commit_p99 < 2 * usual) best = std::max(best, found.pages_per_second);
    os::warn(fmt::format("depth {}: {}", depth, describe_trial(found)));
  }
  return best;
}

TEST_CASE("a real server scans well under the advised settings", "[scans]") {
  REQUIRE_LAB();
  const unsigned major = test_installation().major;
  ScanServer server(test_installation());
  for (const ReadDisk& disk : read_disks()) {
    server.disk().set_model(disk.model);
    const Report report = reads_report(server.disk().path(), major);
    postgres::Configuration advised;
    for (const AdvisedSetting& setting : report.recommendation.settings)
      advised[setting.name] = setting.value;
    const auto trial = [&](const postgres::Configuration& values) {
      return server.try_settings(disk.model, values, disk.is_platter() ? 200 : 3000, 3s);
    };
    const ScanTrial defaults = trial({});
    const ScanTrial tuned = trial(pgtune_for(disk, major));
    const ScanTrial ours = trial(advised);
    const double best = best_harmless_speed(trial, defaults, disk.is_platter(), major);
    const auto is_worse_than = [&](const ScanTrial& other) {
      return 1.1 * ours.pages_per_second < other.pages_per_second &&
             ours.commit_p99 > 1.1 * other.commit_p99;
    };
    print_result(
        fmt::format("{}, version {}: {}", disk.name, major,
                    changed_settings(report.recommendation.settings)),
        fmt::format("defaults {}; pgtune {}; ours {}; {:.0f}% of the best",
                    describe_trial(defaults), describe_trial(tuned), describe_trial(ours),
                    100 * ours.pages_per_second / best),
        "never worse on both; 70%",
        !is_worse_than(defaults) && !is_worse_than(tuned) && ours.pages_per_second >= 0.7 * best);
  }
}

double fio_reads(const Path& directory, std::uint64_t file_bytes, unsigned depth, Seconds ramp) {
  const std::string command = fmt::format(
      "fio --name=reads --filename=fio --rw=randread --bs=8k --direct=1 --ioengine=libaio "
      "--norandommap --time_based --runtime=2 --output-format=json --size={} --iodepth={} "
      "--ramp_time={:.0f}",
      file_bytes, depth, ramp.count());
  const auto parts = words(command);
  return nlohmann::json::parse(run_program({parts.begin(), parts.end()}, "", directory).out)
      .at("jobs")
      .at(0)
      .at("read")
      .at("iops");
}

// Without a cap, each side's figure is its median of five turns. The rate then depends on which
// threads share a core, and that changes from one second to the next.
void compare_with_fio(const std::string& name, const Path& directory, bool has_bucket) {
  std::map<unsigned, std::array<std::vector<double>, 2>> rates;
  for (int turn = 0; turn < (has_bucket ? 1 : 5); ++turn) {
    const ReadsResult reads = reads_report(directory, 18).probes.reads.value();
    // A queue that is only just above a volume's cap needs many seconds to spend what the volume
    // has saved up. So the deep ones go first, and each ramp spends what fio's start let it save.
    for (const DepthRow& row : std::views::reverse(reads.depths)) {
      rates[row.depth][0].push_back(*row.reads.per_second);
      rates[row.depth][1].push_back(
          fio_reads(directory, *reads.file_bytes, row.depth, has_bucket ? 3s : 0s));
    }
  }
  std::vector<std::string> parts;
  bool agrees = true;
  for (const auto& [depth, sides] : rates) {
    const double ratio = stats::median(sides[0]) / stats::median(sides[1]);
    const auto [least, most] = std::ranges::minmax(sides[1]);
    parts.push_back(fmt::format("{} at {} (fio's spread {:.0f}%)", format_change(ratio), depth,
                                100 * (most / least - 1)));
    agrees &= std::abs(ratio - 1) <= 0.1;
  }
  print_result("Reads against fio, " + name, join(parts, ", "), "10%", agrees);
}

TEST_CASE("the reads agree with fio's", "[reads_fio]") {
  REQUIRE_LAB();
  for (const ReadDisk& model : read_disks()) {
    const lab::Disk disk{model.model};
    compare_with_fio(model.name, disk.path(), model.model.burst_operations > 0);
  }
  compare_with_fio("real disk", TempDirectory().path(), false);
}

// Version 15 is advised from the same reports.
void count_agreement(const std::string& name, const Path& directory) {
  std::map<unsigned, std::map<std::string, int>> counts;
  for (int run = 0; run < 20; ++run) {
    Report report = reads_report(directory, 18);
    for (const unsigned major : {15U, 18U}) {
      report.run->settings.server_major = major;
      advice::judge_report(report);
      ++counts[major][changed_settings(report.recommendation.settings)];
    }
  }
  for (const auto& [major, advices] : counts) {
    for (const auto& [advice, count] : advices) os::warn(fmt::format("{}: {}", count, advice));
    const auto [usual, count] =
        *std::ranges::max_element(advices, {}, [](const auto& one) { return one.second; });
    print_result(fmt::format("The same advice in 20 runs, {}, version {}", name, major),
                 fmt::format("{}: {}", count, usual.empty() ? "no change" : usual), "18",
                 count >= 18);
  }
}

TEST_CASE("reruns give the same advice on scans", "[scan_reruns]") {
  REQUIRE_LAB();
  for (const ReadDisk& model : read_disks())
    count_agreement(model.name, lab::Disk{model.model}.path());
  count_agreement("real disk", TempDirectory().path());
}

}  // namespace
}  // namespace walprobe::testing
