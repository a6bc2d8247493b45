// The installed fio's real output, against the figures in its own JSON.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("fio's text and JSON import to the figures that its JSON holds", "[fio][untimed]") {
  const auto [engine, sync] = GENERATE(table<std::string, std::string>({{"sync", "--fdatasync=1"},
                                                                        {"psync", "--fsync=1"},
                                                                        {"libaio", "--fsync=1"},
                                                                        {"libaio", "--sync=1"}}));
  CAPTURE(engine, sync);
  const TempDirectory directory;
  const Arguments command{
      "fio",       "--name=wal",           "--rw=write", "--bs=8k",
      "--size=2m", "--ioengine=" + engine, sync,         "--output-format=json,normal"};
  const std::string both = run_program(command, "", directory.path()).out;
  const std::size_t start = both.find("{\n");
  const std::size_t length = both.find("\n}\n") + 3 - start;
  const std::string json = both.substr(start, length);
  const auto job = nlohmann::json::parse(json).at("jobs").at(0);
  const std::string text = join(command, " ") + "\n" + std::string(both).erase(start, length);

  // The second has its keys sorted, as many tools leave them.
  for (const std::string& form : {json, nlohmann::json::parse(json).dump(), text}) {
    const ImportedFio test = report_of(run_walprobe({"import", "-", "--format", "json"}, form))
                                 .probes.fio.value()
                                 .imported.value();
    // Text has three or four figures.
    const double error = form != text ? 1e-5 : 0.011;
    CHECK(test.ops_per_second.value() ==
          Approx(job["write"]["iops"].get<double>()).epsilon(error).margin(form != text ? 0 : 1));
    CHECK(test.write_bytes == 8192U);
    if (engine == "libaio" && sync != "--sync=1") {
      CHECK_FALSE(test.sync_latency);
      continue;
    }
    const auto& times = sync == "--sync=1" ? job["write"]["clat_ns"] : job["sync"]["lat_ns"];
    CHECK(test.sync_latency.value().p99.value().count() ==
          Approx(times["percentile"]["99.000000"].get<double>() / 1000)
              .epsilon(error)
              .margin(form != text ? 0 : 1));
  }
}

}  // namespace

}  // namespace walprobe::testing
