// Passes or fails a report.
#pragma once

#include "recovery/powercut.hpp"
#include "reports/model/commands/policy.hpp"

namespace walprobe::advice {

Policy default_policy();
inline Policy etcd_policy() { return {.max_sync_p99 = kEtcdSyncP99}; }
// Whatever the policy, a report fails if it is unsafe or incomplete, or has a critical finding.
Check check(const Report& report, const Policy& policy,
            const std::vector<PowercutResult>& cuts = {});

// One property of the leaf devices, with each distinct value once: "PM893, PM897".
std::string leaf_values(const Target& target, std::optional<std::string> Device::* property);

// Whether running these probes for longer could settle a limit that is still undecided.
bool leaves_doubt(const Probes& probes, const Policy& policy);

// The limits of a policy that are on a report's figures.
inline LimitStatus pass_if(bool met) { return met ? LimitStatus::met : LimitStatus::missed; }

std::vector<LimitResult> figure_limits(const Report& report, const Policy& policy);

}  // namespace walprobe::advice
