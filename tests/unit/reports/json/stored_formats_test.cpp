// Files that version 1 wrote. They never change: every later version must still read them.
#include <set>

#include "reports/advice/fleet/summarize.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/advice/gate/compare.hpp"
#include "reports/formats/render.hpp"
#include "reports/json/json.hpp"
#include "reports/json/report_json.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

// The writer puts each key on a line of its own.
std::vector<std::string_view> json_lines(std::string_view json) {
  std::vector<std::string_view> lines = split(json, '\n');
  for (std::string_view& line : lines) line.remove_suffix(line.ends_with(',') ? 1 : 0);
  return lines;
}

std::string stored_file(const std::string& name) {
  return read_file(source_directory() / "tests/fixtures" / name);
}

void check_nothing_is_lost(const std::string& stored, const std::string& written) {
  const auto lines = json_lines(written);
  std::multiset<std::string_view> kept(lines.begin(), lines.end());
  std::string lost;
  for (const std::string_view line : json_lines(stored)) {
    if (!kept.extract(line)) lost.append(line).append("\n");
  }
  INFO(lost.substr(0, 2000));
  CHECK(lost.empty());
}

template <class Document>
void check_is_read_whole(const std::string& name, const std::string& kind) {
  const std::string stored = stored_file(name);
  check_nothing_is_lost(stored, codec::write_json(codec::read_json<Document>(stored, name, kind)));
}

TEST_CASE("a size, a diagnosis and a workload of format version 1 are read whole") {
  check_is_read_whole<Sizing>("size-v1.json", "size");
  check_is_read_whole<Diagnosis>("diagnosis-v1.json", "diagnosis");
  check_is_read_whole<WorkloadFile>("workload-v1-played.json", "workload");
}

TEST_CASE("a report of format version 1 is read whole") {
  const std::string name = GENERATE("report-v1.json", "report-v1-workload.json",
                                    "report-v1-watch.json", "report-v1-recovery.json");
  const std::string stored = stored_file(name);
  const Report report = read_report(stored, name);
  check_nothing_is_lost(stored, report_json(report));

  const Latency& latency = report.probes.watch ? report.probes.watch->latency
                                               : report.probes.load.value().results.at(0).latency;
  CHECK(stats::Histogram::decode(latency.histogram.value()).value().count() == latency.count);
  for (const formats::Format format :
       report.probes.watch ? formats::watch_formats() : formats::report_formats())
    CHECK_FALSE(formats::render(report, format).empty());
}

// Every value under `slot`, inner ones first. Lists are cut to one item, to keep the count small.
void list_slots(codec::Slot slot, std::vector<codec::Slot>& all) {
  const codec::Shape& shape = *slot.shape;
  if (shape.kind == codec::Kind::object) {
    for (const codec::Field& field : codec::fields_of(slot)) list_slots(field.slot, all);
    return;
  }
  if (shape.size != nullptr && shape.size(slot.address) > 0) {
    if (shape.kind == codec::Kind::list && shape.resize != nullptr) shape.resize(slot.address, 1);
    list_slots(shape.item(slot.address, 0), all);
  }
  all.push_back(slot);
}

TEST_CASE("a report with any one value empty or zero is still shown, checked and compared") {
  Report whole = read_report(stored_file("report-v1.json"), "r");
  std::vector<codec::Slot> slots;
  list_slots(codec::slot_of(whole), slots);
  for (std::size_t at = 0, count = slots.size(); at < count; ++at) {
    Report report = whole;
    slots.clear();
    list_slots(codec::slot_of(report), slots);
    const auto [address, shape] = slots[at];
    if (shape->resize != nullptr) shape->resize(address, 0);
    if (shape->set_number != nullptr) shape->set_number(address, 0);
    if (shape->set_count != nullptr) shape->set_count(address, 0);
    const std::string text = formats::render(report, formats::Format::text);
    INFO(text);
    REQUIRE_FALSE((contains(text, "nan") || contains(text, "inf%") || contains(text, "inf ")));
    CHECK(advice::member_of(report, advice::default_policy(), "r").limits.size() == 6);
    CHECK_NOTHROW(advice::compare(whole, report));
  }
}

TEST_CASE("a policy of format version 1 is read whole") {
  const std::string stored = stored_file("policy-v1.json");
  CHECK(read_policy(stored, "policy-v1.json") == Policy{10ms, 250ms, 500, Verdict::unverified});
}

}  // namespace
}  // namespace walprobe::testing
