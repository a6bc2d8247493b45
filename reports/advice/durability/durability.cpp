// The verdict: the best that the timings support, lowered by every hazard.
#include <algorithm>

#include "reports/advice/durability/timing_evidence.hpp"
#include "reports/advice/rules.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

Hazards hazards_of(const Target& target) {
  Hazards hazards;
  add_call_hazards(target, hazards);
  add_filesystem_hazards(target, hazards);
  add_device_hazards(target, hazards);
  add_layer_hazards(target, hazards);
  return hazards;
}

Hazards all_hazards(const Report& report) {
  Hazards hazards = hazards_of(report.target);
  // Once syncs are known to do nothing, their speed needs no finding of its own.
  const auto explains_speed = [](const Hazard& hazard) {
    return hazard.limit == Verdict::unsafe || hazard.finding.code == "flushes_disabled";
  };
  if (std::ranges::none_of(hazards, explains_speed)) add_timing_hazards(report, hazards);
  if (!report.data_target) return hazards;
  for (Hazard& hazard : hazards_of(*report.data_target)) {
    const auto same = [&](const Hazard& known) {
      return known.finding.message == hazard.finding.message;
    };
    if (std::ranges::any_of(hazards, same)) continue;
    hazard.finding.message.insert(0, "--data-dir: ");
    hazard.headline.insert(0, "--data-dir: ");
    hazards.push_back(std::move(hazard));
  }
  return hazards;
}

void add_limits_of_sight(const Report& report, std::vector<std::string>& evidence) {
  const Target& target = report.target;
  if (const auto layers = opaque_layers(target); !layers.empty()) {
    evidence.push_back("walprobe cannot see beneath " + join(layers, " or ") +
                       ", which may or may not pass a flush on");
  }
  const CacheResult* cache = if_ok(report.probes.cache);
  const bool speed_given = report.run && report.run->options.rpm;
  for (const Device* leaf : target.leaves()) {
    if (cache == nullptr || cache->behaviour != CacheBehaviour::absorbing || speed_given) break;
    if (leaf->rotational != true || leaf->rpm) continue;
    evidence.push_back(leaf->name +
                       " is marked rotational, but many drivers say so by default; if it is a "
                       "spinning disk, give --rpm");
    break;
  }
  if (report.data_target)
    evidence.emplace_back(
        "--data-dir was checked for unsafe settings, but its syncs were not timed");
}

// The path if it is safe to paste into a shell unquoted, or else "DIR".
std::string pasteable(const std::string& path) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("/._-+").find(static_cast<char>(c)) != std::string_view::npos;
  };
  return !path.empty() && path[0] == '/' && std::ranges::all_of(path, plain) ? path : "DIR";
}

Finding power_cut_advice(const Report& report) {
  const std::string directory = pasteable(report.target.path);
  return raised("power_cut_advised", "only a power cut can show whether commits survive here",
                "from another machine run `ssh HOST walprobe powercut write " + directory +
                    " > acks.log`, cut the power, then run `walprobe powercut verify " + directory +
                    " --acks acks.log`; repeat it, since one survived cut is weak evidence");
}

}  // namespace

Durability judge_durability(const Report& report) {
  Durability durability = weigh_timings(report);
  if (report.run && report.run->error) {
    durability.verdict = Verdict::unverified;
    durability.evidence.front() = "the run failed";
  } else if (durability.verdict == Verdict::unverified && shared_disk(report, "cache")) {
    durability.evidence = {"other programs were using the disk, so timing cannot tell"};
  }
  const Hazards hazards = all_hazards(report);
  const auto worst = std::ranges::min_element(hazards, {}, &Hazard::limit);
  if (worst != hazards.end() && worst->limit < Verdict::consistent &&
      worst->limit <= durability.verdict) {
    // Drop timing evidence in the disk's favour, because the hazard overrules it.
    const bool keep_timings =
        worst->limit != Verdict::unsafe && durability.verdict != Verdict::consistent;
    durability.verdict = worst->limit;
    durability.evidence.resize(keep_timings ? durability.evidence.size() : 1);
    durability.evidence.front() = worst->headline;
    for (const Hazard& hazard : hazards) {
      if (hazard.limit == worst->limit) durability.evidence.push_back(hazard.finding.message);
    }
  }
  if (const RotationResult* rotation = if_ok(report.probes.rotation);
      rotation != nullptr && rotation->rpm) {
    durability.evidence.push_back(
        "the timing of the `rotation` probe's synced writes matches a platter at " +
        format_number(*rotation->rpm) + " rpm");
  }
  add_limits_of_sight(report, durability.evidence);
  return durability;
}

void add_durability_findings(const Report& report, Findings& findings) {
  for (const Hazard& hazard : all_hazards(report)) findings.push_back(hazard.finding);
  const Verdict verdict = report.durability.verdict;
  const bool timed = if_ok(report.probes.cache) != nullptr && !(report.run && report.run->error) &&
                     !shared_disk(report, "cache");
  if (verdict == Verdict::suspect || (verdict == Verdict::unverified && timed)) {
    findings.push_back(power_cut_advice(report));
  }
}

}  // namespace walprobe::advice
