#include "database/tables.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/invariant.hpp"
#include "os/processes/signals.hpp"

namespace walprobe::database {
namespace {

constexpr const char* kGrowingTable = "growth";

void write_noise(os::File& file, std::uint64_t offset, Random& random) {
  os::throw_if_interrupted();
  std::array<std::byte, kPageBytes> page;
  random.fill(page);
  file.write_at(offset, page);
}

}  // namespace

Tables::Tables(os::Directory& directory, checkpoint::RelationShape shape, bool has_direct_io)
    : directory_(directory),
      shape_(shape),
      has_direct_io_(has_direct_io),
      tables_(shape.files() + 1) {
  for (std::uint32_t number = 0; number < shape.files(); ++number)
    tables_[number].file = directory.open(checkpoint::relation_name(number), {});
  tables_.front().for_reading = directory.open(
      checkpoint::relation_name(0), {.access = os::Access::read, .direct = has_direct_io});
  tables_.back().file = directory.open(kGrowingTable, {.access = os::Access::create});
}

void Tables::write(PageId page, Random& random) {
  Table& table = tables_.at(shape_.file_of(page));
  write_noise(*table.file, shape_.offset_of(page), random);
  table.needs_sync = true;
}

void Tables::start_writeback(std::vector<PageId>& pages) {
  checkpoint::start_writeback(pages, shape_,
                              [&](std::uint32_t file) -> os::File& { return *tables_[file].file; });
}

void Tables::read_at_random(PageId pages, MutableBytes into, Random& random) {
  const std::uint64_t bytes = std::uint64_t{std::min(pages, shape_.pages_per_file)} * kPageBytes;
  const std::uint64_t places = std::max<std::uint64_t>(bytes / into.size(), 1);
  tables_.front().for_reading->read_at(random.below(places) * into.size(), into);
}

void Tables::extend(Random& random) {
  const std::lock_guard lock(extension_);
  write_noise(*tables_.back().file, new_pages_++ * kPageBytes, random);
  tables_.back().needs_sync = true;
}

void Tables::sync(os::Clock& clock, CheckpointFigures& figures) {
  const Nanos began = clock.now();
  for (Table& table : tables_) {
    if (!table.needs_sync.exchange(false)) continue;
    const Nanos before = clock.now();
    table.file->sync();
    figures.longest_fsync = std::max<Micros>(figures.longest_fsync, clock.now() - before);
    ++figures.files_synced;
  }
  figures.sync = clock.now() - began;
}

void Tables::reset() {
  if (!has_direct_io_) tables_.front().file->drop_cache();
  if (std::exchange(new_pages_, 0) == 0) return;
  tables_.back().file.reset();
  directory_.remove(kGrowingTable);
  tables_.back().file = directory_.open(kGrowingTable, {.access = os::Access::create});
  directory_.sync_if_supported();
}

Scatter::Scatter(PageId first, PageId size, double pages, double runs, Random random)
    : first_(first),
      size_(size),
      gap_(std::max((size - pages) / std::max(runs, 1.0), 1.0)),
      random_(random),
      at_(random_()) {
  invariant(size > 0);
  at_ %= size;
}

PageId Scatter::next(double neighbours) {
  at_ += 1;
  // A page that is not a neighbour skips at least one page, and `gap_` pages on average.
  if (!random_.chance(neighbours))
    at_ += static_cast<std::uint64_t>(1 + 2 * (gap_ - 1) * random_.fraction() + random_.fraction());
  return first_ + static_cast<PageId>(at_ % size_);
}

}  // namespace walprobe::database
