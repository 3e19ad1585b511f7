#include "api/report/page.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <numeric>
#include <set>

#include "api/report/charts.hpp"
#include "api/report/heat_map.hpp"
#include "api/report/style.hpp"
#include "api/report/timelines.hpp"
#include "api/report/wording.hpp"
#include "runtime/eval/parallel.hpp"
#include "synth/analysis/assessment.hpp"
#include "synth/analysis/timeline.hpp"

namespace pilot {
namespace {

// Each part that grows with the input has a share of the page. The timelines get what is left.
constexpr size_t page_bytes = 4'600'000;
constexpr size_t rule_bytes = 900'000;
constexpr size_t picture_bytes = 1'000'000;
constexpr size_t source_bytes = 100'000;
constexpr size_t most_rules = 200;
constexpr size_t most_curves = 6;
constexpr size_t most_listed = 20;

std::string figure_text(double value, int decimals) {
  return std::isfinite(value) ? fmt::format("{:.{}f}", value, decimals) : "not finite";
}

Html estimate_list(const std::vector<Estimate>& estimates) {
  Html items;
  for (size_t i = 0; i < std::min(estimates.size(), most_listed); ++i)
    items +=
        html("{}: {}<br>", clipped(estimate_name(estimates[i]), 100), estimate_text(estimates[i]));
  return html(R"(<p class="note">{}</p>)", items);
}

class Page {
 public:
  Page(const Model& policy, const Table& table) : policy_(policy), table_(table) {
    const std::array<std::function<void()>, 3> jobs{
        [&] { seen_ = explain(policy, table); },
        [&] {
          fits_ = {assess("this policy", policy, 0, table, nullptr)};
          compare();
        },
        [&] { front_ = front(policy, table); }};
    // A fault in the outputs is reported once, and always the same one.
    check_outputs(policy, table);
    parallel_for(jobs.size(), [&](size_t i) { jobs[i](); });
    listed_ = busiest_rules(seen_);
    listed_.resize(std::min(listed_.size(), most_rules));
    std::ranges::sort(listed_);
  }

  const Figures& figures() const { return fits_[0].training.figures; }

  Html whole() {
    Html body = section("actions", "Actions", actions());
    body += section("rules", "Rules", rules());
    body += section("fit", "Fit", fit());
    body += section("confusion", "Confusion matrix", confusion());
    body += section("front", "Size against fit", size_against_fit());
    body += section("heat", "Heat maps", heat_maps());
    const Html source = html("<pre>{}</pre>", escaped(policy_.program.source->text, source_bytes));
    const size_t room =
        page_bytes - std::min(page_bytes, body.markup.size() + source.markup.size());
    body += section("episodes", "Episodes", episodes(room));
    body += section("policy", "Policy", source);
    const std::string title = std::filesystem::path(policy_.program.source->path).filename();
    return html(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}: pilot report</title><style>{1}</style></head>
<body><h1>{0}</h1>{2}<nav>{3}</nav>{4}
{5}</body></html>
)",
                title, Html{std::string(report_style)}, origin(), links_, overview(), body);
  }

 private:
  void compare() {
    if (figures().means().empty()) return;
    for (Assessed& baseline : assess_baselines(policy_, 0, table_, nullptr))
      fits_.push_back(std::move(baseline));
  }

