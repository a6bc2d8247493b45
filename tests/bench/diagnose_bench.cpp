// How true `diagnose`'s shares are, and what it costs a real server.
#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "os/clock.hpp"
#include "postgres/pgbench.hpp"
#include "tests/lab/require.hpp"
#include "tests/lab/troubled_server.hpp"
#include "tests/support/bench.hpp"

namespace walprobe::testing {
namespace {

double mean_latency(const Finished& pgbench) {
  constexpr std::string_view kLabel = "latency average = ";
  return parse_number(
             words(std::string_view(pgbench.out).substr(pgbench.out.find(kLabel) + kLabel.size()))
                 .at(0))
      .value();
}

struct OnDisk {
  double stated_share;
  double latency;
};

OnDisk diagnose_on_disk(TroubledServer& server, const char* preset, const std::string& script) {
  server.set("fsync = on");
  server.forget_files();
  server.disk.set_model(lab::preset(preset));
  Running clients(server.pgbench({"-T", "5"}), script);
  const double share = diagnosis_from(run_program(server.diagnose("4.5s"))).disk_share.value();
  return {share, mean_latency(clients.wait())};
}

// A simulated disk always costs something. With no syncs, and its files cached, it is not used.
double latency_without_disk(TroubledServer& server, const std::string& script) {
  server.disk.set_model(lab::preset("instant"));
  server.sql("checkpoint");
  server.set("fsync = off");
  server.cache_files();
  return mean_latency(run_program(server.pgbench({"-T", "3"}), script));
}

TEST_CASE("on a disk that costs nothing, the latency falls by the stated share",
          "[diagnose][share]") {
  REQUIRE_LAB();
  TroubledServer server({});
  const std::string work = "select count(*) from generate_series(1, 20000);\n";
  for (const auto& [load, preset, script] :
       std::to_array<std::tuple<const char*, const char*, std::string>>(
           {{"Small commits", "ssd", std::string(kOneCommit)},
            {"Commits after some work", "ssd", work + std::string(kOneCommit)},
            {"Reads among some work", "network", std::string(kOneRead) + work},
            {"Reads, work and a commit", "network",
             std::string(kOneRead) + work + std::string(kOneCommit)}})) {
    // In turns, because the processors' speed drifts from one minute to the next.
    constexpr int kTurns = 5;
    double share = 0;
    double before = 0;
    double after = 0;
    for (int turn = 0; turn < kTurns; ++turn) {
      const OnDisk seen = diagnose_on_disk(server, preset, script);
      share += seen.stated_share / kTurns;
      before += seen.latency / kTurns;
      after += latency_without_disk(server, script) / kTurns;
    }
    print_result(fmt::format("{}, one client, simulated {}", load, preset),
                 fmt::format("{:.0f}% stated; the latency fell by {:.0f}%, from {:.2f} ms",
                             100 * share, 100 * (1 - after / before), before),
                 "within 10 points", std::abs(1 - after / before - share) <= 0.1);
  }
}

TEST_CASE("a server hardly notices diagnose", "[diagnose][cost]") {
  REQUIRE_LAB();
  constexpr auto kTurn = 500ms;
  constexpr int kPairs = 90;
  TroubledServer server({});
  // Short of nothing but CPU, which is all that diagnose uses.
  server.set("fsync = off");
  Running clients(server.pgbench({"-c", "8", "-j", "2", "-T", std::to_string(kPairs + 3), "-l",
                                  "--sampling-rate", "0.25"}),
                  kOneCommit, server.scratch.path());
  const Running diagnose(server.diagnose("10min"));
  std::this_thread::sleep_for(2s);
  // It is stopped and let go in turns, so that both sides meet the same noise.
  const Nanos began = os::wall_time();
  for (int turn = 0; turn < 2 * kPairs; ++turn) {
    diagnose.signal(turn % 2 == 0 ? SIGSTOP : SIGCONT);
    std::this_thread::sleep_for(began + (turn + 1) * kTurn - os::wall_time());
  }
  REQUIRE(clients.wait().status == 0);
  std::array<std::array<double, 2>, kPairs> commits{};
  for (const auto& file : std::filesystem::directory_iterator(server.scratch.path())) {
    const std::string log = read_file(file);
    for (const std::string_view line : split(log, '\n')) {
      const auto done = postgres::parse_transaction(line);
      if (!done || done->end < began || done->end >= began + 2 * kPairs * kTurn) continue;
      const auto turn = static_cast<std::size_t>((done->end - began) / kTurn);
      ++commits.at(turn / 2).at(turn % 2);
    }
  }
  double mean = 0;
  double squares = 0;
  for (const auto [without, with] : commits) {
    const double change = 2 * (with - without) / (with + without);
    mean += change / kPairs;
    squares += change * change / kPairs;
  }
  print_result("A CPU-bound server's commits beside diagnose",
               fmt::format("{:+.1f}% ±{:.1f}", 100 * mean,
                           200 * std::sqrt((squares - mean * mean) / (kPairs - 1))),
               "within 2%", mean > -0.02);
}

}  // namespace
}  // namespace walprobe::testing
