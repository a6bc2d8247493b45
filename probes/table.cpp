#include "probes/probe.hpp"

namespace walprobe::probes {
namespace {

template <auto member, auto measure>
constexpr Probe row(std::string_view name, Seconds time, Selection selection,
                    std::string_view question, decltype(Probe::missing) missing = nullptr) {
  return {name,
          question,
          time,
          selection,
          [](const Context& context, Probes& results) { results.*member = measure(context); },
          [](Probes& results, const Outcome& outcome) {
            (results.*member).emplace().outcome = outcome;
          },
          missing};
}

using enum Selection;

// `alignment` and `cache` go first because later probes use their answers, and the probes that run
// under the recommended method follow those that decide it.
constexpr std::array kProbes{
    row<&Probes::alignment, probe_alignment>("alignment", 0.5s, by_default,
                                             "Is O_DIRECT honoured, and at which alignment?"),
    row<&Probes::cache, probe_cache>("cache", 2.5s, by_default,
                                     "Is there a write cache, and do flushes get through it?"),
    row<&Probes::methods, probe_methods>("methods", 15s, by_default,
                                         "Commit rate and latency of each wal_sync_method"),
    row<&Probes::sizes, probe_sizes>("sizes", 3s, by_default,
                                     "One 16 kB write against two of 8 kB, and on down"),
    row<&Probes::postgres, probe_postgres>(
        "postgres", 50s, on_request, "The same questions, put to a real server", postgres_missing),
    row<&Probes::load, probe_load>(
        "load", 9s, by_default, "Latency at a fixed rate: idle, in a checkpoint, under other I/O"),
    row<&Probes::fio, probe_fio>("fio", 12s, on_request, "Does fio agree with these timings?",
                                 fio_missing),
    row<&Probes::writer, probe_writer>(
        "writer", 60s, on_request,
        "Which write path, commit_delay, wal_buffers and recycling suit it?"),
    row<&Probes::insertion, probe_insertion>(
        "insertion", 30s, on_request, "Is the lock, the CPU or the disk the limit on inserting?"),
    row<&Probes::checkpoint, probe_checkpoint>("checkpoint", 120s, on_request,
                                               "Which checkpoint schedule disturbs commits least?"),
    row<&Probes::sustained, probe_sustained>("sustained", 60s, on_request,
                                             "Does the disk slow down with time?"),
    row<&Probes::rotation, probe_rotation>(
        "rotation", 20s, on_request, "Platter geometry, and what a rotation-timed log would reach"),
};

}  // namespace

std::span<const Probe> all_probes() { return kProbes; }

const Probe& probe_named(std::string_view name) {
  std::vector<std::string_view> known;
  for (const Probe& probe : kProbes) {
    if (probe.name == name) return probe;
    known.push_back(probe.name);
  }
  known.insert(known.end(), {"default", "all"});
  throw UsageError("--probe: '" + std::string(name) + "' is not a probe", suggest(name, known));
}

}  // namespace walprobe::probes
