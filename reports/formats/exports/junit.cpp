#include "reports/formats/exports/exports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "reports/formats/documents/result_documents.hpp"

namespace walprobe::formats {
namespace {

struct TestCase {
  std::string name;
  LimitStatus status;
  std::string message;
};

struct TestSuite {
  std::string host;
  std::vector<TestCase> cases;
};

// GitLab drops a case whose class and name it has seen.
class UniqueNames {
 public:
  std::string operator()(const std::string& wanted) {
    const std::size_t uses = ++uses_[wanted];
    return markup_text(uses == 1 ? wanted : fmt::format("{} ({})", wanted, uses));
  }

 private:
  std::map<std::string, std::size_t> uses_;
};

std::string tallies(const std::vector<TestCase>& cases) {
  return fmt::format(R"(tests="{}" failures="{}" errors="{}")", cases.size(),
                     std::ranges::count(cases, LimitStatus::missed, &TestCase::status),
                     std::ranges::count(cases, LimitStatus::unproven, &TestCase::status));
}

std::string junit_text(const std::vector<TestSuite>& suites) {
  std::string body;
  std::vector<TestCase> all;
  UniqueNames hosts;
  for (const TestSuite& suite : suites) {
    const std::string host = hosts(suite.host.empty() ? "unknown" : suite.host);
    body += fmt::format("  <testsuite name=\"{}\" {}>\n", host, tallies(suite.cases));
    UniqueNames case_names;
    for (const TestCase& test : suite.cases) {
      constexpr std::array kOutcomes{"<system-out>{0}</system-out>",
                                     R"(<failure message="{0}">{0}</failure>)",
                                     R"(<error message="{0}">{0}</error>)"};
      body +=
          fmt::format("    <testcase classname=\"walprobe.{}\" name=\"{}\">{}</testcase>\n", host,
                      case_names(test.name),
                      fmt::format(fmt::runtime(kOutcomes.at(static_cast<std::size_t>(test.status))),
                                  markup_text(test.message)));
      all.push_back({.status = test.status});
    }
    body += "  </testsuite>\n";
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"walprobe\" "
      "{}>\n{}</testsuites>\n",
      tallies(all), body);
}

TestSuite suite_of(const std::string& host, const std::vector<LimitResult>& limits) {
  TestSuite suite{host};
  for (const LimitResult& limit : limits)
    suite.cases.push_back({limit.name, limit.status, describe(limit)});
  return suite;
}

}  // namespace

std::string junit_of(const Check& check) {
  return junit_text({suite_of(check.host, check.limits)});
}

std::string junit_of(const Comparison& comparison) {
  TestSuite suite{comparison.host};
  for (const FigureChange& figure : comparison.figures) {
    suite.cases.push_back(
        {figure.probe + ": " + figure.name,
         figure.shift == Shift::regression ? LimitStatus::missed : LimitStatus::met,
         describe(figure) + ": " + name(figure.shift)});
  }
  for (const Finding& finding : comparison.findings) {
    suite.cases.push_back(
        {finding.code,
         finding.severity == Severity::critical ? LimitStatus::missed : LimitStatus::met,
         finding.message});
  }
  return junit_text({suite});
}

std::string junit_of(const Fleet& fleet) {
  std::vector<TestSuite> suites;
  suites.reserve(fleet.unread.size() + fleet.hosts.size());
  for (const UnreadFile& unread : fleet.unread)
    suites.push_back({unread.file, {{"readable", LimitStatus::unproven, unread.error}}});
  for (const Member& member : fleet.hosts) suites.push_back(suite_of(member.host, member.limits));
  return junit_text(suites);
}

}  // namespace walprobe::formats
