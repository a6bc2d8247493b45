// One file that needs nothing else: no script, no font and no request.
#include <fmt/core.h>

#include "reports/formats/drawing/document.hpp"

namespace walprobe::formats {
namespace {

constexpr std::string_view kHtmlHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body{font:15px/1.5 system-ui,sans-serif;color:#1c2530;background:#fff;max-width:64rem;margin:0 auto;padding:1.25rem 1rem}
h1,h2,p,dd,li{overflow-wrap:anywhere}
h1{font-size:1.6rem;margin:0}
h2{font-size:1.1rem;margin:2rem 0 .6rem;padding-bottom:.25rem;border-bottom:1px solid #d5dbe1;break-after:avoid}
p{margin:.4rem 0}
small,dt,footer,header p,section>p{color:#4d5966}
dl{display:grid;grid-template-columns:repeat(auto-fit,minmax(14rem,1fr));gap:.75rem;margin:1rem 0}
dl>div,li{background:#f4f6f8;border-left:5px solid #66727f;padding:.55rem .8rem;break-inside:avoid}
dt{font-size:.85rem}dd{margin:0}dd b{display:block;font-size:1.3rem}dd b.long{font-size:.85rem;line-height:1.7}small{line-height:1.3}dd small{display:block}
dt i{float:right;font:600 .75rem/1.7 system-ui,sans-serif;margin-left:.5rem}
dl>.good{border-color:#00785a;background:#e9f6f1}dl>.warning,li.warning{border-color:#e69f00;background:#fdf7e8}
dl>.bad,li.bad{border-color:#c43c00;background:#fdeee7}
ul{list-style:none;padding:0;margin:0}li{margin:.5rem 0}
summary{cursor:pointer;font-weight:600;padding:.4rem 0;border-top:1px solid #d5dbe1;overflow-wrap:anywhere}details>p{color:#4d5966}
.scroll{overflow-x:auto;margin:.6rem 0}
table{border-collapse:collapse;width:100%;font-size:.9rem;font-variant-numeric:tabular-nums}
th,td{padding:.25rem .6rem;text-align:left;vertical-align:top;border-bottom:1px solid #e6eaee}
th{color:#4d5966;border-color:#aab4be}.r{text-align:right;white-space:nowrap}td:first-child{min-width:8em}tr{break-inside:avoid}
.charts{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(19rem,100%),1fr));gap:.5rem 1.25rem}
.charts:has(figure:nth-child(4):last-child){grid-template-columns:repeat(auto-fill,minmax(min(24rem,100%),1fr))}
figure{margin:0;break-inside:avoid}figcaption{font-weight:600;font-size:.9rem}
svg{width:100%;max-width:28rem;height:auto;font-size:11px;overflow:visible}svg text{fill:#1c2530}
.verdict{font-size:1.35rem;font-weight:600;line-height:1.3;margin:1rem 0;padding:.7rem .9rem;background:#f4f6f8;border-left:6px solid #66727f}.verdict small{display:block;font-size:.85rem}
.verdict.second{font-size:1rem}.verdict.good{border-color:#00785a;background:#e9f6f1}.verdict.warning{border-color:#e69f00;background:#fdf7e8}.verdict.bad{border-color:#c43c00;background:#fdeee7}
.proof svg{max-width:38rem}.facts th{width:1%;white-space:nowrap;border-color:#e6eaee}.facts td{overflow-wrap:anywhere}
footer{margin-top:2rem;font-size:.85rem}
@media (max-width:30rem){.verdict{font-size:1.1rem}h1{font-size:1.1rem}h2{margin-top:1rem}body{line-height:1.3}dl{gap:.3rem}dl>div{padding:.3rem .6rem}dd b{font-size:1rem}table{font-size:.75rem}th,td{padding:.2rem .3rem}}
@media print{body{font-size:11px;padding:0;print-color-adjust:exact}.scroll{overflow:visible}
details::details-content{content-visibility:visible}
table{font-size:10px}.charts{grid-template-columns:repeat(3,1fr)}svg{max-width:20rem}.proof svg{max-width:26rem}
.charts:has(figure:nth-child(4):last-child){grid-template-columns:1fr 1fr}dl{grid-template-columns:1fr 1fr}}
</style>
)";

const char* tone_class(Tone tone) {
  constexpr std::array kClasses{"plain", "good", "warning", "bad"};
  return kClasses.at(static_cast<std::size_t>(tone));
}

// A word backs up each colour, for black-and-white print and colour-blind readers.
const char* tone_word(Tone tone) {
  constexpr std::array kWords{"", "good", "caution", "bad"};
  return kWords.at(static_cast<std::size_t>(tone));
}

std::string html_answer(const std::vector<Headline>& answer) {
  constexpr std::size_t kLongValue = 20;
  std::string out = "<dl>\n";
  for (const Headline& line : answer) {
    const bool is_long = line.value.size() > kLongValue;
    out += fmt::format(
        "<div class=\"{}\"><dt>{}<i>{}</i></dt><dd><b{}>{}</b><small>{}</small></dd></div>\n",
        tone_class(line.tone), markup_text(line.label), tone_word(line.tone),
        is_long ? " class=\"long\"" : "", markup_text(line.value), markup_text(line.note));
  }
  return out + "</dl>\n";
}

std::string html_table(const Table& table) {
  if (table.rows.empty()) return "";
  const auto element = [&](const char* tag, std::size_t column, const std::string& text) {
    return fmt::format("<{0}{1}>{2}</{0}>", tag,
                       table.columns[column].align == Align::right ? " class=\"r\"" : "",
                       markup_text(text));
  };
  std::string out = "<div class=\"scroll\"><table><thead><tr>";
  for (std::size_t at = 0; at < table.columns.size(); ++at)
    out += element("th", at, table.columns[at].heading);
  out += "</tr></thead><tbody>\n";
  for (const auto& row : table.rows) {
    out += "<tr>";
    for (std::size_t at = 0; at < std::min(row.size(), table.columns.size()); ++at)
      out += element("td", at, row[at]);
    out += "</tr>\n";
  }
  return out + "</tbody></table></div>\n";
}

// Hints quote commands in backticks.
std::string html_hint(const std::string& hint) {
  const auto parts = split(hint, '`');
  if (parts.size() % 2 == 0) return markup_text(hint);
  std::string out;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    out += at % 2 == 0 ? markup_text(parts[at]) : "<code>" + markup_text(parts[at]) + "</code>";
  }
  return out;
}

std::string html_findings(const std::vector<Finding>& findings, bool problems) {
  std::string items;
  for (const Finding& finding : findings) {
    if (finding.is_problem() != problems) continue;
    items += fmt::format("<li class=\"{}\"><b>{}:</b> {} <small>[{}]</small>",
                         tone_class(problems ? tone_of(finding.severity) : Tone::plain),
                         problems ? name(finding.severity) : "note", markup_text(finding.message),
                         markup_text(finding.code));
    items += finding.hint.empty()
                 ? "</li>\n"
                 : "<br><small><b>Next:</b> " + html_hint(finding.hint) + "</small></li>\n";
  }
  if (items.empty()) return "";
  return fmt::format("<section><h2>{}</h2><ul>\n{}</ul></section>\n",
                     problems ? "Problems" : "Notes", items);
}

std::string html_banner(const Headline& verdict, const char* rank) {
  return fmt::format("<p class=\"verdict {}{}\"><small>{}</small>{}</p>\n",
                     tone_class(verdict.tone), rank, markup_text(verdict.label),
                     markup_text(verdict.sentence()));
}

// The verdict, the charts that prove it, what to do, and then the other facts.
std::string html_opening(const Document& document) {
  std::string out = html_banner(*document.verdict, "");
  if (document.second_verdict) out += html_banner(*document.second_verdict, " second");
  out += "<div class=\"proof\">" + document.proof + "</div>\n";
  std::string steps;
  for (const std::string& step : document.next) steps += "<li>" + html_hint(step) + "</li>\n";
  if (!steps.empty()) out += "<section><h2>What to do</h2><ul>\n" + steps + "</ul></section>\n";
  out += html_findings(document.findings, true);
  std::string facts;
  for (const Headline& line : document.answer)
    facts += fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", markup_text(line.label),
                         markup_text(line.sentence()));
  if (facts.empty()) return out;
  return out + "<section><h2>The figures</h2><table class=\"facts\">\n" + facts +
         "</table></section>\n";
}

}  // namespace

std::string draw_html(const Document& document) {
  std::string out(kHtmlHead);
  out += fmt::format(
      "<title>walprobe: "
      "{0}</title></head><body>\n<header><h1>{0}</h1><p>{1}</p></header>\n<main>\n",
      markup_text(document.title), markup_text(document.subtitle));
  out += document.verdict ? html_opening(document)
                          : html_answer(document.answer) + html_findings(document.findings, true);
  for (const Section& section : document.sections) {
    const std::string charts = section.chart ? section.chart() : "";
    if (charts.empty()) continue;
    out += fmt::format("<section><h2>{}</h2>\n<div class=\"charts\">\n{}</div>\n</section>\n",
                       markup_text(section.chart_title), charts);
  }
  // A document with charts folds its tables away. One without has nothing else to show.
  const char* fold = out.find("<svg") == std::string::npos ? "<details open>" : "<details>";
  if (!document.sections.empty()) out += "<h2>Tables</h2>\n";
  for (const Section& section : document.sections) {
    out += fmt::format("{}<summary>{}</summary>\n", fold, markup_text(section.title));

    for (const Table& table : section.tables) out += html_table(table);
    for (const std::string& note : section.notes) out += "<p>" + markup_text(note) + "</p>\n";
    out += "</details>\n";
  }
  out += html_findings(document.findings, false);
  return out + "</main><footer>" + markup_text(document.footer) + "</footer></body></html>\n";
}

}  // namespace walprobe::formats
