// The result of the `load` probe.
#pragma once

#include "reports/model/figures.hpp"
#include "stats/time_series.hpp"

namespace walprobe {

// Commit latency against time. Position i covers the commits due in window i.
struct LatencySeries {
  Seconds window{};
  std::vector<std::uint64_t> commits;
  std::vector<std::optional<Micros>> mean;
  std::vector<std::optional<Micros>> max;

  void fields(auto& field) {
    field("window_seconds", window);
    field("commits", commits);
    field("mean_us", mean);
    field("max_us", max);
  }
};

LatencySeries series_of(const stats::TimeSeries& series);

struct CheckpointFigures {
  Seconds started{};  // On the time axis of the row's series. The sync phase follows the writes.
  Seconds write{};
  Seconds sync{};
  Micros longest_fsync{};
  std::uint64_t pages_written = 0;
  std::uint64_t bytes_written = 0;
  std::uint64_t files_synced = 0;

  void fields(auto& field) {
    field("started_seconds", started);
    field("write_seconds", write);
    field("sync_seconds", sync);
    field("longest_fsync_us", longest_fsync);
    field("pages_written", pages_written);
    field("bytes_written", bytes_written);
    field("files_synced", files_synced);
  }
};

struct BackgroundFigures {
  unsigned queue_depth = 0;
  bool direct = false;
  double reads_per_second = 0;
  double writes_per_second = 0;

  void fields(auto& field) {
    field("queue_depth", queue_depth);
    field("direct", direct);
    field("reads_per_second", reads_per_second);
    field("writes_per_second", writes_per_second);
  }
};

enum class Load { idle, checkpoint, background };
constexpr auto names_of(Load) { return names("idle", "checkpoint", "background"); }

struct LoadRow {
  Load load = Load::idle;
  SyncMethod method = SyncMethod::fdatasync;
  Workload workload;
  Outcome outcome;
  double offered_per_second = 0;
  Rate achieved;  // Its rounds are equal parts of the row's time.
  // Still waiting to begin when time ran out. They are in `latency`, with their wait so far.
  std::uint64_t unfinished_commits = 0;
  Latency latency;
  Latency sync_latency;
  std::optional<Seconds> duration;
  std::optional<LatencySeries> series;
  std::optional<std::uint64_t> full_page_images;
  std::optional<CheckpointFigures> checkpoint;
  std::optional<BackgroundFigures> background;

  void fields(auto& field) {
    field.required("load", load);
    field("method", method);
    workload.fields(field);
    outcome.fields(field);
    field.required("offered_per_second", offered_per_second);
    achieved.fields(field, "achieved_per_second");
    field("unfinished_commits", unfinished_commits);
    field("latency_us", latency);
    field("sync_latency_us", sync_latency);
    field("duration_seconds", duration);
    field("series", series);
    field("full_page_images", full_page_images);
    field.if_present("checkpoint", checkpoint);
    field.if_present("background", background);
  }
};

struct LoadResult {
  Outcome outcome;
  std::vector<LoadRow> results;
  // What the checkpoint was to write; it writes less where the disk could not do that in time.
  std::optional<std::uint64_t> planned_checkpoint_bytes;
  std::optional<ReadBack> read_back;

  void fields(auto& field) {
    outcome.fields(field);
    field("results", results);
    field("planned_checkpoint_bytes", planned_checkpoint_bytes);
    field("read_back", read_back);
  }
};

}  // namespace walprobe
