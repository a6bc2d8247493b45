#include "reports/formats/documents/result_documents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "reports/formats/documents/report_answer.hpp"

namespace walprobe::formats {
namespace {

Headline outcome_headline(const char* label, bool passed, std::string note) {
  return {label, passed ? "pass" : "FAIL", std::move(note), passed ? Tone::good : Tone::bad};
}

std::string or_dash(const std::string& text) { return text.empty() ? "-" : text; }

void add_figure_sections(const std::vector<FigureChange>& figures, std::vector<Section>& sections) {
  constexpr auto kShifts = names("within noise", "better", "worse", "REGRESSION", "busy host");
  for (const FigureChange& figure : figures) {
    if (sections.empty() || sections.back().title != figure.probe) {
      sections.push_back({figure.probe,
                          {{{{"figure", Align::left},
                             {"old"},
                             {"new"},
                             {"change"},
                             {"noise"},
                             {"verdict", Align::left}}}}});
    }
    // As beside an "at least", which has no upper end.
    constexpr double kBoundless = 1000;
    const double noise = figure.ratio < 1 ? 1 / figure.noise_ratio : figure.noise_ratio;
    sections.back().tables.front().rows.push_back(
        {figure.name, describe_value(figure.before, figure.is_rate()),
         describe_value(figure.after, figure.is_rate()), format_change(figure.ratio),
         figure.noise_ratio < kBoundless ? format_change(noise) : "unknown",
         std::string(kShifts.at(static_cast<std::size_t>(figure.shift))) +
             (figure.other_io ? ", with other I/O" : "")});
  }
}

// A host with several reports is told apart by their files.
std::vector<Member> with_distinct_names(std::vector<Member> members) {
  std::map<std::string, unsigned> reports;
  for (const Member& member : members) ++reports[member.host];
  for (Member& member : members) {
    if (reports[member.host] > 1) member.host += " (" + member.file + ")";
  }
  return members;
}

Section host_section(const std::vector<Member>& members) {
  Table table{{{"host", Align::left},
               {"check", Align::left},
               {"durability", Align::left},
               {"method", Align::left},
               {"commits/s"},
               {"p99"},
               {"read"},
               {"restart"},
               {"model", Align::left}}};
  for (const Member& member : members) {
    table.rows.push_back({member.host,
                          !member.passed              ? "FAIL"
                          : member.stands_out.empty() ? "pass"
                                                      : "odd",
                          name(member.verdict), member.method ? name(*member.method) : "none",
                          cell(member.commits_per_second), cell(member.p99), cell(member.read_time),
                          member.recovery ? describe_roughly(*member.recovery) : "-",
                          member.model});
  }
  drop_empty_columns(table);
  return {"Hosts",
          {table},
          {"commits/s is for fdatasync with the fewest clients; p99 is the worst that the "
           "report has at a fixed rate."}};
}

std::string capacity_text(const Member& member) {
  if (member.capacity == 0) return "none";
  return describe_value(*member.capacity, true,
                        member.capacity_at_least ? Bound::at_least : Bound::exact) +
         (member.capacity_unproven ? ", unproven" : "");
}

void add_ranking(const Fleet& fleet, Document& document) {
  std::vector<Member> members = with_distinct_names(fleet.hosts);
  std::erase_if(members, [](const Member& member) { return !member.rank || !member.capacity; });
  if (members.size() < 2) return;
  std::ranges::sort(members, {}, &Member::rank);
  Table table{{{"rank"},
               {"host", Align::left},
               {"capacity"},
               {"limited by", Align::left},
               {"check", Align::left}}};
  for (const Member& member : members)
    table.rows.push_back({std::to_string(*member.rank), member.host, capacity_text(member),
                          member.limited_by, member.passed ? "pass" : "FAIL"});
  document.sections.insert(document.sections.begin(),
                           {"Ranked by " + members.front().capacity_workload, {table}});
  if (!fleet.best) return;
  const Member& best = *std::ranges::find(members, fleet.best->file, &Member::file);
  std::string verdict =
      best.host + " handles " + capacity_text(best) + ", the most of those that passed";
  if (!fleet.best->may_hold_as_much.empty())
    verdict += "; but " + join(fleet.best->may_hold_as_much, ", ") + " may handle as much";
  document.answer.insert(document.answer.begin(), {"Best", verdict});
}

std::string subject_of(const LimitResult& limit) {
  constexpr auto kSubjects = std::to_array<std::pair<std::string_view, const char*>>(
      {{"max_p99", "the p99"},
       {"max_sync_p99", "the p99 of a sync"},
       {"max_read_latency", "the time of a cold read"},
       {"max_stall", "the longest wait"},
       {"min_commits", "one client's commit rate"},
       {"min_capacity", "the capacity"},
       {"min_headroom", "the headroom"},
       {"max_recovery", "the predicted restart after a crash"},
       {"min_durability", "the durability"},
       {"powercut", "the power-cut result"},
       {"critical_findings", "the number of critical findings"},
       {"complete", "the report"}});
  for (const auto& [prefix, subject] : kSubjects) {
    if (limit.name.starts_with(prefix)) return subject;
  }
  return limit.name;
}

std::string sentence_on(const LimitResult& limit, bool is_default) {
  const std::string allowed =
      fmt::format("{} limit is {}", is_default ? "the default" : "your", limit.allowed);
  if (limit.proof)
    return fmt::format("{} is unproven: {}; {}. To prove it, {}", subject_of(limit), limit.note,
                       allowed, *limit.proof);
  return fmt::format("{} was {}{}; {}{}", subject_of(limit), limit.measured,
                     limit.note.empty() ? "" : " (" + limit.note + ")", allowed,
                     limit.too_close ? ", which is within noise" : "");
}

std::string conclusion_of(const Check& check) {
  std::vector<std::string> sentences;
  for (const LimitResult& limit : check.limits) {
    // Nothing was measured then, so the other limits have nothing to add.
    if (limit.name == "holds_a_cluster" && !limit.passed()) return "PostgreSQL cannot run here";
    if (check.passed ? limit.too_close : !limit.passed())
      sentences.push_back(sentence_on(limit, check.default_policy));
  }
  if (check.passed)
    sentences.insert(sentences.begin(),
                     check.default_policy ? "every default limit was met" : "every limit was met");
  return join(sentences, check.passed ? ", but " : ". Also, ");
}

void add_note_section(const std::string& title, std::vector<std::string> notes,
                      Document& document) {
  if (!notes.empty()) document.sections.push_back({title, {}, std::move(notes)});
}

}  // namespace

Headline verdict_of(const Check& check) {
  const char* question = check.default_policy ? "Does this disk meet the default limits?"
                                              : "Does this disk meet your limits?";
  if (!check.passed) return {question, "No", conclusion_of(check), Tone::bad};
  std::vector<std::string> met;
  for (const LimitResult& limit : check.limits) {
    // Every check also has rows that nobody sets, such as `complete`.
    if (!limit.name.starts_with("min_") && !limit.name.starts_with("max_")) continue;
    met.push_back(fmt::format("{} was {} (limit: {}{})", subject_of(limit), limit.measured,
                              limit.allowed, limit.too_close ? ", which is within noise" : ""));
  }
  return {question, "Yes", join(met, "; "), Tone::good};
}

Document document_of(const Check& check) {
  Table table{{{"result", Align::left},
               {"limit", Align::left},
               {"measured", Align::left},
               {"allowed", Align::left},
               {"note", Align::left}}};
  for (const LimitResult& limit : check.limits) {
    constexpr std::array kResults{"pass", "FAIL", "UNPROVEN"};
    table.rows.push_back({kResults.at(static_cast<std::size_t>(limit.status)), limit.name,
                          limit.measured, limit.allowed,
                          (limit.too_close ? "within noise; " : "") + limit.note});
  }
  return {check.path,
          check.host,
          {outcome_headline("Check", check.passed, conclusion_of(check))},
          {{check.default_policy ? "Limits of the default policy" : "Limits", {table}}}};
}

Document document_of(const Comparison& comparison) {
  Document document{comparison.path,
                    comparison.host,
                    {outcome_headline("Compare", comparison.passed, comparison.conclusion)}};
  Table changes{{{"what", Align::left}, {"old", Align::left}, {"new", Align::left}}};
  for (const StackChange& change : comparison.changes)
    changes.rows.push_back({change.what, or_dash(change.before), or_dash(change.after)});
  document.sections.push_back({"What changed in the setup", {changes}});
  if (changes.rows.empty()) document.sections.back().notes = {"The reports show no change."};
  add_figure_sections(comparison.figures, document.sections);
  add_note_section("Not compared", comparison.not_compared, document);
  document.findings = comparison.findings;
  return document;
}

Document document_of(const Fleet& fleet) {
  std::vector<std::string> unread;
  std::vector<std::string> failed;
  std::vector<std::string> odd;
  std::vector<std::string> unproven;
  unread.reserve(fleet.unread.size());
  for (const UnreadFile& file : fleet.unread) unread.push_back(file.error);
  const std::vector<Member> members = with_distinct_names(fleet.hosts);
  for (const Member& member : members) {
    if (!member.passed)
      failed.push_back(member.host + ": " + join(failures_of(member.limits), "; "));
    if (member.capacity_unproven)
      unproven.push_back(member.host + ": " + *member.capacity_unproven);
    if (!member.stands_out.empty())
      odd.push_back(member.host + ": " + join(member.stands_out, "; "));
  }
  const FleetAdvice& advice = fleet.recommendation;
  const std::string tally =
      fmt::format("{} passed, {} failed, {} unreadable", fleet.hosts.size() - failed.size(),
                  failed.size(), unread.size()) +
      (odd.empty() ? "" : fmt::format("; {} unlike others with the same drive", odd.size()));
  Document document{
      .title = fmt::format("Fleet of {}", fleet.hosts.size() + unread.size()),
      .answer = {outcome_headline("Hosts", fleet.passed, tally),
                 advice.wal_sync_method
                     ? Headline{"wal_sync_method", name(*advice.wal_sync_method), advice.reason}
                     : Headline{"Method", "None", advice.reason, Tone::warning}},
      .sections = {host_section(members)},
      .findings = fleet.findings};
  std::ranges::move(setting_headlines(advice.settings), std::back_inserter(document.answer));
  if (advice.with_version) document.next.push_back(*advice.with_version);
  add_ranking(fleet, document);
  add_note_section("Unreadable", unread, document);
  add_note_section("Failures", failed, document);
  add_note_section("Capacities that are unproven", unproven, document);
  add_note_section("Hosts that differ from others with the same drive model", odd, document);
  return document;
}

}  // namespace walprobe::formats
