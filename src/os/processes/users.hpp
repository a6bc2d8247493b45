// Lets root run a program as another user, since PostgreSQL refuses to run as root.
#pragma once

#include "os/files/posix_file.hpp"
#include "os/processes/process.hpp"

namespace walprobe::os {

bool is_root();
uid_t own_user();
// By name or number. Asks id(1), since a static binary cannot consult the name service itself.
std::optional<Identity> find_user(const std::string& name);
// The number of the user who owns it.
std::optional<uid_t> owner_of(const std::string& path);

// For a child between fork and exec. Sets errno and returns false on failure.
bool assume_identity(const Identity& user);
// Whether that user may enter a directory or execute a program, by that path.
bool can_reach(const Identity& user, const std::string& path);

// Root may lack these rights, as in a container without capabilities or with only one user.
bool can_act_as(const Identity& user);

// Lets the user's group pass through a directory of ours, but neither list nor change it.
void let_through(const PosixDirectory& directory, const Identity& user);
void hand_over(int descriptor, const std::string& path, const Identity& user);

}  // namespace walprobe::os