  Html section(std::string_view id, std::string_view title, const Html& content) {
    if (content.markup.empty()) return {};
    links_ += html(R"(<a href="#{}">{}</a> )", id, title);
    return html("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, content);
  }

  Html chip(std::optional<size_t> action) const {
    if (!action) return {R"(<span class="chip">any</span>)"};
    return html(R"(<span class="chip"><i style="background:{}"></i>{}</span>)",
                action_colour(*action), clipped(policy_.actions[*action].name, 60));
  }

  Html origin() const {
    std::set<std::string> files;
    for (const Episode& episode : table_.episodes) files.insert(episode.file);
    const std::string first = std::filesystem::path(table_.episodes[0].file).filename();
    return html(R"(<p class="note">On {} in {}, from {}{}.</p>)",
                counted(double(table_.rows()), "frame"),
                counted(double(table_.episodes.size()), "episode"), first,
                files.size() > 1 ? " and " + counted(double(files.size() - 1), "more file") : "");
  }

  Html overview() const {
    Html tiles;
    const auto tile = [&](const std::string& value, const std::string& name) {
      tiles += html("<div><b>{}</b><small>{}</small></div>", value, name);
    };
    tile(counted(double(seen_.rules.size()), "rule"),
         "with " + counted(double(policy_.size()), "comparison"));
    if (const auto value = figures().accuracy)
      tile(percent_text(*value), "of labels match the rules alone");
    if (const auto value = figures().decoded_accuracy)
      tile(percent_text(*value), "match given the outputs");
    if (const auto value = figures().log_likelihood)
      tile(figure_text(*value, 3), "log-likelihood a frame");
    if (fits_.size() > 1) {
      const double gain = fits_[0].training.log_likelihood - fits_[1].training.log_likelihood;
      tile(
          std::isfinite(gain) ? (gain < 0 ? "−" : "+") + count_text(std::fabs(gain)) : "not finite",
          "log-likelihood over constant rates");
    }
    std::vector<std::string> found = findings(policy_, seen_);
    if (const auto poor =
            shortfall(fits_[0], {fits_.begin() + 1, fits_.end()}, policy_.evidence.empty()))
      found.insert(found.begin(), "The rules do no better than a baseline on this data.");
    Html items;
    for (size_t i = 0; i < std::min(found.size(), most_listed); ++i)
      items += html("<li>{}</li>", found[i]);
    if (found.size() > most_listed)
      items += html("<li>{} more, which <code>pilot explain</code> lists.</li>",
                    found.size() - most_listed);
    Html result = html(R"(<div class="tiles">{}</div>)", tiles);
    return found.empty() ? result : result += html(R"(<ul class="findings">{}</ul>)", items);
  }

  Html actions() const {
    Html rows;
    for (size_t a = 0; a < policy_.actions.size(); ++a) {
      const ActionUse& use = seen_.actions[a];
      Html laws;
      for (const Output& output : policy_.outputs) {
        if (output.observations.empty() || laws.markup.size() > 2000) continue;
        laws += html("<code>{} ~ {}</code><br>", output.name, output.observations[a].text);
      }
      if (!use.estimates.empty()) laws += estimate_list(use.estimates);
      rows += html(R"(<tr><td>{}<td>{}<td>{}<td>{}<td class="left">{})", chip(a),
                   count_text(use.frames), count_text(use.visits),
                   use.never_occurs() ? "" : count_text(use.frames / use.visits), laws);
    }
    return html(
        R"(<p class="note">Each box gives an action's share of the frames, and each arrow how often its rules fired. {}</p>
<div class="diagram">{}</div><div class="wide"><table><tr><th>Action<th>Frames<th>Visits<th>Frames a visit<th class="left">{}{}</table></div>)",
        basis_text(policy_, seen_), state_diagram(policy_, seen_, listed_),
        policy_.evidence.empty() ? "" : "Outputs", rows);
  }

  Html curves(const Line& line) const {
    const Rule& rule = line.first(policy_);
    Html charts;
    for (size_t i = 0; i < std::min(rule.comparisons.size(), most_curves); ++i) {
      const Comparison& comparison = rule.comparisons[i];
      if (const auto curve = curve_of(policy_, table_, seen_, line.rules[0], comparison))
        charts += curve_chart(*curve, action_colour(rule.to), comparison.truth.p != rule.fires.p);
    }
    return charts;
  }

  Html rules() const {
    if (listed_.empty()) return {"<p>The policy has no rules, so the action never changes.</p>"};
    Html cards{
        R"(<p class="note">The rules out of an action are tried in this order, and the first that fires decides.
In each chart, the coloured line is the comparison's probability, the bars are the frames on which the rule was tried,
and the dots are the share of them on which it fired. A dashed line is the whole rule's mean probability, which the dots should follow.</p>)"};
    if (seen_.sample.frames > 0) cards += html(R"(<p class="note">{}</p>)", sample_text(seen_));
    size_t shown = 0;
    for (; shown < listed_.size() && cards.markup.size() < rule_bytes; ++shown) {
      const RuleUse& use = seen_.rules[listed_[shown]];
      const Line& line = use.line;
      cards += html(
          R"(<div class="card"><div><h3>{} → {} <small>line {}</small></h3><p>{}</p><pre>{}</pre><p class="note">{}</p>{}</div>{}</div>
)",
          chip(line.from), chip(line.to), line_number(policy_, line), sentence(policy_, line),
          line.first(policy_).text, use_text(policy_, seen_, use), estimate_list(use.estimates),
          cards.markup.size() < rule_bytes * 3 / 4 ? curves(line) : Html());
    }
    if (shown < seen_.rules.size())
      cards += html("<p>{} more rules do not fit here; <code>pilot explain</code> lists all.</p>",
                    seen_.rules.size() - shown);
    return cards;
  }

  Html fit() const {
    if (figures().means().empty()) return {};
    Html rows;
    const auto row = [&](const std::string& name, std::string_view meaning, auto cell) {
      rows += html("<tr><td>{} <small>{}</small>", name, meaning);
      for (const Assessed& one : fits_) rows += html("<td>{}", cell(one.training));
    };
    const std::map<std::string, std::string> meanings{
        {"log_likelihood", "of the outputs, a frame"},
        {"policy_log_likelihood", "of the outputs under the rules alone"},
        {"policy_accuracy", "the rules' mean probability of the label"},
        {"accuracy", "the rules' likeliest action is the label"},
        {"decoded_accuracy", "the same, given the outputs"}};
    for (size_t i = 0; i < figures().means().size(); ++i) {
      const std::string name = figures().means()[i].first;
      row(name, meanings.at(name),
          [&](const Fit& one) { return figure_text(one.figures.means()[i].second, 4); });
    }
    row("total log-likelihood", "of the outputs and the labels",
        [](const Fit& one) { return figure_text(one.log_likelihood, 1); });
    Html heads;
    for (const Assessed& one : fits_) heads += html("<th>{}", one.name);
    return html(
        R"(<p class="note">The baselines keep the policy's observation model; the constant rates are fitted to this data.{}</p>
<div class="wide"><table><tr><th>Figure{}{}</table></div>)",
        figures().one_step_ahead
            ? " The rules read past outputs, so these figures are one step ahead."
            : "",
        heads, rows);
  }

