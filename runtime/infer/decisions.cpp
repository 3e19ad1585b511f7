#include "runtime/infer/decisions.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "runtime/data/pages.hpp"
#include "runtime/infer/filter.hpp"

namespace pilot {
namespace {

// A rule that reads `dwell` is judged by the likeliest path's own ages, or else by the belief.
Replay as_decided(const Model& model, const Table& table, Replay replayed, const Beliefs& beliefs,
                  Mode mode) {
  if (mode != Mode::Viterbi || !replayed.reads_any_dwell())
    return averaged(model, table, std::move(replayed), Given::Outputs);
  Series ages(table.frames(), 1);
  for (const Episode& episode : table.episodes) {
    auto before = model.start;
    for (size_t t = episode.begin; t + 1 < episode.end; before = beliefs.likeliest(t++)) {
      if (before == beliefs.likeliest(t)) ages[t + 1] = ages[t] + 1;
    }
  }
  return replay(model, table, {}, ages);
}

}  // namespace

std::string csv_cell(std::string_view text) {
  double number = 0;
  const bool is_number = std::from_chars(text.begin(), text.end(), number).ptr == text.end();
  const bool is_formula = text.size() > 1 && text.find_first_of("=+-@\t\r") == 0 && !is_number;
  if (!is_formula && text.find_first_of("\",\n\r") == std::string_view::npos)
    return std::string(text);
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

Decided decide(const Model& model, const Table& table, Mode mode) {
  Replay replayed = replay(model, table);
  const bool looks_ahead = mode == Mode::Smooth || mode == Mode::Viterbi;
  Beliefs beliefs =
      looks_ahead ? infer(model, table, replayed, mode) : filter(model, table, replayed, mode);
  if (looks_ahead) replayed = as_decided(model, table, std::move(replayed), beliefs, mode);
  return decided_by(model, table, replayed, std::move(beliefs),
                    std::vector(table.episodes.size(), model.start));
}

Decided decided_by(const Model& model, const Table& table, const Replay& replayed, Beliefs believed,
                   std::span<const std::optional<size_t>> earlier) {
  Decided decided{std::move(believed)};
  const Beliefs& beliefs = decided.beliefs;
  decided.actions.resize(table.frames());
  resize_column(decided.rules, table.frames(), Decided::no_rule);
  std::vector<bool> renews(model.actions.size());
  for (const Rule& rule : model.rules)
    renews[rule.from] = renews[rule.from] || rule.from == rule.to;
  parallel_for(table.frames() / frames_per_piece + 1, [&](size_t piece) {
    const size_t begin = piece * frames_per_piece;
    const Episode* episode = nullptr;
    std::optional<size_t> before;
    if (begin > 0) before = beliefs.likeliest(begin - 1);
    for (size_t t = begin; t < std::min(begin + frames_per_piece, table.frames()); ++t) {
      if (episode == nullptr || t == episode->end) episode = &table.episode_of(t);
      if (t == episode->begin) before = earlier[episode - table.episodes.data()];
      const size_t action = beliefs.likeliest(t);
      decided.actions[t] = static_cast<int8_t>(action);
      if (before && (before != action || renews[action])) {
        if (const auto rule = deciding_rule(model, replayed, t, *before, action))
          decided.rules[t] = static_cast<int32_t>(*rule);
      }
      before = action;
    }
  });
  return decided;
}

std::vector<std::string> rule_names(const Model& model) {
  std::vector<std::string> names;
  for (const Rule& rule : model.rules) {
    names.push_back(fmt::format("{} -> {} (line {})", model.actions[rule.from].name,
                                model.actions[rule.to].name,
                                model.program.statements[rule.statement].span.line()));
  }
  return names;
}

std::string decisions_header(const Model& model) {
  std::string csv = "episode,frame,action,";
  for (const Action& action : model.actions) csv += "p_" + action.name + ",";
  return csv + "rule\n";
}

std::string decisions_csv(const Model& model, const Table& table, const Decided& decided) {
  return decision_rows(decisions_header(model), model, table, decided, {});
}

std::string decision_rows(std::string csv, const Model& model, const Table& table,
                          const Decided& decided, std::span<const size_t> first_frames) {
  const std::vector<std::string> rules = rule_names(model);
  std::vector<std::string> names;
  for (const Episode& episode : table.episodes) names.push_back(csv_cell(episode.name));
  const size_t rows = table.rows();
  std::vector<std::string> pieces(rows / frames_per_piece + 1);
  parallel_for(pieces.size(), [&](size_t piece) {
    fmt::memory_buffer text;
    const Episode* episode = table.episodes.data();
    for (size_t row = piece * frames_per_piece;
         row < std::min((piece + 1) * frames_per_piece, rows); ++row) {
      const size_t t = table.frame_of_row(row);
      if (t < episode->begin || t >= episode->end) episode = &table.episode_of(t);
      const auto e = static_cast<size_t>(episode - table.episodes.data());
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{},{},{},"), names[e],
                     t - episode->begin + (first_frames.empty() ? 0 : first_frames[e]),
                     model.actions[decided.actions[t]].name);
      for (const double p : decided.beliefs.at(t))
        fmt::format_to(fmt::appender(text), FMT_COMPILE("{},"), p);
      if (decided.rules[t] != Decided::no_rule) text.append(rules[decided.rules[t]]);
      text.push_back('\n');
    }
    pieces[piece] = fmt::to_string(text);
  });

  size_t size = csv.size();
  for (const std::string& piece : pieces) size += piece.size();
  csv.reserve(size);
  for (std::string& piece : pieces) csv += std::exchange(piece, {});
  return csv;
}

}  // namespace pilot
