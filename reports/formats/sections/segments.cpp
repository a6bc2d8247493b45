#include "reports/formats/drawing/section.hpp"

namespace walprobe::formats {

Section section_of(const SegmentsResult& result, const Report& /*report*/) {
  Section section{"segments: commits at full speed through whole WAL segments"};
  add_sweep_table(result.sweeps, section);
  return section;
}

}  // namespace walprobe::formats
