// The server's processes keep files open, and rely on seeing each other's work at once.
#include <fmt/format.h>

#include "os/processes/second_process.hpp"
#include "probes/filesystem/checks.hpp"

namespace walprobe::probes {
namespace {

// A fault may show only now and then, so each trial is repeated: for this long on a slow volume.
constexpr Nanos kTrialTime = 250ms;
constexpr std::uint64_t kMostTurns = 48;

class TwoProcesses {
 public:
  TwoProcesses(os::PosixDirectory& scratch, os::Clock& clock)
      : scratch_(scratch), clock_(clock), other_(scratch) {}

  // Both open the file first. A stale size gives "unexpected data beyond EOF", and loses rows.
  Fault extend_in_turns() {
    os::PosixFile file = open_in_both("table");
    return repeat([&](std::uint64_t turn) -> Fault {
      const std::uint64_t bytes = (2 * turn + 1) * kPageBytes;
      other_.ask_size_during([&] { fill(file, 2 * turn, std::byte{1}); });
      if (const std::uint64_t seen = other_.size(); seen != bytes) return stale(bytes, seen);
      other_.fill_page(2 * turn + 1, std::byte{2});
      if (const std::uint64_t seen = file.size(); seen != bytes + kPageBytes)
        return stale(bytes + kPageBytes, seen);
      return std::nullopt;
    });
  }

  // Each reads a new page of the other's, and then one that it has read before.
  Fault write_in_turns() {
    os::PosixFile file = open_in_both("index");
    return repeat([&](std::uint64_t turn) -> Fault {
      const auto ours = static_cast<std::byte>(2 * turn + 1);
      const auto theirs = static_cast<std::byte>(2 * turn + 2);
      for (const std::uint64_t page : {turn + 1, std::uint64_t{0}}) {
        fill(file, page, ours);
        const bool they_saw = other_.is_page_filled(page, ours);
        other_.fill_page(page, theirs);
        if (!they_saw || !is_filled(file, page, theirs))
          return "one process reads old bytes after another has written new ones";
      }
      return std::nullopt;
    });
  }

  // As with a new WAL segment. Looking first gives a cache the chance to remember that it is
  // absent.
  Fault name_in_turns() {
    return repeat([&](std::uint64_t turn) -> Fault {
      const std::string name = fmt::format("{:024X}", turn);
      const bool was_there = is_listed(name) || opens(name);
      other_.open("unnamed", os::Access::create);
      other_.close();
      other_.rename("unnamed", name);
      if (was_there || !opens(name) || !is_listed(name))
        return "one process does not find a file that another has just made";
      other_.remove(name);
      return std::nullopt;
    });
  }

  // A WAL segment is recycled, and a cache file replaced, while other processes have it open.
  Fault rename_while_open() {
    open_in_both("segment");
    scratch_.rename("segment", "recycled");
    scratch_.open_file("replacement", {.access = os::Access::create});
    scratch_.rename("replacement", "recycled");
    if (opens("recycled") && !opens("segment")) return std::nullopt;
    return "a file that is renamed while open keeps its old name";
  }

  Fault remove_while_open() {
    open_in_both("dropped");
    scratch_.remove("dropped");
    scratch_.open_file("dropped", {.access = os::Access::create});
    return std::nullopt;
  }

 private:
  static std::string stale(std::uint64_t bytes, std::uint64_t seen) {
    return fmt::format("one process sees {} of a file that another has grown to {}",
                       format_size(seen), format_size(bytes));
  }
  static void fill(os::File& file, std::uint64_t page, std::byte with) {
    file.write_at(page * kPageBytes, std::vector(kPageBytes, with));
  }
  static bool is_filled(os::File& file, std::uint64_t page, std::byte with) {
    std::vector<std::byte> bytes(kPageBytes);
    return file.read_at(page * kPageBytes, bytes) == kPageBytes &&
           bytes == std::vector(kPageBytes, with);
  }

  bool opens(const std::string& name) { return scratch_.open_if_present(name, {}) != nullptr; }
  bool is_listed(const std::string& name) { return std::ranges::count(scratch_.list(), name) > 0; }

  os::PosixFile open_in_both(const std::string& name) {
    os::PosixFile file = scratch_.open_file(name, {.access = os::Access::create});
    other_.open(name, os::Access::write);
    return file;
  }

  Fault repeat(const std::function<Fault(std::uint64_t)>& take_turn) {
    const Nanos end = clock_.running() + kTrialTime;
    for (std::uint64_t turn = 0; turn < kMostTurns && (turn < 2 || clock_.running() < end);
         ++turn) {
      if (Fault fault = take_turn(turn)) return fault;
    }
    return std::nullopt;
  }

  os::PosixDirectory& scratch_;
  os::Clock& clock_;
  os::SecondProcess other_;
};

// NFS and FUSE keep a file that was removed while open under a hidden name, until a moment after it
// is closed. Like a name that shows late, that would keep the directory from being removed.
void await_settled_names(os::PosixDirectory& directory, os::Clock& clock) {
  const Nanos end = clock.running() + 1s;
  const auto is_unsettled = [&](const std::string& name) {
    return name.starts_with('.') || directory.open_if_present(name, {}) == nullptr;
  };
  while (std::ranges::any_of(directory.list(), is_unsettled) && clock.running() < end)
    clock.sleep_for(2ms);
}

}  // namespace

void check_sharing(Checklist& list, os::Clock& clock) {
  os::PosixDirectory shared = list.scratch().make_directory("shared");
  for (const auto& [name, trial] : {std::pair{"new_size", &TwoProcesses::extend_in_turns},
                                    {"new_bytes", &TwoProcesses::write_in_turns},
                                    {"new_name", &TwoProcesses::name_in_turns},
                                    {"rename_while_open", &TwoProcesses::rename_while_open},
                                    {"unlink_while_open", &TwoProcesses::remove_while_open}}) {
    list.attempt(name, [&, trial = trial] { return (TwoProcesses(shared, clock).*trial)(); });
  }
  await_settled_names(shared, clock);
}

}  // namespace walprobe::probes
