#include "tests/support/catch.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {
namespace {

constexpr const char* kShop = R"({"commits_per_second": 100, "page_writes_per_second": 50})";

TEST_CASE("size prints a volume that its schema describes", "[size][untimed]") {
  const TempDirectory directory;
  write_file(directory / "schema.json", run_walprobe({"schema", "--kind", "size"}).out);
  const Finished json = run_walprobe({"size", "-", "--format", "json"}, kShop);
  CHECK(json.status == 0);
  CHECK(run_program({"/usr/bin/python3", "-c",
                     "import json, jsonschema, sys; size = json.load(sys.stdin); "
                     "jsonschema.validate(size, json.load(open(sys.argv[1]))); "
                     "assert size['kind'] == 'size' and 300 < size['tuned']['iops'] < 600 and "
                     "size['sync_time_us'] == 1000",
                     directory / "schema.json"},
                    json.out)
            .err.empty());
  const Finished slow = run_walprobe({"size", "-", "--sync-time", "30ms"}, kShop);
  CHECK(slow.status == 1);
  CHECK(contains(slow.out, "no number of IOPS will do"));
}

TEST_CASE("a real server takes the settings of size, and the printed statements fill its pg_wal",
          "[size][postgres][untimed]") {
  const TempDirectory directory;
  const os::PosixDirectory parent(directory.path());
  postgres::Cluster cluster(test_cluster_plan(directory.path()), parent, parent);
  const char* workload = R"({"commits_per_second": 50, "page_writes_per_second": 10,
                             "checkpoint_interval_seconds": 30})";
  follow_advice(cluster, run_walprobe({"size", "-", "--format", "sql"}, workload).out);
  CHECK(trim(cluster.query({"show min_wal_size"})) == "128MB");
  CHECK(parse_unsigned(
            trim(cluster.query({"checkpoint", "select count(*) from pg_ls_waldir()"}))) >= 8U);
  for (const char* format : {"conf", "patroni", "cnpg"})
    CHECK(contains(run_walprobe({"size", "-", "--format", format}, workload).out, "128MB"));
}

TEST_CASE("size names the key or the option that is wrong, and the cure", "[size][untimed]") {
  const auto refusal = [](const Arguments& arguments, std::string_view input) {
    const Finished finished = run_walprobe(arguments, input);
    CHECK(finished.status == 2);
    return finished.err;
  };
  CHECK(contains(refusal({"size", "-"}, R"({"commits_per_second": 5})"), "wal_bytes_per_second"));
  CHECK(contains(refusal({"size", "-", "--sync-time", "2"}, kShop), "has no unit"));
  CHECK(contains(refusal({"size", "-", "--headroom", "1e9"}, kShop), "0.1 to 100"));
  CHECK(contains(
      refusal({"size", "-"}, R"({"commits_per_second": 1e7, "page_writes_per_second": 5})"),
      "a million"));
}

TEST_CASE("a dry run says when a workload needs more scratch space", "[workload][untimed]") {
  const TempDirectory directory;
  const auto warning = [&](const char* space) {
    return run_walprobe(
               {"run", directory.path(), "--workload", "-", "--dry-run", "--max-size", space},
               R"({"commits_per_second": 100, "page_writes_per_second": 200, "new_pages_per_second": 100})")
        .err;
  };
  CHECK(contains(warning("8MB"), "give --max-size 1GB"));
  CHECK_FALSE(contains(warning("1GB"), "--max-size"));
}

}  // namespace
}  // namespace walprobe::testing
