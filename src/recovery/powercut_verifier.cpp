#include "recovery/powercut_verifier.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "base/version.hpp"
#include "os/processes/signals.hpp"
#include "recovery/powercut_files.hpp"
#include "recovery/replay.hpp"
#include "wal/segment_store.hpp"

namespace walprobe::recovery {
namespace {

constexpr std::uint32_t kMostPowercutPages = 64 * kMiB / kPageBytes;

// What a server would have after recovery.
struct Remains {
  wal::Lsn log_end = 0;
  // The position that each page has reached. Null for one that is beyond repair.
  std::vector<std::optional<wal::Lsn>> pages;
  std::uint64_t repaired = 0;
  bool recovered = false;
  bool stopped = false;
  bool files_missing = false;
  std::vector<std::string> damage;
};

Remains nothing_left(const std::string& why) { return {.files_missing = true, .damage = {why}}; }

// After a cut of the disk alone, the kernel may still hold what the disk has lost.
void forget_cached(os::Directory& files, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (name == checkpoint::kControlName || name.starts_with("relation.")) {
      files.open(name, {.access = os::Access::read})->drop_cache();
    }
  }
}

void note_missing(const std::string& name, const std::vector<std::string>& names,
                  Remains& remains) {
  if (std::ranges::count(names, name) > 0) return;
  remains.files_missing = true;
  remains.damage.push_back("the file " + name + " is missing");
}

Remains recover_remains(os::Directory& files, const PowercutRun& run) {
  const std::vector<std::string> names = files.list();
  forget_cached(files, names);
  const auto control = checkpoint::read_control(files);
  if (!control || control->relations.pages > kMostPowercutPages) {
    return nothing_left("the control file is missing or damaged, so recovery cannot start");
  }
  if (run_id_of(control->log_id) != run.id) {
    throw UsageError(fmt::format("the log is from run {}, but {} holds run {}", run.id,
                                 files.path(), run_id_of(control->log_id)),
                     "give --acks the log of the run that is on the disk; if this is the right "
                     "log, the disk has gone back to an earlier state and lost the whole run");
  }

  const std::uint64_t segment_bytes = run.settings.wal_segment_bytes;
  wal::SegmentSource log(files, segment_bytes);
  Recovery recovery(log, files, *control, [](const wal::CommitRecord&, wal::Lsn) {});
  Remains remains{.log_end = recovery.end(),
                  .recovered = true,
                  .stopped = std::ranges::count(names, kStoppedMarker) > 0};
  note_missing(wal::segment_name(wal::page_of(control->redo) / (segment_bytes / kPageBytes)), names,
               remains);
  for (std::uint32_t file = 0; file < control->relations.files(); ++file) {
    note_missing(checkpoint::relation_name(file), names, remains);
  }
  if (recovery.end() < control->checkpoint_end) {
    remains.damage.emplace_back("the WAL ends before the checkpoint that the control file names");
  }
  for (checkpoint::PageId id = 0; id < control->relations.pages; ++id) {
    const Recovery::Page page = recovery.page(id);
    remains.pages.push_back(page.state == PageState::damaged ? std::nullopt
                                                             : std::optional(page.header().lsn));
    if (page.state == PageState::repaired) ++remains.repaired;
  }
  return remains;
}

// A commit survives if its record is in the log, or behind a checkpoint, and its change is in its
// page.
void tally(const Remains& remains, AckReader& acks, PowercutResult& result) {
  std::vector<bool> stale(remains.pages.size());
  std::optional<std::chrono::microseconds> first_lost;
  while (const auto ack = acks.next()) {
    os::throw_if_interrupted();
    ++result.commits_acknowledged;
    const bool logged = ack->log_end <= remains.log_end;
    const auto position =
        ack->page < remains.pages.size() ? remains.pages[ack->page] : std::nullopt;
    if (logged && position && *position >= ack->page_position) {
      ++result.commits_recovered;
    } else {
      if (logged && position) stale[ack->page] = true;
      first_lost = first_lost.value_or(ack->elapsed);
    }
    if (first_lost)
      result.work_lost = std::max<Seconds>(result.work_lost, ack->elapsed - *first_lost);
  }
  result.commits_lost = result.commits_acknowledged - result.commits_recovered;
  if (!remains.recovered) return;
  result.pages_repaired = remains.repaired;
  result.pages_torn = std::ranges::count_if(remains.pages, [](const auto& page) { return !page; });
  result.pages_stale = std::ranges::count(stale, true);
}

void explain_loss(const Remains& remains, PowercutResult& result) {
  result.result = PowercutOutcome::lost;
  result.reasons.emplace_back(result.commits_lost > 0 ? "commits that were acknowledged are gone"
                                                      : "data that was synced is damaged");
  result.reasons.insert(result.reasons.end(), remains.damage.begin(), remains.damage.end());
  if (result.pages_torn > 0U && !result.run.settings.full_page_writes) {
    result.reasons.emplace_back(
        "full_page_writes was off, so even an honest disk can leave torn pages");
  }
  result.hint =
      "Keep no database on this disk as it is set up. Look for a write cache that ignores flushes "
      "(drive, controller or hypervisor) or a nobarrier mount, fix it, and test again.";
  if (remains.files_missing) {
    result.hint =
        "First check that the disk has power and its file system is mounted here: if not, "
        "mount it and verify again. If it was already mounted, the disk lost whole files. " +
        result.hint;
  }
}

std::optional<std::string> why_no_cut(const Remains& remains, std::optional<Ending> ending,
                                      const CutClaim& claim, CutKind cut) {
  if (remains.stopped || ending == Ending::stopped)
    return "the writer ended cleanly before any cut";
  if (ending == Ending::failed && !claim.device_cut)
    return "the writer stopped on an I/O error while the host was still running";
  if (cut == CutKind::none)
    return "nothing shows that the host has restarted since the writer began";
  return std::nullopt;
}

PowercutResult judge_cut(const Remains& remains, AckReader& acks, const CutClaim& claim) {
  PowercutResult result{.tool = this_tool(), .run = acks.run()};
  tally(remains, acks, result);
  if (claim.device_cut) result.cut = CutKind::device;
  if (claim.boot_id && result.run.boot_id && claim.boot_id != result.run.boot_id)
    result.cut = CutKind::host;

  if (result.commits_lost > 0 || result.pages_torn > 0U || !remains.damage.empty()) {
    explain_loss(remains, result);
  } else if (const auto reason = why_no_cut(remains, acks.ending(), claim, result.cut)) {
    result.result = PowercutOutcome::no_cut;
    result.cut = CutKind::none;
    result.reasons = {*reason};
    result.hint =
        "Nothing is lost, but that proves nothing. Cut the power while `powercut write` runs. If "
        "only the disk lost power, unmount it, mount it again and add --device-cut.";
  } else {
    result.result = PowercutOutcome::survived;
    result.reasons = {"every acknowledged commit is there"};
    result.hint =
        "One cut is weak evidence: a cache that lies may happen to be empty. Run `walprobe "
        "powercut clean` and repeat the test five times or more.";
  }
  return result;
}

}  // namespace

bool is_sign_of_damage(const IoError& error) {
  constexpr std::array kDamage{ENOENT, ENOTDIR, EISDIR, ELOOP, EIO, EUCLEAN, EBADMSG, ESTALE};
  return std::ranges::count(kDamage, error.code()) > 0;
}

PowercutResult verify_powercut(os::Directory& files, AckReader& acks, const CutClaim& claim) {
  Remains remains;
  try {
    remains = recover_remains(files, acks.run());
  } catch (const IoError& error) {
    if (!is_sign_of_damage(error)) throw;
    remains = nothing_left(error.what());
  }
  return judge_cut(remains, acks, claim);
}

PowercutResult verify_without_files(const std::string& why, AckReader& acks,
                                    const CutClaim& claim) {
  return judge_cut(nothing_left(why), acks, claim);
}

}  // namespace walprobe::recovery
