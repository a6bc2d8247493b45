// The lab's own truth: every other lab test relies on the models doing what they say.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <thread>
#include <vector>

#include "tests/lab/require.hpp"

namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t model_block = 4096;

class BlockFile {
 public:
  explicit BlockFile(const std::filesystem::path& path)
      : file_{lab::check(::open(path.c_str(), O_RDWR | O_CREAT | O_DIRECT | O_CLOEXEC, 0600),
                         "open")} {}

  bool write(std::uint64_t block, char fill = 'x') {
    buffer_.fill(fill);
    return ::pwrite(file_.get(), buffer_.data(), model_block, offset(block)) == model_block;
  }
  // The block's first byte, or 0 if it is not there.
  char read(std::uint64_t block) {
    const auto got = ::pread(file_.get(), buffer_.data(), model_block, offset(block));
    return got == model_block ? buffer_[0] : '\0';
  }
  bool sync() { return ::fdatasync(file_.get()) == 0; }

 private:
  static off_t offset(std::uint64_t block) { return static_cast<off_t>(block * model_block); }

  alignas(model_block) std::array<char, model_block> buffer_{};
  lab::Descriptor file_;
};

double milliseconds_since(lab::Clock::time_point start) {
  return std::chrono::duration<double, std::milli>{lab::Clock::now() - start}.count();
}

