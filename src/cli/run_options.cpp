#include "cli/run_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "os/host.hpp"
#include "postgres/existing_cluster.hpp"
#include "postgres/installation.hpp"
#include "probes/plan.hpp"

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

Seconds time_within(std::string_view text, std::string_view flag, Seconds least) {
  constexpr Seconds kLongest = 30 * 24h;
  const Seconds time = parse_duration(text, flag);
  if (time >= least && time <= kLongest) return time;
  throw UsageError(fmt::format("{}: '{}' is out of range", flag, text),
                   "give from " + format_duration(least) + " to 720h");
}

}  // namespace

void apply_assignment(Settings& settings, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    throw UsageError("-c: '" + assignment + "' has no value", "write it as in -c wal_buffers=16MB");
  }
  apply_setting(settings, std::string_view(assignment).substr(0, equals),
                std::string_view(assignment).substr(equals + 1));
}

void RunArguments::declare(Parser& parser) {
  parser.argument("DIR", "A directory on the disk that will hold the WAL",
                  [this](const std::string& path) { options_.directory = path; });
  parser.option(
      "--probe", "LIST", "Names from `walprobe probes`, `default` or `all`",
      [this](const std::string& list) {
        for (const std::string_view name : split(list, ',')) probes_.emplace_back(trim(name));
      },
      Count::many);
  parser.option(
      "--time", "DURATION", "For the whole run (default: the probes' own, 30s)",
      [this](const std::string& text) { options_.time = time_within(text, "--time", 100ms); });
  parser.option("--data-dir", "DIR", "Where checkpoints write, if not on the WAL's disk",
                [this](const std::string& path) { options_.data_directory = path; });
  parser.option("--rpm", "N", "The drive's speed, where the system cannot tell",
                [this](const std::string& text) {
                  options_.rpm = static_cast<double>(parse_count(text, "--rpm", 1000, 30'000));
                });
  declare_workload(parser);
  declare_limits(parser);
  declare_postgres(parser);
}

void RunArguments::declare_workload(Parser& parser) {
  parser.option("--clients", "LIST", "Numbers of clients (default: 1,8)",
                [this](const std::string& list) {
                  options_.clients = parse_list(list, "--clients", [](std::string_view text) {
                    return static_cast<unsigned>(parse_count(text, "--clients", 1, kMostClients));
                  });
                });
  parser.option(
      "--commit-bytes", "LIST", "WAL per commit (default: 512, and 12kB with the most clients)",
      [this](const std::string& list) {
        options_.commit_bytes = parse_list(list, "--commit-bytes", [](std::string_view text) {
          return size_within(text, "--commit-bytes", 32, 16 * kMiB);
        });
      });
  parser.option("--rate", "N", "Commits per second when timing latency (default: 250)",
                [this](const std::string& text) {
                  const auto rate = parse_number(text);
                  if (!rate || *rate < 1 || *rate > 1e6) {
                    throw UsageError("--rate: '" + text + "' is not valid",
                                     "give a number from 1 to 1000000");
                  }
                  options_.rate = *rate;
                });
  parser.option(
      "-c", "NAME=VALUE", "A PostgreSQL setting, in its own units; repeatable",
      [this](const std::string& assignment) { assignments_.push_back(assignment); }, Count::many);
  parser.option(
      "--schedule", "NAME=VALUE", "A parameter of the checkpoint probe's schedules; repeatable",
      [this](const std::string& assignment) { set_parameter(options_.schedule, assignment); },
      Count::many);
  parser.option(
      "--seed", "N", "Repeats a run's order, pages and bytes",
      [this](const std::string& text) { seed_ = parse_count(text, "--seed", 0, UINT64_MAX); });
}

void RunArguments::declare_limits(Parser& parser) {
  parser.option(
      "--max-size", "SIZE", "Scratch space (default: 1GB; never over half of what is free)",
      [this](const std::string& text) {
        options_.max_size_bytes = size_within(text, "--max-size", kLeastScratchBytes, kGiB * kMiB);
      });
  parser.option("--max-write", "SIZE",
                "Stop timing after writing this much (default: 512MB for each second)",
                [this](const std::string& text) {
                  options_.max_write_bytes =
                      size_within(text, "--max-write", kLeastScratchBytes, UINT64_MAX / 4);
                });
  parser.option("--stall-timeout", "DURATION",
                "Give up on a call that blocks this long (default: 60s)",
                [this](const std::string& text) {
                  options_.stall_timeout = time_within(text, "--stall-timeout", 100ms);
                });
  parser.option("--erase", "DEVICE", "Overwrite part of an unused block device, given as DIR too",
                [this](const std::string& path) { options_.erase = path; });
  parser.flag("--allow-live", "Run inside a running server's directories",
              [this] { options_.allow_live = true; });
}

void RunArguments::declare_postgres(Parser& parser) {
  parser.flag("--postgres", "Also ask a real, throw-away server, and let its figures decide",
              [this] { with_postgres_ = true; });
  parser.option("--pg-bindir", "DIR",
                "Where postgres, initdb, pgbench and psql are (default: search)",
                [this](const std::string& path) { options_.pg_bindir = path; });
  parser.option("--user", "NAME",
                "Who runs that server, if you are root (default: DIR's owner, or postgres)",
                [this](const std::string& user) { options_.user = user; });
  parser.option("--settings-from", "PGDATA",
                "Take the settings of an existing cluster; -c overrides them",
                [this](const std::string& path) { options_.settings_from = path; });
}

RunRecord RunArguments::resolve() const {
  // A default seed fits the integers of any JSON reader.
  RunRecord run{.seed = seed_.value_or(os::fresh_seed() >> 32U), .options = options_};
  std::vector<std::string> names = probes_.empty() ? std::vector<std::string>{"default"} : probes_;
  if (with_postgres_) names.emplace_back("postgres");
  probes::select_probes(run.options, names);
  run.postgres_installed = !postgres::likely_bindirs().empty();
  if (options_.settings_from) {
    run.cluster = postgres::read_existing_cluster(options_);
    run.settings = run.cluster->settings;
  }
  for (const std::string& assignment : assignments_) apply_assignment(run.settings, assignment);
  return run;
}

}  // namespace walprobe::cli
