#include <memory>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/server_source.hpp"
#include "os/processes/signals.hpp"
#include "os/terminal/console.hpp"
#include "postgres/user_server.hpp"
#include "probes/diagnose/server_host.hpp"
#include "reports/advice/capture/captured.hpp"
#include "reports/advice/capture/workload_advice.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::cli {
namespace {

struct CaptureRequest {
  ServerSource source;
  std::optional<double> rate;
  Output output;
};

constexpr auto kCaptureOptions = std::to_array<Option<CaptureRequest>>({
    {"--rate", "N",
     "With --log: write transactions per second at a busy time, since logs do not show commits",
     [](CaptureRequest& to, Given given) {
       to.rate = parse_rate(given.text, given.flag, 0.001, 1e7);
     }},
});

// Aurora's counters of these stay at zero, which is no measurement.
void leave_out_what_aurora_lacks(WorkloadFile& file) {
  for (WorkloadRates* rates : {&file.peak, &file.mean.value()})
    rates->wal_bytes = rates->page_writes = std::nullopt;
  file.checkpoints.reset();
  file.settings.clear();
  std::erase_if(file.findings, [](const Finding& finding) {
    return finding.code == "no_whole_checkpoint" || finding.code == "no_page_images";
  });
  file.findings.push_back(raised(
      "aurora", "this is Aurora, which shows its commits and reads, but no WAL or page writes",
      "to use this workload, add wal_bytes_per_second to the file, or capture the same load on "
      "PostgreSQL. Do not change wal_level"));
}

WorkloadFile capture_statistics(const ServerSource& source) {
  constexpr double kMostSamples = 20'000;
  const Seconds time = source.time.value_or(10min);
  // A server publishes its counters once a second at most.
  const Nanos pause = to_nanos(std::max(
      std::clamp<Seconds>(time / 120, std::min<Seconds>(time, 1s), 10s), time / kMostSamples));
  os::catch_interrupts();
  postgres::UserServer server(source.address);
  const device::System system;
  const probes::ServerHost host(system, os::system_clock(), server.place());
  std::vector<ServerSample> samples;
  const auto take_sample = [&] {
    ServerSample sample = server.sample();
    host.add_device_counts(sample);
    sample.data_bytes = server.data_bytes();
    samples.push_back(std::move(sample));
  };
  take_sample();
  const std::optional<double> files = server.data_files();
  if (!source.quiet)
    os::warn("reading the server's statistics for " + format_duration(time) +
             "; Ctrl-C ends early and keeps the samples so far");
  if (const auto timing = server.settings().find("track_io_timing");
      !source.quiet && !host.has_all_devices() && timing != server.settings().end() &&
      timing->second == "off")
    os::warn(
        "track_io_timing is off, so reads from the kernel's cache will count as disk reads; "
        "for a more exact workload, turn it on or capture on the server's own host");
  const unsigned missed = source.keep_sampling(time, [&] { return pause; }, take_sample);
  if (samples.size() < 2) os::throw_if_interrupted();
  WorkloadFile file = advice::workload_of(samples, server.settings(), missed);
  file.data_files = files;
  file.wal_compression_methods = server.traits().wal_compression_methods;
  if (server.traits().aurora) leave_out_what_aurora_lacks(file);
  return file;
}

}  // namespace

Action define_capture(Parser& parser) {
  const auto request = std::make_shared<CaptureRequest>();
  request->source.declare(parser, "10min");
  parser.options(kCaptureOptions, *request);
  request->output.declare(parser, formats::workload_formats());
  request->output.prefer(formats::Format::summary);
  parser.flag("-v,--verbose", "Print every table; the same as --format text",
              [request] { request->output.prefer(formats::Format::text); });
  parser.examples(
      "  walprobe capture --dbname 'host=db1 dbname=shop' --time 15min --output shop.json\n"
      "  zcat -f postgresql.log* | walprobe capture --log - --rate 400 --output shop.json");
  return [request] {
    const ServerSource& source = request->source;
    source.check("capture");
    if (source.logs.empty() && request->rate)
      throw UsageError("--rate is for --log only",
                       "leave it out: with --dbname the server's statistics give the commit rate");
    request->output.prepare(source.logs);
    WorkloadFile file = source.logs.empty()
                            ? capture_statistics(source)
                            : advice::workload_of(source.read_logs(), request->rate);
    advice::add_volume_and_price(file);
    const bool printed = request->output.deliver(
        [&](auto format, auto style) { return formats::render(file, format, style); });
    os::throw_if_interrupted();
    return printed ? Exit::ok : Exit::negative;
  };
}

}  // namespace walprobe::cli
