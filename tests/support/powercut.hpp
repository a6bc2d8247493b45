// The power-cut commands, as tests run them.
#pragma once

#include <thread>

#include "recovery/powercut.hpp"
#include "reports/json/json.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {

inline Arguments powercut_write(const Path& directory, const Arguments& options = {}) {
  Arguments arguments{"powercut", "write", directory, "--max-size", "16MB"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return walprobe_command(arguments);
}

inline void await_acks(const Running& writer, std::ptrdiff_t count) {
  const auto deadline = std::chrono::steady_clock::now() + 120s;
  const std::string line = "\nack " + std::to_string(count) + " ";
  while (!contains(writer.out_so_far(), line)) {
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error("too few commits: " + writer.err_so_far());
    std::this_thread::sleep_for(10ms);
  }
}

inline Finished powercut_verify(const Path& directory, std::string_view log,
                                const Arguments& options = {}) {
  Arguments arguments{"powercut", "verify", directory, "--acks", "-", "--format", "json"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return run_walprobe(arguments, log);
}

inline PowercutResult powercut_result(const Finished& verified) {
  return codec::read_json<PowercutResult>(verified.out, "the output, after: " + verified.err,
                                          "powercut");
}

}  // namespace walprobe::testing
