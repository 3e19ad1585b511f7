#include "api/report/sections.hpp"

#include <cmath>

#include "api/report/wording.hpp"

namespace pilot {
namespace {

constexpr size_t figure_bytes = 2'000'000;
constexpr size_t table_bytes = 100'000;

}  // namespace

Html Gallery::show(Figure figure, const Html& caption) {
  const Figure& kept = figures.emplace_back(std::move(figure));
  if (bytes_ + kept.svg.markup.size() > figure_bytes) {
    return html(
        R"(<p class="note">The figure {} does not fit on the page; <code>--figures</code> writes it.</p>)",
        kept.name);
  }
  bytes_ += kept.svg.markup.size();
  return html(
      R"(<figure data-name="{}" style="--width:{}px"><div class="scroll">{}</div><figcaption>{}</figcaption></figure>
)",
      kept.name, kept.width, kept.svg, caption);
}

Listing::Listing(const std::vector<std::string>& heads, size_t left_columns)
    : left_columns_(left_columns) {
  for (const std::string& head : heads) head_ += html("<th>{}", head);
}

void Listing::add(const std::vector<Html>& cells) {
  Html row{"<tr>"};
  for (const Html& cell : cells) row += html("<td>{}", cell);
  if (left_out_ > 0 || rows_.markup.size() + row.markup.size() > table_bytes) {
    ++left_out_;
  } else {
    rows_ += row;
  }
}

Html Listing::whole() const {
  return html(
      R"(<div class="scroll listing"><table class="left{}"><thead><tr>{}</thead><tbody>{}</tbody></table></div>{}
)",
      left_columns_, head_, rows_,
      left_out_ == 0
          ? Html()
          : note("The page has no room for " + counted(double(left_out_), "more row") + "."));
}

Html note(std::string_view words) {
  return words.empty() ? Html() : html(R"(<p class="note">{}</p>)", words);
}

Html chip(const Model& policy, std::optional<size_t> action) {
  if (!action) return {"any"};
  return html(R"(<span class="action"><i class="chip" style="background:{}"></i>{}</span>)",
              action_colour(*action), policy.actions[*action].name);
}

Html decimal(std::optional<double> value, int decimals) {
  if (!value || std::isnan(*value)) return {"–"};
  if (std::isinf(*value)) return {"not finite"};
  const std::string digits = fmt::format("{:.{}f}", std::fabs(*value), decimals);
  return {(*value < 0 && digits.find_first_not_of("0.") != digits.npos ? "−" : "") + digits};
}

}  // namespace pilot
