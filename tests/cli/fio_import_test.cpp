// The real output of the installed fio, and of the tools that people paste in its place.
#include "tests/cli/saved_reports.hpp"
#include "tests/support/real_fio.hpp"

namespace walprobe::testing {
namespace {

ImportedFio imported_test(const std::string& paste) {
  return report_of(import_paste(paste)).probes.fio.value().imported.value();
}

// It runs alone: a busy machine can keep fio from its work until no time accounts for its rate.
TEST_CASE("fio's text and JSON import to the figures that its JSON holds", "[fio]") {
  const std::string options =
      GENERATE("--ioengine=sync --fdatasync=1", "--ioengine=psync --direct=1 --fsync=1",
               "--ioengine=posixaio --fsync=1", "--ioengine=libaio --sync=1 --lat_percentiles=1");
  CAPTURE(options);
  const TempDirectory directory;
  const FioOutput output = run_fio(directory.path(), "--size=2m " + options);
  const nlohmann::json job = output.job();
  const auto p99 = [&](const char* part, const char* time) {
    return job[part][time].value("/percentile/99.000000"_json_pointer, 0.0) / 1000;
  };
  const double slower_p99 =
      std::max({p99("write", "clat_ns"), p99("write", "lat_ns"), p99("sync", "lat_ns")});

  // The second has its keys sorted, as many tools leave them.
  for (const auto& form : {output.json, nlohmann::json::parse(output.json).dump(), output.text}) {
    const ImportedFio test = imported_test(form);
    // Text has three or four figures.
    const auto near = [text = form == output.text](double figure) {
      return Approx(figure).epsilon(text ? 0.011 : 1e-5).margin(text ? 1 : 0);
    };
    CHECK(test.ops_per_second.value() == near(job["write"]["iops"].get<double>()));
    CHECK(test.write_bytes == 8192U);
    CHECK(test.p99_at_least.value_or(test.sync_latency.value().p99.value()).count() ==
          near(slower_p99));
  }
}

TEST_CASE("another tool's output is named, with a command that import takes", "[fio][untimed]") {
  const auto [tool, command] = GENERATE(
      table<std::string, Arguments>({{"ioping", {"ioping", "-count", "2", "-interval", "0", "."}},
                                     {"iostat", {"iostat"}},
                                     {"iostat", {"iostat", "-dxm"}}}));
  if (!consumer_works({"which", tool})) return;
  const TempDirectory directory;
  const Finished refused = import_paste(checked_output(command, "", directory.path()));
  INFO(refused.err);
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, tool + "'s output, which has no sync test"));
  const std::size_t start = refused.err.find("`fio ") + 1;
  const std::string advised = refused.err.substr(start, refused.err.find('`', start) - start);
  const std::string output =
      checked_output({"sh", "-c", advised + " --size=1m"}, "", directory.path());
  CHECK(import_paste(output).status == 0);
}

}  // namespace

}  // namespace walprobe::testing
