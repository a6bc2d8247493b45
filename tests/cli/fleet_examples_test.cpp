#include <fmt/core.h>

#include "tests/cli/saved_reports.hpp"

namespace walprobe::testing {
namespace {

Path example_file(const std::string& name) { return source_directory() / "docs/examples" / name; }

TEST_CASE("the playbook measures several hosts, and fails for an unsafe one",
          "[untimed][thorough]") {
  if (!consumer_works({"LC_ALL=C.UTF-8", "ansible-playbook", "--version"})) return;
  const SavedReports saved;
  const TempDirectory first;
  const TempDirectory second;
  const TempDirectory in_memory("/dev/shm");
  write_file(
      saved / "inventory",
      fmt::format(
          "db1 wal_dir={}\ndb2 wal_dir={}\ndb3 wal_dir={}\n[all:vars]\nansible_connection=local\n"
          "ansible_python_interpreter={}\n",
          first / "", second / "", in_memory / "", kPython));
  const std::string variables = fmt::format(
      R"({{"walprobe_binary": "{}", "walprobe_reports": "{}", "walprobe_options": ["--probe", "methods", "--time", "1s"]}})",
      built_program(), saved / "reports");
  const Finished finished = run_program(
      {"env", "LC_ALL=C.UTF-8", "ANSIBLE_HOME=" + saved / "ansible",
       "ANSIBLE_REMOTE_TMP=" + saved / "remote", "ANSIBLE_PIPELINING=1", "ansible-playbook", "-i",
       saved / "inventory", "-e", variables, example_file("ansible-playbook.yml")});
  INFO(finished.out << finished.err);
  CHECK(finished.status != 0);
  CHECK(contains(finished.out, "2 passed, 1 failed, 0 unreadable"));
  const std::string sheet = read_file(saved / "reports/fleet.csv");
  CHECK(contains(split(sheet, '\n').at(1), "db3.json,false,unsafe"));
  CHECK((first.empty() && second.empty() && in_memory.empty()));
}

TEST_CASE("the Kubernetes and CI examples parse, and walprobe accepts their commands",
          "[untimed]") {
  if (!consumer_works({kPython, "-c", "import yaml"})) return;
  const char* script = R"(
import sys, yaml
job, github, gitlab = [part for path in sys.argv[1:] for part in yaml.safe_load_all(open(path))]
pod = job['spec']['template']['spec']
assert pod['volumes'][0]['name'] == pod['containers'][0]['volumeMounts'][0]['name']
print(*pod['containers'][0]['command'])
print(github['jobs']['qualify']['steps'][1]['run'].strip())
print(gitlab['qualify-wal-disk']['script'][0].strip(), end=''))";
  const std::string commands =
      checked_output({kPython, "-c", script, example_file("kubernetes-job.yml"),
                      example_file("github-actions.yml"), example_file("gitlab-ci.yml")});
  const SavedReports saved;
  std::filesystem::copy(example_file("policy.json"), saved.path());
  for (const std::string_view command : split(commands, '\n')) {
    const auto parts = words(command);
    Arguments arguments{"run", ".", "--dry-run"};
    arguments.insert(arguments.end(), parts.begin() + 3, parts.end());
    INFO(command);
    CHECK(saved.run(arguments).status == 0);
  }
}

}  // namespace
}  // namespace walprobe::testing
