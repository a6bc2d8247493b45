#include "probes/test_log.hpp"

#include <algorithm>

#include "recovery/read_back.hpp"

namespace walprobe::probes {

SyncMethod method_in_use(const Context& context) {
  return context.so_far.recommendation.wal_sync_method.value_or(context.settings().wal_sync_method);
}

std::optional<std::string> direct_io_refusal(os::PosixDirectory& directory) {
  const std::string name = "direct-trial";
  const os::AlignedBuffer page(kPageBytes, 64 * kKiB);
  directory.open_file(name, {.access = os::Access::create}).write_at(kPageBytes, page.bytes());
  std::optional<std::string> refusal;
  try {
    wal::Segment(directory, name, wal::kOpenDirect).write(kPageBytes, page.bytes());
  } catch (const IoError& error) {
    if (error.code() != EINVAL) throw;
    refusal = "direct I/O of 8 kB pages is refused here";
  }
  directory.remove(name);
  return refusal;
}

std::optional<std::string> settings_refusal(const Context& context) {
  if (!opens_direct(context.settings(), method_in_use(context))) return std::nullopt;
  return direct_io_refusal(context.workspace.wal);
}

ReadBack read_segments_back(os::Directory& directory, const wal::SegmentStore& store,
                            std::uint64_t segment_bytes, std::uint64_t log_id,
                            wal::Lsn acknowledged) {
  wal::SegmentSource source(directory, segment_bytes);
  ReadBack found =
      recovery::read_back(source, log_id, store.oldest_page(), acknowledged, directory.path());
  found.direct = source.direct();
  return found;
}

wal::LogOptions test_log_options(const Context& context) {
  wal::LogOptions options = wal::log_options(context.settings(), Random(context.seed())());
  if (const auto* found = if_ok(context.so_far.probes.alignment)) {
    options.ring.alignment =
        std::max<std::size_t>(options.ring.alignment, found->memory_bytes.value_or(0));
  }
  return options;
}

wal::SegmentOptions test_segment_options(const Context& context, SyncMethod method,
                                         std::uint64_t space_bytes) {
  wal::SegmentOptions options = wal::segment_options(context.settings(), method, space_bytes);
  options.when_full = wal::WhenFull::reuse_oldest;
  return options;
}

TestLog::TestLog(const Context& context, os::Directory& directory,
                 const wal::SegmentOptions& segments, const wal::LogOptions& options,
                 unsigned clients)
    : clock_(context.clock),
      directory_(directory),
      segment_bytes_(segments.segment_bytes),
      store_(directory, segments),
      log_(store_, clock_, options) {
  for (unsigned client = 0; client < clients; ++client) sessions_.emplace_back(log_, client);
}

void TestLog::prepare(std::uint64_t bytes) {
  // The store counts from the start of the segment that it last wrote.
  const wal::PageNumber last_written = wal::page_of(std::max<wal::Lsn>(log_.flushed(), 1) - 1);
  const std::uint64_t pages = bytes / wal::kPayloadBytes + 2;
  store_.prepare(last_written * kPageBytes % segment_bytes_ + pages * kPageBytes);
}

void TestLog::release_all() { store_.release_before(wal::page_of(log_.flushed())); }

Slice TestLog::commit_for(Workload workload, Nanos time, std::uint64_t write_limit_bytes) {
  // Each commit also rewrites the last page. The log may advance by half a segment, which is ready.
  const std::uint64_t by_wear = write_limit_bytes / (workload.commit_bytes + kPageBytes);
  const std::uint64_t by_room = segment_bytes_ / 2 / workload.commit_bytes;
  const std::uint64_t each =
      std::max<std::uint64_t>(std::min(by_wear, by_room) / workload.clients, 1);
  release_all();
  prepare((each + 1) * workload.clients * workload.commit_bytes);
  const checkpoint::CommitShape shape{workload.commit_bytes};
  workload::ClosedResult timing = workload::run_closed(
      clock_, {workload.clients, time, each}, {.pause = workload::kClientPause},
      [&](unsigned client) { sessions_[client].commit(shape); });
  return {std::move(timing), log_.take_counters()};
}

ReadBack TestLog::read_back() {
  wal::Lsn acknowledged = 0;
  for (const checkpoint::Session& session : sessions_)
    acknowledged = std::max(acknowledged, session.acknowledged());
  return read_segments_back(directory_, store_, segment_bytes_, log_.id(), acknowledged);
}

}  // namespace walprobe::probes
