#include "reports/advice/capacity/changes.hpp"

#include <fmt/format.h>

#include "database/dry_run.hpp"
#include "reports/model/results/recovery.hpp"
#include "wal/setting_table.hpp"
#include "workload/fit.hpp"

namespace walprobe::advice {
namespace {

struct Words {
  std::string brief;
  std::string more;
};

std::string size_of_pages(double pages) {
  return format_size(static_cast<std::uint64_t>(pages) * kPageBytes);
}

class Explainer {
 public:
  Explainer(const WorkloadFile& file, const Settings& before, const Settings& after,
            const DiskAtHand& disk, double headroom)
      : file_(file),
        before_(before),
        after_(after),
        disk_(disk),
        model_(workload::fit(file, before)),
        old_(cycle_of(model_, before, headroom)),
        new_(cycle_of(adapted_to(model_, before, after), after, headroom)) {}

  Words of(std::string_view name) const {
    if (name == "min_wal_size") return of_segments();
    if (name == "max_wal_size" || name == "checkpoint_timeout") return of_checkpoints(name);
    if (name == "commit_delay")
      return {"more commits share each sync",
              "A commit waits that long if other transactions are active. The p99 at your peak is "
              "no worse"};
    if (name == "checkpoint_flush_after")
      return {"a checkpoint reaches the disk in smaller batches",
              "The kernel can then merge fewer writes"};
    if (name == "bgwriter_delay")
      return {"the bgwriter writes smaller batches",
              "It wakes more often, which costs a little CPU"};
    return {fmt::format("spreads out write bursts of {}", size_of_pages(backends_burst())),
            name == "backend_flush_after"
                ? "The kernel then merges fewer writes, and a backend may wait for the disk"
                : "A page that is changed again soon is then written twice"};
  }

 private:
  static database::Cycle cycle_of(const DatabaseModel& model, const Settings& settings,
                                  double headroom) {
    return database::dry_run(model, settings, *model.commits_per_second * headroom / kProvenShare)
        .cycle;
  }

  double backends_burst() const {
    return old_.mean().of_backends().pages *
           std::min(old_.length, database::kUsualWriteback).count();
  }

  Words of_segments() const {
    const auto bytes = static_cast<double>(before_.wal_segment_bytes);
    const Seconds stall =
        Seconds(seconds_for({bytes / kLargestOperationBytes, bytes}, disk_.caps)) + disk_.sync_time;
    return {"WAL files made ahead avoid stalls of " + format_duration(stall),
            "All commits wait while a new segment is made. pg_wal then always takes that much "
            "space, and `--format sql` shows how to make the files"};
  }

  Words of_checkpoints(std::string_view name) const {
    if (name == "max_wal_size" && after_.checkpoint_timeout != before_.checkpoint_timeout)
      return {"fits the longer checkpoint_timeout", "pg_wal may take that much space"};
    const RestartSpeeds speeds =
        disk_.speeds.value_or(database::restart_speeds_of(disk_.caps, disk_.sync_time));
    return {
        fmt::format("fewer checkpoints; adds {} to a restart",
                    added_to_restart(file_, before_, after_, speeds)),
        fmt::format(
            "At your peak plus headroom, they come every {} instead of {}, and page writes go "
            "from {} to {} a second",
            describe_roughly(new_.length), describe_roughly(old_.length),
            format_number(old_.mean().page_writes()), format_number(new_.mean().page_writes()))};
  }

  const WorkloadFile& file_;
  const Settings& before_;
  const Settings& after_;
  const DiskAtHand& disk_;
  DatabaseModel model_;
  database::Cycle old_;
  database::Cycle new_;
};

}  // namespace

std::vector<AdvisedSetting> explain_changes(const WorkloadFile& file, const Settings& settings,
                                            std::span<const SettingValue> changes,
                                            const DiskAtHand& disk, double headroom) {
  if (changes.empty()) return {};
  const Settings after = with_changes(settings, changes);
  const Explainer explainer(file, settings, after, disk, headroom);
  std::vector<AdvisedSetting> advised;
  for (const auto& [name, value] : changes) {
    const Words words = explainer.of(name);
    advised.push_back({.name = name,
                       .value = value,
                       .reason = words.brief + ". " + words.more,
                       .brief = words.brief});
    if (file.server_setting(name)) advised.back().current = show_setting(settings, name);
  }
  return advised;
}

std::string added_to_restart(const Capture& capture, const Settings& before, const Settings& after,
                             const RestartSpeeds& speeds) {
  const auto restart_under = [&](const Settings& settings) {
    return database::restart_of(workload::fit(capture, settings), settings, speeds);
  };
  const Restart now = restart_under(before);
  const Restart then = restart_under(after);
  const double more_wal = then.work.wal_bytes - now.work.wal_bytes;
  if (more_wal <= 0) return "nothing";
  const Seconds longer = then.phases.total() - now.phases.total();
  return std::isinf(speeds.wal_bytes_per_second) || longer <= 0s
             ? format_size(static_cast<std::uint64_t>(more_wal)) + " of WAL"
             : "about " + describe_roughly(longer);
}

}  // namespace walprobe::advice
