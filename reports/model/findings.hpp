// The one table of findings. docs/findings.md explains each, and a test keeps the two in step.
#pragma once

#include <algorithm>

#include "reports/model/report.hpp"

namespace walprobe {

struct FindingKind {
  std::string_view code;
  Severity severity;  // The usual one.
};

inline constexpr auto kFindingKinds = [] {
  using enum Severity;
  return std::to_array<FindingKind>({
      {"asynchronous_commits", warning},
      {"busy_host", warning},
      {"cache_layer", warning},
      {"cache_overridden", critical},
      {"call_missing", critical},
      {"cannot_keep_up", warning},
      {"capture_gaps", warning},
      {"cifs_soft", warning},
      {"commit_stall", warning},
      {"desktop_hypervisor", warning},
      {"direct_io_buffered", info},
      {"direct_io_coarse", info},
      {"direct_io_refused", info},
      {"durability_worse", critical},
      {"engine_server_differ", info},
      {"faster_than_platter", critical},
      {"fio_disagrees", warning},
      {"flush_not_offered", warning},
      {"flushes_disabled", critical},
      {"fsync_off", critical},
      {"growth_not_replayed", warning},
      {"import_descriptor_ignored", critical},
      {"import_incomplete", warning},
      {"import_means_only", info},
      {"import_no_sync_latency", warning},
      {"import_other_system", warning},
      {"import_sections_missing", info},
      {"import_several_clients", info},
      {"import_sync_is_free", critical},
      {"import_unlike_server", info},
      {"import_unstable", warning},
      {"incomplete_report", critical},
      {"instance_storage", critical},
      {"interrupted", warning},
      {"io_limit", warning},
      {"live_server", warning},
      {"load_not_measured", warning},
      {"long_checkpoint_sync", warning},
      {"method_relies_on_fua", warning},
      {"method_skips_flush", warning},
      {"methods_unresolved", info},
      {"needless_nobarrier", warning},
      {"nfs_soft", critical},
      {"no_flush_sent", critical},
      {"no_journal", warning},
      {"no_page_images", warning},
      {"no_whole_checkpoint", warning},
      {"other_io", warning},
      {"overlay_storage", warning},
      {"paused", warning},
      {"power_cut_advised", warning},
      {"probe_failed", warning},
      {"raid_write_hole", warning},
      {"ram_backed", critical},
      {"rate_unknown", warning},
      {"raw_device", info},
      {"reads_may_be_cached", warning},
      {"replicated_storage", info},
      {"run_failed", critical},
      {"server_cpu_bound", info},
      {"server_may_not_sync", warning},
      {"server_overrules_engine", info},
      {"short_run", info},
      {"slow_fua", info},
      {"slowdown", warning},
      {"slower_but_safer", info},
      {"small_checkpoint", info},
      {"stack_hidden", info},
      {"sudden_speedup", warning},
      {"sync_flags_dropped", warning},
      {"sync_ignored", critical},
      {"sync_stubbed", critical},
      {"thin_pool", info},
      {"too_few_samples", info},
      {"unknown_value", info},
      {"unlike_settings", warning},
      {"unlike_workloads", warning},
      {"usb_bridge", warning},
      {"wal_elsewhere", warning},
      {"workload_simplified", info},
      {"write_limit_reached", info},
      {"zfs_sync_unknown", warning},
  });
}();

// A code that is not in the table does not compile.
struct FindingCode {
  consteval FindingCode(const char* code)
      : kind(*std::ranges::find(kFindingKinds, std::string_view(code), &FindingKind::code)) {}
  FindingKind kind;
};

inline Finding raised(FindingCode code, std::string message, std::string hint) {
  return {std::string(code.kind.code), code.kind.severity, std::move(message), std::move(hint)};
}

}  // namespace walprobe
