#include <fmt/core.h>

#include <algorithm>

#include "reports/advice/method/method_ranking.hpp"
#include "reports/advice/rules.hpp"

namespace walprobe::advice {
namespace {

using stats::Ruling;

// Why no method can be named, and the cure. Empty if one can.
constexpr const char* kNotCompared = "the methods were not compared";

std::vector<std::string> obstacles(const Report& report) {
  if (const FilesystemCheck* obstacle = first_obstacle(report))
    return {"PostgreSQL cannot run here", obstacle->detail + "; " + obstacle->cure};
  if (report.durability.verdict == Verdict::unsafe) {
    return {"no method is safe here",
            "syncs do not reach stable storage; fix the critical findings and run again"};
  }
  if (report.run && report.run->error) {
    return {"the run failed", without_log(*report.run->error) + "; fix that and run again"};
  }
  if (report.run && report.run->erased) {
    return {"methods cannot be compared on a raw device",
            "PostgreSQL writes its WAL through a file system, where each method sends different "
            "commands than on a raw device; make the file system, then run on a directory in it"};
  }
  if (std::ranges::count(deciding_rows(report), SyncMethod::fdatasync, &MethodRow::method) > 0)
    return {};
  if (report.run && report.run->interrupted_by)
    return {"the run ended before the methods were compared", "run again and let it finish"};
  if (const auto& engine = report.probes.methods; engine && basis_of(report) != Basis::postgres) {
    const bool refused = !engine->results.empty() && engine->results.front().outcome.reason;
    const auto& reason = refused ? engine->results.front().outcome.reason : engine->outcome.reason;
    return {"the methods could not be compared", reason.value_or("fdatasync was not measured")};
  }
  if (const auto failures = failed_probes(report.probes); !failures.empty())
    return {"the methods could not be compared", failures.front()};
  return {kNotCompared, "to get a recommendation, run the `methods` probe on a directory"};
}

std::string describe_gain(const Challenger& challenger) {
  std::vector<std::string> parts;
  for (const Match& match : challenger.matches) {
    if (!match.gain) continue;
    parts.push_back(fmt::format("{} ({} to {}) at {}", format_change(match.gain->value),
                                format_change(match.gain->low), format_change(match.gain->high),
                                describe(match.workload)));
  }
  if (parts.empty()) return name(challenger.method) + ": too few rounds to tell from noise";
  return name(challenger.method) + " against fdatasync: " + join(parts, "; ");
}

const Challenger* pick_winner(const Report& report, const std::vector<Challenger>& all) {
  const Challenger* winner = nullptr;
  for (const Challenger& challenger : all) {
    if (challenger.ruling != Ruling::better || challenger.doubt) continue;
    if (winner == nullptr ||
        challenge(report, challenger.method, winner->method).ruling == Ruling::better) {
      winner = &challenger;
    }
  }
  return winner;
}

void keep_default(const std::vector<Challenger>& all, Recommendation& advice) {
  const auto open = [](const Challenger& challenger) {
    return !challenger.doubt && challenger.ruling == Ruling::cannot_tell;
  };
  advice.wal_sync_method = SyncMethod::fdatasync;
  if (all.empty() || std::ranges::any_of(all, open)) {
    advice.confidence = Confidence::inconclusive;
    advice.reasons = {"keep the default: nothing else was clearly faster"};
  } else if (std::ranges::count(all, Ruling::worse, &Challenger::ruling) == std::ssize(all)) {
    advice.confidence = Confidence::clear;
    advice.reasons = {"keep the default: every other method was slower"};
  } else {
    advice.confidence = Confidence::tie;
    advice.reasons = {"keep the default: no safe method was faster by 5% or more"};
  }
}

void choose(const Report& report, Recommendation& advice) {
  const std::vector<Challenger> all = challengers(report);
  const Challenger* winner = pick_winner(report, all);
  keep_default(all, advice);
  if (advice.basis == Basis::imported) {
    advice.confidence = Confidence::inconclusive;
    advice.reasons = {"keep the default: pg_test_fsync's averages cannot justify a change"};
    return;
  }
  if (winner != nullptr && report.durability.verdict == Verdict::suspect) {
    advice.confidence = Confidence::inconclusive;
    advice.reasons = {"keep the default: speed proves nothing while durability is suspect"};
  } else if (winner != nullptr) {
    advice.wal_sync_method = winner->method;
    advice.confidence = Confidence::clear;
    advice.reasons = {"clearly faster than fdatasync, the default"};
  }
  for (const Challenger& challenger : all) {
    advice.reasons.push_back(challenger.doubt
                                 ? name(challenger.method) + " is ruled out: " + *challenger.doubt
                                 : describe_gain(challenger));
  }
}

}  // namespace

Recommendation recommend(const Report& report) {
  Recommendation advice{.basis = basis_of(report), .reasons = obstacles(report)};
  if (!advice.reasons.empty()) {
    // A capacity that was measured with changes is no use without them.
    if (advice.reasons.front() == kNotCompared && is_sound(report) &&
        if_ok(report.probes.capacity) != nullptr)
      advise_settings(report, advice);
    return advice;
  }
  choose(report, advice);
  advice.settings.push_back(
      {"wal_sync_method", name(*advice.wal_sync_method), advice.reasons.front()});
  advise_settings(report, advice);
  return advice;
}

}  // namespace walprobe::advice
