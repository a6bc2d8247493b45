// The file of a rotation-timed log. Block 0 is for the map of used blocks; any other may hold any
// page of the log, stamped.
#pragma once

#include <optional>
#include <vector>

#include "wal/layout.hpp"

namespace walprobe::wal {

using Block = std::uint32_t;

constexpr std::uint64_t kTimedLogVersion = 1;
constexpr Block kFirstDataBlock = 1;
// As many as one block can map. The rest of a larger file is not used.
constexpr Block kMostBlocks = 64'000;

Block blocks_in(std::uint64_t file_bytes);

// `serial` counts the log's writes, so that the newest copy of a page is known.
void stamp_block(MutableBytes block, std::uint64_t serial);

struct Stamp {
  PageNumber page = 0;
  std::uint64_t serial = 0;
};
// Null unless the block is whole and of this log.
std::optional<Stamp> stamp_of(Bytes block, std::uint64_t log_id);

class BlockMap {
 public:
  explicit BlockMap(Block blocks) : used_(blocks) {}

  Block blocks() const { return static_cast<Block>(used_.size()); }
  Block used() const { return count_; }
  bool is_used(Block block) const { return used_.at(block); }
  void mark(Block block, bool used);
  // The first at or after `from`, going round at the end. Null if there is none.
  std::optional<Block> next_free(std::uint64_t from) const;

  void save(MutableBytes block, std::uint64_t log_id) const;
  // Null unless this log saved it, and it is whole.
  static std::optional<BlockMap> restore(Bytes block, std::uint64_t log_id, Block blocks);

 private:
  std::vector<bool> used_;
  Block count_ = 0;
};

}  // namespace walprobe::wal
