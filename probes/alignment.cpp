// Is O_DIRECT honoured, and at which memory and offset alignment?
#include "probes/direct_io.hpp"
#include "probes/probe.hpp"
#include "wal/segment.hpp"

namespace walprobe::probes {

AlignmentResult measure(const Context& context, Ask<AlignmentResult>) {
  const std::string name = "alignment";
  wal::create_segment(context.workspace.wal, name, 2 * kCoarsestAlignment, wal::Fill::noise);
  return try_direct_io(context.workspace.wal, name, context.so_far.target, context.system);
}

}  // namespace walprobe::probes
