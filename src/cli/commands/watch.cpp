#include "cli/commands.hpp"
#include "cli/running/run_options.hpp"
#include "cli/running/watcher.hpp"
#include "os/processes/signals.hpp"
#include "os/targets/live_cluster.hpp"
#include "os/targets/scratch.hpp"

namespace walprobe::cli {
namespace {

Micros parse_threshold(Given given) {
  const Micros threshold = parse_time_limit(given.text, given.flag);
  if (threshold >= 1ms && threshold <= 1h) return threshold;
  throw UsageError(std::string(given.flag) + ": '" + given.text + "' is out of range",
                   "give a time from 1ms to 1h");
}

constexpr auto kWatchOptions = std::to_array<Option<WatchRequest>>({
    {"--time", "DURATION", "How long to watch (default: until Ctrl-C)",
     [](WatchRequest& to, Given given) { to.time = time_within(given); }},
    {"--threshold", "TIME", "Report any wait of this length or more as a stall (default: 100ms)",
     [](WatchRequest& to, Given given) { to.threshold = parse_threshold(given); }},
    {"--passive", nullptr, "Write nothing: only read the device's own counters",
     [](WatchRequest& to, Given) { to.passive = true; }},
    {"--allow-live", nullptr, "Allow DIR to be inside a running server's directories",
     [](WatchRequest& to, Given) { to.allow_live = true; }},
    {"-v,--verbose", nullptr, "Print every table; the same as --format text",
     [](WatchRequest& to, Given) { to.output.prefer(formats::Format::text); }},
    {"-q,--quiet", nullptr, "Print no start-up message on standard error",
     [](WatchRequest& to, Given) { to.quiet = true; }},
});

void check_watched(const WatchRequest& request) {
  if (request.passive) {
    if (os::facts_of(request.directory)) return;
    throw UsageError(request.directory + " does not exist, or you have no permission to reach it",
                     "name any path on the disk to watch");
  }
  os::open_writable_directory(request.directory);
  if (const auto cluster = os::live_cluster_around(request.directory);
      cluster && !request.allow_live) {
    throw UsageError("a running PostgreSQL server is using " + *cluster +
                         ", and walprobe's scratch files there could break its backups",
                     "name another directory on the same disk, add --passive to write nothing, or "
                     "add --allow-live to write there anyway");
  }
}

// A policy file may have been written for `run`, and a watch can last for days before it is
// checked.
void refuse_limits_of_a_run(const Policy& limits) {
  if (!limits.min_capacity && !limits.min_headroom && !limits.max_recovery) return;
  throw UsageError(
      "the policy limits the capacity, the headroom or the restart, which only `walprobe run` "
      "measures",
      "give a watch max_stall or max_p99");
}

Exit watch_command(WatchRequest& request) {
  request.output.prepare(request.gate.files());
  request.gate.prepare();
  refuse_limits_of_a_run(request.gate.limits());
  check_watched(request);
  os::catch_interrupts();
  Watcher watcher(request);
  const Report report = watcher.run();
  const RunRecord& run = *report.run;
  const bool passed = request.gate.deliver(report, request.output);
  if (run.interrupted_by) throw Interrupted(*run.interrupted_by);
  if (run.error) return Exit::could_not_measure;
  return passed ? Exit::ok : Exit::negative;
}

}  // namespace

Action define_watch(Parser& parser) {
  const auto request = std::make_shared<WatchRequest>();
  parser.argument("DIR", "A directory on the disk to watch",
                  [request](const std::string& path) { request->directory = path; });
  parser.options(kWatchOptions, *request);
  request->gate.declare_limits(parser,
                               {"min_capacity", "min_headroom", "min_commits", "max_recovery"});
  request->output.declare(parser, formats::watch_formats());
  request->output.declare_anonymous(parser);
  request->output.prefer(formats::Format::summary);
  parser.examples(
      "  walprobe watch /srv/pg/spare\n"
      "  walprobe watch /srv/pg/spare --time 12h --max-stall 1s --output night.html\n"
      "  walprobe watch /srv/pg/wal --passive --output walprobe.prom");
  return [request] { return watch_command(*request); };
}

}  // namespace walprobe::cli
