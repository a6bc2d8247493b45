#include "tests/support/powercut.hpp"

#include <csignal>
#include <map>

#include "recovery/ack_log.hpp"
#include "reports/json/json.hpp"
#include "tests/support/catch.hpp"

namespace walprobe::testing {
namespace {

namespace fs = std::filesystem;

std::map<std::string, std::string> contents_under(const Path& directory) {
  std::map<std::string, std::string> contents;
  for (const auto& entry : fs::recursive_directory_iterator(directory)) {
    if (entry.is_regular_file()) contents[entry.path()] = read_file(entry.path());
  }
  return contents;
}

// A copy of what a killed writer of format version 1 left. Its one segment is cut after the last
// page in use, to keep it small.
struct StoredCut {
  StoredCut() {
    fs::copy(source_directory() / "tests/fixtures/powercut-v1", directory.path(),
             fs::copy_options::recursive);
  }

  std::string log() const { return read_file(directory / "acks.log"); }
  Path file(const std::string& name) const { return directory.path() / "walprobe-powercut" / name; }
  Finished verify(const std::string& acks) const {
    return powercut_verify(directory.path(), acks, {"--device-cut"});
  }

  TempDirectory directory;
};

constexpr const char* kFirstSegment = "000000010000000000000001";

TEST_CASE_METHOD(StoredCut, "files and a log of format version 1 verify, and stay as they are",
                 "[powercut][untimed]") {
  const auto before = contents_under(directory.path());
  const Finished verified = verify(log());
  CHECK(verified.status == 0);
  const PowercutResult result = powercut_result(verified);
  CHECK(result.result == PowercutOutcome::survived);
  CHECK(result.commits_recovered == 12);
  CHECK(result.run.method == SyncMethod::open_datasync);

  const Finished text = run_walprobe(
      {"powercut", "verify", directory.path(), "--acks", directory / "acks.log", "--device-cut"});
  CHECK(contains(text.out, "12 acknowledged, 12 recovered"));
  CHECK(contains(text.out, "weak evidence"));
  CHECK((contents_under(directory.path()) == before));
}

TEST_CASE_METHOD(StoredCut, "a log that lost its tail is exit 1, with the count",
                 "[powercut][untimed]") {
  fs::resize_file(file(kFirstSegment), fs::file_size(file(kFirstSegment)) - 3 * kPageBytes);
  const Finished verified = verify(log());
  CHECK(verified.status == 1);
  const PowercutResult result = powercut_result(verified);
  CHECK(result.commits_lost > 0);
  CHECK(result.commits_recovered > 0);
}

TEST_CASE_METHOD(StoredCut, "whatever is missing is exit 1, with a hint to mount",
                 "[powercut][untimed]") {
  const std::string acks = log();
  const std::string missing =
      GENERATE(as<std::string>{}, "control", "relation.1", kFirstSegment, "", "..");
  CAPTURE(missing);
  fs::remove_all(file(missing).lexically_normal());
  const Finished verified = verify(acks);
  CHECK(verified.status == 1);
  CHECK(contains(powercut_result(verified).hint, "mounted"));
}

TEST_CASE("a mistyped directory is not taken for lost data", "[powercut][untimed]") {
  const TempDirectory directory;
  Running writer(powercut_write(directory.path()));
  await_acks(writer, 3);
  const Finished verified = powercut_verify(directory / "typo", writer.out_so_far());
  CHECK(verified.status == 2);
  CHECK(contains(verified.err, "verify " + directory.path().string()));
}

TEST_CASE_METHOD(StoredCut, "an empty log, or one of another run, is exit 2",
                 "[powercut][untimed]") {
  const PowercutRun other{.id = recovery::run_id_of(5)};
  const Finished foreign =
      verify(recovery::header_line(other, codec::kLogHeader) + ack_line(other, recovery::Ack{}));
  CHECK(foreign.status == 2);
  CHECK(contains(foreign.err, "the log is from run 0000000000000005"));
  CHECK(verify("").status == 2);
  CHECK(verify(log().substr(0, log().find('\n') + 1)).status == 2);
  CHECK(run_walprobe({"powercut", "verify", directory.path()}).status == 2);
  CHECK(
      run_walprobe({"powercut", "verify", directory.path(), "--acks", directory / "none"}).status ==
      2);
  CHECK(powercut_verify(directory / "none", "").status == 2);
}

TEST_CASE_METHOD(StoredCut, "the evidence outlives `run` and another writer, until `clean`",
                 "[powercut][untimed]") {
  const auto before = contents_under(directory.path());
  CHECK(run_on(directory.path(), {"--probe", "alignment"}).status == 0);
  CHECK(run_program(powercut_write(directory.path(), {"--time", "1s"})).status == 2);
  write_file(file("notes.txt"), "mine");
  CHECK(run_walprobe({"powercut", "clean", directory.path()}).status == 2);
  fs::remove(file("notes.txt"));
  CHECK((contents_under(directory.path()) == before));

  for (int time = 0; time < 2; ++time)
    CHECK(run_walprobe({"powercut", "clean", directory.path()}).status == 0);
  CHECK_FALSE(fs::exists(file("")));
  CHECK(fs::exists(directory / "acks.log"));
}

TEST_CASE_METHOD(StoredCut, "a symbolic link in the test's place is not followed",
                 "[powercut][untimed]") {
  const TempDirectory planted;
  fs::create_directory_symlink(file(""), planted / "walprobe-powercut");
  const auto before = contents_under(directory.path());
  CHECK(run_walprobe({"powercut", "clean", planted.path()}).status == 2);
  CHECK(run_program(powercut_write(planted.path(), {"--time", "1s"})).status == 2);
  CHECK((contents_under(directory.path()) == before));
}

TEST_CASE("a writer that was stopped or killed is no cut", "[powercut][untimed]") {
  const TempDirectory directory;
  const int signal = GENERATE(SIGTERM, SIGKILL);
  Running writer(powercut_write(directory.path()));
  await_acks(writer, 20);
  CHECK(contains(powercut_verify(directory.path(), writer.out_so_far()).err, "still using"));
  CHECK(run_walprobe({"powercut", "clean", directory.path()}).status == 2);
  writer.signal(signal);
  const Finished written = writer.wait();
  CHECK(written.status == 128 + signal);

  const Finished verified = powercut_verify(directory.path(), written.out);
  CHECK(verified.status == 2);
  CHECK(powercut_result(verified).result == PowercutOutcome::no_cut);
  CHECK(powercut_result(verified).commits_recovered >= 20);
  CHECK(powercut_verify(directory.path(), written.out, {"--device-cut"}).status ==
        (signal == SIGKILL ? 0 : 2));
}

// Where the log ended after that many commits.
std::uint64_t log_position(const Running& writer, std::ptrdiff_t count) {
  await_acks(writer, count + 1);
  const std::string acks = writer.out_so_far();
  const std::string ack = acks.substr(acks.find("\nack " + std::to_string(count) + " "), 80);
  return parse_unsigned(words(ack).at(2)).value();
}

TEST_CASE("the writer stays within its space, however much it logs", "[powercut][untimed]") {
  const TempDirectory directory("/dev/shm");
  Running writer(powercut_write(directory.path(), {"--clients", "32"}));
  // How much a commit logs depends on when checkpoints fall, so wait for the bytes themselves.
  for (std::ptrdiff_t count = 4000; log_position(writer, count) <= 16 * kMiB;) count += 4000;
  writer.signal(SIGINT);
  const Finished written = writer.wait();
  CHECK(written.status == 128 + SIGINT);
  std::size_t bytes = 0;
  for (const auto& [name, contents] : contents_under(directory.path())) bytes += contents.size();
  CHECK(bytes <= 16 * kMiB);
  CHECK(powercut_result(powercut_verify(directory.path(), written.out)).result ==
        PowercutOutcome::no_cut);
}

TEST_CASE("the writer warns of a log on the disk under test", "[powercut][untimed]") {
  const TempDirectory directory;
  const bool same_disk = GENERATE(false, true);
  Arguments command{"sh", "-c", same_disk ? R"("$@" > "$0")" : R"("$@" | cat > /dev/null)",
                    directory / "acks.log"};
  for (const std::string& word : powercut_write(directory.path(), {"--time", "50ms"}))
    command.push_back(word);
  const Finished written = run_program(command);
  CHECK(written.status == 0);
  CHECK(contains(written.err, "going to the disk under test") == same_disk);
}

TEST_CASE("bad options stop the writer before it makes anything", "[powercut][untimed]") {
  const TempDirectory directory;
  for (const Arguments& bad : std::vector<Arguments>{{"--method", "open_direct"},
                                                     {"--clients", "0"},
                                                     {"--max-size", "1MB"},
                                                     {"-c", "fsync=off"},
                                                     {"-c", "wal_buffers"},
                                                     {"--time", "soon"}}) {
    CAPTURE(bad);
    CHECK(run_program(powercut_write(directory.path(), bad)).status == 2);
  }
  CHECK(run_program(powercut_write(directory / "none")).status == 2);
  CHECK(directory.empty());
}

}  // namespace
}  // namespace walprobe::testing
