#include "reports/formats/documents/result_documents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "reports/formats/documents/report_document.hpp"
#include "reports/formats/drawing/charts.hpp"

namespace walprobe::formats {
namespace {

std::string label_of(Cause group) {
  constexpr auto kLabels =
      names("WAL syncs", "Reads", "Page writes", "Temp files", "Locks", "Internal locks", "Standby",
            "Delay setting", "CPU", "Application", "Other waits", "None");
  return std::string(kLabels.at(static_cast<std::size_t>(group)));
}

// An event has the code of its finding.
std::string label_of(const std::string& code) {
  static const std::map<std::string, std::string> kLabels{{"damage", "Damage"},
                                                          {"io_error", "I/O error"},
                                                          {"disk_full", "Disk full"},
                                                          {"files_missing", "Files missing"},
                                                          {"file_error", "File error"},
                                                          {"file_denied", "Access refused"},
                                                          {"file_limit", "Limit reached"},
                                                          {"panic", "PANIC"},
                                                          {"slow_commit", "Slow commit"},
                                                          {"slow_vacuum", "Slow vacuum"},
                                                          {"crash_recovery", "Recovery"},
                                                          {"long_checkpoint_sync", "Slow sync"},
                                                          {"checkpoint_overran", "Late checkpoint"},
                                                          {"checkpoints_forced", "Forced by WAL"},
                                                          {"syncs_slow_daily", "Pattern"},
                                                          {"syncs_growing", "Pattern"},
                                                          {"syncs_may_be_off", "Syncs off?"},
                                                          {"replica_lags", "Replica"},
                                                          {"sessions_hidden", "Hidden"}};
  return kLabels.contains(code) ? kLabels.at(code) : "Note";
}

std::string share_cell(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string rate_cell(double bytes) {
  return format_size(static_cast<std::uint64_t>(bytes)) + "/s";
}

std::string describe_temp_files(const Diagnosis& diagnosis) {
  const double bytes = diagnosis.temp_bytes_per_second.value_or(0);
  return (bytes > 0 ? "growing by " + rate_cell(bytes) + ", with " : "") +
         "work_mem = " + diagnosis.work_mem.value_or("?");
}

// A short wait for one page is no sign of health: a scan at the disk's cap has such waits too.
std::string pace_of(const WaitShare& wait, const Diagnosis& diagnosis) {
  if (wait.group == Cause::temp_files) return ": " + describe_temp_files(diagnosis);
  if (!wait.events.empty()) return ": " + join(wait.events, ", ");
  if (!wait.each) return "";
  const char* slow = wait.slow == true ? ", which is slow" : "";
  if (wait.bytes_per_second)
    return fmt::format(": {} pages/s ({}) wait {} each{}", cell(wait.per_second),
                       rate_cell(*wait.bytes_per_second), cell(wait.each), slow);
  return fmt::format(": {} commits a second wait {} each{}", cell(wait.per_second), cell(wait.each),
                     slow);
}

void add_lag(const ReplicaLag& lag, Document& document) {
  constexpr auto kStages = names("", "receiving WAL", "syncing WAL to the disk", "replay");
  if (lag.held_by == ReplicaStage::none) return;
  std::vector<std::string> figures;
  if (lag.behind > 0s) figures.push_back(format_duration(*lag.behind));
  if (lag.bytes)
    figures.push_back("at least " + format_size(static_cast<std::uint64_t>(*lag.bytes)) +
                      " of WAL");
  document.answer.push_back(
      {"Lag", as_sentence(fmt::format("{}{}the slow step is {}", join(figures, " and "),
                                      figures.empty() ? "" : "; ",
                                      kStages.at(static_cast<std::size_t>(lag.held_by))))});
}

void add_waits(const Diagnosis& diagnosis, Document& document) {
  constexpr double kLeastShown = 0.005;
  std::vector<std::string> others;
  Table table{{{"wait", Align::left}, {"share"}, {"a second"}, {"each"}}};
  for (const WaitShare& wait : diagnosis.waits) {
    table.rows.push_back(
        {label_of(wait.group), share_cell(wait.share), cell(wait.per_second), cell(wait.each)});
    if (wait.share < kLeastShown) continue;
    if (!is_of_disk(wait.group) && !wait.each && (wait.events.empty() || wait.share < 0.1)) {
      if (wait.group != diagnosis.cause)
        others.push_back(label_of(wait.group) + " " + share_cell(wait.share));
      continue;
    }
    document.answer.push_back(
        {label_of(wait.group), share_cell(wait.share) + " of the time" + pace_of(wait, diagnosis)});
    if (wait.flat == true && wait.group == diagnosis.cause && diagnosis.devices.empty())
      document.answer.push_back(
          {"Read rate",
           fmt::format("Steady at {} pages/s ({}), which suggests a volume's cap",
                       cell(wait.per_second), rate_cell(wait.bytes_per_second.value_or(0)))});
  }
  if (diagnosis.temp_bytes_per_second >= kNotableTempBytes &&
      std::ranges::count(document.answer, label_of(Cause::temp_files), &Headline::label) == 0)
    document.answer.push_back(
        {label_of(Cause::temp_files), as_sentence(describe_temp_files(diagnosis))});
  if (!others.empty()) document.answer.push_back({"Other time", join(others, ", ")});
  if (const double queued =
          diagnosis.most_saved_share.value_or(0) - diagnosis.disk_share.value_or(0);
      queued >= 0.05)
    document.answer.push_back(
        {"Lock waits",
         share_cell(queued) + " of the time, for locks held by sessions that wait for the disk"});
  if (table.rows.empty()) return;
  document.sections.push_back({"Where the sessions' time went",
                               {table},
                               {"These are averages of samples from pg_stat_activity. They leave "
                                "out idle sessions and background processes. If a replica lags, "
                                "they describe the process that causes the lag."}});
}

void add_devices(const Diagnosis& diagnosis, Document& document) {
  if (const auto& flood = diagnosis.flood) {
    const std::string who =
        as_sentence(fmt::format("{} ({})", flood->name, describe_pid(flood->pid)));
    document.answer.push_back(
        flood->bytes_per_second
            ? Headline{"Overloaded by",
                       fmt::format(
                           "{}, with {}/s",
                           flood->kind == Job::program
                               ? fmt::format("{} ({})", flood->name, describe_pid(flood->pid))
                               : who,
                           format_size(static_cast<std::uint64_t>(*flood->bytes_per_second)))}
            : Headline{"Possible cause", who + " was running, but its I/O could not be measured"});
  }
  for (const ServerDevice& device : diagnosis.devices) {
    const DeviceFigures& figures = device.figures;
    const std::string holds =
        diagnosis.devices.size() > 1 ? " (" + join(device.holds, ", ") + ")" : "";
    document.answer.push_back(
        {"Disk", fmt::format("{}{} is {}", device.name, holds, figures.summary)});
    for (const auto& [label, requests] :
         {std::pair{"Disk reads", figures.reads}, {"Disk writes", figures.writes}}) {
      if (requests) document.answer.push_back({label, describe(*requests)});
    }
  }
}

// A row for each label, the first at the top.
Axis rows_axis(const std::vector<std::string>& labels) {
  Axis rows{.high = static_cast<double>(labels.size())};
  for (const std::string& label : labels)
    rows.ticks.push_back({rows.high - 0.5 - static_cast<double>(rows.ticks.size()), label});
  return rows;
}

Plot::Layout layout_for(const Axis& rows) {
  return {.height = 46 + 22 * rows.high, .left = 100, .width = kWideChart.width};
}

std::string waits_chart(const std::vector<WaitShare>& waits) {
  if (waits.empty()) return "";
  std::vector<std::string> labels;
  labels.reserve(waits.size());
  for (const WaitShare& wait : waits) labels.push_back(label_of(wait.group));
  const Axis rows = rows_axis(labels);
  Axis shares = linear_axis("percent of the sessions' active time", 100);
  shares.high = 110;
  Plot plot("Where the time goes; the disk's part is orange", shares, rows, layout_for(rows));
  for (std::size_t at = 0; at < waits.size(); ++at)
    plot.bar({100 * waits[at].share, rows.ticks[at].value},
             is_of_disk(waits[at].group) ? kVermilion : kGrey, share_cell(waits[at].share),
             100 * waits[at].share);
  return plot.markup();
}

std::string time_line(const Diagnosis& diagnosis, const Axis& clock) {
  std::vector<std::string> labels;
  for (const EventCode code : all_values<EventCode>()) {
    if (std::ranges::count(diagnosis.events, code, &LoggedEvent::code) > 0)
      labels.push_back(label_of(name(code)));
  }
  const Axis rows = rows_axis(labels);
  Plot events("What happened when", clock, rows, layout_for(rows));
  for (const LoggedEvent& event : diagnosis.events) {
    if (!event.at) continue;
    const double row =
        std::ranges::find(rows.ticks, label_of(name(event.code)), &Tick::label)->value;
    const Pen pen{is_fault(event.code) ? kVermilion.colour : kBlue.colour};
    events.line({{event.at->count(), row}, {(*event.at + event.length.value_or(0s)).count(), row}},
                pen, "");
    events.dot({event.at->count(), row}, pen);
  }
  std::string charts = labels.empty() ? "" : events.markup();
  if (diagnosis.sync_phases.empty()) return charts;
  const auto [least, most] = std::ranges::minmax(diagnosis.sync_phases, {}, &SyncPhase::length);
  Plot syncs(
      "How long checkpoints waited for the disk to sync", clock,
      latency_axis("log scale", std::max<Micros>(least.length, 1ms).count(),
                   std::max<Micros>(most.length, 1s).count()),
      {.height = kWideChart.height, .left = layout_for(rows).left, .width = kWideChart.width});
  for (const SyncPhase& phase : diagnosis.sync_phases)
    syncs.dot({phase.at.count(), Micros(phase.length).count()}, kBlue);
  return charts + syncs.markup();
}

void add_finding(const Finding& finding, std::vector<Headline>& answer) {
  // After its time, a fault quotes the log, and a recovery lists its phases.
  const auto code = from_name<EventCode>(finding.code);
  const std::size_t end =
      code && *code <= EventCode::crash_recovery ? finding.message.find(": ") : std::string::npos;
  answer.push_back({label_of(finding.code), as_sentence(finding.message.substr(0, end)), "",
                    tone_of(finding.severity)});
  if (end == std::string::npos) return;
  const std::string detail = finding.message.substr(end + 2);
  if (code == EventCode::crash_recovery) {
    answer.push_back({"Phases", as_sentence(detail)});
  } else if (std::ranges::count(answer, detail, &Headline::value) == 0) {
    answer.push_back({"Log message", detail});
  }
}

void describe_log(const Diagnosis& diagnosis, Document& document) {
  document.title = "Server log";
  const std::uint64_t count = diagnosis.checkpoints ? diagnosis.checkpoints->count : 0;
  document.subtitle = fmt::format("{} finished checkpoint{}",
                                  format_number(static_cast<double>(count)), count == 1 ? "" : "s");
  if (diagnosis.clock_start) {
    if (diagnosis.observed >= 1min)
      document.subtitle += " in " + format_duration(*diagnosis.observed);
    if (!diagnosis.events.empty()) document.subtitle += "; times are as in the log";
    document.proof = time_line(
        diagnosis, clock_axis("time, as in the log", *diagnosis.clock_start, *diagnosis.observed));
  }
  if (count > 0 && diagnosis.cause == Cause::none)
    document.answer.push_back(
        {"Longest sync", format_duration(diagnosis.checkpoints->longest_sync.value_or(0s))});
  Table table{
      {{"began", Align::left}, {"event", Align::left}, {"lasted"}, {"detail", Align::left}}};
  for (const LoggedEvent& event : diagnosis.events)
    table.rows.push_back(
        {event.logged_at.value_or("-"), name(event.code), cell(event.length), event.detail});
  if (!table.rows.empty()) document.sections.push_back({"Events", {table}});
  if (!diagnosis.settings.empty()) document.sections.push_back(advice_section(diagnosis.settings));
}

void describe_server(const Diagnosis& diagnosis, Document& document) {
  document.title = diagnosis.host.value_or("");
  document.subtitle = fmt::format("PostgreSQL {}, {}", diagnosis.major.value_or(0),
                                  format_duration(diagnosis.observed.value_or(0s)));
  if (diagnosis.sessions) {
    document.subtitle += fmt::format(", {} active session{} on average", cell(diagnosis.sessions),
                                     cell(diagnosis.sessions) == "1" ? "" : "s");
  } else if (diagnosis.commits_per_second) {
    document.subtitle += fmt::format(", {} commits a second", cell(diagnosis.commits_per_second));
  }
  if (diagnosis.replica) add_lag(*diagnosis.replica, document);
  add_waits(diagnosis, document);
  add_devices(diagnosis, document);
  document.proof = waits_chart(diagnosis.waits);
  const Axis clock =
      clock_axis("time (UTC)", diagnosis.clock_start.value_or(0s), diagnosis.observed.value_or(0s));
  for (const ServerDevice& device : diagnosis.devices)
    document.proof +=
        device_chart("What " + device.name + " did, for all programs", device.figures, clock);
}

}  // namespace

Document document_of(const Diagnosis& diagnosis) {
  constexpr std::array kTones{Tone::bad, Tone::warning, Tone::plain, Tone::warning};
  Document document;
  document.verdict = {"Is it the disk?", diagnosis.answer, "",
                      diagnosis.cause == Cause::none && diagnosis.is_disk == IsDisk::no
                          ? Tone::good
                          : kTones.at(static_cast<std::size_t>(diagnosis.is_disk))};
  (diagnosis.source == WorkloadSource::log ? describe_log : describe_server)(diagnosis, document);
  for (const Finding& finding : diagnosis.findings) add_finding(finding, document.answer);
  for (const std::string& step : diagnosis.next) document.next.push_back(as_sentence(step));
  return document;
}

}  // namespace walprobe::formats
