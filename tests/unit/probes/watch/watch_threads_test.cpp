// A watch with the threads that `walprobe watch` gives it, in real time. It stands apart from
// watch_test.cpp so that ThreadSanitizer need not build the advice and the formats.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "os/pause_watch.hpp"
#include "os/terminal/line_printer.hpp"
#include "probes/watch/watch.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/made_up_system.hpp"

namespace walprobe::testing {
namespace {

// Returns what `work` printed, which must fit in a pipe.
std::string printed_by(const std::function<void()>& work) {
  std::array<int, 2> ends{};
  REQUIRE(::pipe2(ends.data(), O_NONBLOCK) == 0);
  const int saved = ::dup(STDOUT_FILENO);
  REQUIRE(::dup2(ends[1], STDOUT_FILENO) >= 0);
  const bool worked = [&] {
    try {
      work();
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }();
  REQUIRE((::dup2(saved, STDOUT_FILENO) >= 0 && worked));
  std::string text(64 * kKiB, '\0');
  text.resize(static_cast<std::size_t>(std::max(::read(ends[0], text.data(), text.size()), 0L)));
  for (const int descriptor : {ends[0], ends[1], saved}) ::close(descriptor);
  return text;
}

TEST_CASE("a watch tells each stall once, while other threads look at it", "[watch][threads]") {
  const bool passive = GENERATE(false, true);
  test::MadeUpSystem system;
  // One request is pending, and none ever completes.
  system.add_device("pci/sda", "8:0", {{"stat", "0 0 0 0 0 0 0 0 1 0 0"}});
  const Target target{.devices = {{.name = "sda", .leaf = true}}};
  os::PauseWatch clock;
  FakeDisk disk;
  disk.before_call = [&](const DiskCall& call) {
    if (call.name.ends_with("sync")) clock.sleep_for(5ms);
  };
  std::uint64_t stalls = 0;
  const std::string lines = printed_by([&] {
    os::LinePrinter printer;
    probes::Watch watch(system, target, clock, 1ms,
                        [&](WatchedStall&) { printer.post(os::Stream::out, "stall"); });
    std::atomic<bool> stop = false;
    const auto again_and_again = [&](auto work) {
      return os::Task(
          [&, work] {
            for (; !stop; clock.sleep_for(1ms)) work();
          },
          [&] { stop = true; });
    };
    const os::Task announcer = again_and_again([&] { return watch.look() > clock.paused(); });
    const os::Task saver =
        again_and_again([&] { return std::pair(watch.result(), watch.device_use()); });
    passive ? watch.listen_until(clock.now() + 200ms)
            : watch.commit_until(disk, clock.now() + 200ms);
    stalls = watch.result().stall_count();
  });
  // A passive watch that was kept from looking may have seen nothing.
  CHECK((stalls > 0 || passive));
  CHECK(static_cast<std::uint64_t>(std::ranges::count(lines, '\n')) == stalls);
}

}  // namespace
}  // namespace walprobe::testing
