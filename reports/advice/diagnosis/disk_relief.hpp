// Who loads a running server's disk, and what would relieve it.
#pragma once

#include "reports/advice/diagnosis/server_seen.hpp"

namespace walprobe::advice {

bool has_device_in(const ServerSeen& seen, DeviceState state);
// The first that was slow, overloaded or at its cap for long. Null if none was, or none is seen.
const ServerDevice* strained_device(const ServerSeen& seen);

std::optional<Flood> flood_in(const ServerSeen& seen);
// The step that deals with a flood or a slow device, whatever the waits are. Null if there is
// neither.
std::optional<std::string> relief_for_disk(const ServerSeen& seen,
                                           const std::optional<Flood>& flood);

}  // namespace walprobe::advice
