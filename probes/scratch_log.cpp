#include "probes/scratch_log.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "recovery/read_back.hpp"

namespace walprobe::probes {

SyncMethod method_in_use(const Context& context) {
  return context.so_far.recommendation.wal_sync_method.value_or(context.settings().wal_sync_method);
}

std::optional<std::string> direct_io_refusal(os::Directory& directory) {
  const std::string name = "direct-trial";
  const os::AlignedBuffer page(kPageBytes, 64 * kKiB);
  directory.open(name, {.access = os::Access::create})->write_at(kPageBytes, page.bytes());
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

wal::LogOptions scratch_log_options(const Context& context) {
  wal::LogOptions options = wal::log_options(context.settings(), Random(context.seed())());
  if (const auto* found = if_ok(context.so_far.probes.alignment)) {
    options.ring.alignment =
        std::max<std::size_t>(options.ring.alignment, found->memory_bytes.value_or(0));
  }
  return options;
}

wal::SegmentOptions scratch_segment_options(const Context& context, SyncMethod method,
                                            std::uint64_t space_bytes) {
  wal::SegmentOptions options = wal::segment_options(context.settings(), method, space_bytes);
  options.when_full = wal::WhenFull::reuse_oldest;
  return options;
}

ScratchLog::ScratchLog(const Context& context, os::Directory& directory,
                       const wal::SegmentOptions& segments, const wal::LogOptions& options,
                       unsigned clients)
    : clock_(context.clock),
      directory_(directory),
      segment_bytes_(segments.segment_bytes),
      store_(directory, segments),
      log_(store_, clock_, options) {
  for (unsigned client = 0; client < clients; ++client) sessions_.emplace_back(log_, client);
  const Nanos began = clock_.running();
  store_.prepare(1);
  segment_creation_ = clock_.running() - began;
}

void ScratchLog::prepare(std::uint64_t bytes) {
  // The store counts from the start of the segment that it last wrote.
  const wal::PageNumber last_written = wal::page_of(std::max<wal::Lsn>(log_.flushed(), 1) - 1);
  const std::uint64_t pages = bytes / wal::kPayloadBytes + 2;
  store_.prepare(last_written * kPageBytes % segment_bytes_ + pages * kPageBytes);
}

void ScratchLog::release_all(const std::function<void()>& after_each) {
  const wal::PageNumber end = wal::page_of(log_.flushed());
  const std::uint64_t pages = segment_bytes_ / kPageBytes;
  for (wal::PageNumber page = store_.oldest_page() + pages; page <= end; page += pages) {
    store_.release_before(page);
    after_each();
  }
}

void ScratchLog::require_time_for(const experiment::Turn& turn, CommitPattern workload) const {
  const std::uint64_t at_once = workload.clients * workload.commit_bytes;
  const Nanos least = segment_creation_ * static_cast<Nanos::rep>(2 * at_once / segment_bytes_);
  if (turn.round > 0 || least <= std::max(turn.time_left, 0ns)) return;
  throw OverBudget(fmt::format("one measuring round at {} would take about {} on this disk",
                               describe(workload), format_duration(least)),
                   "raise --time, or lower --clients or --commit-bytes");
}

Commits ScratchLog::commit_flat_out(experiment::Turn& turn, CommitPattern workload) {
  require_time_for(turn, workload);
  // The log may advance by half a segment, which is ready.
  const std::uint64_t most = std::min(turn.write_bytes / most_written_by(workload),
                                      segment_bytes_ / 2 / workload.commit_bytes);
  turn.watch([&] { release_all(); });
  prepare(std::max<std::uint64_t>(most, 2 * std::uint64_t{workload.clients}) *
          workload.commit_bytes);
  log_.take_counters();
  const checkpoint::CommitShape shape{workload.commit_bytes};
  const experiment::Samples& samples = turn.flat_out(
      {.clients = workload.clients, .most_operations = most, .pause = checkpoint::kClientPause},
      [&](unsigned client) { sessions_[client].commit(shape); });
  Commits commits{samples.operations + samples.warm_up_operations, log_.take_counters()};
  turn.add_syncs(commits.counters.flushes);
  return commits;
}

ReadBack ScratchLog::read_back() {
  wal::Lsn acknowledged = 0;
  for (const checkpoint::Session& session : sessions_)
    acknowledged = std::max(acknowledged, session.acknowledged());
  return read_segments_back(directory_, store_, segment_bytes_, log_.id(), acknowledged);
}

}  // namespace walprobe::probes
