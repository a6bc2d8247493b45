#include <new>
#include <vector>

#include "base/errors.hpp"
#include "cli/commands.hpp"
#include "cli/commands/pg_test_fsync.hpp"
#include "os/files/user_files.hpp"
#include "os/processes/signals.hpp"
#include "os/terminal/console.hpp"

namespace walprobe::cli {
namespace {

std::vector<Command> commands() {
  constexpr const char* kTest = "Is this disk safe and fast enough, and what do I set?";
  constexpr const char* kSlow = "Is the disk why my server is slow, or my standby lags?";
  constexpr const char* kBuy = "What volume does my database need?";
  constexpr const char* kGate = "Does a disk pass, has it become worse, and which is best?";
  constexpr const char* kShare = "How do I apply, send or parse a report?";
  constexpr const char* kPeers = "What about pg_test_fsync and fio?";
  return {
      {"run", "Test the disk under a directory, and advise settings", define_run, kTest},
      {"powercut", "Test whether commits survive a real power cut", define_powercut, kTest},
      {"probes", "List the tests that `run` can make, and how long each takes", define_probes,
       kTest},
      {"diagnose", "Find what a server waits for, while it runs or from its log", define_diagnose,
       kSlow},
      {"watch", "Monitor a disk in production, and explain each stall", define_watch, kSlow},
      {"capture", "Record a database's workload, for `size` and `run --workload`", define_capture,
       kBuy},
      {"size", "Say how many IOPS, MiB/s and GiB to buy for a workload; needs no disk", define_size,
       kBuy},
      {"check", "Check a saved report against limits, and pass or fail it", define_check, kGate},
      {"compare", "Say what changed between two reports, and whether it is more than noise",
       define_compare, kGate},
      {"summarize", "Rank many hosts' disks, and choose settings that suit them all",
       define_summarize, kGate},
      {"render", "Print a saved report as a config file, a web page or another format",
       define_render, kShare},
      {"schema", "Print the JSON Schema of a report, or of another kind of result", define_schema,
       kShare},
      {"import", "Turn the output of pg_test_fsync or fio into a report", define_import, kPeers},
      {"pg_test_fsync", "Run PostgreSQL's pg_test_fsync tests, with the same flags and output",
       define_pg_test_fsync, kPeers},
  };
}

int exit_status(int argc, const char* const* argv) {
  try {
    os::reserve_standard_streams();
    os::ignore_write_signals();
    os::keep_own_access();
    if (const auto status = run_as_pg_test_fsync(argc, argv)) return *status;
    return static_cast<int>(dispatch(commands(), argc, argv));
  } catch (const UsageError& error) {
    os::warn(error.what());
    return static_cast<int>(Exit::usage);
  } catch (const Interrupted& interrupted) {
    os::warn(interrupted.what());
    return 128 + interrupted.signal();
  } catch (const std::exception& error) {
    const auto cure = cure_for_limit(error);
    os::warn(describe_error(error) + (cure ? "; " + *cure : ""));
  }
  return static_cast<int>(Exit::could_not_measure);
}

}  // namespace
}  // namespace walprobe::cli

int main(int argc, char** argv) { return walprobe::cli::exit_status(argc, argv); }
