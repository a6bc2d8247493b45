#include "wal/rotation/block_map.hpp"

#include <algorithm>

namespace walprobe::wal {
namespace {

struct MapHeader {
  std::uint64_t checksum = 0;
  std::uint64_t version = kTimedLogVersion;
  std::uint64_t log_id = 0;
  std::uint64_t blocks = 0;
};
static_assert(sizeof(MapHeader) + kMostBlocks / 8 <= kPageBytes);

std::uint64_t map_checksum(Bytes block) {
  return checksum(block.subspan(sizeof(MapHeader::checksum)));
}

std::uint64_t block_checksum(const PageHeader& header, Bytes block) {
  const std::array covered{kTimedLogVersion, header.log_id, header.number, header.for_store[0]};
  return checksum(block.subspan(sizeof header), checksum(bytes_of(covered)));
}

std::byte bit_of(Block block) { return std::byte{1} << block % 8; }

}  // namespace

Block blocks_in(std::uint64_t file_bytes) {
  return static_cast<Block>(std::min<std::uint64_t>(file_bytes / kPageBytes, kMostBlocks));
}

void stamp_block(MutableBytes block, std::uint64_t serial) {
  auto header = load<PageHeader>(block);
  header.for_store[0] = serial;
  header.for_store[1] = block_checksum(header, block);
  store(block, header);
}

std::optional<Stamp> stamp_of(Bytes block, std::uint64_t log_id) {
  const auto header = load<PageHeader>(block);
  if (header.log_id != log_id || header.for_store[1] != block_checksum(header, block))
    return std::nullopt;
  return Stamp{header.number, header.for_store[0]};
}

void BlockMap::mark(Block block, bool used) {
  if (is_used(block) == used) return;
  used_[block] = used;
  count_ = used ? count_ + 1 : count_ - 1;
}

std::optional<Block> BlockMap::next_free(std::uint64_t from) const {
  Block block = from < blocks() ? static_cast<Block>(from) : 0;
  for (Block tried = 0; tried < blocks(); ++tried, block = (block + 1) % blocks()) {
    if (block >= kFirstDataBlock && !used_[block]) return block;
  }
  return std::nullopt;
}

void BlockMap::save(MutableBytes block, std::uint64_t log_id) const {
  std::ranges::fill(block, std::byte{0});
  store(block, MapHeader{.log_id = log_id, .blocks = blocks()});
  for (Block at = 0; at < blocks(); ++at) {
    if (used_[at]) block[sizeof(MapHeader) + at / 8] |= bit_of(at);
  }
  store(block, map_checksum(block));
}

std::optional<BlockMap> BlockMap::restore(Bytes block, std::uint64_t log_id, Block blocks) {
  const auto header = load<MapHeader>(block);
  if (header.checksum != map_checksum(block) || header.version != kTimedLogVersion ||
      header.log_id != log_id || header.blocks != blocks) {
    return std::nullopt;
  }
  BlockMap map(blocks);
  for (Block at = kFirstDataBlock; at < blocks; ++at) {
    map.mark(at, (block[sizeof header + at / 8] & bit_of(at)) != std::byte{0});
  }
  return map;
}

}  // namespace walprobe::wal
