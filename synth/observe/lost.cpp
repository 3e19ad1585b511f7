#include "synth/observe/lost.hpp"

#include <algorithm>
#include <utility>

#include "runtime/data/inspect.hpp"

namespace pilot {
namespace {

std::vector<size_t> tracked_columns(const Model& sketch) {
  const Graph& graph = sketch.graph;
  std::vector<NodeId> outputs;
  for (const Output& output : sketch.outputs) outputs.push_back(output.value);
  std::vector<NodeId> pasts = graph.needed(outputs);
  std::erase_if(pasts, [&](NodeId id) { return graph[id].op != Op::Lag; });
  std::vector<size_t> columns;
  for (const NodeId id : graph.needed(pasts)) {
    if (graph[id].op != Op::Column) continue;
    const Column& column = sketch.columns[graph[id].index()];
    if (column.role == Column::Role::Input && column.texts.empty() && !column.has_levels)
      columns.push_back(graph[id].index());
  }
  return columns;
}

}  // namespace

Model without_lost_samples(Model sketch, const Table& table, std::vector<std::string>& notes) {
  if (sketch.is_policy()) return sketch;
  std::vector<Statement> statements = sketch.program.statements;
  const auto place_of = [&](size_t column) {
    const auto declares = [&](const Statement& statement) {
      return statement.keyword == Keyword::Input &&
             statement.head.name.text == sketch.columns[column].name;
    };
    return static_cast<size_t>(std::ranges::find_if(statements, declares) - statements.begin());
  };
  std::vector<std::string> after(statements.size());
  const size_t noted = notes.size();
  for (const WildValue& wild : wild_values(sketch, table, tracked_columns(sketch))) {
    const size_t place =
        std::max(place_of(wild.column), place_of(wild.partner.value_or(wild.column)));
    // A value that does not come again is no code, but a wild cell.
    if (place == statements.size() || (wild.rows == 1 && !wild.partner)) continue;
    if (wild.partner) {
      after[place] += declaration(sketch, wild) + "\n";
    } else {
      statements[place].head.missing.push_back(number_expr(wild.value));
    }
    notes.push_back(describe(sketch, table, wild) + "; the policy takes that as a lost sample");
  }
  if (notes.size() == noted) return sketch;
  std::string text;
  for (size_t i = 0; i < statements.size(); ++i) {
    const Statement& given = sketch.program.statements[i];
    text += statements[i] == given ? std::string(given.span.text()) : print(statements[i]);
    text += "\n" + after[i];
  }
  return compile(parse_revision(sketch.program, text));
}

}  // namespace pilot
