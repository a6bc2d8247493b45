#include <fmt/core.h>

#include "reports/advice/imports/imported.hpp"
#include "reports/import/import.hpp"
#include "reports/json/report_json.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/input_variants.hpp"

namespace walprobe::testing {
namespace {

std::string printed_row(std::string_view label, double rate) {
  return fmt::format("        {:<30}{:13.3f} ops/sec  {:6.0f} usecs/op\n", label, rate, 1e6 / rate);
}

const std::string kNoWritethrough = "        fsync_writethrough                              n/a\n";
const std::string kOneWriteHeading = "Compare file sync methods using one 8kB write:\n";
const std::string kTwoWritesHeading = "Compare file sync methods using two 8kB writes:\n";

std::string printed_output() {
  const std::string note =
      "(in wal_sync_method preference order, except fdatasync is Linux's default)\n";
  return "5 seconds per test\nO_DIRECT supported on this platform for open_datasync and "
         "open_sync.\n\n" +
         kOneWriteHeading + note + printed_row("open_datasync", 1210.5) +
         printed_row("fdatasync", 1200.125) + printed_row("fsync", 700) + kNoWritethrough +
         printed_row("open_sync", 710) + "\n" + kTwoWritesHeading + note +
         printed_row("open_datasync", 600) + printed_row("fdatasync", 1100) +
         printed_row("fsync", 680) + kNoWritethrough + printed_row("open_sync", 350) +
         "\nCompare open_sync with different write sizes:\n(This is designed to compare the cost "
         "of writing 16kB in different write\n"
         "open_sync sizes.)\n" +
         printed_row(" 1 * 16kB open_sync write", 690) +
         printed_row(" 2 *  8kB open_sync writes", 345) +
         printed_row(" 4 *  4kB open_sync writes", 170) +
         printed_row(" 8 *  2kB open_sync writes", 85) +
         printed_row("16 *  1kB open_sync writes", 42) +
         "\nTest if fsync on non-write file descriptor is honored:\n" +
         printed_row("write, fsync, close", 695) + printed_row("write, close, fsync", 698) +
         "\nNon-sync'ed 8kB writes:\n" + printed_row("write", 500000);
}

std::string as_in_version_9_1() {
  std::string old;
  const std::string output = replaced(printed_output(), "5 seconds", "2000 operations");
  for (std::string_view line : split(output, '\n')) {
    if (contains(line, "ops/sec")) line = line.substr(0, line.find("ops/sec") + 7);
    old.append(line.substr(line.find('*') + 1)).append("\n");
  }
  return old;
}

std::string wrapped_at(std::string_view text, std::size_t columns, std::string_view ending) {
  std::string out;
  for (std::string_view line : split(text, '\n')) {
    for (; line.size() > columns; line.remove_prefix(columns))
      out.append(line.substr(0, columns)).append(ending);
    out.append(line).append("\n");
  }
  return out;
}

Report imported(std::string_view text, std::optional<double> rpm = std::nullopt,
                const importer::Choices& choices = {}) {
  return advice::report_of_paste(importer::read_paste(text, "t.txt", choices),
                                 {.source = "t.txt", .rpm = rpm});
}

TEST_CASE("pg_test_fsync's output becomes a report that claims no more than it shows") {
  const Report report = imported(printed_output());
  const auto& methods = report.probes.methods->results;
  REQUIRE(methods.size() == 4);
  CHECK(methods[1].method == SyncMethod::fdatasync);
  CHECK(methods[1].commits.per_second == 1200.125);
  CHECK(methods[1].workload == CommitPattern{1, 8192});
  CHECK((methods[0].direct && !methods[1].direct && !methods[1].latency.p99));
  const auto& sizes = report.probes.sizes->results;
  REQUIRE(sizes.size() == 9);
  CHECK((sizes[8].writes == 16 && sizes[8].write_bytes == 1024 &&
         sizes[8].operations.per_second == 42));
  CHECK(report.complete);
  CHECK(report.recommendation.basis == Basis::imported);
  CHECK(report.recommendation.confidence == Confidence::tie);
  CHECK(report.durability.verdict == Verdict::unverified);
  CHECK(finding_of(report, "import_unstable") == nullptr);
}

TEST_CASE("pasted output reads the same") {
  const std::string plain = printed_output();
  const std::vector<std::pair<const char*, std::string>> pastes{
      {"9.1", as_in_version_9_1()},
      {"9.1 on one line", replaced(as_in_version_9_1(), "\n", " ")},
      {"decimal commas", replaced(plain, ".", ",")},
      {"thousands", replaced(plain, "1200.125", "1,200.125")},
      {"quoted twice", "On Monday 3 wrote:\n" + replaced(plain, "\n", "\n> >\n> > ")},
      {"Markdown", "```console\n" +
                       replaced(replaced(replaced(plain, "_", "\\_"), "*", "\\*"), "'", "\\'") +
                       "```\n"},
      {"stars eaten", replaced(plain, "*", "")},
      {"HTML", "<pre>" +
                   replaced(replaced(replaced(plain, " ", "&nbsp;"), "\n", "<br/>"), "'", "&#39;") +
                   "</pre>"},
      {"no-break spaces", replaced(plain, " ", "\xC2\xA0")},
      {"collapsed", join(words(plain), " ")},
      {"joined", replaced(plain, "\n", "")},
      {"a word a line", join(words(plain), "\n")},
      {"wrapped within numbers", wrapped_at(plain, 46, "\n")},
      {"quoted-printable", replaced(wrapped_at(as_in_version_9_1(), 46, "=\n"), "   ", "=20=20 ")},
      {"PowerShell", as_utf16(replaced(plain, "\n", "\r\n"))},
      {"a CI log", replaced(plain, "\n", "\n\x1b[0m2026-01-01T10:00:01Z ")},
      {"ansible -v", "\"stdout\": \"" + replaced(plain, "\n", "\\n") + "\", \"stdout_lines\": [\"" +
                         replaced(plain, "\n", "\", \"") + "\"]"},
      {"a JSON string", replaced(plain, "\n", "\\n")},
      {"prose", "I expected fdatasync 9000 ops/sec.\n$ pg_test_fsync -s 5\n" + plain +
                    "$\nIs fsync 700.000 ops/sec too slow?\n"},
  };
  const std::string expected = report_json(imported(plain));
  for (const auto& [kind, text] : pastes) {
    INFO(kind);
    CHECK((report_json(imported(text)) == expected));
  }
}

TEST_CASE("ambiguous output is refused with its cause") {
  const std::string plain = printed_output();
  const std::string first_part = plain.substr(0, plain.find(kTwoWritesHeading));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "is empty"},
      {"120 syncs a second", "no sync timings"},
      {printed_row("fdatasync", 300), "line 1: this row has no section heading"},
      {printed_row("fdatasync", 300), "--section"},
      {plain + replaced(plain, "1200.125", "1200.250"), "more than one run; choose one with --run"},
      {first_part + "5 seconds per test\n" + plain.substr(first_part.size()), "more than one run"},
      {replaced(plain, kTwoWritesHeading, ""), "heading is missing"},
      {replaced(plain, "1200.125", "12000.125"),
       "line 7: 12000.125 ops/sec and 833 usecs/op do not agree"},
      {replaced(as_in_version_9_1(), "1200.125", "1,200"), "different decimal mark"},
      {replaced(as_in_version_9_1(), "1200.125", "7 1200.125"), "is not a rate"},
      {replaced(plain, "1200.125", "-1200.125"), "is not a rate"},
      {replaced(plain, " fdatasync  ", " io_uring  "), "label is not one"},
  };
  for (const auto& bad : cases) {
    const std::string message = usage_error_of([&] { imported(bad.first); });
    INFO(message);
    CHECK(contains(message, bad.second));
  }
}

