#include "reports/advice/fleet/summarize.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <set>

#include "reports/advice/fleet/common_settings.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/advice/reads/scan_settings.hpp"
#include "reports/model/findings.hpp"
#include "reports/model/report_lookups.hpp"
#include "stats/interval.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::advice {
namespace {

// With only two hosts, there is no telling which is the odd one.
constexpr std::size_t kFewestPeers = 3;

using Peers = std::vector<Member*>;

// Virtual disks often have no model. Their driver is then the best guess at who is alike.
std::string model_of(const Target& target) {
  if (std::string model = leaf_values(target, &Device::model); !model.empty()) return model;
  const auto leaf = std::ranges::find(target.devices, true, &Device::leaf);
  return leaf == target.devices.end() || leaf->kind.empty() ? "unknown" : "unknown " + leaf->kind;
}

void take_commit_rate(const Report& report, const std::vector<Figure>& figures, Member& member) {
  if (const auto other = std::ranges::find(figures, Quantity::synced_write_rate, &Figure::quantity);
      other != figures.end()) {
    member.commits_per_second = other->value;
    member.commits_workload = other->label();
  }
  const Figure* chosen = nullptr;
  for (const Figure* rate : deciding_rates(report, figures)) {
    if (rate->method == SyncMethod::fdatasync &&
        (chosen == nullptr || rate->workload->clients < chosen->workload->clients))
      chosen = rate;
  }
  if (chosen == nullptr) return;
  member.commits_per_second = chosen->value;
  member.commits_workload =
      fmt::format("{}, {}{}", name(basis_of(report)), describe(*chosen->workload),
                  chosen->direct ? ", direct" : "");
  if (report.run && report.run->settings.commit_delay > Micros::zero()) {
    member.commits_workload +=
        ", commit_delay " + show_setting(report.run->settings, "commit_delay");
  }
}

void take_tail(const std::vector<Figure>& figures, Member& member) {
  std::optional<Micros> worst;
  std::string workload;
  for (const Figure& figure : figures) {
    if (figure.quantity == Quantity::commit_p99 && !figure.value) return;
    if (figure.quantity == Quantity::commit_p99)
      worst = std::max(worst.value_or(0us), Micros(*figure.value));
    if (figure.quantity == Quantity::offered_rate && figure.value)
      workload = describe(*figure.workload) + " at " + describe_value(*figure.value, true);
    if (figure.watched) workload = "a watch";
    // Another tool knows no method, and times no commits.
    if (!figure.method && figure.quantity == Quantity::sync_p99 && figure.value) {
      worst = Micros(*figure.value);
      workload = figure.label();
    }
  }
  member.p99 = worst;
  member.p99_workload = workload;
}

void take_reads(const std::vector<Figure>& figures, Member& member) {
  for (const Figure& figure : figures) {
    if (figure.quantity == Quantity::read_time && figure.value)
      member.read_time = Micros(*figure.value);
    if (figure.quantity == Quantity::read_rate)
      member.reads_per_second = std::max(member.reads_per_second, figure.value);
  }
}

// Those that differ from the server's defaults. Each host may have its own best method.
std::string own_settings(const Report& report) {
  std::string text;
  for (const std::string_view name :
       report.run ? tested_setting_names() : std::vector<std::string_view>{}) {
    const std::string value = show_setting(report.run->settings, name);
    if (name != "wal_sync_method" && value != show_setting({}, name))
      text += fmt::format("{}{} = {}", text.empty() ? " with " : ", ", name, value);
  }
  return text;
}

void take_capacity(const Report& report, const std::vector<Figure>& figures, Member& member) {
  const auto figure = std::ranges::find(figures, Quantity::capacity, &Figure::quantity);
  if (figure == figures.end()) return;
  if (figure->bound != Bound::under)
    member.capacity = figure->bound == Bound::none ? 0 : figure->value;
  member.capacity_at_least = figure->bound == Bound::at_least;
  member.capacity_ci95 = figure->ci95;
  if (figure->doubt) member.capacity_unproven = figure->doubt->why;
  member.capacity_workload = figure->name + figure->conditions + own_settings(report);
  member.limited_by = figure->limited_by;
}

// A search that ended before the disk did leaves open how much more that disk holds.
bool holds_clearly_more(const Member& one, const Member& other) {
  const auto range = [](const Member& member) {
    return member.capacity_ci95.value_or(Interval{*member.capacity, *member.capacity});
  };
  return !other.capacity_at_least && range(one)[0] > range(other)[1];
}

void rank_by_capacity(std::vector<Member>& members) {
  Peers ranked;
  for (Member& member : members) {
    if (member.capacity) ranked.push_back(&member);
    if (member.capacity && member.capacity_workload != ranked.front()->capacity_workload) return;
  }
  std::ranges::sort(ranked, {},
                    [](const Member* member) { return std::pair(-*member->capacity, member); });
  for (unsigned rank = 0; Member * member : ranked) member->rank = ++rank;
  for (Member* member : ranked) {
    const auto ahead = std::ranges::count_if(
        ranked, [&](const Member* other) { return holds_clearly_more(*other, *member); });
    member->best_possible_rank = static_cast<unsigned>(ahead + 1);
  }
}

// Calls `odd` for each peer that lies beyond both `least_factor` and the peers' own scatter.
void find_odd_figures(const std::vector<std::pair<Member*, double>>& peers, double least_factor,
                      void (*odd)(Member&, double ratio, double usual)) {
  // 3.5 standard deviations, estimated from the median absolute deviation so that outliers cannot
  // widen the bound and hide inside it.
  constexpr double kMedianDistances = 3.5 * 1.4826;
  if (peers.size() < kFewestPeers) return;
  std::vector<double> logs;
  logs.reserve(peers.size());
  for (const auto& peer : peers) logs.push_back(std::log(peer.second));
  const double centre = stats::median(logs);
  for (double& distance : logs) distance = std::abs(distance - centre);
  const double bound = std::max(std::log(least_factor), kMedianDistances * stats::median(logs));
  for (std::size_t at = 0; at < peers.size(); ++at) {
    if (logs[at] > bound)
      odd(*peers[at].first, peers[at].second / std::exp(centre), std::exp(centre));
  }
}

void note_odd_rate(Member& member, double ratio, double usual) {
  member.stands_out.push_back(fmt::format(
      "its commit rate is {} times that of similar hosts ({}/s){}", format_number(ratio),
      format_number(usual), ratio > 1 ? "; it may be dropping flushes" : ""));
}

void note_odd_tail(Member& member, double ratio, double usual) {
  if (ratio < 1) return;
  member.stands_out.push_back(fmt::format("p99 is {} times that of similar hosts ({})",
                                          format_number(ratio), format_duration(Micros(usual))));
}

void note_odd_reads(Member& member, double ratio, double usual) {
  if (ratio < 1) return;
  member.stands_out.push_back(
      fmt::format("a cold read takes {} times as long as on similar hosts ({})",
                  format_number(ratio), format_duration(Micros(usual))));
}

// Marks the hosts that differ from two thirds of their peers.
void find_odd_facts(const Peers& peers, const char* what, std::string Member::* fact) {
  std::map<std::string, std::size_t> counts;
  for (const Member* peer : peers) ++counts[peer->*fact];
  for (const auto& [usual, count] : counts) {
    if (peers.size() < kFewestPeers || count * 3 < peers.size() * 2 || usual.empty()) continue;
    for (Member* peer : peers) {
      if (peer->*fact == usual || (peer->*fact).empty()) continue;
      peer->stands_out.push_back(
          fmt::format("{} is {}, but similar hosts have {}", what, peer->*fact, usual));
    }
  }
}

void find_odd_hosts(const Peers& peers) {
  constexpr double kOddRate = 1.5;
  constexpr double kOddTail = 3;
  std::map<std::string, std::vector<std::pair<Member*, double>>> rates;
  std::map<std::string, std::vector<std::pair<Member*, double>>> tails;
  std::vector<std::pair<Member*, double>> reads;
  for (Member* peer : peers) {
    if (peer->read_time > 0us) reads.emplace_back(peer, peer->read_time->count());
    if (peer->commits_per_second > 0.0)
      rates[peer->commits_workload].emplace_back(peer, *peer->commits_per_second);
    if (peer->p99 > Micros::zero())
      tails[peer->p99_workload].emplace_back(peer, peer->p99->count());
  }
  for (const auto& alike : rates) find_odd_figures(alike.second, kOddRate, note_odd_rate);
  for (const auto& alike : tails) find_odd_figures(alike.second, kOddTail, note_odd_tail);
  find_odd_figures(reads, kOddTail, note_odd_reads);
  find_odd_facts(peers, "firmware", &Member::firmware);
  find_odd_facts(peers, "cache mode", &Member::write_cache);
  find_odd_facts(peers, "file system", &Member::filesystem);
}

FleetAdvice method_for_all(const std::vector<Member>& members) {
  if (members.empty()) return {.reason = "no report could be read"};
  const auto lacks_method = [](const Member& member) {
    return !member.method || member.verdict == Verdict::unsafe;
  };
  if (const auto first = std::ranges::find_if(members, lacks_method); first != members.end()) {
    return {.reason = fmt::format("no safe method was measured on {} of {} hosts, such as {}; fix "
                                  "those hosts or leave them out",
                                  std::ranges::count_if(members, lacks_method), members.size(),
                                  first->host)};
  }
  const auto choosing = [&](auto method) {
    return static_cast<std::size_t>(std::ranges::count(members, method, &Member::method));
  };
  if (choosing(members.front().method) == members.size())
    return {members.front().method, "every host's report recommends it"};
  if (!std::ranges::all_of(members, &Member::can_use_default)) {
    return {.reason = "the hosts disagree, and fdatasync does nothing on some of them"};
  }
  return {
      SyncMethod::fdatasync,
      fmt::format("keep the default: {} of {} hosts would gain from another method, but no one "
                  "method is best on all",
                  members.size() - choosing(std::optional(SyncMethod::fdatasync)), members.size())};
}

// Only hosts that ran the same test have a rank.
void name_best(Fleet& fleet) {
  const Member* best = nullptr;
  for (const Member& member : fleet.hosts) {
    if (member.passed && member.rank && member.capacity > 0 && !member.capacity_unproven &&
        (best == nullptr || member.rank < best->rank))
      best = &member;
  }
  if (best == nullptr || fleet.hosts.size() < 2) return;
  fleet.best = {best->host, best->file};
  for (const Member& member : fleet.hosts) {
    if (&member != best && member.passed && member.rank && member.best_possible_rank <= best->rank)
      fleet.best->may_hold_as_much.push_back(member.host == best->host ? member.file : member.host);
  }
}

void note_unlike_workloads(Fleet& fleet) {
  for (const auto workload :
       {&Member::commits_workload, &Member::p99_workload, &Member::capacity_workload}) {
    std::set<std::string> kinds;
    for (const Member& member : fleet.hosts) kinds.insert(member.*workload);
    kinds.erase("");
    if (kinds.size() < 2) continue;
    fleet.findings.push_back(raised("unlike_workloads",
                                    "the hosts ran different workloads, so each was compared only "
                                    "with hosts that ran the same one: " +
                                        join(kinds, "; "),
                                    "give every run the same options"));
  }
}

}  // namespace

