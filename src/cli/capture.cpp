#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "os/clock.hpp"
#include "os/console.hpp"
#include "os/signals.hpp"
#include "postgres/user_server.hpp"
#include "reports/advice/captured_log.hpp"
#include "reports/advice/captured_statistics.hpp"
#include "reports/import/server_log.hpp"

namespace walprobe::cli {
namespace {

struct CaptureRequest {
  std::optional<std::string> conninfo;
  std::optional<Seconds> time;
  std::optional<std::string> bindir;
  std::vector<std::string> logs;
  std::optional<double> rate;
  bool quiet = false;
  Output output;
};

double parse_commit_rate(Given given) {
  const auto rate = parse_number(given.text);
  if (rate > 0 && *rate <= 1e7) return *rate;
  throw UsageError(fmt::format("{}: '{}' is not a rate", given.flag, given.text),
                   "give commits per second as a plain number, such as 500");
}

constexpr auto kCaptureOptions = std::to_array<Option<CaptureRequest>>({
    {"--dbname", "CONNINFO", "Read this running server's statistics, through psql",
     [](CaptureRequest& to, Given given) { to.conninfo = given.text; }},
    {"--time", "DURATION",
     "How long to sample the statistics (default: 10min); Ctrl-C ends early and keeps the samples",
     [](CaptureRequest& to, Given given) { to.time = time_within(given); }},
    {"--pg-bindir", "DIR",
     "The directory that holds psql (default: search PATH and the usual places)",
     [](CaptureRequest& to, Given given) { to.bindir = given.text; }},
    {"--log", "FILE...", "Read the checkpoint lines of these logs, or - for standard input",
     [](CaptureRequest& to, Given given) { to.logs.push_back(given.text); }, Count::list},
    {"--rate", "N",
     "With --log: write transactions per second at a busy time, since logs do not show commits",
     [](CaptureRequest& to, Given given) { to.rate = parse_commit_rate(given); }},
    {"-q,--quiet", nullptr, "Print no progress on standard error",
     [](CaptureRequest& to, Given) { to.quiet = true; }},
});

WorkloadFile capture_logs(const CaptureRequest& request) {
  advice::CheckpointLog log;
  for (const std::string& path : request.logs) {
    importer::LogScanner scanner(source_name(path),
                                 [&](const LoggedCheckpoint& line) { log.add(line); });
    os::read_in_pieces(path, [&](std::string_view piece) { scanner.feed(piece); });
    scanner.finish();
  }
  return log.finish(request.rate);
}

WorkloadFile capture_statistics(const CaptureRequest& request) {
  constexpr double kMostSamples = 20'000;
  const Seconds time = request.time.value_or(10min);
  // A server publishes its counters once a second at most.
  const Nanos pause = to_nanos(std::max(
      std::clamp<Seconds>(time / 120, std::min<Seconds>(time, 1s), 10s), time / kMostSamples));
  os::catch_interrupts();
  postgres::UserServer server(*request.conninfo, request.bindir);
  std::vector<ServerSample> samples{server.sample()};
  if (!request.quiet)
    os::warn("reading the server's statistics for " + format_duration(time) +
             "; Ctrl-C ends early and keeps the samples so far");
  if (const auto timing = server.settings().find("track_io_timing");
      !request.quiet && timing != server.settings().end() && timing->second == "off")
    os::warn(
        "track_io_timing is off, so reads from the kernel's cache will count as disk reads; "
        "for a truer workload, turn it on and start again");
  os::Clock& clock = os::system_clock();
  const Nanos end = clock.now() + to_nanos(time);
  unsigned missed = 0;
  for (Nanos due = clock.now(); due < end && os::interrupt_signal() == 0;) {
    try {
      due = std::min(std::max(due + pause, clock.now()), end);
      clock.wait_until(due);
      samples.push_back(server.sample());
    } catch (const Interrupted&) {
      if (samples.size() < 2) throw;
    } catch (const MeasureError& error) {
      if (missed++ == 0 && !request.quiet) os::warn(std::string(error.what()) + "; trying again");
    }
  }
  return advice::workload_of(samples, server.settings(), missed);
}

void check_request(const CaptureRequest& request) {
  if (request.conninfo.has_value() != request.logs.empty())
    throw UsageError("capture needs exactly one source",
                     "give either --dbname CONNINFO or --log FILE");
  if (request.conninfo && request.rate)
    throw UsageError("--rate is for --log only",
                     "leave it out: with --dbname the server's statistics give the commit rate");
  if (!request.conninfo && request.time)
    throw UsageError("--time is for --dbname only",
                     "leave it out: with --log the whole log is read");
}

}  // namespace

Action define_capture(Parser& parser) {
  const auto request = std::make_shared<CaptureRequest>();
  parser.options(kCaptureOptions, *request);
  request->output.declare(parser, formats::workload_formats());
  parser.examples(
      "  walprobe capture --dbname 'host=db1 user=monitor' --time 15min --output shop.json\n"
      "  zcat -f postgresql.log* | walprobe capture --log - --rate 400 --output shop.json");
  return [request] {
    check_request(*request);
    request->output.prepare(request->logs);
    const WorkloadFile file =
        request->conninfo ? capture_statistics(*request) : capture_logs(*request);
    const bool printed = request->output.deliver(
        [&](auto format, auto style) { return formats::render(file, format, style); });
    os::throw_if_interrupted();
    return printed ? Exit::ok : Exit::negative;
  };
}

}  // namespace walprobe::cli
