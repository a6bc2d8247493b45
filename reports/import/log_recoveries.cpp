#include "reports/import/log_recoveries.hpp"

#include <algorithm>
#include <charconv>
#include <memory>

#include "base/text.hpp"

namespace walprobe::importer {
namespace {

using StepKind = RecoveryStep::Kind;

constexpr auto kStepWords = [] {
  using enum StepKind;
  return std::to_array<std::pair<std::string_view, StepKind>>(
      {{"database system was shut down", clean_start},
       {"database system was interrupted while in recovery", interrupted_in_replay},
       {"database system was interrupted", interrupted},
       {"syncing data directory", syncing_files},
       {"redo in progress", redo_goes_on},
       {"consistent recovery state reached at ", consistent},
       {"database system is ready to accept read", ready_to_read},
       {"database system shutdown was interrupted", interrupted},
       {"entering standby mode", from_archive},
       {"starting archive recovery", from_archive},
       {"starting point-in-time recovery", from_archive},
       {"starting backup recovery", from_archive},
       {"database system was not properly shut down", files_synced},
       {"redo starts at ", redo_starts},
       {"redo done at ", redo_done},
       {"redo is not required", redo_done},
       {"selected new timeline", promoted},
       {"database system is ready to accept connections", ready}});
}();

// "16/B374D848"
std::optional<std::uint64_t> wal_position(std::string_view text) {
  std::uint32_t high = 0;
  std::uint32_t low = 0;
  const char* end = std::to_address(text.end());
  const auto [slash, error] = std::from_chars(std::to_address(text.begin()), end, high, 16);
  if (error != std::errc{} || slash == end || *slash != '/' ||
      std::from_chars(slash + 1, end, low, 16).ec != std::errc{})
    return std::nullopt;
  return std::uint64_t{high} << 32U | low;
}

// User, system and elapsed time, whose labels are translated apart from the message.
void read_usage(std::string_view text, RecoveryStep& step) {
  text.remove_prefix(std::min(text.find("CPU"), text.size()));
  std::array<Seconds, 3> times;
  for (Seconds& time : times) {
    text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
    const std::size_t end = text.find_first_not_of("0123456789.");
    const auto number = end < 12 ? parse_number(text.substr(0, end)) : std::nullopt;
    if (!number) return;
    time = Seconds(*number);
    text.remove_prefix(end);
  }
  step.cpu = times[0] + times[1];
  step.elapsed = times[2];
}

// "redo in progress, elapsed time: 10.00 s, current LSN: 0/2FED088"
void read_progress(std::string_view text, RecoveryStep& step) {
  constexpr std::size_t kLongestTime = 12;
  const auto parts = words(text);
  const auto label = std::ranges::find(parts, "time:");
  if (parts.end() - label < 2 || label[1].size() > kLongestTime) return;
  if (const auto seconds = parse_number(label[1])) step.elapsed = Seconds(*seconds);
  if (step.kind == StepKind::redo_goes_on) step.position = wal_position(parts.back());
}

// The steps of one start of the server.
class Start {
 public:
  explicit Start(std::span<const RecoveryStep> steps) : steps_(steps) {}

  const RecoveryStep* first(StepKind kind) const {
    const auto found = std::ranges::find(steps_, kind, &RecoveryStep::kind);
    return found == steps_.end() ? nullptr : &*found;
  }
  // The last step of the first of these kinds that it has.
  const RecoveryStep* last(std::initializer_list<StepKind> kinds) const {
    for (const StepKind kind : kinds) {
      const auto found =
          std::ranges::find(steps_.rbegin(), steps_.rend(), kind, &RecoveryStep::kind);
      if (found != steps_.rend()) return &*found;
    }
    return nullptr;
  }
  bool has(std::initializer_list<StepKind> kinds) const { return last(kinds) != nullptr; }

