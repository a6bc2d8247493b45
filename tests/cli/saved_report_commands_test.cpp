#include <sys/stat.h>
#include <unistd.h>

#include "tests/cli/saved_reports.hpp"
#include "tests/support/input_variants.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("a configuration comes with every problem, on standard error and in a comment",
          "[untimed]") {
  const SavedReports saved;
  Report report = sample_report();
  report.findings = {{"instance_storage", Severity::critical, "it is erased\nfsync = off"}};
  saved.save("db1.json", report);
  for (const std::string format : {"conf", "sql", "patroni", "cnpg"}) {
    const std::string comment = format == "sql" ? "\n-- " : "\n# ";
    const Finished one = saved.run({"render", "db1.json", "--format", format});
    CHECK((one.status == 0 && contains(one.err, "instance_storage")));
    CHECK(contains(one.out, comment + "critical finding instance_storage: it is erased\\x0afsync"));
    const Finished fleet =
        saved.run({"summarize", "db1.json", "--max-p99", "1us", "--format", format});
    CHECK((fleet.status == 1 && contains(fleet.err, "host db1 failed: max_p99")));
    CHECK(contains(fleet.out, comment + "host db1 failed: max_p99"));
  }
}

TEST_CASE("check exits by its limits, and flags override the policy", "[untimed]") {
  const SavedReports saved;
  saved.save("r.json", sample_report());
  write_file(saved / "policy.json", R"({"max_p99": "500us", "min_commits": 900})");
  CHECK(saved.run({"check", "r.json"}).status == 0);
  CHECK(run_walprobe({"check", "-", "--min-commits", "1100"}, read_file(saved / "r.json")).status ==
        1);
  const Finished failed = saved.run({"check", "r.json", "--policy", "policy.json"});
  CHECK(failed.status == 1);
  CHECK(contains(join(words(failed.out), " "), "FAIL max_p99 1.5 ms at most 500 us"));
  CHECK(saved.run({"check", "r.json", "--policy", "policy.json", "--max-p99", "5ms"}).status == 0);
  CHECK(saved.run({"check", "r.json", "--max-p99", "5"}).status == 2);
  CHECK(contains(saved.run({"check", "r.json", "--powercut", "r.json"}).err,
                 "r.json is not a walprobe powercut"));
}

TEST_CASE("run takes check's limits, and reads its policy before it measures", "[untimed]") {
  const TempDirectory target;
  const Finished gated = run_on(target.path(), {"--probe", "alignment", "--max-p99", "1s"});
  CHECK(gated.status == 1);
  CHECK(report_of(gated).complete);
  CHECK(contains(gated.err, "max_p99: not measured"));
  CHECK(run_on(target.path(), {"--probe", "alignment", "--min-durability", "unverified"}).status ==
        0);
  const Finished refused = run_on(target.path(), {"--policy", target / "absent.json"});
  CHECK((refused.status == 2 && refused.out.empty()));
}

TEST_CASE("compare exits 1 on a regression beyond the tolerance", "[untimed]") {
  const SavedReports saved;
  saved.save("old.json", sample_report());
  saved.save("new.json", sample_report({.sync = 2ms}));
  CHECK(saved.run({"compare", "old.json", "new.json"}).status == 1);
  CHECK(saved.run({"compare", "new.json", "old.json"}).status == 0);
  for (const char* tolerance : {"60%", "60", "0.6"})
    CHECK(saved.run({"compare", "old.json", "new.json", "--tolerance", tolerance}).status == 0);
  CHECK(saved.run({"compare", "old.json", "new.json", "--tolerance", "some"}).status == 2);
}

TEST_CASE("summarize names a bad file and reads the rest", "[untimed]") {
  const SavedReports saved;
  saved.save("fleet/a.json", sample_report({.host = "alpha"}));
  saved.save("fleet/rack2/b.json", sample_report({.host = "beta", .sync = 9ms}));
  write_file(saved / "fleet/notes.txt", "not a report");
  CHECK(contains(saved.run({"summarize", "fleet", "--format", "conf"}).out, "'fdatasync'"));
  const Finished limited = saved.run({"summarize", "fleet", "--max-p99", "5ms"});
  CHECK(limited.status == 1);
  CHECK(limited.out.find("beta") < limited.out.find("alpha"));

  write_file(saved / "fleet/broken.json", "{");
  const Finished partial = saved.run({"summarize", "fleet"});
  CHECK(partial.status == 2);
  CHECK(contains(partial.err, "fleet/broken.json is truncated"));
  CHECK((contains(partial.out, "alpha") && contains(partial.out, "beta")));
  CHECK(saved.run({"summarize", "fleet", "--format", "conf"}).out.empty());
}

TEST_CASE("with no recommendation a config format prints nothing and keeps the old file",
          "[untimed]") {
  const SavedReports saved;
  Report report = sample_report();
  report.recommendation = {.reasons = {"no method is safe here"}};
  saved.save("r.json", report);
  for (const auto& [format, file] : {std::pair{"conf", "a.conf"},
                                     {"sql", "a.sql"},
                                     {"patroni", "a.yaml"},
                                     {"cnpg", "a.cnpg.yaml"}}) {
    write_file(saved / file, "as it was");
    const Finished finished = saved.run(
        {"render", "r.json", "--format", format, "--output", file, "--output", "also.md"});
    CHECK((finished.status == 1 && finished.out.empty()));
    CHECK(contains(finished.err, "no method is safe here"));
    CHECK(read_file(saved / file) == "as it was");
    CHECK(std::filesystem::remove(saved / "also.md"));
  }
}

