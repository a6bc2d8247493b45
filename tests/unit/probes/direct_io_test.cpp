// The trial writes, on files with rules that no disk in the lab has.
#include "probes/direct_io.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/verdicts.hpp"

namespace walprobe::test {
namespace {

struct DirectRules {
  std::uint64_t memory_bytes = 512;
  std::uint64_t offset_bytes = 512;
  int open_error = 0;
  int write_error = 0;
};

class FussyFile final : public os::File {
 public:
  explicit FussyFile(DirectRules rules) : rules_(rules) {}

  void write_at(std::uint64_t offset, Bytes bytes) override {
    if (rules_.write_error != 0) throw IoError(rules_.write_error, "pwrite", path_);
    if (reinterpret_cast<std::uintptr_t>(bytes.data()) % rules_.memory_bytes != 0 ||
        (offset | bytes.size()) % rules_.offset_bytes != 0) {
      throw IoError(EINVAL, "pwrite", path_);
    }
  }
  const std::string& path() const override { return path_; }
  std::uint64_t size() override { return 0; }
  std::size_t read_at(std::uint64_t, MutableBytes) override { return 0; }
  void write_gathered(std::uint64_t, std::span<const Bytes>) override {}
  void sync_data() override {}
  void sync() override {}
  void start_writeback(std::uint64_t, std::uint64_t) override {}
  void drop_cache() override {}

 private:
  DirectRules rules_;
  std::string path_ = "fussy";
};

class FussyDirectory final : public os::Directory {
 public:
  explicit FussyDirectory(DirectRules rules) : rules_(rules) {}

  std::unique_ptr<os::File> open(const std::string& name, os::OpenMode) override {
    if (rules_.open_error != 0) throw IoError(rules_.open_error, "open", name);
    return std::make_unique<FussyFile>(rules_);
  }
  const std::string& path() const override { return path_; }
  std::vector<std::string> list() override { return {}; }
  void rename(const std::string&, const std::string&) override {}
  void remove(const std::string&) override {}
  void sync() override {}

 private:
  DirectRules rules_;
  std::string path_ = "fussy";
};

Report alignment_under(DirectRules rules) {
  FussyDirectory directory(rules);
  Report report{.probes = {.alignment = probes::try_direct_io(directory, "file", {}, {})}};
  advice::judge_report(report);
  return report;
}

TEST_CASE("memory and offset alignment are found apart", "[alignment]") {
  const auto [memory, offset] = GENERATE(
      table<std::uint64_t, std::uint64_t>({{4, 512}, {512, 4096}, {4096, 512}, {512, 16384}}));
  const Report report = alignment_under({memory, offset});
  CHECK(report.probes.alignment->direct_io == DirectIo::supported);
  CHECK(report.probes.alignment->memory_bytes == memory);
  CHECK(report.probes.alignment->offset_bytes == offset);
  CHECK(found(report, "direct_io_coarse") == (offset > kPageBytes));
}

TEST_CASE("a refused O_DIRECT is a finding, and an I/O error is not", "[alignment]") {
  for (const DirectRules rules : {DirectRules{.open_error = EINVAL}, {.write_error = EINVAL}}) {
    const Report report = alignment_under(rules);
    CHECK(report.probes.alignment->direct_io == DirectIo::unsupported);
    CHECK(found(report, "direct_io_refused"));
  }
  CHECK_THROWS_AS(alignment_under({.write_error = EIO}), IoError);
}

}  // namespace
}  // namespace walprobe::test
