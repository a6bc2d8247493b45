// How much of the machine's CPU time went to others while we measured.
#pragma once

#include <optional>

namespace walprobe::os {

class CpuWatch {
 public:
  CpuWatch();

  // Since construction: the share that other programs ran for or that the hypervisor took away.
  // Time in the kernel is left out, since much of it is our own I/O. Null where /proc is hidden.
  std::optional<double> share_of_others() const;

 private:
  struct Ticks {
    double all = 0;
    double of_others = 0;
  };

  static std::optional<Ticks> read_ticks();

  std::optional<Ticks> start_;
};

}  // namespace walprobe::os
