#include "reports/advice/rules.hpp"

namespace walprobe::advice {

Durability judge_durability(const Report& report) {
  if (report.target.filesystem.type == "tmpfs") return {Verdict::unsafe, {"the files are in RAM"}};
  return {Verdict::unverified, {"nothing measured shows that syncs reach stable storage"}};
}

}  // namespace walprobe::advice
