#include "reports/import/import.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/import/fio_reader.hpp"
#include "reports/import/fio_test.hpp"
#include "reports/import/transcript_reader.hpp"

namespace walprobe::importer {
namespace {

bool same_figures(const Transcript& one, const Transcript& other) { return one.rows == other.rows; }

// A second copy may lack the command, and with it the rate of syncs.
bool same_figures(const ImportedFio& one, const ImportedFio& other) {
  const auto times = [](const ImportedFio& test) {
    const Latency latency = test.sync_latency.value_or(Latency{});
    return std::tuple(latency.mean, latency.p99, latency.max);
  };
  return times(one) == times(other) &&
         (one.sync_latency || one.ops_per_second == other.ops_per_second);
}

template <class Run>
Run chosen_run(const std::vector<Run>& printed, const std::string& source,
               std::optional<std::uint64_t> number) {
  constexpr std::size_t kMostRuns = 1000;
  std::vector<Run> runs;
  for (const Run& run : printed) {
    if (runs.size() < kMostRuns &&
        std::ranges::none_of(runs, [&](const Run& known) { return same_figures(known, run); }))
      runs.push_back(run);
  }
  if (!number && runs.size() > 1)
    throw UsageError(source + " holds more than one run",
                     fmt::format("choose one with --run, from 1 to {}", runs.size()));
  if (number > runs.size())
    throw UsageError(fmt::format("--run {}: {} holds only {}", *number, source, runs.size()),
                     "give --run a lower number");
  return runs.at(number.value_or(1) - 1);
}

}  // namespace

std::variant<Transcript, ImportedFio> read_paste(std::string_view bytes, const std::string& source,
                                                 const Choices& choices) {
  if (const auto runs = read_transcripts(bytes, source, choices.section); !runs.empty())
    return chosen_run(runs, source, choices.run);
  const std::vector<FioRun> runs = read_fio_runs(bytes, source);
  std::vector<ImportedFio> tests;
  for (const FioRun& run : runs) {
    if (const auto test = sync_test_of(run)) tests.push_back(*test);
  }
  if (!tests.empty()) return chosen_run(tests, source, choices.run);
  if (!runs.empty()) {
    throw UsageError(source + " is fio's output, but shows no sync test",
                     "if the job had --sync=1, paste its command too, or use --output-format=json. "
                     "Otherwise run one that syncs, such as "
                     "fio --name=wal --rw=write --ioengine=sync --fdatasync=1 --bs=8k --size=64m");
  }
  throw UsageError(
      source +
          (trim(bytes).empty() ? " is empty" : " holds no sync timings of pg_test_fsync or fio"),
      "give the output exactly as it was printed; pg_test_fsync's must be in English (run it with "
      "LC_ALL=C)");
}

}  // namespace walprobe::importer
