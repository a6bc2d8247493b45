// The three ways in which a command ends early. `main` maps each to its exit code.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

namespace walprobe {

// Bad usage or bad input: exit 2.
class UsageError : public std::runtime_error {
 public:
  UsageError(const std::string& cause, const std::string& cure)
      : std::runtime_error(cause + "; " + cure) {}
};

// The request was fine but could not be carried out: exit 3.
class MeasureError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One probe cannot do its work within the run's time, space or bytes. The others may still run.
class OverBudget : public MeasureError {
 public:
  OverBudget(const std::string& cause, const std::string& cure)
      : MeasureError(cause + "; " + cure) {}
};

class IoError : public MeasureError {
 public:
  IoError(int code, const std::string& call, const std::string& path);
  int code() const { return code_; }

 private:
  int code_;
};

// A signal asked us to stop: exit 128 + signal.
class Interrupted : public std::runtime_error {
 public:
  explicit Interrupted(int signal)
      : std::runtime_error("interrupted by signal " + std::to_string(signal)), signal_(signal) {}
  int signal() const { return signal_; }

 private:
  int signal_;
};

// The system's words for an errno value.
std::string error_text(int code);

// What to do about an error that comes from a limit on this process, and not from the disk.
std::optional<std::string> cure_for_limit(const std::exception& error);

std::string describe_error(const std::exception& error);

}  // namespace walprobe
