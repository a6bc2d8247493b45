// The input is a script of writes, releases and damage to a rotation-timed log.
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/fake_disk.hpp"
#include "wal/rotation/timed_source.hpp"
#include "wal/rotation/timed_store.hpp"

namespace walprobe {

void fuzz(std::string_view input) {
  constexpr std::uint64_t kLogId = 3;
  FuzzedDataProvider choose = choices_in(input);
  testing::FakeDisk disk;
  testing::FakeClock clock;
  const auto file = disk.open("log", {.access = os::Access::create, .sync = os::WriteSync::data});
  file->write_at(0, std::vector<std::byte>(12 * kPageBytes));
  wal::TimedStore log(*file, clock, {.period = 8ms, .track_bytes = 30'000, .lead = 1ms}, kLogId);

  std::map<wal::PageNumber, std::byte> live;
  wal::PageNumber number = 0;
  for (auto steps = choose.ConsumeIntegralInRange(0, 40); steps > 0 && live.size() < 10; --steps) {
    const auto filling = static_cast<std::byte>(steps);
    std::vector page(kPageBytes, filling);
    number += choose.ConsumeBool() ? 1 : 0;
    store(page, wal::PageHeader{kLogId, number});
    const Bytes part = page;
    clock.sleep_for(Nanos(choose.ConsumeIntegral<std::uint32_t>()));
    log.write(number, std::span(&part, 1));
    live[number] = filling;
    const auto oldest = choose.ConsumeIntegralInRange<wal::PageNumber>(0, number);
    log.release_before(oldest);
    live.erase(live.begin(), live.lower_bound(oldest));
  }
  if (choose.ConsumeBool()) log.close();
  const auto offset = choose.ConsumeIntegralInRange<std::uint64_t>(0, file->size());
  const auto garbage = choose.ConsumeRemainingBytes<std::byte>();
  if (!garbage.empty()) file->write_at(offset, garbage);

  wal::TimedSource source(*file, kLogId);
  for (const auto& [page, filling] : live) {
    const Bytes found = source.read_page(page);
    expect(!garbage.empty() || (!found.empty() && found.back() == filling),
           "a page is lost or stale");
    if (found.empty()) continue;
    const Bytes payload = found.subspan(sizeof(wal::PageHeader));
    expect(std::memcmp(payload.data(), payload.data() + 1, payload.size() - 1) == 0,
           "a damaged page was accepted");
  }
}

}  // namespace walprobe
