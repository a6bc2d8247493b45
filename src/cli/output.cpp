#include "cli/output.hpp"

#include <algorithm>
#include <exception>

#include "os/files/listing.hpp"
#include "os/terminal/console.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/formats/exports/config.hpp"
#include "reports/json/anonymous.hpp"

namespace walprobe::cli {
namespace {

using formats::Format;

// Saving a snippet under one of these names would replace a whole configuration.
void protect_server_configuration(const std::string& path) {
  constexpr auto kWholeFiles = names("postgresql.conf", "postgresql.auto.conf",
                                     "postgresql.base.conf", "pg_hba.conf", "pg_ident.conf");
  const std::string file = path.substr(path.rfind('/') + 1);
  const bool patronis_own =
      (file == "patroni.yml" || file == "patroni.yaml") &&
      !os::read_if_readable(path).value_or("# walprobe").starts_with("# walprobe");
  if (patronis_own || std::ranges::count(kWholeFiles, file) > 0) {
    throw UsageError("--output: " + path + " would replace a server's own configuration",
                     "name a separate file, such as conf.d/90-walprobe.conf or wal.patroni.yaml");
  }
}

// Saving or piping settings can look like success while the server runs as before.
void say_what_is_left_to_do(const std::vector<std::string>& saved_confs, bool needs_wal_files) {
  for (const std::string& path : saved_confs)
    os::warn("saved " + path +
             "; the server reads it on a reload, if it is in an include_dir of postgresql.conf");
  if (needs_wal_files)
    os::warn(
        "min_wal_size helps only once the WAL files exist; to make them, run the statements in "
        "the comment after the settings");
}

// One output that fails must not cost the user the others, so the first error waits for the end.
class Attempts {
 public:
  void make(const std::function<void()>& write) {
    try {
      write();
    } catch (const formats::NothingToPrint& nothing) {
      withheld_ = nothing.what();
    } catch (const std::runtime_error& error) {
      if (failure_) os::warn(error.what());
      if (!failure_) failure_ = std::current_exception();
    }
  }

  // Throws the first error. False if a format had nothing to print.
  bool finish() const {
    if (withheld_) os::warn(*withheld_);
    if (failure_) std::rethrow_exception(failure_);
    return !withheld_;
  }

 private:
  std::exception_ptr failure_;
  std::optional<std::string> withheld_;
};

}  // namespace

void Output::declare(Parser& parser, std::vector<Format> offered) {
  offered_ = std::move(offered);
  std::vector<std::string> known;
  known.reserve(offered_.size());
  for (const Format format : offered_) known.push_back(name(format));
  parser.option("--format", "NAME", "Print as " + join(known, ", "),
                [this, known](const std::string& value) {
                  if (std::ranges::count(known, value) == 0) {
                    throw UsageError("--format: '" + value + "' is not a format of this command",
                                     suggest(value, {known.begin(), known.end()}));
                  }
                  format_ = parse_name<Format>(value, "--format");
                  format_given_ = true;
                });
  parser.option(
      "-o,--output", "FILE",
      "Also save to FILE, in the format that its extension implies; repeatable",
      [this](const std::string& path) { paths_.push_back(path); }, Count::many);
  parser.flag("--no-color", "Print no colour, even on a terminal", [this] { colour_ = false; });
}

void Output::declare_anonymous(Parser& parser) {
  parser.flag("--anonymous",
              "Leave out host names, paths, serial numbers, and other programs' names and pids",
              [this] { anonymous_ = true; });
}

std::string Output::render_report(Report report, Format format, formats::Style style) const {
  if (!report.check && format == Format::junit)
    report.check = advice::check(report, advice::default_policy());
  if (anonymous_) anonymize(report);
  return formats::render(report, format, style);
}

Format Output::format_of_file(const std::string& path) const {
  const std::string file = "." + lower_case(path.substr(path.rfind('/') + 1));
  std::vector<std::string_view> usual;
  for (const Format format : offered_) {
    const auto extensions = formats::extensions_of(format);
    if (std::ranges::any_of(extensions, [&](std::string_view end) { return file.ends_with(end); }))
      return format;
    usual.push_back(extensions.front());
  }
  // Both YAML formats share the plain extension, and /dev/fd/3 has none.
  const bool yaml = file.ends_with(".yaml") || file.ends_with(".yml");
  const bool yaml_chosen = format_ == Format::patroni || format_ == Format::cnpg;
  if (yaml ? yaml_chosen : format_given_ && file.rfind('.') == 0) return format_;
  throw UsageError("--output: cannot tell a format from the name '" + path + "'",
                   "end the name with one of " + join(usual, ", "));
}

void Output::prepare(const std::vector<std::string>& inputs) {
  for (const std::string& path : paths_) {
    const Format format = format_of_file(path);
    protect_server_configuration(path);
    if (std::ranges::any_of(inputs,
                            [&](const std::string& input) { return os::same_file(input, path); })) {
      throw UsageError("--output: " + path + " is also an input, and would be lost",
                       "name another file");
    }
    destinations_.push_back({format, os::OutputFile(path)});
  }
}

bool Output::deliver(const Render& render) const {
  Attempts attempts;
  bool needs_wal_files = false;
  const auto text_in = [&](Format format, formats::Style style) {
    std::string text = render(format, style);
    needs_wal_files |= formats::is_config(format) && formats::needs_wal_files(text);
    return text;
  };
  std::vector<std::string> saved_confs;
  for (std::size_t at = 0; at < destinations_.size(); ++at) {
    const Destination& to = destinations_[at];
    attempts.make([&] {
      to.file.replace(text_in(to.format, {}));
      if (to.format == Format::conf && !format_given_) saved_confs.push_back(paths_[at]);
    });
  }
  attempts.make([&] {
    os::print(text_in(format_, {.colour = colour_ && os::allows_colour(os::Stream::out)}));
  });
  say_what_is_left_to_do(saved_confs, needs_wal_files);
  return attempts.finish();
}

bool Output::makes_config() const {
  return formats::is_config(format_) ||
         std::ranges::any_of(destinations_, formats::is_config, &Destination::format);
}

void Output::warn_of(const std::vector<std::string>& problems) const {
  if (!makes_config()) return;
  for (const std::string& problem : problems) os::warn(problem);
}

bool Output::deliver(const Report& report) const {
  warn_of(formats::problems_of(report));
  return deliver(
      [&](Format format, formats::Style style) { return render_report(report, format, style); });
}

bool Output::deliver(Diagnosis diagnosis) const {
  if (anonymous_) anonymize(diagnosis);
  return deliver([&](Format format, formats::Style style) {
    return formats::render(diagnosis, format, style);
  });
}

std::uint64_t Output::save_so_far(const Report& report) const {
  std::uint64_t bytes = 0;
  std::exception_ptr failure;
  for (const Destination& to : destinations_) {
    if (to.file.is_stream()) continue;
    const std::string text = render_report(report, to.format, {});
    bytes += text.size();
    try {
      to.file.replace(text);
    } catch (const IoError&) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return bytes;
}

}  // namespace walprobe::cli
