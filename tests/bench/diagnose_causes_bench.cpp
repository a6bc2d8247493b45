// `diagnose` against a real server whose trouble is known. WALPROBE_TRIALS is the number of samples
// of each trouble, WALPROBE_SAMPLE their length, and WALPROBE_TROUBLE a part of the names to try.
#include <fmt/format.h>

#include <thread>

#include "reports/formats/render.hpp"
#include "tests/lab/require.hpp"
#include "tests/lab/troubled_server.hpp"
#include "tests/support/bench.hpp"

namespace walprobe::testing {
namespace {

// `diagnose` looks at the replica, if there is one.
struct Scene {
  TroubledServer& add_standby() {
    return replica.emplace(TroubledServer::Plan{.options = {"--max_standby_streaming_delay=-1"},
                                                .standby_of = &server});
  }
  void run_on_volume(std::string_view script, const Arguments& options) {
    server.disk.set_model(lab::preset("network"));
    server.load(script, options);
  }

  std::optional<lab::Disk> archive;
  TroubledServer server{{.options = {"--wal_keep_size=2GB", "--wal_level=logical"}}};
  std::optional<TroubledServer> replica;
};

struct Trouble {
  const char* name;
  std::optional<Cause> cause;  // Null for any of the disk's.
  void (*begin)(Scene&);
  std::vector<DeviceState> states{DeviceState::normal};
  std::optional<Job> flood;
  std::optional<ReplicaStage> held_by;
  bool may_be_partly = false;  // Its commits do wait for the disk, for about a fifth of their time.

