// A thin wrapper around CLI11. Only parser.cpp includes CLI11, because it is slow to compile.
#pragma once

#include <functional>
#include <span>
#include <string>

namespace CLI {
class App;
}

namespace walprobe::cli {

// The contract with scripts. A signal gives 128 plus its number.
enum class Exit { ok = 0, negative = 1, usage = 2, could_not_measure = 3 };

// Called once the command line is parsed. It must own, or share, what the setters write to.
using Action = std::function<Exit()>;
// May throw UsageError.
using Setter = std::function<void(const std::string&)>;

class Parser;

struct Command {
  std::string name;
  std::string summary;
  // Declares the arguments. A command that only groups others returns no action.
  Action (*define)(Parser& parser);
  // --help lists the command under this heading: the question that it answers.
  std::string heading = "Commands:";
};

// `many`: the option may be repeated. `list`: each time, it may also take several values.
enum class Count { one, many, list };

struct Given {
  const char* flag;
  const std::string& text;
};

// A row of a command's table of options.
template <class Request>
struct Option {
  const char* flags;  // As in "-o,--output".
  const char* value;  // The value's name in --help. Null if the option takes none.
  const char* help;
  void (*set)(Request& request, Given given);  // May throw UsageError.
  Count count = Count::one;
};

class Parser {
 public:
  Parser(CLI::App& app, Action& chosen) : app_(app), chosen_(chosen) {}

  // Declares a required positional argument.
  void argument(const std::string& name, const std::string& help, Setter set,
                Count count = Count::one);
  // `flags` as in "-o,--output". With Count::many it may be repeated, and `set` sees each value.
  void option(const std::string& flags, const std::string& value_name, const std::string& help,
              Setter set, Count count = Count::one);
  void flag(const std::string& flags, const std::string& help, std::function<void()> set);
  // `request` must outlive the parser.
  template <class Request>
  void options(const auto& table, Request& request) {
    for (const Option<Request>& row : table) {
      const auto set = [&row, &request](const std::string& text) {
        row.set(request, {row.flags, text});
      };
      if (row.value != nullptr) option(row.flags, row.value, row.help, set, row.count);
      if (row.value == nullptr) flag(row.flags, row.help, [set] { set(""); });
    }
  }
  // Printed at the end of --help.
  void examples(const std::string& text);
  void subcommand(const Command& command);

 private:
  CLI::App& app_;
  Action& chosen_;
};

// Parses and runs. Throws UsageError.
Exit dispatch(std::span<const Command> commands, int argc, const char* const* argv);

}  // namespace walprobe::cli
