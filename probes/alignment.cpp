// Is O_DIRECT honoured, and at which memory and offset alignment?
#include "probes/direct_io.hpp"
#include "probes/probe.hpp"
#include "wal/segment.hpp"

namespace walprobe::probes {

AlignmentResult probe_alignment(const Context& context) {
  const std::string name = "alignment";
  wal::create_segment(context.workspace.files(), name, 2 * kCoarsestAlignment, wal::Fill::noise);
  return try_direct_io(context.workspace.files(), name, context.so_far.target);
}

}  // namespace walprobe::probes
