#include "reports/json/anonymous.hpp"

#include "reports/advice/gate/check.hpp"
#include "reports/formats/render.hpp"
#include "reports/json/report_json.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/sample_report.hpp"

namespace walprobe::testing {
namespace {

// Every private name in it holds "acme", and every pid and address 4711 or 10.9.8.7.
Report private_report() {
  Report report = sample_report();
  report.host.name = "acme-db1";
  Target& target = report.target;
  target.path = "/srv/acme orders/acme wal";
  target.identity = "uuid:acme-1";
  target.filesystem = {"nfs",
                       {"rw", "vers=4.2", "addr=10.9.8.7", "username=acme", "data=ordered"},
                       "/srv/acme orders",
                       "acme-nas:/acme",
                       "acme-1"};
  target.devices.front().serial = "acme-serial";
  target.devices.front().backing_file = "/images/acme.img";
  target.io_limits = {{"/kubepods/acme", "nvme0n1", "wiops", 100}};
  target.sync_stub_libraries = {"/opt/acme/libeatmydata.so"};
  report.data_target = Target{.path = "acme_data"};
  RunRecord& run = *report.run;
  run.options = {.directory = target.path, .probes = {"postgres"}, .user = "acme"};
  run.live_servers = {"/var/lib/acme"};
  run.workload.emplace().description = "The orders of acme";
  run.cluster.emplace().data_directory = "/var/lib/acme";
  run.error = "write /srv/acme orders/acme wal/walprobe-scratch-1/wal: Input/output error";
  const std::vector<ProcessIo> programs{{"acme-backup", 4711, 1e6}, {"sync", 4711, 1e5}};
  run.other_io.emplace().processes = programs;
  run.device_use.emplace_back().processes = programs;
  report.findings = {{"other_io", Severity::warning,
                      "on acme-db1, " + describe(programs) + " slowed each sync in acme_data",
                      "see /home/acme/notes, acme-nas:/acme, /dev/nvme0n1 and /etc/fstab."}};
  return report;
}

TEST_CASE("no format of an anonymous report holds a private name", "[anonymous]") {
  Report report = private_report();
  report.check = advice::check(report, advice::default_policy());
  anonymize(report);
  for (const formats::Format format : formats::report_formats()) {
    const std::string text = formats::render(report, format);
    CAPTURE(name(format));
    for (const char* secret : {"acme", "pid 4711", ": 4711", "10.9.8.7"})
      CHECK_FALSE(contains(text, secret));
  }
}

TEST_CASE("an anonymous report keeps what a vendor needs", "[anonymous]") {
  Report report = private_report();
  report.host.name = "xfs";
  report.data_target->filesystem.type = "xfs";
  anonymize(report);
  CHECK(report.data_target->filesystem.type == "xfs");
  CHECK(join(report.target.filesystem.options, ",") ==
        "rw,vers=4.2,addr=HIDDEN,username=HIDDEN,data=ordered");
  CHECK(report.target.devices.front().model == "Example 1");
  CHECK(report.run->error == "write DIR/walprobe-scratch-1/wal: Input/output error");
  CHECK(report.findings.front().hint == "see PATH, SOURCE, /dev/nvme0n1 and /etc/fstab.");
  CHECK(contains(report.findings.front().message,
                 describe(report.run->other_io->processes) + " slowed each sync in DATA_DIR"));
  CHECK(report_json(read_report(report_json(report), "the report")) == report_json(report));
}

TEST_CASE("an anonymous diagnosis names no host, program, file or pid", "[anonymous]") {
  Diagnosis diagnosis{.host = "acme-db1"};
  diagnosis.next = {"end the transaction, such as that of pid 4711"};
  diagnosis.flood = Flood{Job::program, "acme-backup", 4711, 1e6};
  const std::string message = R"(could not open file "acme/1": No such file or directory)";
  diagnosis.events.push_back({.code = EventCode::files_missing, .detail = message});
  diagnosis.answer = "Yes: " + message;
  anonymize(diagnosis);
  CHECK(diagnosis.answer == R"(Yes: could not open file "NAME": No such file or directory)");
  const std::string json = formats::render(diagnosis, formats::Format::json);
  CHECK_FALSE(contains(json, "acme"));
  CHECK_FALSE(contains(json, "4711"));
}

}  // namespace
}  // namespace walprobe::testing
