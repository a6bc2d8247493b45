// A relation's page. Its bytes follow from its number and how often it has changed, so a pool of
// any size needs a few bytes a page. Power-cut files hold such pages: the layout is a stored
// format.
#pragma once

#include "wal/layout.hpp"

namespace walprobe::checkpoint {

using PageId = std::uint32_t;

struct PageVersion {
  PageId page = 0;
  std::uint32_t version = 0;  // The number of changes.
};

struct DataPageHeader {
  std::uint64_t checksum = 0;
  wal::Lsn lsn = 0;  // The end of the record of its last change.
  PageVersion identity;
};

// A change replaces one cell. Each sector has one, so that a torn write can mix old and new.
struct PageDelta {
  PageVersion identity;
  std::array<std::byte, 64> cell{};
};

static_assert(sizeof(DataPageHeader) == 24 && offsetof(DataPageHeader, identity) == 16);
static_assert(sizeof(PageDelta) == 72 && offsetof(PageVersion, version) == 4);

PageDelta make_delta(std::uint64_t log_id, PageVersion identity);
void apply_delta(MutableBytes page, const PageDelta& delta);
// The whole page after that many changes, not yet sealed.
void render_page(MutableBytes page, std::uint64_t log_id, PageVersion identity);

// Sets the position and the checksum, as the last step before a write.
void seal_page(MutableBytes page, std::uint64_t log_id, wal::Lsn lsn);
bool is_whole_page(Bytes page, std::uint64_t log_id, PageId id);

}  // namespace walprobe::checkpoint
