// The storage is taken from under a real server, and `diagnose --log` reads what that left.
#include <sys/mount.h>

#include <csignal>
#include <thread>

#include "tests/lab/require.hpp"
#include "tests/lab/troubled_server.hpp"

namespace walprobe::testing {
namespace {

struct ServerAboutToFail {
  void put_notes_in(const Path& directory) const {
    std::filesystem::create_directory(directory / "space");
    REQUIRE(run_program({"chown", "--reference", server.directory(), directory / "space"}).status ==
            0);
    server.sql("create tablespace space location '" + (directory / "space").string() + "'");
    server.sql("alter table notes set tablespace space");
  }

  Diagnosis diagnosis_after_failure() {
    const std::size_t before = server.log().size();
    CHECK_THROWS(server.sql(
        "insert into notes select n, repeat('private_name', 80) from generate_series(1, 9000) n"));
    for (int tries = 0; tries < 500 && !contains(server.log().substr(before), "could not"); ++tries)
      std::this_thread::sleep_for(10ms);
    const Finished finished =
        run_walprobe({"diagnose", "--log", "-", "--format", "json"}, server.log());
    CHECK_FALSE(contains(finished.out, "private_name"));
    UNSCOPED_INFO(server.log());
    return diagnosis_from(finished);
  }

  TroubledServer server{{.disk_bytes = 256 * kMiB, .rows = 1}};
};

std::string first_fault_in(const Diagnosis& diagnosis) {
  return diagnosis.findings.at(0).code + ":" + name(diagnosis.is_disk);
}

TEST_CASE("a disk that fails under a server is named from its log", "[lab][diagnose][untimed]") {
  REQUIRE_LAB();
  ServerAboutToFail scene;
  scene.server.disk.power_cut();
  CHECK(first_fault_in(scene.diagnosis_after_failure()) == "io_error:yes");
}

TEST_CASE("a disk that fills under a server is named from its log", "[lab][diagnose][untimed]") {
  REQUIRE_LAB();
  ServerAboutToFail scene;
  const Path root = scene.server.disk.path();
  REQUIRE(run_program({"fallocate", "--length",
                       std::to_string(std::filesystem::space(root).available), root / "filler"})
              .status == 0);
  CHECK(first_fault_in(scene.diagnosis_after_failure()) == "disk_full:yes");
}

TEST_CASE("a mount that vanishes under a server is named from its log",
          "[lab][diagnose][untimed]") {
  REQUIRE_LAB();
  const lab::MountPoint volume;
  volume.mount("tmpfs", "tmpfs", "");
  ServerAboutToFail scene;
  scene.put_notes_in(volume.path());
  lab::check(::umount2(volume.path().c_str(), MNT_DETACH), "umount");
  CHECK(first_fault_in(scene.diagnosis_after_failure()) == "files_missing:unknown");
}

TEST_CASE("a file server that dies under a server is named from its log",
          "[lab][diagnose][untimed]") {
  REQUIRE_LAB();
  const TempDirectory exported;
  const lab::MountPoint volume;
  std::filesystem::permissions(exported.path(), std::filesystem::perms(0755));
  write_file(exported / "mounted", "");
  Running file_server({"bindfs", "-f", exported.path(), volume.path()});
  for (int tries = 0; tries < 500 && !exists(volume.path() / "mounted"); ++tries)
    std::this_thread::sleep_for(10ms);
  ServerAboutToFail scene;
  scene.put_notes_in(volume.path());
  file_server.signal(SIGKILL);
  file_server.wait();
  CHECK(first_fault_in(scene.diagnosis_after_failure()) == "io_error:yes");
}

}  // namespace
}  // namespace walprobe::testing
