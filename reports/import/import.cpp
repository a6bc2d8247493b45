#include "reports/import/import.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "reports/import/fio_reader.hpp"
#include "reports/import/paste.hpp"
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

// Names the tool, so that nobody looks for damage in output that is whole.
UsageError refusal(std::string_view bytes, const std::string& source, bool from_fio) {
  const Paste paste(bytes, "=");
  const auto has = [&](std::string_view mark) {
    return paste.text().find(mark) != std::string::npos;
  };
  const std::string sync_test =
      "on that disk, run `walprobe run .`, or import the output of "
      "`fio --name=wal --rw=write --ioengine=sync --fdatasync=1 --bs=8k --size=64m`";
  // Each tool's marks, as `Paste` leaves them.
  for (const auto& [tool, marks] :
       {std::pair{"kubestr", "fiotestresults: bw(kib/s)="},
        {"kbench", "fiobenchmark iops(read/write) ns(read/write)"},
        {"dbench", "dbenchsummary randomread/writeiops procsmaxlatency="},
        {"ioping", "iopingstatistics ):request="},
        {"iostat", "avgcpu: bread/s wrqm/s wawait"}}) {
    if (std::ranges::any_of(words(marks), has) && !from_fio)
      return {fmt::format("{} is {}'s output, which has no sync test", source, tool), sync_test};
  }
  if (from_fio)
    return {source + " is fio's output, but shows no sync test",
            "if the job had --sync=1, paste its command too. Otherwise, " + sync_test};
  return {source + (trim(bytes).empty() ? " is empty"
                                        : " holds no sync timings of pg_test_fsync or fio"),
          has("opensync") || has("opendatasync")
              ? "give pg_test_fsync's output whole, and in English (run it with LC_ALL=C)"
              : sync_test};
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
  throw refusal(bytes, source, !runs.empty());
}

}  // namespace walprobe::importer
