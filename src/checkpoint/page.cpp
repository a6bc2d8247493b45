#include "checkpoint/page.hpp"

#include "base/random.hpp"

namespace walprobe::checkpoint {
namespace {

constexpr std::size_t kSectorBytes = 512;
constexpr std::uint32_t kCells = kPageBytes / kSectorBytes;
constexpr std::size_t kCellOffset = 64;

Random page_noise(std::uint64_t log_id, PageVersion identity) {
  return {log_id, std::uint64_t{identity.page} << 32U | identity.version};
}

std::uint64_t page_checksum(Bytes page, std::uint64_t log_id) {
  return checksum(page.subspan(sizeof(DataPageHeader::checksum)), log_id);
}

}  // namespace

PageDelta make_delta(std::uint64_t log_id, PageVersion identity) {
  PageDelta delta{identity};
  page_noise(log_id, identity).fill(delta.cell);
  return delta;
}

void apply_delta(MutableBytes page, const PageDelta& delta) {
  store(page, DataPageHeader{.identity = delta.identity});
  store(page.subspan(delta.identity.version % kCells * kSectorBytes + kCellOffset), delta.cell);
}

void render_page(MutableBytes page, std::uint64_t log_id, PageVersion identity) {
  page_noise(log_id, {identity.page, 0}).fill(page);
  store(page, DataPageHeader{.identity = identity});
  for (std::uint32_t age = std::min(identity.version, kCells); age > 0; --age) {
    apply_delta(page, make_delta(log_id, {identity.page, identity.version - age + 1}));
  }
}

void seal_page(MutableBytes page, std::uint64_t log_id, wal::Lsn lsn) {
  store(page.subspan(offsetof(DataPageHeader, lsn)), lsn);
  store(page, page_checksum(page, log_id));
}

bool is_whole_page(Bytes page, std::uint64_t log_id, PageId id) {
  if (page.size() != kPageBytes) return false;
  const auto header = load<DataPageHeader>(page);
  return header.identity.page == id && header.checksum == page_checksum(page, log_id);
}

}  // namespace walprobe::checkpoint
