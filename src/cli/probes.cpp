#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "probes/probe.hpp"
#include "reports/formats/document.hpp"
#include "reports/model/json.hpp"

namespace walprobe::cli {
namespace {

struct ListedProbe {
  std::string name;
  bool by_default = false;
  Seconds time{};
  std::string question;

  void fields(auto& field) {
    field("name", name);
    field("default", by_default);
    field("time_seconds", time);
    field("question", question);
  }
};

struct ProbeList {
  std::string kind = "probes";
  unsigned schema_version = kSchemaVersion;
  std::vector<ListedProbe> probes;

  void fields(auto& field) {
    field("kind", kind);
    field("schema_version", schema_version);
    field("probes", probes);
  }
};

std::string describe_probes(formats::Format format, formats::Style style) {
  using formats::Align;
  ProbeList list;
  formats::Table table{
      {{"probe", Align::left}, {"default", Align::left}, {"time"}, {"asks", Align::left}}};
  for (const probes::Probe& probe : probes::all_probes()) {
    const ListedProbe& listed = list.probes.emplace_back(
        ListedProbe{std::string(probe.name), probe.selection == probes::Selection::by_default,
                    probe.time, std::string(probe.question)});
    table.rows.push_back({listed.name, listed.by_default ? "yes" : "", format_duration(listed.time),
                          listed.question});
  }
  if (format == formats::Format::json) return codec::write_json(list);
  return formats::draw(
      {.title = "Choose with `walprobe run DIR --probe LIST`; `default` and `all` are names too.",
       .sections = {{"Probes", {table}}}},
      format, style);
}

}  // namespace

Action define_probes(Parser& parser) {
  const auto output = std::make_shared<Output>();
  output->declare(parser);
  parser.examples("  walprobe probes --format json");
  return [output] {
    output->prepare();
    return output->deliver(describe_probes) ? Exit::ok : Exit::negative;
  };
}

}  // namespace walprobe::cli