Member member_of(const Report& report, const Policy& policy, const std::string& file) {
  Check checked = check(report, policy);
  const Target& target = report.target;
  Member member{
      .host = report.host.name.empty() ? file : report.host.name,
      .path = target.path,
      .file = file,
      .passed = checked.passed,
      .verdict = report.durability.verdict,
      .method = report.recommendation.wal_sync_method,
      .model = model_of(target),
      .firmware = leaf_values(target, &Device::firmware),
      .write_cache = leaf_values(target, &Device::write_cache),
      .filesystem = target.filesystem.type,
      .limits = std::move(checked.limits),
      .can_use_default = std::ranges::count(target.disabled_methods, SyncMethod::fdatasync) == 0,
      .settings = settings_of_member(report),
      .server_major = advised_major(report),
      .scans = scan_host_of(report)};
  const std::vector<Figure> figures = figures_of(report);
  take_commit_rate(report, figures, member);
  take_tail(figures, member);
  take_reads(figures, member);
  take_capacity(report, figures, member);
  if (const auto restart = std::ranges::find(figures, Quantity::restart, &Figure::quantity);
      restart != figures.end())
    member.recovery = Micros(*restart->value);
  return member;
}

Fleet summarize(std::vector<Member> members, std::vector<UnreadFile> unread) {
  std::map<std::string, Peers> models;
  for (Member& member : members) models[member.model].push_back(&member);
  for (const auto& model : models) find_odd_hosts(model.second);
  rank_by_capacity(members);
  std::ranges::sort(members, {}, [](const Member& member) {
    return std::tuple(member.passed, member.stands_out.empty(), member.rank.value_or(UINT_MAX),
                      std::string_view(member.host), std::string_view(member.file));
  });
  Fleet fleet{.passed = unread.empty() && std::ranges::all_of(members, &Member::passed),
              .recommendation = method_for_all(members),
              .hosts = std::move(members),
              .unread = std::move(unread)};
  advise_common_settings(fleet);
  name_best(fleet);
  note_unlike_workloads(fleet);
  return fleet;
}

}  // namespace walprobe::advice
