// Every `sh` block in the README and the manual runs for an ordinary user, and every link between
// the pages leads somewhere.
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

std::vector<Path> manual_pages() {
  std::vector<Path> pages{source_directory() / "README.md"};
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(source_directory() / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  return pages;
}

std::vector<std::string> all_between(const std::string& text, std::string_view open,
                                     std::string_view close) {
  std::vector<std::string> found;
  for (std::size_t at = text.find(open); at != std::string::npos; at = text.find(open, at)) {
    at += open.size();
    found.push_back(text.substr(at, text.find(close, at) - at));
  }
  return found;
}

// A `walprobe` that cuts each run short, and takes "no" (exit 1) for an answer. A limit on a p99
// needs ten seconds, so such a run is only planned.
constexpr std::string_view kPreamble = R"(set -eo pipefail
((EUID != 0))
mkdir wal data reports
for name in report old new reports/db1 reports/db2; do cp "$SAMPLE" $name.json; done
walprobe() {
  local status=0 brief=()
  if [[ $1 == run ]]; then brief=(--time 500ms --max-size 200MB); fi
  if [[ $1 == run && $* =~ --max-p99|--policy ]]; then brief+=(--dry-run); brief[1]=10s; fi
  "$BINARY" "${@//\/srv\/pg/$PWD}" "${brief[@]}" || status=$?
  ((status <= 1))
}
)";

TEST_CASE("the manual's commands run", "[docs][unsanitized][untimed]") {
  const TempDirectory sample;
  const std::string binary = public_copy_of_walprobe(sample);
  write_file(sample / "report.json", run_on(sample.path(), {"--time", "1s"}).out);
  std::filesystem::permissions(sample / "report.json", std::filesystem::perms(0644));
  std::size_t blocks = 0;
  for (const Path& page : manual_pages()) {
    for (const std::string& block : all_between(read_file(page), "```sh\n", "```")) {
      const TempDirectory here;
      std::filesystem::permissions(here.path(), std::filesystem::perms::all);
      const Finished run = run_program(
          as_ordinary_user({"env", "BINARY=" + binary, "SAMPLE=" + sample / "report.json", "bash",
                            "-c", std::string(kPreamble) + block}),
          "", here.path());
      CAPTURE(page, block, run.err);
      CHECK(run.status == 0);
      ++blocks;
    }
  }
  CHECK(blocks >= 10);
}

TEST_CASE("the manual's links lead to files", "[docs][untimed]") {
  for (const Path& page : manual_pages()) {
    for (const std::string& link : all_between(read_file(page), "](", ")")) {
      CAPTURE(page, link);
      CHECK((link.starts_with("http") ||
             std::filesystem::exists(page.parent_path() / link.substr(0, link.find('#')))));
    }
  }
}

}  // namespace
}  // namespace walprobe::testing
