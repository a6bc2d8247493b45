#include "tests/lab/real_server.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <thread>

#include "os/clock.hpp"
#include "postgres/statistics.hpp"
#include "postgres/workloads.hpp"

namespace walprobe::testing {

// Some hosts page out whatever has not been read for a minute. A load that is to fit in memory
// would then read from its disk, and more so the longer it runs.
class RealServer::HeldInCache {
 public:
  explicit HeldInCache(const Path& directory) {
    constexpr std::uintmax_t kLeastBytes = 64 * kKiB;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
      if (!entry.is_regular_file() || entry.file_size() < kLeastBytes) continue;
      const lab::Descriptor file{
          lab::check(::open(entry.path().c_str(), O_RDONLY | O_CLOEXEC), "open a table")};
      void* start =
          ::mmap(nullptr, entry.file_size(), PROT_READ, MAP_SHARED | MAP_LOCKED, file.get(), 0);
      lab::check(start == MAP_FAILED ? -1 : 0, "lock a table in memory");
      mappings_.emplace_back(start, entry.file_size());
    }
  }
  ~HeldInCache() {
    for (const auto& [start, bytes] : mappings_) ::munmap(start, bytes);
  }
  HeldInCache(const HeldInCache&) = delete;
  HeldInCache& operator=(const HeldInCache&) = delete;

 private:
  std::vector<std::pair<void*, std::size_t>> mappings_;
};

RealServer::RealServer(ServerLoad load, Seconds interval)
    : load_(std::move(load)),
      interval_(interval),
      disk_("instant",
            {.bytes = load_.disk_bytes, .inodes = lab::Format{}.inodes + load_.empty_tables}) {
  disk_.make_resident();
  postgres::ClusterPlan plan = test_cluster_plan(disk_.path());
  plan.connections = load_.clients;
  plan.settings.shared_buffers_bytes = load_.shared_buffers_bytes;
  plan.settings.max_wal_bytes = load_.max_wal_bytes;
  plan.settings.checkpoint_timeout = std::max<Seconds>(interval, 30s);
  plan.patience = 600s;
  if (load_.memory_bytes > 0) {
    if (!memory_.emplace(load_.memory_bytes).works) throw std::runtime_error("no memory cgroup");
    std::filesystem::permissions(directory_.path(), std::filesystem::perms(0755));
    wrap_server(directory_.path() / "bin", "echo $$ > " + memory_->open_to_all() + " && exec");
    plan.installation.bindir = directory_ / "bin";
  }
  postgres::Cluster& cluster = cluster_.emplace(plan, parent_, parent_);
  postgres::define_functions(cluster);
  cluster.finish(os::Process(
      cluster.client("pgbench", {"-i", "-q", "-I", "dtGvp", "-s", std::to_string(load_.scale), "-F",
                                 std::to_string(load_.fill_factor)})));
  if (!load_.set_up.empty()) cluster.query(load_.set_up);
  cluster.query({"vacuum analyze"});
  if (load_.empty_tables > 0)
    cluster.query(
        {fmt::format(
             "do $$ begin for n in 1..{} loop execute format('create table t%s (id int)', n); "
             "if n % 500 = 0 then commit; end if; end loop; end $$",
             load_.empty_tables),
         "vacuum analyze pg_class, pg_attribute, pg_type, pg_depend"});
  postgres::warm_up_segments(cluster, 120s);
  cluster.reconfigure(
      {{"autovacuum", "on"}, {"track_io_timing", "on"}, {"log_line_prefix", "%m [%p] "}});
  if (load_.script.empty())
    load_.script =
        run_program({plan.installation.program("pgbench"), "--show-script", "tpcb-like"}).err;
  load_.script = fmt::format("\\set scale {}\n{}", load_.scale, load_.script);
}

void RealServer::come_to_rest() {
  disk_.set_model(lab::preset("instant"));
  cluster_->query(
      {"select count(pg_cancel_backend(pid)) from pg_stat_activity where query ~ "
       "'^(vacuum old|copy bulk)'",
       "checkpoint"});
  disk_.settle();
}

