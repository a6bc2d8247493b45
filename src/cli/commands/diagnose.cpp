#include <memory>

#include "base/random.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/server_source.hpp"
#include "os/host.hpp"
#include "os/processes/signals.hpp"
#include "os/terminal/console.hpp"
#include "probes/diagnose/server_host.hpp"
#include "reports/advice/diagnosis/from_log.hpp"
#include "reports/advice/diagnosis/from_waits.hpp"

namespace walprobe::cli {
namespace {

Micros commit_delay_of(const postgres::UserServer& server) {
  const auto shown = server.settings().find("commit_delay");
  return Micros(shown == server.settings().end() ? 0 : parse_number(shown->second).value_or(0));
}

Diagnosis diagnose_server(const ServerSource& source) {
  const Seconds time = source.time.value_or(30s);
  // A long diagnosis keeps no more samples of the counters than a short one.
  const Nanos between_counters = to_nanos(std::max<Seconds>(time / 1000, 1s));
  os::catch_interrupts();
  postgres::UserServer server(source.address);
  const postgres::ServerPlace place = server.place();
  const device::System system;
  os::Clock& clock = os::system_clock();
  advice::ServerSeen seen{.host = place.host.starts_with('/') ? os::host_name() : place.host,
                          .role = place.role,
                          .aurora = server.traits().aurora,
                          .work_mem = server.work_mem(),
                          .commit_delay = commit_delay_of(server),
                          .started = os::wall_time()};
  probes::ServerHost host(system, clock, place);
  Seconds least_cost = Seconds::max();
  const auto look = [&] {
    ServerActivity activity = server.activity();
    least_cost = std::min(least_cost, activity.cost);
    host.look(activity);
    seen.waits.add(activity);
  };
  // Each reading follows a look at once. A long scan that ended between the two would have all its
  // pages counted, and none of its time.
  const auto read_counters = [&] {
    seen.counters.push_back({server.sample(), server.backlog(), seen.waits.reading});
  };
  look();
  read_counters();
  if (!source.quiet)
    os::warn("sampling the server for " + format_duration(time) +
             "; Ctrl-C ends early and keeps the samples so far");

  const Nanos began = clock.now();
  Nanos counted = began;
  Random random(1);
  // A server with thousands of sessions is looked at less often, to cost it 1% of a core. The
  // jitter keeps us out of step with its naps.
  const auto pause = [&] {
    return to_nanos(std::clamp<Seconds>(100 * least_cost, 50ms, 1s) * (0.5 + random.fraction()));
  };
  seen.missed = source.keep_sampling(time, pause, [&] {
    look();
    if (clock.now() < std::min(counted + between_counters, began + to_nanos(time))) return;
    read_counters();
    counted = clock.now();
  });
  if (seen.waits.looks < 2) {
    os::throw_if_interrupted();
    throw MeasureError("the server stopped answering; try again, or use --log on its log");
  }
  seen.time = clock.now() - began;
  seen.devices = host.devices();
  seen.has_all_devices = host.has_all_devices();
  return advice::diagnosis_of(std::move(seen));
}

}  // namespace

Action define_diagnose(Parser& parser) {
  struct Request {
    ServerSource source;
    Output output;
  };
  const auto request = std::make_shared<Request>();
  request->source.declare(parser, "30s");
  request->output.declare(parser, formats::diagnosis_formats());
  request->output.declare_anonymous(parser);
  request->output.prefer(formats::Format::summary);
  parser.flag("-v,--verbose", "Print every table; the same as --format text",
              [request] { request->output.prefer(formats::Format::text); });
  parser.examples(
      "  walprobe diagnose --dbname 'host=db1 dbname=shop user=monitor'\n"
      "  walprobe diagnose --log /var/log/postgresql/*.log --output night.html");
  return [request] {
    const ServerSource& source = request->source;
    source.check("diagnose");
    request->output.prepare(source.logs);
    const bool printed = request->output.deliver(
        source.logs.empty() ? diagnose_server(source) : advice::diagnosis_of(source.read_logs()));
    os::throw_if_interrupted();
    return printed ? Exit::ok : Exit::negative;
  };
}

}  // namespace walprobe::cli
