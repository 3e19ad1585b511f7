#include "runtime/infer/decisions.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "runtime/eval/parallel.hpp"

namespace pilot {
namespace {

// A rule that reads `dwell` is judged by the likeliest path's own ages, or else by the belief.
Replay as_decided(const Model& model, const Table& table, Replay replayed, const Beliefs& beliefs,
                  Mode mode) {
  if (mode != Mode::Viterbi || !replayed.reads_any_dwell())
    return averaged(model, table, std::move(replayed),
                    mode == Mode::Policy ? Given::Nothing : Given::Outputs);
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

std::string decisions_csv(const Model& model, const Table& table, Mode mode) {
  Replay replayed = replay(model, table);
  const Beliefs beliefs = infer(model, table, replayed, mode);
  replayed = as_decided(model, table, std::move(replayed), beliefs, mode);
  std::vector<std::string> rule_names;
  for (const Rule& rule : model.rules) {
    rule_names.push_back(fmt::format("{} -> {} (line {})", model.actions[rule.from].name,
                                     model.actions[rule.to].name,
                                     model.program.statements[rule.statement].span.line()));
  }

  std::vector<std::string> pieces(table.frames() / frames_per_piece + 1);
  parallel_for(pieces.size(), [&](size_t piece) {
    fmt::memory_buffer text;
    const Episode* episode = nullptr;
    std::string name;
    for (size_t t = piece * frames_per_piece;
         t < std::min((piece + 1) * frames_per_piece, table.frames()); ++t) {
      if (episode == nullptr || t == episode->end) {
        episode = &table.episode_of(t);
        name = csv_cell(episode->name);
      }
      const size_t action = beliefs.likeliest(t);
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{},{},{},"), name, t - episode->begin,
                     model.actions[action].name);
      for (const double p : beliefs.at(t))
        fmt::format_to(fmt::appender(text), FMT_COMPILE("{},"), p);
      const auto before =
          t > episode->begin ? std::optional(beliefs.likeliest(t - 1)) : model.start;
      if (const auto rule =
              before ? deciding_rule(model, replayed, t, *before, action) : std::nullopt) {
        text.append(rule_names[*rule]);
      }
      text.push_back('\n');
    }
    pieces[piece] = fmt::to_string(text);
  });

  std::string csv = "episode,frame,action,";
  for (const Action& action : model.actions) csv += "p_" + action.name + ",";
  csv += "rule\n";
  size_t size = csv.size();
  for (const std::string& piece : pieces) size += piece.size();
  csv.reserve(size);
  for (std::string& piece : pieces) csv += std::exchange(piece, {});
  return csv;
}

}  // namespace pilot