std::optional<os::Process> RealServer::start_side_job(double times) {
  constexpr double kRowBytes = 1000;
  constexpr double kRowsAtOnce = 64;
  if (load_.vacuum_cost_limit > 0)
    return std::make_optional<os::Process>(cluster_->session(
        {"set vacuum_cost_delay = 20",
         fmt::format("set vacuum_cost_limit = {:.0f}", times * load_.vacuum_cost_limit),
         "vacuum old"}));
  if (load_.copied_bytes_per_second == 0) return std::nullopt;
  return std::make_optional<os::Process>(cluster_->session(
      {fmt::format(R"(copy bulk from program $$perl -e '$| = 1; print(("x" x {} . "\n") x {}) and )"
                   R"(select(undef, undef, undef, {:.4f}) while 1'$$)",
                   kRowBytes - 1, kRowsAtOnce,
                   kRowsAtOnce * kRowBytes / (times * load_.copied_bytes_per_second))}));
}

stats::Histogram RealServer::under_load(double times, const std::function<void()>& meanwhile,
                                        const lab::Model& at_first) {
  ++runs_;
  // A dead row on every page, and another each time.
  if (load_.vacuum_cost_limit > 0)
    cluster_->query({fmt::format("delete from old where id % 30 = {}", runs_)});
  come_to_rest();
  std::optional<HeldInCache> held;
  if (!memory_) held.emplace(Path(cluster_->data_directory().path()) / "base");
  cluster_->query({"checkpoint"});  // With nothing to write, this only restarts the timer.
  const Nanos from = os::wall_time() + to_nanos(interval_) - 1s;
  disk_.set_model(at_first);
  const std::optional<os::Process> side_job = start_side_job(times);
  postgres::Pgbench pgbench(*cluster_, {load_.script, load_.clients, times * load_.rate, seed()});
  pgbench.run_for(from - os::wall_time());
  meanwhile();
  const Nanos until = os::wall_time();
  if (side_job && side_job->status())
    throw std::runtime_error("the side job ended before the trial did: " + side_job->errors());
  disk_.set_model(lab::preset("instant"));
  stats::Histogram latency;
  slowest_.clear();
  first_interval_ = {};
  pgbench.finish([&](const postgres::Transaction& done) {
    if (done.start() < from) first_interval_.record(done.latency);
    if (done.start() < from || done.start() >= until) return;
    latency.record(done.latency);
    Nanos& slowest = slowest_[done.start() / 100ms];
    slowest = std::max(slowest, done.latency);
  });
  come_to_rest();
  return latency;
}

std::string RealServer::timeline() const {
  std::string text;
  for (const auto& [tenth, latency] : slowest_)
    text += fmt::format("{}.{} {}\n", format_clock("%H:%M:%S", Seconds(tenth / 10)), tenth % 10,
                        latency / 1ms);
  return text + cluster_->log();
}

Truth RealServer::capture() {
  Truth truth{.time = 2 * interval_ + 2s};
  const std::size_t log_start = cluster_->log().size();
  const stats::Histogram latency = under_load(1, [&] {
    const ServerCounters before = postgres::read_counters(*cluster_);
    const std::uint64_t position = postgres::wal_position(*cluster_);
    const std::uint64_t reads = disk_.counters().reads;
    Running capture(
        walprobe_command({"capture", "--dbname", conninfo_of(*cluster_), "--time",
                          fmt::format("{}s", truth.time.count()), "--output", workload_file()}));
    if (const Finished run = capture.wait(truth.time + 60s); run.status != 0)
      throw std::runtime_error(run.err);
    truth.disk_reads = static_cast<double>(disk_.counters().reads - reads);
    truth.wal_bytes = static_cast<double>(postgres::wal_position(*cluster_) - position);
    truth.checkpoint_pages = static_cast<double>(
        postgres::read_counters(*cluster_).checkpoint_pages - before.checkpoint_pages);
    truth.log = cluster_->log().substr(log_start);
  });
  truth.commits = static_cast<double>(latency.count());
  return truth;
}

