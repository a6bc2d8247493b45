#include <cstdlib>

#include "cli/commands.hpp"
#include "cli/gate.hpp"
#include "cli/output.hpp"
#include "cli/running/dry_run.hpp"
#include "cli/running/monitor.hpp"
#include "cli/running/run_options.hpp"
#include "os/pause_watch.hpp"
#include "os/processes/signals.hpp"
#include "os/terminal/console.hpp"
#include "probes/capacity/step_runner.hpp"
#include "reports/advice/rules.hpp"
#include "reports/formats/render.hpp"
#include "reports/model/report_lookups.hpp"
#include "workload/fit.hpp"

namespace walprobe::cli {
namespace {

struct RunRequest {
  RunArguments arguments;
  Gate gate;
  Output output;
  bool dry_run = false;
  bool quiet = false;
};

Exit deliver_report(const RunRequest& request, const Report& report) {
  const RunRecord& run = *report.run;
  if (run.error) os::warn(*run.error + (run.cure ? "; " + *run.cure : ""));
  if (!run.error && !run.interrupted_by) {
    for (const std::string& failure : failed_probes(report.probes)) os::warn(failure);
  }
  const bool passed = request.gate.deliver(report, request.output);
  if (run.interrupted_by) throw Interrupted(*run.interrupted_by);
  if (!report.complete) return Exit::could_not_measure;
  const bool is_fit =
      report.durability.verdict != Verdict::unsafe && holds_a_cluster(report) != false;
  return passed && is_fit ? Exit::ok : Exit::negative;
}

// Unwinding would wait for the blocked call. The next run sweeps the scratch files away.
[[noreturn]] void give_up(const RunRequest& request, const Runner& runner, const std::string& why) {
  try {
    deliver_report(request, runner.abandon(why));
  } catch (const std::exception& error) {
    os::warn(error.what());
  }
  std::_Exit(static_cast<int>(Exit::could_not_measure));
}

Report measure(const RunRequest& request, const Plan& plan) {
  os::catch_interrupts();
  os::sharpen_timers();
  if (plan.run.erased && !request.quiet) {
    os::warn("overwriting " + describe(*plan.run.erased) + " of " + plan.run.options.directory);
  }
  if (!plan.run.live_servers.empty()) {
    const Finding live = advice::live_server_finding(plan.run.live_servers);
    os::warn(live.message + "; " + live.hint);
  }
  os::PauseWatch clock;
  Runner runner(plan, clock);
  const Monitor monitor(clock, request.quiet ? nullptr : &runner, plan.run.options.stall_timeout,
                        [&](const std::string& why) { give_up(request, runner, why); });
  return runner.run();
}

// The run could still say no, so it is not refused.
void warn_if_no_room_for_yes(const RunRecord& run) {
  if (!run.workload || std::ranges::count(run.options.probes, "capacity") == 0) return;
  const DatabaseModel model = workload::fit(*run.workload, run.settings);
  const std::uint64_t needed = probes::space_for_long_step(
      model, run.settings,
      *model.commits_per_second * run.options.min_headroom.value_or(1) / kProvenShare);
  const std::uint64_t space = scratch_space(run);
  if (needed <= space || space < kLeastScratchBytes) return;
  os::warn("with " + format_size(space) +
           " of scratch space this run cannot show that the disk is enough; give --max-size " +
           std::to_string(needed / kGiB + 1) + "GB, and have twice that free");
}

// A probe that a limit needs does not give way to others under a short --time.
void require_probe(RunOptions& options, const std::string& probe) {
  if (std::ranges::count(options.probes, probe) > std::ranges::count(options.named_probes, probe))
    options.named_probes.push_back(probe);
}

Exit run_command(RunRequest& request) {
  RunRecord run = request.arguments.resolve();
  std::vector<std::string> inputs = request.gate.files();
  if (run.options.workload) inputs.push_back(*run.options.workload);
  request.output.prepare(inputs);
  request.gate.prepare();
  if (request.gate.limits().min_headroom && !run.workload)
    throw UsageError(
        "--min-headroom needs a workload, whose commit rate it compares with the capacity",
        "add --workload FILE, or use --min-capacity");
  run.options.max_recovery = request.gate.limits().max_recovery;
  if (run.options.max_recovery && std::ranges::count(run.options.probes, "recovery") == 0)
    throw UsageError("--max-recovery needs the `recovery` probe, and a workload to predict it for",
                     "add --workload FILE; and with --probe, name `recovery` too");
  if (request.gate.limits().max_read_latency) require_probe(run.options, "reads");
  run.options.min_headroom = request.gate.limits().min_headroom;
  const Plan plan = make_plan(run, request.gate.limits_if_asked());
  warn_if_no_room_for_yes(plan.run);
  if (!request.dry_run) return deliver_report(request, measure(request, plan));
  const formats::Style plain;
  const formats::Format format = request.output.format();
  os::print(describe_plan(plan, format == formats::Format::summary ? formats::Format::text : format,
                          plain));
  return Exit::ok;
}

}  // namespace

Action define_run(Parser& parser) {
  const auto request = std::make_shared<RunRequest>();
  request->arguments.declare(parser);
  request->gate.declare_limits(parser);
  request->gate.declare_powercut(parser);
  request->output.declare(parser, formats::report_formats());
  request->output.declare_anonymous(parser);
  request->output.prefer(formats::Format::summary);
  parser.flag("-v,--verbose", "Print every table; the same as --format text",
              [request] { request->output.prefer(formats::Format::text); });
  parser.flag("--dry-run", "Write nothing; show the run's time, disk space and bytes written",
              [request] { request->dry_run = true; });
  parser.flag("-q,--quiet", "Print no progress on standard error",
              [request] { request->quiet = true; });
  parser.examples(
      "  walprobe run /srv/pg/wal\n"
      "  walprobe run /srv/pg/wal --data-dir /srv/pg/data --output report.json\n"
      "  walprobe run /srv/pg/wal --probe methods --clients 1,32 -c wal_buffers=16MB --time 2min");
  return [request] { return run_command(*request); };
}

}  // namespace walprobe::cli