  Html confusion() const {
    if (figures().confusion.empty()) return {};
    Html heads;
    Html rows;
    for (size_t a = 0; a < policy_.actions.size(); ++a) {
      const std::vector<size_t>& counts = figures().confusion[a];
      const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
      heads += html("<th>{}", chip(a));
      rows += html("<tr><td>{}", chip(a));
      for (size_t b = 0; b < counts.size(); ++b) {
        const double share = double(counts[b]) / total;
        rows +=
            counts[b] == 0
                ? Html{"<td>0"}
                : html(R"css(<td style="background:rgba({},{:.2f})">{}<br><small>{}</small>)css",
                       a == b ? "0,114,178" : "213,94,0", 0.04 + 0.3 * share,
                       count_text(double(counts[b])), percent_text(share));
      }
      const auto& kappa = figures().kappa;
      const auto found = std::ranges::find(kappa, policy_.actions[a].name,
                                           [](const auto& entry) { return entry.first; });
      rows += html("<td>{}", found == kappa.end() ? "" : figure_text(found->second, 3));
    }
    return html(
        R"(<p class="note">Rows are the labels. Columns are the likeliest action of the rules alone, told neither labels nor outputs.</p>
<div class="wide"><table class="matrix"><tr><th>Label{}<th>Cohen's kappa{}</table></div>)",
        heads, rows);
  }

  Html size_against_fit() const {
    if (front_.size() < 2 || !std::isfinite(front_.back().log_likelihood)) return {};
    Html members;
    for (const FrontMember& member : front_) {
      if (members.markup.size() > source_bytes) break;
      std::string lines;
      for (const Statement& statement : parse(member.text).statements) {
        if (statement.keyword == Keyword::Rule) lines += print(statement) + "\n";
      }
      members +=
          html("<details><summary>{} <small>{}{}</small></summary><pre>{}</pre></details>",
               counted(double(member.size), "comparison"), figure_text(member.log_likelihood, 1),
               &member == &front_.back() ? ", this policy's" : "", escaped(lines, 10'000));
    }
    return html(
        R"(<p class="note">Each smaller policy drops the comparisons that are missed least. All are fitted to this data again, the largest too.</p>
<div class="card">{}<div>{}</div></div>)",
        front_chart(front_), members);
  }

  Html heat_maps() const {
    if (!has_point(policy_)) return {};
    constexpr size_t longest = 1500;
    const size_t count = std::min<size_t>(3, table_.episodes.size());
    Html pictures;
    for (size_t i = 0; i < count; ++i) {
      const Episode& episode = table_.episodes[i * table_.episodes.size() / count];
      const Stretch stretch{episode.begin, std::min(episode.end, episode.begin + longest)};
      const Html picture = embedded_png(heat_map_png(policy_, table_, stretch, {.rollouts = 128}),
                                        "Heat map of " + episode.name);
      if (pictures.markup.size() + picture.markup.size() > picture_bytes) break;
      pictures += html("<figure>{}</figure>", picture);
    }
    return html(
        R"(<p class="note">Where the policy puts the point when it runs by itself on the recorded inputs.
<code>pilot simulate</code> draws any other episode or span.</p>{})",
        pictures);
  }

  Html episodes(size_t room) const {
    Html legend;
    for (size_t a = 0; a < policy_.actions.size(); ++a) legend += html("{} ", chip(a));
    return html(
        R"(<p class="note">The likeliest action over time, above the outputs and what the rules measure.
Agreement is between the rules alone and the top row.</p><p class="legend">{}</p>{})",
        legend, timelines(policy_, table_, seen_, room));
  }

  const Model& policy_;
  const Table& table_;
  Explanation seen_;
  std::vector<Assessed> fits_;  // the policy, then the baselines
  std::vector<FrontMember> front_;
  std::vector<size_t> listed_;  // the rules that are shown
  Html links_;
};

}  // namespace

std::string report_page(const Model& policy, const Table& table, const Warn& warn) {
  Page page(policy, table);
  for (const std::string& warning : page.figures().warnings) warn(warning);
  return page.whole().markup;
}

}  // namespace pilot