TEST_CASE("flags settle what a paste leaves open") {
  const auto one_write = [](const Report& report) {
    return report.probes.methods.value().results.back().commits.per_second;
  };
  const std::string rows = printed_row("open_datasync", 9000) + printed_row("fdatasync", 200);
  const Report headless = imported(rows, {}, {TranscriptPart::one_write});
  CHECK(one_write(headless) == 200);
  CHECK(contains(finding_of(headless, "method_skips_flush")->message, "45 times"));
  CHECK_FALSE(imported(rows, {}, {TranscriptPart::two_writes}).probes.methods);

  const std::string two = kOneWriteHeading + printed_row("fdatasync", 400) + kOneWriteHeading +
                          printed_row("fdatasync", 900'000);
  CHECK(one_write(imported(two, {}, {.run = 1})) == 400);
  CHECK(imported(two, {}, {.run = 1}).durability.verdict == Verdict::unverified);
  CHECK(imported(two, {}, {.run = 2}).durability.verdict == Verdict::suspect);
  CHECK(contains(usage_error_of([&] { imported(two, {}, {.run = 3}); }), "only 2"));
}

TEST_CASE("Windows is known by its lack of open_sync") {
  const Report report =
      imported(kOneWriteHeading + printed_row("open_datasync", 5000) +
               printed_row("fdatasync", 900) + printed_row("fsync", 900) + "open_sync   n/a\n");
  CHECK(finding_of(report, "import_other_system") != nullptr);
  CHECK_FALSE(report.recommendation.wal_sync_method);
}

TEST_CASE("a sync's time is placed among the published ones, and changes no verdict") {
  const auto placed = [](double rate, std::optional<double> rpm) {
    return imported(kOneWriteHeading + printed_row("fdatasync", rate), rpm);
  };
  CHECK(placed(1000, {}).sync_range.value().usual_for ==
        std::vector<std::string>{"a consumer SSD", "a network volume"});
  CHECK_FALSE(placed(1000, {}).sync_range.value().meets_etcd.has_value());
  CHECK(placed(110, 7200).sync_range.value().usual_for_device == true);
  CHECK(
      contains(placed(20, 7200).sync_range.value().summary, "unusually slow for a spinning disk"));
  CHECK(placed(20, 7200).durability.verdict == Verdict::unverified);
}

TEST_CASE("output cut at any byte gives true figures or a refusal") {
  const std::string plain = printed_output();
  const Transcript whole = std::get<Transcript>(importer::read_paste(plain, "t"));
  const std::size_t first_figure_end = plain.find("ops/sec") + 7;
  for (std::size_t size = first_figure_end; size < plain.size(); size += 7) {
    const Transcript part = std::get<Transcript>(importer::read_paste(plain.substr(0, size), "t"));
    CHECK(part.rows.back().per_second == whole.rows.at(part.rows.size() - 1).per_second);
  }
}

TEST_CASE("a run that stopped is incomplete, and one that was trimmed is not") {
  const std::string plain = printed_output();
  const std::string two_parts = plain.substr(0, plain.find("Compare open_sync"));
  CHECK(imported(two_parts).complete);
  CHECK_FALSE(
      imported(two_parts + "pg_test_fsync: error: write failed: Invalid argument\n").complete);
  const Report died = imported(plain.substr(0, plain.find(" 8 *  2kB") + 30));
  CHECK_FALSE(died.complete);
  CHECK(died.probes.sizes->results.size() == 7);
  const Report no_direct =
      imported(replaced(plain, printed_row("open_datasync", 1210.5), "open_datasync   n/a*\n"));
  CHECK(no_direct.complete);
  CHECK_FALSE(no_direct.probes.methods->results[0].commits.per_second);
}

TEST_CASE("an import says what is implausible") {
  const std::string plain = printed_output();
  const auto with = [&](std::string_view label, double from, double to) {
    return imported(replaced(plain, printed_row(label, from), printed_row(label, to)));
  };
  CHECK(imported(plain, 7200).durability.verdict == Verdict::suspect);
  CHECK(with("write", 500000, 1500).durability.verdict == Verdict::suspect);
  CHECK(with("write, close, fsync", 698, 90000).durability.verdict == Verdict::suspect);

  const Report noisy = with(" 2 *  8kB open_sync writes", 345, 100);
  CHECK(finding_of(noisy, "import_unstable") != nullptr);
  CHECK(noisy.recommendation.confidence == Confidence::inconclusive);
  CHECK(with("open_datasync", 1210.5, 9000).recommendation.wal_sync_method ==
        SyncMethod::fdatasync);

  const Report mac =
      imported(replaced(plain, kNoWritethrough, printed_row("fsync_writethrough", 45)));
  CHECK_FALSE(mac.recommendation.wal_sync_method);
  CHECK(mac.recommendation.settings.empty());
  CHECK(contains(finding_of(mac, "import_other_system")->message, "45/s"));
}

}  // namespace
}  // namespace walprobe::testing
