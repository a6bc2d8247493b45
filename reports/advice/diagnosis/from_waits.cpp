#include "reports/advice/diagnosis/from_waits.hpp"

#include <fmt/format.h>

#include "reports/advice/diagnosis/disk_relief.hpp"
#include "reports/advice/diagnosis/from_replica.hpp"
#include "reports/advice/diagnosis/from_sessions.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

void add_caveats(const ServerSeen& seen, Diagnosis& diagnosis) {
  if (seen.missed > 0 || seen.counters.front().sample.era != seen.counters.back().sample.era)
    diagnosis.findings.push_back(raised(
        "capture_gaps", "the server did not always answer, or it restarted",
        "check the server's log with `walprobe diagnose --log FILE`; the figures omit the gaps"));
  if (!seen.aurora) return;
  diagnosis.findings.push_back(raised(
      "aurora", "this is Aurora: the disk is its storage service, which shows no counters", ""));
  diagnosis.findings.back().severity = Severity::info;
}

void say_hidden(const ServerSeen& seen, Diagnosis& diagnosis) {
  diagnosis.answer = "Cannot tell: this role is not allowed to see what other sessions wait for";
  diagnosis.findings.push_back(
      raised("sessions_hidden",
             fmt::format("processes that this role cannot see: {}", seen.waits.most_hidden),
             "as an administrator, run `GRANT pg_monitor TO " + seen.role + "`"));
  diagnosis.next.push_back(diagnosis.findings.back().hint);
}

// Those who wait for a strained disk may be background processes, or may not have been caught at
// it.
void doubt_for_strain(const ServerSeen& seen, Diagnosis& diagnosis) {
  if (strained_device(seen) == nullptr || diagnosis.is_disk <= IsDisk::partly) return;
  if (diagnosis.is_disk == IsDisk::no || diagnosis.cause == Cause::none) {
    diagnosis.is_disk = IsDisk::unknown;
    diagnosis.answer =
        "Cannot tell: the disk is slow or overloaded, but few sessions waited for it";
  }
  diagnosis.flood = flood_in(seen);
  diagnosis.next.insert(diagnosis.next.begin(),
                        relief_for_disk(seen, diagnosis.flood)
                            .value_or("see what loads the disk with `walprobe watch --passive`"));
}

}  // namespace

Diagnosis diagnosis_of(ServerSeen seen) {
  for (ServerDevice& device : seen.devices) judge_device(device.figures, device.io_limits);
  Diagnosis diagnosis{.clock_start = seen.started,
                      .observed = seen.time,
                      .host = seen.host,
                      .major = seen.counters.front().sample.major,
                      .work_mem = seen.work_mem,
                      .devices = seen.devices};
  add_caveats(seen, diagnosis);
  const ServerRates rates = rates_in(seen);
  if (rates.counted) {
    diagnosis.commits_per_second = rates.write_commits;
    diagnosis.temp_bytes_per_second = rates.temp_bytes;
  }
  const WaitTally& tally = seen.waits;
  if (tally.most_hidden > 0) {
    say_hidden(seen, diagnosis);
    return diagnosis;
  }
  const double on_standby =
      seen.counters.back().sample.standby ? sum_of(tally.receiver) + sum_of(tally.replayers) : 0;
  diagnosis.sessions = (sum_of(tally.sessions) + on_standby) / tally.looks;
  judge_sessions(seen, rates, diagnosis);
  judge_replica(seen, rates, diagnosis);
  doubt_for_strain(seen, diagnosis);
  return diagnosis;
}

}  // namespace walprobe::advice
