#include "tests/support/io_profile.hpp"

#include <algorithm>
#include <map>

#include "base/names.hpp"
#include "base/units.hpp"

namespace walprobe::testing {
namespace {

enum class FileRole { segment, new_segment, wal_directory, relation, control, other };
constexpr auto names_of(FileRole) {
  return names("segment", "new_segment", "wal_directory", "relation", "control", "other");
}

struct TracedCall {
  std::string_view thread;
  std::string_view name;
  std::string_view file;  // "7</path>": for an open, the result.
  FileRole role = FileRole::other;
  std::vector<std::string_view> arguments;

  std::uint64_t number_from_end(std::size_t back) const {
    return parse_unsigned(trim(arguments.at(arguments.size() - back))).value();
  }
  std::string label() const {
    if (name.starts_with("rename")) return "rename";
    return std::string(name == "pwrite64" ? "write" : name) + "(" + walprobe::name(role) + ")";
  }
};

FileRole role_of(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (name.size() == 24 && name.starts_with("00000001")) return FileRole::segment;
  if (name.starts_with("xlogtemp")) return FileRole::new_segment;
  if (name == "pg_wal" || name == "wal") return FileRole::wal_directory;
  if (name.ends_with("control")) return FileRole::control;
  const bool in_database = path.find("/base/") != std::string_view::npos ||
                           path.find("/data/") != std::string_view::npos;
  return in_database ? FileRole::relation : FileRole::other;
}

// 123 pwrite64(7</a/b>, ""..., 8192, 16384) = 8192
std::vector<TracedCall> calls_in(std::string_view log) {
  std::vector<TracedCall> calls;
  for (const std::string_view line : split(log, '\n')) {
    const std::size_t open = line.find('(');
    const std::size_t equals = line.rfind(" = ");
    if (open == std::string_view::npos || equals == std::string_view::npos) continue;
    const std::vector<std::string_view> head = words(line.substr(0, open));
    TracedCall call{head.at(0), head.at(1)};
    call.arguments = split(line.substr(open + 1, line.rfind(')', equals) - open - 1), ',');
    call.file = call.name == "openat" ? line.substr(equals + 3) : call.arguments.at(0);
    call.role = role_of(call.file.substr(0, call.file.rfind('>')));
    if (call.role != FileRole::other || call.name.starts_with("rename")) calls.push_back(call);
  }
  return calls;
}

std::string flags_that_matter(const TracedCall& open) {
  std::vector<std::string_view> flags = split(trim(open.arguments.at(2)), '|');
  std::erase_if(flags, [](std::string_view flag) {
    return flag == "O_CLOEXEC" || flag == "O_NOFOLLOW" || flag == "O_LARGEFILE";
  });
  return join(flags, "|");
}

void profile_wal(const std::vector<TracedCall>& calls, IoProfile& profile) {
  std::map<std::string_view, std::string> flags;
  std::map<std::string, std::size_t> syncs;
  std::uint64_t last_page = 0;
  for (auto call = calls.begin(); call != calls.end(); ++call) {
    if (call->role != FileRole::segment) continue;
    if (call->name == "openat") flags[call->file] = flags_that_matter(*call);
    if (call->name.find("write") == std::string_view::npos) continue;
    // The server's background processes may have opened theirs before the log begins.
    if (flags.contains(call->file))
      profile.wal_calls.insert(std::string(call->name) + " " + flags[call->file]);
    const std::uint64_t offset = call->number_from_end(1);
    const std::uint64_t bytes = call->number_from_end(2);
    profile.whole_pages &= offset % kPageBytes == 0 && bytes % kPageBytes == 0;
    profile.rewrites += offset == last_page ? 1 : 0;
    last_page = offset + bytes - kPageBytes;
    ++profile.wal_writes;
    const auto next = std::ranges::find(call + 1, calls.end(), call->thread, &TracedCall::thread);
    const bool synced =
        next != calls.end() && next->file == call->file && next->name.ends_with("sync");
    ++syncs[synced ? std::string(next->name) : "none"];
    const auto known = flags.find(call->file);
    if (synced || (known != flags.end() && known->second.ends_with("SYNC")))
      ++profile.durable_writes;
  }
  if (syncs.empty()) return;
  profile.usual_sync =
      std::ranges::max_element(syncs, {}, [](const auto& entry) { return entry.second; })->first;
}

void add_step(std::vector<std::string>& steps, const std::string& step) {
  if (steps.empty() || steps.back() != step) steps.push_back(step);
}

std::string profile_creation(const std::vector<TracedCall>& calls) {
  const auto first = std::ranges::find(calls, FileRole::new_segment, &TracedCall::role);
  if (first == calls.end()) return "";
  std::vector<std::string> steps{"open(" + flags_that_matter(*first) + ")"};
  for (const TracedCall& call : std::span(first + 1, calls.end())) {
    if (call.thread != first->thread) continue;
    if (call.role == FileRole::wal_directory && call.name == "openat") continue;
    add_step(steps, call.label());
    if (call.label() == "fsync(wal_directory)") break;
  }
  return join(steps, " ");
}

// The last one: the engine first makes its files, and times a trial.
void profile_checkpoint(const std::vector<TracedCall>& calls, IoProfile& profile) {
  const auto is_hint = [](const TracedCall& call) { return call.name == "sync_file_range"; };
  const auto hint = std::find_if(calls.rbegin(), calls.rend(), is_hint);
  if (hint == calls.rend()) return;
  std::vector<std::string> steps;
  for (const TracedCall& call : calls) {
    // By group commit, any thread may write the checkpoint's record.
    if ((call.thread != hint->thread && call.role != FileRole::segment) || call.name == "openat")
      continue;
    const bool writes = call.name.find("write") != std::string_view::npos;
    if (call.role == FileRole::relation && (writes || is_hint(call))) {
      profile.checkpoint_writes.insert(
          std::string(call.name) +
          (writes ? std::string(call.arguments.at(2)) : std::string(call.arguments.back())));
      steps = {"pages"};
    } else if (call.role == FileRole::relation || call.role == FileRole::control ||
               (call.role == FileRole::segment && writes && !steps.empty() &&
                steps.back() == "fsync(relation)")) {
      // A commit between two files' syncs is not the record.
      if (call.role == FileRole::relation && steps.size() == 3) steps.pop_back();
      add_step(steps, call.label());
    }
    if (!steps.empty() && steps.back() == "fsync(control)") profile.checkpoint = join(steps, " ");
  }
}

}  // namespace

std::vector<std::string> profile_tracer(const std::string& log_path) {
  return {"strace",
          "--follow-forks",
          "--decode-fds=path",
          "--successful-only",
          "--string-limit=0",
          "--signal=none",
          "--output=" + log_path,
          "--trace=openat,write,pwrite64,pwritev,fsync,fdatasync,sync_file_range,/^rename"};
}

IoProfile profile_of(std::string_view log) {
  const std::vector<TracedCall> calls = calls_in(log);
  IoProfile profile{.segment_creation = profile_creation(calls)};
  profile_wal(calls, profile);
  profile_checkpoint(calls, profile);
  return profile;
}

}  // namespace walprobe::testing
