#include "wal/ring.hpp"

#include <algorithm>

namespace walprobe::wal {
namespace {

// A flush of more pages than this takes one more call than the server's.
constexpr std::size_t kMostStagedPages = 128;

}  // namespace

Ring::Ring(const RingOptions& options)
    : options_(options),
      buffer_(options.pages * kPageBytes, options.alignment),
      staging_(std::min(options.pages, kMostStagedPages) * kPageBytes, options.alignment) {}

// Others go on copying into a partly filled page. The server lets the kernel read it meanwhile;
// here a copy goes out instead, with the pages before it, so that it is still one call and no data
// race.
Bytes Ring::stage(PageNumber first, Lsn to) {
  const std::size_t pages = page_of(to) - first + 1;
  const std::size_t used = (pages - 1) * kPageBytes + sizeof(PageHeader) + to % kPayloadBytes;
  const MutableBytes staged = staging_.bytes().first(pages * kPageBytes);
  // Small commits rewrite one page many times, and each adds only its own bytes.
  const bool same_page = pages == 1 && staged_to_ > start_of(first);
  const std::size_t kept = same_page ? sizeof(PageHeader) + staged_to_ % kPayloadBytes : 0;
  std::memcpy(staged.data() + kept, page(first, pages).data() + kept, used - kept);
  if (!same_page) std::ranges::fill(staged.subspan(used), std::byte{0});
  staged_to_ = pages == 1 ? to : 0;
  return staged;
}

unsigned Ring::write(LogStore& store, Lsn from, Lsn to) {
  const PageNumber first = page_of(from);
  const PageNumber end = page_of(to - 1) + 1;
  for (PageNumber number = first; number < end; ++number) {
    walprobe::store(page(number), PageHeader{options_.log_id, number});
  }

  // At most: up to the ring's end, from its start, and the staged tail.
  std::array<Bytes, 3> runs;
  std::size_t count = 0;
  const std::size_t stageable = staging_.bytes().size() / kPageBytes;
  for (PageNumber at = first; at < end; at += runs.at(count++).size() / kPageBytes) {
    const std::size_t pages = std::min<PageNumber>(end - at, options_.pages - at % options_.pages);
    if (at + pages < end || to % kPayloadBytes == 0) {
      runs.at(count) = page(at, pages);
    } else {
      runs.at(count) = pages <= stageable ? stage(at, to) : page(at, pages - 1);
    }
  }

  if (options_.path == WritePath::vectored) {
    store.write(first, std::span(runs).first(count));
    return 1;
  }
  unsigned calls = 0;
  PageNumber at = first;
  for (Bytes run : std::span(runs).first(count)) {
    for (; !run.empty(); ++calls) {
      const Bytes part = options_.path == WritePath::page ? run.first(kPageBytes) : run;
      store.write(at, std::span(&part, 1));
      at += part.size() / kPageBytes;
      run = run.subspan(part.size());
    }
  }
  return calls;
}

}  // namespace walprobe::wal
