// A real server on a simulated disk, for `diagnose` to look at. `Cluster` starts no version 13,
// and takes no standby. WALPROBE_PG_BINDIR picks the version.
#pragma once

#include <list>

#include "reports/model/commands/diagnosis.hpp"
#include "tests/lab/cgroup.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {

class TroubledServer {
 public:
  struct Plan {
    std::uint64_t disk_bytes = 6 * kGiB;
    // Of the table `big`, at 1 kB each. The tables `hot` and `notes` are small.
    unsigned rows = 420'000;
    Arguments options;
    const TroubledServer* standby_of = nullptr;
  };
  explicit TroubledServer(const Plan& plan);

  Arguments client(const char* program, const Arguments& arguments) const;
  std::string sql(const std::string& statement) const;
  void set(const std::string& setting) const;
  Arguments pgbench(Arguments options) const;
  // These run until the server is destroyed.
  void begin(const Arguments& command, std::string_view input = {});
  void load(std::string_view script, Arguments options);

  void forget_files() const;
  void cache_files() const { sql("select count(repeat) from big"); }
  // Sessions that connect from now on share this much memory, with the files that they cache.
  void cap_memory(std::uint64_t bytes);

  // From afar, it has a /proc in which the server is not to be found.
  Arguments diagnose(const char* time, bool from_afar = false) const;
  std::string log() { return server_->errors(); }
  const std::string& directory() const { return data_; }

 private:
  std::optional<lab::MemoryCap> memory_;  // It outlives the server's processes.

 public:
  lab::Disk disk;
  TempDirectory scratch{"/dev/shm"};

 private:
  void create(const Plan& plan);
  void start(const Plan& plan);

  postgres::Installation installation_;
  std::string data_ = disk.path() / "data";
  std::optional<os::Process> server_;
  std::list<Running> clients_;
};

// Throws unless the command ended with 0.
Diagnosis diagnosis_from(const Finished& finished);

constexpr std::string_view kOneCommit = "insert into notes values (1);";
constexpr std::string_view kOneRead =
    "\\set n random(1, 420000)\nselect n from big where n = :n and repeat <> '';\n";

}  // namespace walprobe::testing