 private:
  std::span<const RecoveryStep> steps_;
};

std::optional<Seconds> time_between(const RecoveryStep* from, const RecoveryStep* to) {
  return from != nullptr && to != nullptr && from->time && to->time
             ? std::optional(*to->time - *from->time)
             : std::nullopt;
}

void add_redo(const Start& start, const RecoveryStep& end, LoggedRecovery& recovery) {
  const RecoveryStep* began = start.first(StepKind::redo_starts);
  recovery.redo = end.elapsed ? end.elapsed : time_between(began, &end);
  if (recovery.redo < 0s) recovery.redo.reset();
  recovery.redo_cpu = end.cpu;
  // An excerpt may start in the middle.
  const RecoveryStep* from = began != nullptr ? began : start.first(StepKind::redo_goes_on);
  if (from == nullptr || !from->position || end.position < from->position) return;
  const std::uint64_t bytes = *end.position - *from->position;
  if (began != nullptr) recovery.wal_bytes = bytes;
  if (const Seconds time = recovery.redo.value_or(0s) - from->elapsed.value_or(0s); time >= 1s)
    recovery.wal_bytes_per_second = static_cast<double>(bytes) / time.count();
}

std::optional<LoggedRecovery> recovery_in(std::span<const RecoveryStep> steps) {
  using enum StepKind;
  const Start start(steps);
  const bool as_standby = start.has({from_archive, consistent, ready_to_read, promoted});
  // A base backup also starts as if interrupted.
  if (steps.front().kind == ready || start.has({clean_start}) ||
      (as_standby && !start.has({files_synced, interrupted_in_replay})))
    return std::nullopt;
  LoggedRecovery recovery{steps.front().time,
                          start.has({consistent, ready_to_read, redo_done, ready}), as_standby};
  const RecoveryStep* synced = start.last({files_synced, from_archive, syncing_files});
  recovery.sync_files = time_between(start.last({interrupted, interrupted_in_replay}), synced);
  if (const RecoveryStep* syncing = start.last({syncing_files});
      syncing != nullptr && !recovery.sync_files)
    recovery.sync_files = syncing->elapsed;
  if (const RecoveryStep* end = start.last({as_standby ? consistent : redo_done, redo_goes_on}))
    add_redo(start, *end, recovery);
  if (!as_standby) recovery.checkpoint = time_between(start.last({redo_done}), start.last({ready}));
  return recovery;
}

// Whether `next` is still of the start that `steps` are of.
bool leads_onward(std::span<const RecoveryStep> steps, StepKind next) {
  using enum StepKind;
  const StepKind last = steps.back().kind;
  if (next == last) return next == from_archive || next == syncing_files || next == redo_goes_on;
  // A standby may be consistent before its redo starts.
  const bool in_replay = next >= redo_starts && last <= ready_to_read;
  return next > last || (in_replay && (next == redo_goes_on || !Start(steps).has({next})));
}

}  // namespace

std::optional<RecoveryStep> recovery_step_in(std::string_view message) {
  for (const auto& [start, kind] : kStepWords) {
    if (!message.starts_with(start)) continue;
    RecoveryStep step{.kind = kind, .position = wal_position(message.substr(start.size()))};
    if (kind == StepKind::redo_done) read_usage(message, step);
    if (kind == StepKind::redo_goes_on || kind == StepKind::syncing_files)
      read_progress(message, step);
    return step;
  }
  return std::nullopt;
}

std::vector<LoggedRecovery> recoveries_of(std::span<const RecoveryStep> steps) {
  std::vector<LoggedRecovery> recoveries;
  for (std::size_t first = 0, end = 1; first < steps.size(); ++end) {
    if (end < steps.size() && leads_onward(steps.subspan(first, end - first), steps[end].kind))
      continue;
    if (const auto recovery = recovery_in(steps.subspan(first, end - first)))
      recoveries.push_back(*recovery);
    first = end;
  }
  return recoveries;
}

}  // namespace walprobe::importer