TEST_CASE("saving a rendered report prints one screen, and not every table", "[untimed]") {
  const SavedReports saved;
  saved.save("r.json", sample_report());
  const auto printed = [&](const Arguments& command) { return saved.run(command).out; };
  CHECK(printed({"render", "r.json", "-o", "a.conf"}) ==
        printed({"render", "r.json", "--format", "summary"}));
  CHECK(printed({"render", "r.json", "-o", "a.conf", "-v"}) == printed({"render", "r.json"}));
}

TEST_CASE("an output never replaces an input or a server's configuration", "[untimed]") {
  const SavedReports saved;
  saved.save("r.json", sample_report());
  write_file(saved / "postgresql.conf", "port = 5433\n");
  write_file(saved / "patroni.yml", "scope: main\n");
  for (const char* file : {"./r.json", "postgresql.conf", "patroni.yml"}) {
    const std::string before = read_file(saved / file);
    CHECK(saved.run({"render", "r.json", "--output", file}).status == 2);
    CHECK((read_file(saved / file) == before));
  }
  CHECK(contains(saved.run({"render", "r.json", "--output", "r.pdf"}).err, "cannot tell a format"));
  CHECK(contains(saved.run({"render", "r.json", "--format", "htlm"}).err, "did you mean 'html'?"));
}

TEST_CASE("an output keeps its link, owner and mode", "[untimed]") {
  const SavedReports saved;
  saved.save("r.json", sample_report());
  const Path file = saved / "real.md";
  write_file(file, "old");
  const uid_t owner = ::geteuid() == 0 ? 65534 : ::geteuid();
  REQUIRE((::chown(file.c_str(), owner, ::getegid()) == 0 && ::chmod(file.c_str(), 0600) == 0));
  std::filesystem::create_symlink(file, saved / "link.md");
  CHECK(saved.run({"render", "r.json", "--output", "link.md"}).status == 0);
  CHECK(std::filesystem::is_symlink(saved / "link.md"));
  CHECK(contains(read_file(file), "fdatasync"));
  struct stat status{};
  REQUIRE(::stat(file.c_str(), &status) == 0);
  CHECK(status.st_uid == owner);
  CHECK((status.st_mode & 0777U) == 0600);
}

TEST_CASE("an input over its limit is refused", "[untimed]") {
  const SavedReports saved;
  write_file(saved / "big", "");
  std::filesystem::resize_file(saved / "big", 64 * kMiB + 1);
  for (const char* command : {"render", "import"}) {
    const Finished finished = saved.run({command, "big"});
    CHECK((finished.status == 2 && contains(finished.err, "big is larger than")));
  }
}

TEST_CASE("every command takes an imported report", "[untimed]") {
  const SavedReports saved;
  const std::string pasted =
      "Compare file sync methods using one 8kB write:\nopen_datasync 410.000 ops/sec\nfdatasync "
      "400.000 ops/sec\n"
      "fsync 200.000 ops/sec\nopen_sync 210.000 ops/sec\n";
  write_file(saved / "old.txt", pasted);
  write_file(saved / "new.txt", replaced(pasted, "400.", "190."));
  REQUIRE(saved.run({"import", "old.txt", "--output", "old.json"}).status == 0);
  REQUIRE(saved.run({"import", "new.txt", "--output", "new.json", "--host", "db7"}).status == 0);
  CHECK(contains(saved.run({"render", "old.json", "--format", "html"}).out, "<svg"));
  CHECK(saved.run({"check", "old.json", "--min-commits", "300"}).status == 0);
  CHECK(saved.run({"check", "old.json", "--max-p99", "1s"}).status == 1);
  CHECK(saved.run({"compare", "old.json", "new.json"}).status == 1);
  CHECK(contains(saved.run({"summarize", "."}).out, "db7"));
}

}  // namespace
TEST_CASE("limits for single rows, and etcd's rule, can be given", "[untimed]") {
  const SavedReports saved;
  Report report = sample_report();
  report.probes.load->results[1].latency.p99 = 15ms;
  saved.save("r.json", report);
  CHECK(saved.run({"check", "r.json", "--max-p99", "10ms"}).status == 1);
  CHECK(saved.run({"check", "r.json", "--policy", "etcd"}).status == 0);
  CHECK(saved.run({"check", "r.json", "--max-p99", "idle=2ms, checkpoint=20ms"}).status == 0);
  CHECK(saved.run({"check", "r.json", "--max-p99", "20ms,checkpoint=2ms"}).status == 1);
  for (const char* bad : {"idel=2ms", "idle=2", "idle=2ms,idle=3ms", "1,5ms"})
    CHECK(saved.run({"check", "r.json", "--max-p99", bad}).status == 2);
  write_file(saved / "etcd", R"({"max_p99": "checkpoint=2ms"})");
  CHECK(saved.run({"check", "r.json", "--policy", "etcd"}).status == 1);
}

}  // namespace walprobe::testing