// Of 31 synced writes, each `stride` blocks after the last.
double median_commit_ms(const lab::Disk& disk, std::uint64_t stride = 0) {
  BlockFile file{disk.path()};
  std::vector<double> times;
  for (std::uint64_t i = 0; i < 31; ++i) {
    const auto start = lab::Clock::now();
    REQUIRE((file.write(i * stride) && file.sync()));
    times.push_back(milliseconds_since(start));
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

const lab::Format bare_device{.filesystem = lab::Filesystem::none};

}  // namespace

TEST_CASE("a platter takes one turn to rewrite a block", "[lab][models]") {
  REQUIRE_LAB();
  lab::Model model = lab::preset(GENERATE("platter", "platter_cached"));
  model.rpm = GENERATE(5400, 15000);
  CHECK(median_commit_ms(lab::Disk{model, bare_device}) ==
        Approx(60'000 / model.rpm).epsilon(0.05));
}

TEST_CASE("a platter reaches a block a third of a track on in a third of a turn", "[lab][models]") {
  REQUIRE_LAB();
  const lab::Model model = lab::preset("platter");
  const auto stride = model.track_bytes / model_block / 3;
  CHECK(median_commit_ms(lab::Disk{model, bare_device}, stride) == Approx(8.33 / 3).epsilon(0.1));
}

TEST_CASE("a cut drops what a model had not made durable", "[lab][models]") {
  REQUIRE_LAB();
  const auto [model, synced, unsynced] = GENERATE(table<std::string, char, char>({
      {"network", 's', 'u'},
      {"ssd_protected", 's', 'u'},
      {"ssd", 's', '\0'},
      {"platter_cached", 's', '\0'},
      {"ssd_lying", '\0', '\0'},
  }));
  CAPTURE(model);
  lab::Disk disk{model, bare_device};
  {
    BlockFile file{disk.path()};
    REQUIRE((file.write(0, 's') && file.sync() && file.write(1, 'u')));
    disk.power_cut();
    CHECK_FALSE(file.write(2));
  }
  REQUIRE(disk.power_on());
  BlockFile file{disk.path()};
  CHECK(file.read(0) == synced);
  CHECK(file.read(1) == unsynced);
}

TEST_CASE("a full cache moves its oldest writes to the medium", "[lab][models]") {
  REQUIRE_LAB();
  const bool tear = GENERATE(false, true);
  lab::Disk disk{{.cache = lab::Cache::lying, .cache_bytes = 32 * model_block}, bare_device};
  for (std::uint64_t block = 0; block < 64; ++block) REQUIRE(BlockFile{disk.path()}.write(block));
  disk.power_cut(tear ? std::optional<std::uint64_t>{1} : std::nullopt);
  REQUIRE(disk.power_on());

  BlockFile file{disk.path()};
  std::array<int, 2> kept{};
  for (std::uint64_t block = 0; block < 64; ++block) kept.at(block / 32) += file.read(block) == 'x';
  CHECK(kept[0] == 32);
  CHECK((tear ? kept[1] > 0 && kept[1] < 32 : kept[1] == 0));
}

TEST_CASE("a synced file survives a cut on each file system, unless the disk lies",
          "[lab][models]") {
  REQUIRE_LAB();
  using enum lab::Filesystem;
  const auto filesystem = GENERATE(ext4, xfs, btrfs);
  CAPTURE(lab::name(filesystem));
  lab::Disk disk{"ssd", {.filesystem = filesystem}};
  for (const std::string model : {"ssd", "ssd_lying"}) {
    disk.set_model(lab::preset(model));
    {
      BlockFile file{disk.path() / model};
      REQUIRE((file.write(0) && file.sync()));
    }
    disk.power_cut();
    REQUIRE(disk.power_on());
    CHECK((BlockFile{disk.path() / model}.read(0) == 'x') == (model == "ssd"));
  }
}

TEST_CASE("a volume slows to its baseline when the credits run out", "[lab][models]") {
  REQUIRE_LAB();
  lab::Model model = lab::preset("network");
  model.burst_bytes = 40 * model_block;
  model.baseline_bytes_per_second = 50 * model_block;
  const lab::Disk disk{model, bare_device};
  CHECK(median_commit_ms(disk) < 10);
  CHECK_FALSE(disk.counters().credits_exhausted);
  for (int i = 0; i < 10 && !disk.counters().credits_exhausted; ++i) median_commit_ms(disk);
  CHECK(disk.counters().credits_exhausted);
  CHECK(median_commit_ms(disk) == Approx(20).epsilon(0.2));
}

TEST_CASE("a stall holds a write for its length", "[lab][models]") {
  REQUIRE_LAB();
  lab::Disk disk{"instant", bare_device};
  BlockFile file{disk.path()};
  const auto start = lab::Clock::now();
  SECTION("asked for") { disk.stall(300ms); }
  SECTION("periodic") {
    disk.set_model({.stall_period = 300ms, .stall = 290ms});
    std::this_thread::sleep_for(20ms);
  }
  REQUIRE(file.write(0));
  CHECK(milliseconds_since(start) == Approx(400).margin(100));
}

TEST_CASE("flushes fail after the good ones", "[lab][models]") {
  REQUIRE_LAB();
  const lab::Disk disk{lab::Model{.good_flushes = 1}, bare_device};
  BlockFile file{disk.path()};
  CHECK(file.sync());
  CHECK_FALSE(file.sync());
}

TEST_CASE("a killed test leaves no loop device behind", "[lab][models]") {
  REQUIRE_LAB();
  const lab::MountPoint notes;
  notes.mount("tmpfs", "tmpfs", "");
  // The lab directory is hidden from the inner lab, so the note travels by descriptor.
  const auto note = notes.path() / "backing";
  const lab::Descriptor out{lab::check(::open(note.c_str(), O_WRONLY | O_CREAT, 0600), "open")};
  const auto lab_run = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "lab_run";
  const std::string filesystem = GENERATE("ext4", "xfs", "btrfs");
  // The writer outlives the kill with a sync in flight, and is then the last to hold the mounts.
  const std::string writer =
      GENERATE("", "dd if=/dev/zero of={}/f oflag=dsync count=9999 2>&- & sleep 0.1;");
  CAPTURE(filesystem, writer);
  const std::string script =
      "d=/sys/block/$(basename $(findmnt -no SOURCE {}))/loop/backing_file; echo $d $(cat $d) "
      ">&0;" +
      writer + "kill -9 $PPID";
  const pid_t killed =
      lab::spawn({lab_run, "platter", "--fs", filesystem, "--", "sh", "-c", script}, out.get());
  REQUIRE(lab::wait_for(killed) == 128 + SIGKILL);

  std::string attribute;
  std::string backing;
  REQUIRE(static_cast<bool>(std::ifstream{note} >> attribute >> backing));
  const auto attached = [&] {
    std::string now;
    // Once the mount is gone, the kernel knows the file by its last name only.
    return std::ifstream{attribute} >> now && (now == backing || now == "/disk");
  };
  for (int i = 0; i < 500 && attached(); ++i) std::this_thread::sleep_for(10ms);
  CHECK_FALSE(attached());
}
