#include "cli/running/run_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/input.hpp"
#include "cli/running/plan.hpp"
#include "os/host.hpp"
#include "postgres/existing_cluster.hpp"
#include "postgres/installation.hpp"
#include "reports/advice/capture/workload_advice.hpp"
#include "reports/model/commands/policy.hpp"
#include "wal/setting_table.hpp"
#include "workload/fit.hpp"

namespace walprobe::cli {
namespace {

constexpr unsigned kMostClients = 1024;
constexpr std::size_t kLongestList = 8;

// Without repeats, in ascending order.
template <class Parse>
auto parse_list(const std::string& text, std::string_view flag, Parse parse) {
  std::vector<decltype(parse(""))> values;
  for (const std::string_view part : split(text, ',')) values.push_back(parse(trim(part)));
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (values.size() > kLongestList) {
    throw UsageError(fmt::format("{} lists {} values", flag, values.size()),
                     fmt::format("give at most {}", kLongestList));
  }
  return values;
}

std::uint64_t size_within(std::string_view text, std::string_view flag, std::uint64_t least,
                          std::uint64_t most) {
  const std::uint64_t bytes = parse_size(text, flag);
  if (bytes >= least && bytes <= most) return bytes;
  throw UsageError(
      fmt::format("{}: {} is too {}", flag, format_size(bytes), bytes < least ? "small" : "large"),
      bytes < least ? "give at least " + format_size(least) : "give at most " + format_size(most));
}

std::vector<unsigned> parse_clients(Given given) {
  return parse_list(given.text, given.flag, [&](std::string_view text) {
    return static_cast<unsigned>(parse_count(text, given.flag, 1, kMostClients));
  });
}

std::vector<std::uint64_t> parse_commit_sizes(Given given) {
  return parse_list(given.text, given.flag, [&](std::string_view text) {
    return size_within(text, given.flag, 32, 16 * kMiB);
  });
}

void take_workload(const std::string& path, RunRecord& run) {
  WorkloadFile& file = run.workload.emplace(load_workload(path));
  run.settings = workload::settings_of(file);
  if (file.source == WorkloadSource::file && file.settings.empty())
    advice::advise_on(file, workload::fit(file, run.settings).wal_bytes_per_second);
}

constexpr auto kRunOptions = std::to_array<Option<RunArguments>>({
    {"--probe", "LIST",
     "Probes to run, separated by commas: names from `walprobe probes`, `default` or `all`",
     [](RunArguments& to, Given given) {
       for (const std::string_view name : split(given.text, ','))
         to.probes.emplace_back(trim(name));
     },
     Count::many},
    {"--time", "DURATION",
     "Time for the whole run (default: depends on the probes; see `walprobe probes`)",
     [](RunArguments& to, Given given) { to.options.time = time_within(given); }},
    {"--data-dir", "DIR", "A directory on the data disk, for checkpoint writes (default: DIR)",
     [](RunArguments& to, Given given) { to.options.data_directory = given.text; }},
    {"--rpm", "N", "The drive's rpm, if the system does not report it",
     [](RunArguments& to, Given given) {
       to.options.rpm = static_cast<double>(parse_count(given.text, given.flag, 1000, 30'000));
     }},
    {"--clients", "LIST", "Numbers of concurrent clients to test (default: 1,8)",
     [](RunArguments& to, Given given) { to.options.clients = parse_clients(given); }},
    {"--commit-bytes", "LIST",
     "WAL bytes per commit (default: 512, and also 12kB at the highest client count)",
     [](RunArguments& to, Given given) { to.options.commit_bytes = parse_commit_sizes(given); }},
    {"--rate", "N", "Commits per second at which latency is measured (default: 250)",
     [](RunArguments& to, Given given) {
       to.options.rate = parse_rate(given.text, given.flag, 1, 1e6);
     }},
    {"--workload", "FILE",
     "Test with this workload, from `walprobe capture` or written by hand (takes up to 4min)",
     [](RunArguments& to, Given given) { to.options.workload = given.text; }},
    {"--target-p99", "TIME",
     "Capacity is the highest commit rate whose p99 latency stays within this (default: 20ms)",
     [](RunArguments& to, Given given) { to.options.target_p99 = latency_within(given, 100us); }},
    {"-c", "NAME=VALUE", "A PostgreSQL setting, written as in postgresql.conf; repeatable",
     [](RunArguments& to, Given given) { to.assignments.push_back(given.text); }, Count::many},
    {"--schedule", "NAME=VALUE",
     "Tune the checkpoint probe's schedules, as in nap=100ms; repeatable",
     [](RunArguments& to, Given given) { set_parameter(to.options.schedule, given.text); },
     Count::many},
    {"--seed", "N", "Random seed, to repeat an earlier run's test order and data",
     [](RunArguments& to, Given given) {
       to.seed = parse_count(given.text, given.flag, 0, UINT64_MAX);
     }},
    {"--max-size", "SIZE",
     "Scratch space (default: 1GB, or 4GB with --workload; never over half of what is free)",
     [](RunArguments& to, Given given) {
       to.max_size_bytes = size_within(given.text, given.flag, kLeastScratchBytes, kGiB * kMiB);
     }},
    {"--max-write", "SIZE",
     "Stop measuring after writing this much (default: 512MB per second of --time)",
     [](RunArguments& to, Given given) {
       to.options.max_write_bytes =
           size_within(given.text, given.flag, kLeastScratchBytes, UINT64_MAX / 4);
     }},
    {"--stall-timeout", "DURATION", "Give up on an I/O call that blocks this long (default: 60s)",
     [](RunArguments& to, Given given) { to.options.stall_timeout = time_within(given); }},
    {"--erase", "DEVICE",
     "Test an unused block device, destroying data on it; give the same device as DIR",
     [](RunArguments& to, Given given) { to.options.erase = given.text; }},
    {"--allow-live", nullptr, "Allow DIR to be inside a running server's directories",
     [](RunArguments& to, Given) { to.options.allow_live = true; }},
    {"--postgres", nullptr,
     "Also benchmark a temporary PostgreSQL server, and base the advice on its results",
     [](RunArguments& to, Given) { to.with_postgres = true; }},
    {"--pg-bindir", "DIR",
     "The directory that holds postgres, initdb, pgbench and psql (default: search)",
     [](RunArguments& to, Given given) { to.options.pg_bindir = given.text; }},
    {"--user", "NAME",
     "If you are root, the OS user for the --postgres server (default: DIR's owner, or postgres)",
     [](RunArguments& to, Given given) { to.options.user = given.text; }},
    {"--settings-from", "PGDATA", "Take the settings of an existing cluster; -c overrides them",
     [](RunArguments& to, Given given) { to.options.settings_from = given.text; }},
});

}  // namespace

std::string apply_assignment(Settings& settings, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    throw UsageError("-c: '" + assignment + "' has no value", "write it as in -c wal_buffers=16MB");
  }
  apply_setting(settings, std::string_view(assignment).substr(0, equals),
                std::string_view(assignment).substr(equals + 1));
  return lower_case(trim(std::string_view(assignment).substr(0, equals)));
}

Seconds time_within(Given given) {
  const Seconds time = parse_duration(given.text, given.flag);
  if (time >= 100ms && time <= 30 * 24h) return time;
  throw UsageError(fmt::format("{}: '{}' is out of range", given.flag, given.text),
                   "give a duration from 100ms to 720h");
}

Micros latency_within(Given given, Micros least) {
  const Micros time = parse_time_limit(given.text, given.flag);
  if (time >= least && time <= 1s) return time;
  throw UsageError(fmt::format("{}: '{}' is out of range", given.flag, given.text),
                   fmt::format("give a time from {:.0f}us to 1s", least.count()));
}

void RunArguments::declare(Parser& parser) {
  parser.argument("DIR", "A directory on the disk that will hold the WAL",
                  [this](const std::string& path) { options.directory = path; });
  parser.options(kRunOptions, *this);
  version.declare(parser);
}

RunRecord RunArguments::resolve() const {
  // The default seed has 32 bits, so that any JSON reader can hold it exactly.
  RunRecord run{.seed = seed.value_or(os::fresh_seed() >> 32U), .options = options};
  std::vector<std::string> names = probes.empty() ? std::vector<std::string>{"default"} : probes;
  if (with_postgres) names.emplace_back("postgres");
  select_probes(run.options, names);
  run.options.max_size_bytes = max_size_bytes.value_or(options.workload ? 4 * kGiB : kGiB);
  if (options.workload) take_workload(*options.workload, run);
  run.postgres_installed = !postgres::likely_bindirs().empty();
  if (options.settings_from) {
    run.cluster = postgres::read_existing_cluster(*options.settings_from, options.pg_bindir,
                                                  options.directory);
    run.settings = run.cluster->settings;
  }
  version.apply_to(run);
  for (const std::string& assignment : assignments)
    run.options.fixed_settings.push_back(apply_assignment(run.settings, assignment));
  return run;
}

}  // namespace walprobe::cli
