// --format, --output, --no-color and --anonymous, for every command that prints a result.
#pragma once

#include "cli/parser.hpp"
#include "os/files/user_files.hpp"
#include "reports/formats/render.hpp"

namespace walprobe::cli {

class Output {
 public:
  using Render = std::function<std::string(formats::Format, formats::Style)>;

  // The parser keeps a reference to this object, so it must not move. `offered` starts with text.
  void declare(Parser& parser, std::vector<formats::Format> offered = {formats::Format::text,
                                                                       formats::Format::json});
  // Offers --anonymous, which the `deliver` of a report or a diagnosis obeys. For any other
  // result, the command must ask `is_anonymous`.
  void declare_anonymous(Parser& parser);
  bool is_anonymous() const { return anonymous_; }
  // What to print unless --format is given.
  void prefer(formats::Format format) {
    if (!format_given_) format_ = format;
  }
  // Call before any work: throws a UsageError for a file that could not be saved later, or that is
  // one of the command's `inputs`.
  void prepare(const std::vector<std::string>& inputs = {});
  // Saves every file, then prints. One that fails does not stop the others: the first error is
  // thrown at the end. False if a format had nothing to print, which calls for Exit::negative.
  [[nodiscard]] bool deliver(const Render& render) const;

  // JUnit can show only a check, so without one the report is checked against the default policy.
  [[nodiscard]] bool deliver(const Report& report) const;
  [[nodiscard]] bool deliver(Diagnosis diagnosis) const;

  // Replaces the files with a report that is not final, and returns the bytes written. Pipes and
  // terminals get nothing. One that fails does not stop the others: the last error is thrown.
  std::uint64_t save_so_far(const Report& report) const;
  // Whether a configuration is to be printed or saved.
  bool makes_config() const;
  // If so, prints the problems on standard error.
  void warn_of(const std::vector<std::string>& problems) const;
  bool has_files() const { return !destinations_.empty(); }

  // The format of standard output.
  formats::Format format() const { return format_; }

 private:
  struct Destination {
    formats::Format format;
    os::OutputFile file;
  };

  formats::Format format_of_file(const std::string& path) const;
  std::string render_report(Report report, formats::Format format, formats::Style style) const;

  std::vector<formats::Format> offered_;
  formats::Format format_ = formats::Format::text;
  bool format_given_ = false;
  bool colour_ = true;
  bool anonymous_ = false;
  std::vector<std::string> paths_;
  std::vector<Destination> destinations_;
};

}  // namespace walprobe::cli
