// What any document may advise or warn of.
#pragma once

#include <optional>
#include <string>

#include "base/names.hpp"

namespace walprobe {

// What it takes for a running server to use an advised value.
enum class Activation { nothing, reload, restart };
constexpr auto names_of(Activation) { return names("nothing", "reload", "restart"); }

struct AdvisedSetting {
  std::string name;
  std::string value;
  std::string reason;
  // With --settings-from.
  std::optional<std::string> current;
  std::optional<Activation> needs;
  std::optional<std::string> brief;  // In place of a reason that is too long for one line.
  std::optional<bool> kept;          // True if it only confirms the value that the server has.
};

enum class Severity { info, warning, critical };
constexpr auto names_of(Severity) { return names("info", "warning", "critical"); }
constexpr Severity if_unknown(Severity) { return Severity::critical; }

struct Finding {
  std::string code;
  Severity severity = Severity::info;
  std::string message;
  std::string hint;

  // power_cut_advised is a warning, but it applies to nearly every disk, so it counts as a note.
  bool is_problem() const { return severity != Severity::info && code != "power_cut_advised"; }
};

}  // namespace walprobe
