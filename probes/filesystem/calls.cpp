// Tries the calls that the server makes on its files.
#include "base/text.hpp"
#include "os/files/file_checks.hpp"
#include "probes/filesystem/checks.hpp"

namespace walprobe::probes {
namespace {

constexpr const char* kCallsFile = "calls";

// One whose absence bears on durability too, under the name that the target gives it.
void try_call(Checklist& list, const std::string& name, CallFaults& faults,
              const std::function<void()>& call) {
  FilesystemCheck& check = list.attempt(join(words(name), "_"), [&] {
    call();
    return Fault{};
  });
  if (check.passed) return;
  check.tolerated = faults.missing.emplace_back(MissingCall{name, error_text(list.last_error())})
                        .server_tolerates();
}

Fault unless_size_is(std::uint64_t bytes, os::PosixFile& file, const std::string& call) {
  if (file.size() == bytes) return std::nullopt;
  return call + " succeeds, but does not give the file its new size";
}

void check_resizing(Checklist& list, os::PosixFile& file) {
  list.attempt("truncate", [&] {
    os::truncate(file, kPageBytes);
    return unless_size_is(kPageBytes, file, "ftruncate");
  });
  FilesystemCheck& check = list.attempt("fallocate", [&] {
    os::allocate(file, 16 * kPageBytes);
    return unless_size_is(16 * kPageBytes, file, "fallocate");
  });
  // On these two errors the server writes zeros instead.
  check.tolerated = list.last_error() == EOPNOTSUPP || list.last_error() == EINVAL;
}

void find_dropped_flags(os::PosixDirectory& scratch, CallFaults& faults) {
  for (const SyncMethod method : {SyncMethod::open_datasync, SyncMethod::open_sync}) {
    const auto flag = method == SyncMethod::open_sync ? os::WriteSync::full : os::WriteSync::data;
    try {
      if (!os::keeps_sync_flag(scratch, kCallsFile, flag)) faults.dropped_flags.push_back(method);
    } catch (const IoError& error) {
      // The server can do without a method that is refused outright, and `methods` reports it.
      if (error.code() == EIO || cure_for_limit(error)) throw;
    }
  }
}

}  // namespace

CallFaults check_calls(Checklist& list) {
  os::PosixDirectory& scratch = list.scratch();
  const std::vector<std::byte> page(kPageBytes);
  const std::array<Bytes, 1> parts{page};
  CallFaults faults;
  std::optional<os::PosixFile> file;
  // Some gateways to object stores let a file be written only once, from start to end.
  const auto rewrite = [&] {
    scratch.open_file(kCallsFile, {.access = os::Access::create}).write_at(kPageBytes, page);
    file.emplace(scratch.open_file(kCallsFile, {})).write_at(0, page);
    return Fault{};
  };
  if (!list.attempt("rewriting_a_file", rewrite).passed) return faults;
  try_call(list, "pwritev", faults, [&] { file->write_gathered(kPageBytes, parts); });
  try_call(list, "sync_file_range", faults, [&] { file->start_writeback(0, kPageBytes); });
  try_call(list, "ftruncate", faults, [&] { os::truncate(*file, 2 * kPageBytes); });
  try_call(list, "fdatasync", faults, [&] { file->sync_data(); });
  try_call(list, "fsync", faults, [&] { file->sync(); });
  check_resizing(list, *file);
  file.reset();
  find_dropped_flags(scratch, faults);
  try_call(list, "rename", faults, [&] { scratch.rename(kCallsFile, "renamed"); });
  try_call(list, "fsync of a directory", faults, [&] { scratch.sync(); });
  return faults;
}

void check_links(Checklist& list, bool needs_symbolic_links) {
  os::PosixDirectory& scratch = list.scratch();
  // Current minor releases rename where older ones linked.
  FilesystemCheck& hard = list.attempt("hard_link", [&] {
    scratch.open_file("linked", {.access = os::Access::create});
    os::make_hard_link(scratch, "linked", "hard");
    return Fault{};
  });
  hard.tolerated = !hard.passed;
  FilesystemCheck& symbolic = list.attempt("symlink", [&] {
    os::make_symbolic_link(scratch, "linked", "symbolic");
    return Fault{};
  });
  symbolic.tolerated = !symbolic.passed && !needs_symbolic_links;
}

}  // namespace walprobe::probes
