// No fuzzer guesses a checksum, so the input is a script: records and a control file that are
// sealed properly whatever they say, and then damage to the files.
#include "recovery/powercut_verifier.hpp"

#include "checkpoint/control.hpp"
#include "reports/json/json.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/fake_disk.hpp"
#include "wal/log.hpp"
#include "wal/segment_store.hpp"

namespace walprobe {
namespace {

constexpr std::uint64_t kLogId = 3;

wal::Lsn append_records(FuzzedDataProvider& choose, wal::Log& log) {
  constexpr std::array<std::size_t, 6> kSizes{0,          8,     16, sizeof(checkpoint::PageDelta),
                                              kPageBytes, 20'000};
  wal::Lsn end = 0;
  for (auto records = choose.ConsumeIntegralInRange(0, 12); records > 0; --records) {
    std::vector<std::byte> body(choose.PickValueInArray(kSizes));
    if (!body.empty())
      choose.ConsumeData(body.data(), std::min(body.size(), sizeof(checkpoint::DataPageHeader)));
    end = log.append(static_cast<wal::RecordKind>(choose.ConsumeIntegralInRange(0, 7)), body);
  }
  log.flush(end);
  return end;
}

void damage(FuzzedDataProvider& choose, os::Directory& disk) {
  const auto names = disk.list();
  const std::string& name =
      names.at(choose.ConsumeIntegralInRange<std::size_t>(0, names.size() - 1));
  if (names.size() > 1 && choose.ConsumeBool()) return disk.remove(name);
  const auto offset = choose.ConsumeIntegral<std::uint16_t>();
  const auto garbage = choose.ConsumeBytes<std::byte>(choose.ConsumeIntegralInRange(1U, 32U));
  if (!garbage.empty()) disk.open(name, {})->write_at(offset, garbage);
}

}  // namespace

void fuzz(std::string_view input) {
  FuzzedDataProvider choose = choices_in(input);
  testing::FakeDisk disk;
  testing::FakeClock clock;
  checkpoint::Control control{.log_id = kLogId,
                              .relations = checkpoint::create_relations(disk, {3, 2}, kLogId)};
  // One short file stands for the first segment: the reader must not trust its size either.
  wal::SegmentStore store(disk, {.segment_bytes = 256 * kKiB, .init_zero = false});
  wal::Log log(store, clock, {.ring = {.log_id = kLogId, .pages = 4}});
  const wal::Lsn end = append_records(choose, log);
  if (choose.ConsumeBool()) control.redo = choose.ConsumeIntegral<wal::Lsn>();
  if (choose.ConsumeBool())
    control.relations = {choose.ConsumeIntegralInRange(0U, 40U),
                         choose.ConsumeIntegral<std::uint32_t>()};
  checkpoint::create_control(disk, control);
  for (auto times = choose.ConsumeIntegralInRange(0, 4); times > 0; --times) damage(choose, disk);

  const PowercutRun run{.id = recovery::run_id_of(kLogId), .settings = {.wal_segment_bytes = kMiB}};
  static const std::string header = recovery::header_line(run, codec::kLogHeader);
  const std::array lines{header, ack_line(run, recovery::Ack{1, end + 1})};
  std::size_t at = 0;
  recovery::AckReader acks(
      [&] {
        return at < lines.size() ? std::optional<std::string_view>(lines.at(at++)) : std::nullopt;
      },
      "input", codec::kLogHeader);
  const PowercutResult result = recovery::verify_powercut(disk, acks, {.device_cut = true});
  expect(control.redo > end || result.result == PowercutOutcome::lost,
         "a commit that was never logged was recovered");
}

}  // namespace walprobe