Report RealServer::run(const lab::Model& model, const Arguments& arguments) {
  // An autovacuum that the last trial earned would count as another program's I/O.
  cluster_->reconfigure({{"autovacuum", "off"}});
  cluster_->query(
      {"select count(pg_terminate_backend(pid)) from pg_stat_activity where backend_type = "
       "'autovacuum worker'"});
  come_to_rest();
  disk_.set_model(model);
  Arguments all = arguments;
  all.insert(all.end(), {"--workload", workload_file(), "--allow-live"});
  Report report = report_of(run_on(disk_.path(), all));
  cluster_->reconfigure({{"autovacuum", "on"}});
  return report;
}

stats::Histogram RealServer::try_load(const lab::Model& model, double times) {
  return under_load(times, [&] {
    disk_.set_model(model);
    std::this_thread::sleep_for(2 * interval_ + 1s);
  });
}

void RealServer::move_in(const std::string& sql) {
  come_to_rest();
  const std::string current(trim(cluster_->query(
      {"alter system reset all", "select pg_walfile_name(pg_current_wal_insert_lsn())"})));
  cluster_->reconfigure({{"min_wal_size", "80MB"}});
  const Path wal = Path(cluster_->data_directory().path()) / "pg_wal";
  for (const auto& entry : std::filesystem::directory_iterator(wal)) {
    if (entry.is_regular_file() && entry.path().filename() > current) remove(entry.path());
  }
  follow_advice(*cluster_, sql);
}

Micros RealServer::try_first_day(const lab::Model& model, double times) {
  const stats::Histogram later =
      under_load(times, [&] { std::this_thread::sleep_for(2 * interval_ + 1s); }, model);
  return std::max(first_interval_.percentile(0.99).value(), later.percentile(0.99).value());
}

Seconds RealServer::restart_after_crash(const lab::Model& model, Seconds checkpoint_timeout) {
  cluster_->reconfigure(
      {{"checkpoint_timeout", fmt::format("{:.0f}s", checkpoint_timeout.count())}});
  come_to_rest();
  cluster_->query({"checkpoint"});
  const Nanos until = os::wall_time() + to_nanos(1.9 * checkpoint_timeout - 1s);
  ++runs_;
  std::optional<postgres::Pgbench> pgbench;
  pgbench.emplace(*cluster_, postgres::Traffic{load_.script, load_.clients, load_.rate, seed()});
  pgbench->run_for(until - os::wall_time());
  const Seconds time = cluster_->crash_and_restart([&] {
    pgbench.reset();
    disk_.drop_caches();
    disk_.set_model(model);
  });
  disk_.set_model(lab::preset("instant"));
  return time;
}

lab::Model volume_of_iops(double operations) {
  lab::Model model = lab::preset("network_600");
  model.operations_per_second = model.burst_operations = operations;
  return model;
}

lab::Model volume_of_bytes(double bytes_per_second) {
  lab::Model model = lab::preset("network");
  model.bytes_per_second = static_cast<std::uint64_t>(bytes_per_second);
  return model;
}

lab::Model volume_of(const VolumeCaps& caps) {
  lab::Model model = volume_of_iops(caps.iops.value());
  model.bytes_per_second = static_cast<std::uint64_t>(caps.bytes_per_second.value());
  return model;
}

lab::Model ssd_with_flush_of(Nanos time) {
  lab::Model model = lab::preset("ssd");
  model.flush_cost = time;
  return model;
}

std::string describe_capacity(const CapacityResult& result) {
  if (!result.commits_per_second) return "no rate";
  return fmt::format("{}{}/s ({} to {})", result.at_least ? "at least " : "",
                     format_number(*result.commits_per_second), format_number((*result.ci95)[0]),
                     format_number((*result.ci95)[1]));
}

}  // namespace walprobe::testing
