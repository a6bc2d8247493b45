#include "cli/running/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/running/raw_target.hpp"
#include "device/inspect.hpp"
#include "os/targets/live_cluster.hpp"
#include "os/targets/scratch.hpp"

namespace walprobe::cli {
namespace {

constexpr Seconds kEnoughForLender = 7s;

// As with bytes, a run takes at most half of what is free.
std::optional<std::string> lack_of_inodes(const RunOptions& options, const Probe& probe) {
  for (const std::string& path :
       options.erase ? std::vector<std::string>{} : directories_of(options)) {
    const auto free = os::PosixDirectory(path).room().free_inodes;
    // Where not even a cluster fits, the run says that, and ends.
    const bool holds_no_cluster = path == directories_of(options).back() && free < kNewClusterFiles;
    if (!free || *free / 2 >= probe.files || holds_no_cluster) continue;
    return fmt::format(
        "{} has {} free inodes, but the {} probe needs {} and may use only half of what is free; "
        "free some inodes, or leave that probe out",
        path, *free, probe.name, probe.files);
  }
  return std::nullopt;
}

Seconds own_time(const Probe& probe, const RunOptions& options) {
  if (probe.is(Probe::kAlways) && options.probes.size() > 1) return 0s;
  return options.workload && probe.time_for_workload > 0s ? probe.time_for_workload : probe.time;
}

// Each borrower in turn gets its share of what the lender can spare, unless that would be too
// little to use.
void lend_time(PlannedProbe& lender, const std::vector<PlannedProbe*>& borrowers) {
  Seconds spare = lender.time - std::max(kEnoughForLender, 0.3 * lender.time);
  Seconds wanted{};
  for (const PlannedProbe* borrower : borrowers) wanted += borrower->probe->time;
  for (PlannedProbe* borrower : borrowers) {
    const Seconds own = borrower->probe->time;
    const Seconds lent = std::max(Seconds(std::ceil(own.count() / 3)), spare * (own / wanted));
    wanted -= own;
    if (lent > spare) {
      borrower->missing = fmt::format(
          "--time is too short for this probe; leave out --time, or add --probe default,{}",
          borrower->probe->name);
      continue;
    }
    borrower->time = lent;
    lender.time -= lent;
    spare -= lent;
  }
}

// Under a given --time, every probe but the lender has what it would have without the borrowers, so
// that the p99s keep their samples.
void share_out_time(RunOptions& options, std::vector<PlannedProbe>& probes) {
  const auto lender = std::ranges::find_if(
      probes, [](const PlannedProbe& planned) { return planned.probe->is(Probe::kLends); });
  std::vector<PlannedProbe*> borrowers;
  for (PlannedProbe& planned : probes) {
    if (lender != probes.end() && planned.probe->is(Probe::kBorrows)) borrowers.push_back(&planned);
  }
  const auto is_named = [&](const PlannedProbe* planned) {
    return std::ranges::count(options.named_probes, planned->probe->name) > 0;
  };
  // Once the first has a time of its own, the lender has none to spare.
  if (!borrowers.empty() && (options.time == 0s || is_named(borrowers.front()))) {
    if (borrowers.front()->probe->time > kEnoughForLender) lender->time = kEnoughForLender;
    borrowers.clear();
  }
  std::erase_if(borrowers, is_named);
  for (PlannedProbe* borrower : borrowers) borrower->time = 0s;

  Seconds own_times{};
  for (const PlannedProbe& planned : probes) own_times += planned.time;
  if (options.time == 0s) options.time = own_times;
  for (PlannedProbe& planned : probes) {
    if (!planned.missing) planned.time *= options.time / own_times;
  }
  if (!borrowers.empty()) lend_time(*lender, borrowers);
}

// They come last, as their stage has them.
void add_copy_on_write_probes(RunOptions& options) {
  for (const Probe& probe : all_probes()) {
    if (probe.is(Probe::kForCopyOnWrite) && std::ranges::count(options.probes, probe.name) == 0)
      options.probes.emplace_back(probe.name);
  }
}

// A limit on a p99 fails without enough commits, so the probe that times them gets the time for
// that.
void make_time_for_p99(bool time_was_given, Plan& plan) {
  constexpr double kCommitsForP99 = 205;
  const Policy& limits = plan.limits;
  const auto timer = std::ranges::find_if(
      plan.probes, [](const PlannedProbe& planned) { return planned.probe->p99_share > 0; });
  if (timer == plan.probes.end() ||
      (!limits.max_p99 && !limits.max_sync_p99 && limits.max_row_p99.empty()))
    return;
  RunOptions& options = plan.run.options;
  const Seconds needed(kCommitsForP99 / (options.rate * timer->probe->p99_share));
  timer->least_time = needed;
  if (timer->time >= needed) return;
  const Seconds of_others = options.time - timer->time;
  if (!time_was_given) options.time = needed + of_others;
  // The others need a few seconds between them.
  const Seconds least = needed + (of_others > 1ms ? 5s : 0s);
  if (time_was_given && options.time < least)
    throw UsageError(
        fmt::format("--time {} is too short for a limit on a p99, which needs about 200 commits",
                    format_duration(options.time)),
        fmt::format("give --time {:.0f}s or more, or leave --time out", std::ceil(least.count())));
  for (PlannedProbe& planned : plan.probes)
    planned.time =
        &planned == &*timer
            ? needed
            : planned.time * ((options.time - needed) / std::max<Seconds>(of_others, 1ms));
}

}  // namespace

void check_directory(const std::string& path, bool allow_live) {
  os::open_writable_directory(path);
  if (allow_live) return;
  if (const auto cluster = os::live_cluster_around(path)) {
    throw UsageError(fmt::format("a running PostgreSQL server is using {}", *cluster),
                     "use `walprobe watch --passive`, which writes nothing, or add --allow-live to "
                     "write there anyway. A run anywhere on this disk slows the server down");
  }
}

void select_probes(RunOptions& options, const std::vector<std::string>& names) {
  const auto given = [&](std::string_view name) { return std::ranges::count(names, name) > 0; };
  for (const std::string& name : names) {
    if (name != "default" && name != "all") probe_named(name);
  }
  // A workload is always used: by every probe that can in a default run, or else by at least one.
  const auto uses_workload = [&](const Probe& probe) {
    return options.workload && probe.time_for_workload > 0s;
  };
  const bool is_used = std::ranges::any_of(
      all_probes(), [&](const Probe& probe) { return uses_workload(probe) && given(probe.name); });
  for (const Probe& probe : all_probes()) {
    const bool in_group = options.erase
                              ? (given("all") || given("default")) && probe.is(Probe::kRaw)
                              : given("all") || probe.is(Probe::kAlways) ||
                                    (given("default") && probe.is(Probe::kDefault));
    const bool named =
        given(probe.name) ||
        (uses_workload(probe) && (given("default") || (!is_used && probe.is(Probe::kDefault))));
    if (in_group || named) options.probes.emplace_back(probe.name);
    if (named) options.named_probes.emplace_back(probe.name);
  }
}

Plan make_plan(RunRecord run, const Policy& limits) {
  RunOptions& options = run.options;
  // Not in braces: when an initializer throws, GCC 12 destroys earlier nested members twice.
  Plan plan;
  plan.limits = limits;
  const bool time_was_given = options.time > 0s;
  plan.device = claim_raw_target(run);
  if (!plan.device) {
    for (const std::string& path : directories_of(options))
      check_directory(path, options.allow_live);
  }
  plan.target = device::inspect(options.directory);
  if (options.data_directory) plan.data_target = device::inspect(*options.data_directory);
  // Its advice holds for the method that `methods` picks.
  if (options.workload && plan.target.storing_filesystem().copies_on_write() &&
      std::ranges::count(options.probes, "methods") > 0)
    add_copy_on_write_probes(options);

  for (const std::string& name : options.probes) {
    const Probe& probe = probe_named(name);
    const auto no_inodes = lack_of_inodes(options, probe);
    const auto missing = no_inodes ? no_inodes : probe.missing(options);
    if (missing &&
        (probe.is(Probe::kDefault) || std::ranges::count(options.named_probes, name) > 0))
      throw MeasureError(*missing);
    plan.probes.push_back({&probe, missing ? 0s : own_time(probe, options), missing});
  }
  share_out_time(options, plan.probes);
  for (const auto& target : {std::optional(plan.target), plan.data_target}) {
    for (std::string& directory :
         target ? device::live_servers_beside(*target) : std::vector<std::string>{}) {
      if (std::ranges::count(run.live_servers, directory) == 0)
        run.live_servers.push_back(std::move(directory));
    }
  }
  plan.run = std::move(run);
  make_time_for_p99(time_was_given, plan);
  return plan;
}

std::uint64_t scratch_space(const RunRecord& run) {
  if (run.erased) return run.erased->length_bytes;
  const RunOptions& options = run.options;
  std::uint64_t space = options.max_size_bytes;
  for (const std::string& path : directories_of(options)) {
    if (const auto free = os::PosixDirectory(path).room().free_bytes)
      space = std::min(space, *free / 2);
  }
  return space;
}

std::uint64_t write_limit(const RunOptions& options, Seconds time) {
  if (options.max_write_bytes) {
    return static_cast<std::uint64_t>(static_cast<double>(*options.max_write_bytes) *
                                      (time / options.time));
  }
  return static_cast<std::uint64_t>(time.count() * static_cast<double>(kWriteLimitBytesPerSecond));
}

std::uint64_t most_written(const Plan& plan, std::size_t probes, std::uint64_t space_bytes) {
  constexpr std::uint64_t kBriefProbeBytes = 3 * kMiB;
  std::uint64_t bytes = 0;
  for (const PlannedProbe& planned : std::span(plan.probes).first(probes)) {
    // Creating its scratch files costs each probe up to `space_bytes` more.
    if (planned.probe->is(Probe::kAlways)) {
      bytes += kBriefProbeBytes * directories_of(plan.run.options).size();
    } else if (!planned.missing) {
      bytes += write_limit(plan.run.options, planned.time) + space_bytes;
    }
  }
  return bytes;
}

}  // namespace walprobe::cli
