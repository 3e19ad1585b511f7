#include "api/report/page.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "api/report/sections.hpp"
#include "api/report/timelines.hpp"
#include "api/report/wording.hpp"

namespace pilot {
namespace {

// Each part that grows with the input has a limit, and the timelines get what is left.
constexpr size_t page_bytes = 4'800'000;
constexpr size_t source_bytes = 150'000;

// The files of api/report/web.
#include "report_web.inc"

Html origin(const Table& table) {
  std::set<std::string> files;
  for (const Episode& episode : table.episodes) files.insert(episode.file);
  const std::string first = std::filesystem::path(table.episodes[0].file).filename();
  return note(fmt::format(
      "On {} in {}, from {}{}.", counted(double(table.rows()), "frame"),
      counted(double(table.episodes.size()), "episode"), first,
      files.size() > 1 ? " and " + counted(double(files.size() - 1), "more file") : ""));
}

Html source_section(const Model& policy) {
  std::string_view rest = policy.program.source->text;
  Html lines;
  while (!rest.empty()) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    const Html item = html("<li>{}", line);
    if (lines.markup.size() + item.markup.size() > source_bytes) break;
    lines += item;
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  return html(R"(<ol class="source">{}</ol>{})", lines,
              note(rest.empty() ? "" : "The page has no room for the rest of the file."));
}

}  // namespace

Report report_of(const Study& study, const std::string& title) {
  Gallery gallery;
  Html links;
  const auto section = [&](std::string_view id, std::string_view name, const Html& content) {
    if (content.markup.empty()) return Html();
    links += html(R"(<a href="#{}">{}</a>)", id, name);
    return html("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, name, content);
  };
  Html body = summary_section(study);
  body += section("actions", "Actions", actions_section(study, gallery));
  body += section("rules", "Rules", rules_section(study, gallery));
  body += section("folds", "Folds", folds_section(study, gallery));
  body += section("fit", "Fit", fit_section(study, gallery));
  body += section("groups", "Groups", groups_section(study, gallery));
  body += section("durations", "Durations", durations_section(study, gallery));
  body += section("outputs", "Outputs", outputs_section(study, gallery));
  body += section("front", "Size against fit", front_section(study, gallery));
  const Html source = source_section(study.policy);
  const size_t room = page_bytes - std::min(page_bytes, body.markup.size() + source.markup.size());
  const Timelines timelines = packed_timelines(study, room);
  body += section("episodes", "Episodes", html("{}{}", timelines.notes, Html{explorer_html}));
  body += section("policy", "Policy", source);

  const Html page = html(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}: pilot report</title><style>{1}</style></head>
<body><header><h1>{0}</h1>{2}</header><nav>{3}</nav><main>
{4}</main>
<script type="application/json" id="data">{5}</script>
<script type="module">{6}{7}{8}{9}</script></body></html>
)",
                         title, Html{page_css}, origin(study.table), links, body, timelines.data,
                         Html{data_js}, Html{svg_js}, Html{timeline_js}, Html{explorer_js});
  return {page.markup, std::move(gallery.figures)};
}

}  // namespace pilot
