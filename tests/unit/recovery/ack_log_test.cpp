#include "recovery/ack_log.hpp"

#include "reports/json/json.hpp"
#include "tests/support/catch.hpp"

namespace walprobe::testing {
namespace {

using recovery::Ack;

struct WitnessedLog {
  PowercutRun run;
  std::vector<Ack> acks;
  std::optional<recovery::Ending> ending;
};

WitnessedLog read_ack_log(const std::string& text) {
  const auto lines = split(text, '\n');
  std::size_t at = 0;
  recovery::AckReader reader(
      [&] { return at < lines.size() ? std::optional(lines[at++]) : std::nullopt; }, "acks.log",
      codec::kLogHeader);
  WitnessedLog log{reader.run()};
  while (const auto ack = reader.next()) log.acks.push_back(*ack);
  log.ending = reader.ending();
  return log;
}

struct SampleAckLog {
  PowercutRun run{.id = "00000000000000ab", .target = {.path = "/a #b\n \"ack c\""}, .clients = 2};
  std::vector<Ack> acks{{1, 8800, 3, 8200, 250us}, {2, 9400, 0, 8900, 99'000us}};
  std::string header = recovery::header_line(run, codec::kLogHeader);
  std::string first = recovery::ack_line(run, acks[0]);
  std::string second = recovery::ack_line(run, acks[1]);
};

TEST_CASE_METHOD(SampleAckLog, "an acknowledgement log reads back as written", "[powercut]") {
  const auto log =
      read_ack_log(header + first + second + ending_line(run, recovery::Ending::stopped));
  CHECK(log.run.target.path == run.target.path);
  CHECK(log.acks == acks);
  CHECK(log.ending == recovery::Ending::stopped);
  CHECK_FALSE(read_ack_log(header + first).ending);
}

TEST_CASE_METHOD(SampleAckLog, "banners, prompts and CRLF do not disturb the log", "[powercut]") {
  std::string text = "Welcome back #1\nack 1 77 5 6 7 #00000000\n\033[?2004l" + header + first +
                     "walprobe: a warning\n" + second + "Connection to db1 closed.\n";
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string::npos; at += 2)
    text.insert(at, "\r");
  CHECK(read_ack_log(text).acks == acks);
}

TEST_CASE_METHOD(SampleAckLog, "a last line cut short at any byte claims nothing", "[powercut]") {
  const std::string tail =
      GENERATE(as<std::string>{}, "", "client_loop: send disconnect: Broken pipe\n");
  for (std::size_t kept = 0; kept < second.size() - 2; ++kept) {
    CHECK(read_ack_log((header + first).append(second, 0, kept).append(tail)).acks ==
          std::vector{acks[0]});
  }
}

TEST_CASE_METHOD(SampleAckLog, "a log that cannot prove anything is refused", "[powercut]") {
  PowercutRun other = run;
  other.id = "00000000000000cd";
  CHECK_THROWS_AS(read_ack_log(""), UsageError);
  CHECK_THROWS_AS(read_ack_log(first + second), UsageError);
  CHECK_THROWS_AS(read_ack_log(header), UsageError);
  CHECK_THROWS_AS(read_ack_log(header + ack_line(other, acks[0])), UsageError);
  CHECK_THROWS_AS(read_ack_log(header + first + recovery::header_line(other, codec::kLogHeader)),
                  UsageError);
  CHECK_THROWS_AS(read_ack_log(header + first + ack_line(run, Ack{.log_end = UINT64_MAX})),
                  UsageError);
  other.settings.wal_segment_bytes = 0;
  CHECK_THROWS_AS(
      read_ack_log(recovery::header_line(other, codec::kLogHeader) + ack_line(other, acks[0])),
      UsageError);
}

}  // namespace
}  // namespace walprobe::testing