  bool is_named_by(const Diagnosis& diagnosis) const {
    const bool of_disk = !cause || is_of_disk(*cause);
    return (cause ? diagnosis.cause == cause : is_of_disk(diagnosis.cause)) &&
           (diagnosis.is_disk == (of_disk ? IsDisk::yes : IsDisk::no) ||
            (may_be_partly && diagnosis.is_disk == IsDisk::partly)) &&
           (diagnosis.flood ? std::optional(diagnosis.flood->kind) : std::nullopt) == flood &&
           (diagnosis.replica ? std::optional(diagnosis.replica->held_by) : std::nullopt) ==
               held_by;
  }
};

void begin_slow_syncs(Scene& scene) {
  scene.server.disk.set_model({.latency = 15ms});
  scene.server.load(kOneCommit, {"-c", "4", "-R", "30"});
}

void begin_capped_reads(Scene& scene) {
  scene.server.forget_files();
  scene.server.disk.set_model(
      {.latency = 1ms, .operations_per_second = 500, .burst_operations = 50});
  scene.server.load(kOneRead, {"-c", "8"});
}

void commit_beside_flood(TroubledServer& server) {
  server.disk.set_model({.latency = 1ms, .bytes_per_second = 20 * lab::mib});
  server.load(kOneCommit, {"-c", "8", "-R", "100"});
}

void begin_copy(Scene& scene) {
  TroubledServer& server = scene.server;
  server.sql("create table bulk (body text) with (autovacuum_enabled = off)");
  commit_beside_flood(server);
  server.begin(server.client(
      "psql", {"-c", "copy bulk from program 'yes " + std::string(1000, 'x') + "'", "postgres"}));
}

void begin_autovacuum(Scene& scene) {
  TroubledServer& server = scene.server;
  server.sql(
      "create table bulk with (autovacuum_enabled = off, autovacuum_vacuum_cost_delay = 0) as "
      "table big");
  server.sql("delete from bulk where n % 3 = 0");
  server.sql("checkpoint");
  server.forget_files();
  commit_beside_flood(server);
  server.sql("alter table bulk set (autovacuum_enabled = on)");
}

void begin_spills(Scene& scene) {
  scene.server.cap_memory(128 * kMiB);
  scene.server.disk.set_model({.latency = 1ms, .bytes_per_second = 40 * lab::mib});
  scene.server.load(
      "select count(body) from (select repeat('x', 1000) || n body from generate_series(1, 100000) "
      "n order by n % 1000 offset 0) sorted;",
      {"-c", "2"});
}

// With a millisecond for each request, the scan may not even reach the cap.
void begin_scans(Scene& scene) {
  scene.server.cap_memory(128 * kMiB);
  scene.server.disk.set_model({.latency = 300us, .bytes_per_second = 125 * lab::mib});
  scene.server.load("select count(repeat) from big;", {"-c", "1"});
}

// Sixty of a transaction's pages lie in the 90 MiB that stay cached, and three in the rest.
void begin_reads_among_hits(Scene& scene) {
  scene.server.cap_memory(200 * kMiB);
  scene.server.sql("select count(repeat) from big where n <= 80000");
  scene.run_on_volume(
      "\\set hot random(1, 1300)\n\\set cold random(80001, 190000)\n"
      "select count(repeat) from big where n = any(array(select :hot + 1300 * generate_series(0, "
      "59)) || "
      "array(select :cold + 110000 * generate_series(0, 2)));",
      {"-c", "4"});
}

void begin_cached_reads(Scene& scene) {
  scene.run_on_volume(
      "\\set n random(1, 400000)\nselect count(repeat) from big where n = "
      "any(array(select :n % 1000 + 1000 * generate_series(0, 400)));",
      {"-c", "4"});
}

void begin_row_locks(Scene& scene) {
  scene.run_on_volume("begin;\nupdate hot set n = n + 1;\n\\sleep 20 ms\ncommit;", {"-c", "8"});
}

void begin_computing(Scene& scene) {
  scene.run_on_volume("insert into notes select count(*) from generate_series(1, 50000);",
                      {"-c", "4"});
}

void begin_healthy_load(Scene& scene) { scene.run_on_volume(kOneCommit, {"-c", "8", "-R", "200"}); }

void begin_busy_cores(Scene& scene) {
  for (unsigned hog = 0; hog < 2 * std::thread::hardware_concurrency(); ++hog)
    scene.server.begin({"sh", "-c", "while :; do :; done"});
  begin_healthy_load(scene);
}

void begin_commit_delay(Scene& scene) {
  scene.server.set("commit_delay = 10000");
  scene.server.set("commit_siblings = 1");
  scene.run_on_volume(kOneCommit, {"-c", "8"});
}

void begin_slow_synchronous_standby(Scene& scene) {
  TroubledServer& server = scene.server;
  scene.archive.emplace(lab::Model{.latency = 20ms});
  server.begin(server.client("pg_receivewal", {"--synchronous", "-D", scene.archive->path()}));
  server.set("synchronous_standby_names = '*'");
  scene.run_on_volume(kOneCommit, {"-c", "8", "-R", "100"});
}

constexpr std::string_view kLargeCommit =
    "insert into notes select 1, repeat('x', 1000) from generate_series(1, 25);";

void begin_standby_flushes(Scene& scene) {
  scene.add_standby().disk.set_model({.latency = 1ms, .bytes_per_second = 3 * lab::mib});
  scene.server.load(kLargeCommit, {"-c", "2", "-R", "200"});
}

// With page images in the WAL, replay would have nothing to read.
void begin_standby_reads(Scene& scene) {
  scene.server.set("full_page_writes = off");
  scene.server.sql("checkpoint");
  TroubledServer& standby = scene.add_standby();
  standby.forget_files();
  standby.disk.set_model({.latency = 2ms, .operations_per_second = 500, .burst_operations = 50});
  scene.server.load(
      "\\set n random(1, 20000)\ndelete from big where n = any(array(select :n + 20000 * "
      "generate_series(0, 19)));",
      {"-c", "2", "-R", "60"});
}

void begin_healthy_standby(Scene& scene) {
  scene.add_standby().disk.set_model(lab::preset("network"));
  begin_healthy_load(scene);
}

void begin_standby_lock(Scene& scene) {
  begin_healthy_standby(scene);
  scene.replica->begin(
      scene.replica->client("psql", {"-c", "select pg_sleep(600) from hot", "postgres"}));
  std::this_thread::sleep_for(1s);
  scene.server.sql("truncate hot");
}

void begin_slow_subscriber(Scene& scene) {
  TroubledServer& subscriber = scene.replica.emplace(TroubledServer::Plan{.rows = 1});
  scene.server.sql("create publication news for table notes");
  subscriber.sql(
      fmt::format("create subscription news connection 'host={} user=walprobe dbname=postgres' "
                  "publication news with (synchronous_commit = on)",
                  scene.server.directory()));
  std::this_thread::sleep_for(1s);
  subscriber.disk.set_model({.latency = 15ms});
  begin_healthy_load(scene);
}

std::vector<Trouble> known_troubles() {
  using enum DeviceState;
  const std::vector loaded{at_cap, overloaded};
  return {{"Slow WAL syncs", Cause::wal_sync, begin_slow_syncs, {slow}},
          {"Reads at a cap", Cause::reads, begin_capped_reads, {at_cap}},
          {"A flood by COPY", {}, begin_copy, loaded, Job::copy},
          {"A flood by autovacuum", {}, begin_autovacuum, loaded, Job::autovacuum},
          {"Sorts that spill", Cause::temp_files, begin_spills, loaded},
          {"A scan at a cap on bytes", Cause::reads, begin_scans, {at_cap}},
          {"True reads among cache hits", Cause::reads, begin_reads_among_hits},
          {"Reads from the kernel's cache", Cause::cpu, begin_cached_reads},
          {"Row locks", Cause::locks, begin_row_locks},
          {.name = "CPU", .cause = Cause::cpu, .begin = begin_computing, .may_be_partly = true},
          {"A long commit_delay", Cause::delay, begin_commit_delay},
          {"A slow synchronous standby", Cause::replication, begin_slow_synchronous_standby},
          {"A healthy server", Cause::none, begin_healthy_load},
          {"A healthy server on busy cores", Cause::none, begin_busy_cores},
          {"A standby held by flushes",
           Cause::wal_sync,
           begin_standby_flushes,
           {at_cap, overloaded, slow},
           {},
           ReplicaStage::flushing},
          {"A standby held by replay's reads",
           Cause::reads,
           begin_standby_reads,
           loaded,
           {},
           ReplicaStage::replay},
          {"A standby held by a query's lock",
           Cause::locks,
           begin_standby_lock,
           {normal},
           {},
           ReplicaStage::replay},
          {"A standby that keeps up",
           Cause::none,
           begin_healthy_standby,
           {normal},
           {},
           ReplicaStage::none},
          {"A subscriber held by syncs",
           Cause::wal_sync,
           begin_slow_subscriber,
           {slow},
           {},
           ReplicaStage::replay}};
}

const char* asked_for(const char* variable, const char* otherwise) {
  const char* given = std::getenv(variable);
  return given != nullptr ? given : otherwise;
}

void try_trouble(const Trouble& trouble, std::uint64_t trials, const char* time) {
  Scene scene;
  const std::string version =
      scene.server.sql("select current_setting('server_version_num')::int / 10000");
  scene.server.cache_files();
  trouble.begin(scene);
  TroubledServer& server = scene.replica ? *scene.replica : scene.server;
  std::this_thread::sleep_for(3s);
  std::array<std::uint64_t, 3> right{};
  for (std::uint64_t trial = 0; trial < trials; ++trial) {
    Running afar(server.diagnose(time, true));
    const std::array both{diagnosis_from(run_program(server.diagnose(time))),
                          diagnosis_from(afar.wait())};
    REQUIRE((both[0].devices.size() == 1 && both[1].devices.empty()));
    for (std::size_t place = 0; place < both.size(); ++place) {
      right.at(place) += trouble.is_named_by(both.at(place)) ? 1 : 0;
      keep(fmt::format("{} {} {}-{}", trouble.name, version, trial, place),
           formats::render(both.at(place), formats::Format::json));
    }
    right[2] += std::ranges::count(trouble.states, both[0].devices[0].figures.state) > 0 ? 1 : 0;
  }
  server.disk.set_model(lab::preset("instant"));
  print_result(fmt::format("{}, version {}", trouble.name, version),
               fmt::format("of {}: {} on the host, {} from afar; the disk's state in {}", trials,
                           right[0], right[1], right[2]),
               "9 of 10", 10 * std::min(right[0], right[1]) >= 9 * trials);
}

TEST_CASE("diagnose names the trouble that a server is in", "[diagnose][causes]") {
  REQUIRE_LAB();
  for (const Trouble& trouble : known_troubles()) {
    if (contains(trouble.name, asked_for("WALPROBE_TROUBLE", "")))
      try_trouble(trouble, parse_unsigned(asked_for("WALPROBE_TRIALS", "10")).value(),
                  asked_for("WALPROBE_SAMPLE", "4s"));
  }
}

}  // namespace
}  // namespace walprobe::testing
