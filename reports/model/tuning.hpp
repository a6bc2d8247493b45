// Results of the `writer`, `insertion`, `checkpoint` and `sustained` probes.
#pragma once

#include "reports/model/load.hpp"
#include "reports/model/variants.hpp"

namespace walprobe {

struct SettingValue {
  std::string name;
  std::string value;

  void fields(auto& field) {
    field("name", name);
    field("value", value);
  }
};

// One value of a setting, or of settings that go together, and how commits fared under it.
struct Trial {
  std::vector<SettingValue> settings;
  Rate commits;
  Latency latency;
  std::vector<double> p99_rounds_us;
  std::optional<std::uint64_t> ring_full_writes;
  std::optional<Seconds> checkpoint_duration;
  bool fair = true;

  void fields(auto& field) {
    field("settings", settings);
    commits.fields(field, "commits_per_second");
    field("latency_us", latency);
    field("p99_rounds_us", p99_rounds_us);
    field("ring_full_writes", ring_full_writes);
    field("checkpoint_duration_seconds", checkpoint_duration);
    field("fair", fair);
  }
};

enum class Aim { commit_rate, p99 };
constexpr auto names_of(Aim) { return names("commit_rate", "p99"); }

struct Sweep {
  Aim aim = Aim::commit_rate;
  SyncMethod method = SyncMethod::fdatasync;
  Workload workload;
  std::vector<Trial> trials;  // The first has the run's own settings.

  void fields(auto& field) {
    field("aim", aim);
    field("method", method);
    workload.fields(field);
    field("trials", trials);
  }
};

struct WriterRow {
  WritePath writer = WritePath::multipage;
  std::string method;  // A wal_sync_method, or "open_direct".
  bool direct = false;
  bool durable = true;
  Outcome outcome;
  Rate commits;
  Latency latency;
  std::optional<double> writes_per_commit;

  void fields(auto& field) {
    field.required("writer", writer);
    field.required("method", method);
    field("direct", direct);
    field("durable", durable);
    outcome.fields(field);
    commits.fields(field, "commits_per_second");
    field("latency_us", latency);
    field("writes_per_commit", writes_per_commit);
  }
};

struct WriterResult {
  Outcome outcome;
  std::optional<std::uint64_t> commit_bytes;
  WritePath todays_writer = WritePath::multipage;
  std::vector<WriterRow> results;
  std::vector<Sweep> sweeps;
  std::optional<ReadBack> read_back;

  void fields(auto& field) {
    outcome.fields(field);
    field("commit_bytes", commit_bytes);
    field("todays_writer", todays_writer);
    field("results", results);
    field("sweeps", sweeps);
    field("read_back", read_back);
  }
};

enum class Bottleneck { lock, cpu, disk };
constexpr auto names_of(Bottleneck) { return names("lock", "cpu", "disk"); }

struct InsertionRow {
  unsigned slots = 8;  // 0: one lock over reserving and copying.
  unsigned clients = 1;
  unsigned records_per_commit = 10;
  bool on_disk = true;  // Otherwise the pages were thrown away, to take the disk out of the way.
  Rate records;
  std::optional<double> bytes_per_second;
  // Of the clients' time; of the cores that they could use; of the wall time.
  std::optional<double> lock_wait_share;
  std::optional<double> ring_wait_share;
  std::optional<double> cpu_share;
  std::optional<double> disk_share;
  std::optional<Bottleneck> limit;

  void fields(auto& field) {
    field.required("slots", slots);
    field.required("clients", clients);
    field("records_per_commit", records_per_commit);
    field("on_disk", on_disk);
    records.fields(field, "records_per_second");
    field("bytes_per_second", bytes_per_second);
    field("lock_wait_share", lock_wait_share);
    field("ring_wait_share", ring_wait_share);
    field("cpu_share", cpu_share);
    field("disk_share", disk_share);
    field("limit", limit);
  }
};

struct InsertionResult {
  Outcome outcome;
  std::optional<unsigned> cores;
  std::optional<std::uint64_t> record_bytes;
  unsigned todays_slots = 8;
  std::vector<InsertionRow> results;
  std::optional<ReadBack> read_back;

  void fields(auto& field) {
    outcome.fields(field);
    field("cores", cores);
    field("record_bytes", record_bytes);
    field("todays_slots", todays_slots);
    field("results", results);
    field("read_back", read_back);
  }
};

struct ScheduleRow {
  std::string schedule;
  std::string origin;
  bool fair = true;
  std::optional<std::string> unfair_because;
  Rate commits;
  Latency latency;
  std::vector<double> p99_rounds_us;
  std::vector<CheckpointFigures> checkpoints;
  // In ten equal parts of the time from a checkpoint's start to its deadline, summed over all.
  std::vector<std::uint64_t> full_page_images;

  void fields(auto& field) {
    field.required("schedule", schedule);
    field("origin", origin);
    field.required("fair", fair);
    field("unfair_because", unfair_because);
    commits.fields(field, "achieved_per_second");
    field("latency_us", latency);
    field("p99_rounds_us", p99_rounds_us);
    field("checkpoints", checkpoints);
    field("full_page_images", full_page_images);
  }
};

struct CheckpointResult {
  Outcome outcome;
  SyncMethod method = SyncMethod::fdatasync;
  Workload workload;
  std::optional<double> offered_per_second;
  std::optional<Seconds> deadline;
  // How many times shorter that is than checkpoint_timeout. `parameters` are scaled by it.
  std::optional<double> time_scale;
  std::optional<ScheduleParameters> parameters;
  std::vector<ScheduleRow> results;
  std::vector<Sweep> sweeps;
  std::optional<ReadBack> read_back;

  void fields(auto& field) {
    outcome.fields(field);
    field("method", method);
    field("clients", workload.clients);
    field("commit_bytes", workload.commit_bytes);
    field("offered_per_second", offered_per_second);
    field("deadline_seconds", deadline);
    field("time_scale", time_scale);
    field("parameters", parameters);
    field("results", results);
    field("sweeps", sweeps);
    field("read_back", read_back);
  }
};

struct Slowdown {
  Seconds after{};
  double ratio = 1;  // The rate after it, over the rate before.

  void fields(auto& field) {
    field.required("after_seconds", after);
    field.required("ratio", ratio);
  }
};

struct SustainedResult {
  Outcome outcome;
  SyncMethod method = SyncMethod::fdatasync;
  Workload workload;
  std::optional<Slowdown> slowdown;
  Rate capacity;  // After the slowdown, if there was one.
  Latency latency;
  std::optional<Seconds> setup;  // From the probe's start to the first commit: the series' zero.
  std::optional<Seconds> duration;
  std::optional<Seconds> window;
  std::vector<double> series;  // Commits per second in each window.
  std::uint64_t checkpoints = 0;
  std::uint64_t bytes_written = 0;
  std::uint64_t write_limit_bytes = 0;
  bool reached_write_limit = false;
  std::optional<ReadBack> read_back;

  void fields(auto& field) {
    outcome.fields(field);
    field("method", method);
    field("clients", workload.clients);
    field("commit_bytes", workload.commit_bytes);
    field("slowdown", slowdown);
    capacity.fields(field, "capacity_commits_per_second");
    field("latency_us", latency);
    field("setup_seconds", setup);
    field("duration_seconds", duration);
    field("window_seconds", window);
    field("series_commits_per_second", series);
    field("checkpoints", checkpoints);
    field("bytes_written", bytes_written);
    field("write_limit_bytes", write_limit_bytes);
    field("reached_write_limit", reached_write_limit);
    field("read_back", read_back);
  }
};

}  // namespace walprobe
