#include "lang/edit/fill.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <numeric>

#include "lang/check/statements.hpp"
#include "lang/edit/star.hpp"

namespace pilot {
namespace {

bool is_searched(const Model& model, const Rule& rule) {
  return rule.skeleton.kind != Skeleton::Kind::Given &&
         first_hole(model.program.statements[rule.statement]) != nullptr;
}

size_t rank(const Model& model, std::span<const size_t> priority, const Rule& rule) {
  return priority.empty() || !is_searched(model, rule)
             ? rule.to
             : static_cast<size_t>(std::ranges::find(priority, rule.to) - priority.begin());
}

class Filler {
 public:
  Filler(const Model& sketch, const Answers& answers)
      : model_(sketch),
        statements_(sketch.program.statements),
        answers_(answers),
        order_(sketch.rules.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    sort_by_priority(sketch, answers.priority, order_);
  }

  std::string text() const {
    const size_t lets_at = place_for_lets();
    std::string text;
    for (size_t i = 0; i <= statements_.size(); ++i) {
      if (i == lets_at && !answers_.lets.empty()) {
        for (const auto& [name, value] : answers_.lets)
          text += fmt::format("let {} = {}\n", name, print(value));
        text += "\n";
      }
      if (i < statements_.size()) text += every_line(i) + lines(i);
    }
    return text + every_line(statements_.size());
  }

 private:
  struct Edit {
    size_t begin;
    size_t end;
    std::string text;
  };

  // Above the rules and their comments, but below all that the new names may use.
  size_t place_for_lets() const {
    const auto declares = [](const Statement& s) {
      return std::ranges::count(std::array{Keyword::Input, Keyword::Output, Keyword::Let,
                                           Keyword::Fn, Keyword::Use, Keyword::Unit, Keyword::Time,
                                           Keyword::Objects, Keyword::Member, Keyword::Missing},
                                s.keyword) > 0;
    };
    const auto earliest = std::find_if(statements_.rbegin(), statements_.rend(), declares).base();
    auto place = std::ranges::find(earliest, statements_.end(), Keyword::Rule, &Statement::keyword);
    while (place > earliest && place[-1].keyword == Keyword::None && !place[-1].comment.empty())
      --place;
    return static_cast<size_t>(place - statements_.begin());
  }

  // The step goes just below the statement that brings in the clock.
  std::string every_line(size_t index) const {
    const auto own = std::ranges::find(statements_, Keyword::Time, &Statement::keyword);
    const auto last_use = std::ranges::find(statements_.rbegin(), statements_.rend(), Keyword::Use,
                                            &Statement::keyword);
    if (statements_.begin() + static_cast<ptrdiff_t>(index) !=
        (own != statements_.end() ? own + 1 : last_use.base()))
      return "";
    const auto line = [&](const char* start, double time) {
      return start + print(number_expr(time, model_.columns[*model_.clock].unit.text())) + "\n";
    };
    return (answers_.every && !model_.every ? line("every ", *answers_.every) : "") +
           (answers_.gap && !model_.gap ? line("gaps over ", *answers_.gap) : "");
  }

  const Expr* answer(Span span, size_t place, size_t copy, bool implied_soft = false) const {
    const auto found = answers_.holes.find({offset_of(span, place), copy, implied_soft});
    return found == answers_.holes.end() ? nullptr : &found->second;
  }

  // The `??` of a `?? > ?`, whose answer takes the whole comparison's place.
  const Expr* hole_for(const Expr& expr) const {
    if (first_hole(expr) == &expr) return &expr;
    const auto whole = [&](const Site& site) {
      return (site.kind == Site::Kind::Above || site.kind == Site::Kind::Below) &&
             site.span.source == expr.span.source && expr.args[0].span.begin >= site.span.begin &&
             expr.args[1].span.end <= site.span.end;
    };
    if (!expr.is_comparison() || std::ranges::none_of(model_.sites, whole)) return nullptr;
    return &expr.args[expr.args[0].kind == Expr::Kind::Search ? 0 : 1];
  }

  // Only the ratios of a `categorical`'s weights count, so where all are fitted they are written
  // as shares. Gives whether it is such a one.
  bool collect_shares(const Expr& expr, size_t copy, std::vector<Edit>& edits) const {
    if (!expr.is_call("categorical")) return false;
    std::vector<double> weights;
    for (const Expr& pair : expr.args) {
      if (!pair.is_call("=") || pair.args[1].kind != Expr::Kind::Fit) return false;
      const Expr* found = answer(pair.args[1].span, pair.args[1].span.begin, copy);
      const auto weight =
          found != nullptr && found->unit.text.empty() ? literal_value(*found) : std::nullopt;
      if (!weight) return false;
      weights.push_back(*weight);
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    if (!(total > 0)) return false;
    for (size_t i = 0; i < weights.size(); ++i) {
      const Span hole = expr.args[i].args[1].span;
      edits.push_back({hole.begin, hole.end, fmt::format("{:.4g}", weights[i] / total)});
    }
    return true;
  }

  // `a + -2 * x` becomes `a - 2 * x`.
  static void join_signs(const Expr& sum, std::vector<Edit>& edits) {
    const Span term = sum.args[1].span;
    const auto edit = std::ranges::find(edits, term.begin, &Edit::begin);
    if (edit == edits.end() || !edit->text.starts_with('-') ||
        term.source->text.compare(term.begin - 2, 2, sum.text + " ") != 0)
      return;
    *edit = {edit->begin - 2, edit->end, (sum.text == "+" ? "- " : "+ ") + edit->text.substr(1)};
  }

  void collect(const Expr& expr, const Expr* parent, size_t copy, std::vector<Edit>& edits) const {
    if (const Expr* hole = hole_for(expr)) {
      if (const Expr* found = answer(hole->span, hole->span.begin, copy)) {
        edits.push_back({expr.span.begin, expr.span.end,
                         parent != nullptr ? print_within(*parent, *found) : print(*found)});
      }
      return;
    }
    if (collect_shares(expr, copy, edits)) return;
    for (const Expr& arg : expr.args) collect(arg, &expr, copy, edits);
    if ((expr.is_call("+") || expr.is_call("-")) && expr.args.size() == 2) join_signs(expr, edits);
    if (!expr.is_comparison()) return;
    const Span right = expr.args[1].span;
    if (const Expr* width = answer(right, right.end, copy, true))
      edits.push_back({right.end, right.end, " soft " + print(*width)});
  }

  // Only the first copy keeps the comment at the end.
  std::string written(const Statement& statement, size_t copy, std::vector<Edit> edits,
                      bool first) const {
    each_expr(statement, [&](const Expr& expr) { collect(expr, nullptr, copy, edits); });
    const Source* source = statement.span.source;
    std::string text;
    size_t done = statement.span.begin;
    for (const Edit& edit : edits) {
      text.append(Span{source, done, edit.begin}.text()).append(edit.text);
      done = edit.end;
    }
    const size_t end = first ? statement.span.end : statement.head.values[0].span.end;
    return text.append(Span{source, done, end}.text()) + "\n";
  }

  // Those of the rules that one `*` line can stand for, among `sources`, by the search's answers.
  std::vector<const Rule*> under_star(const Statement& statement, std::vector<const Rule*> rules,
                                      size_t sources) const {
    const auto text = [&](const Rule* rule) {
      return written(statement, pair_copy(rule->from, rule->to), {}, false);
    };
    if (rules.empty() || !is_searched(model_, *rules[0])) return {};
    std::vector<std::string> texts(rules.size());
    std::ranges::transform(rules, texts.begin(), text);
    const auto star = starred(texts, sources);
    std::erase_if(rules, [&](const Rule* rule) { return !star || text(rule) != texts[*star]; });
    return rules;
  }

  std::string rule_lines(size_t index) const {
    const Statement& statement = statements_[index];
    std::vector<const Rule*> found;
    std::vector<const Rule*> unseen;
    std::vector<std::vector<const Rule*>> into(model_.actions.size());
    for (const size_t r : order_) {
      const Rule& rule = model_.rules[r];
      if (rule.statement != index) continue;
      (answers_.unseen.contains(r) ? unseen : found).push_back(&rule);
      if (!answers_.unseen.contains(r)) into[rule.to].push_back(&rule);
    }
    // A `*` takes the pairs that are left, so it stands below its exceptions, the unseen ones too.
    std::set<const Rule*> stars;
    for (size_t to = 0; to < into.size(); ++to) {
      const auto leads_there = [&](const Rule* rule) { return rule->to == to; };
      const auto sources = into[to].size() + std::ranges::count_if(unseen, leads_there);
      const std::vector<const Rule*> alike = under_star(statement, into[to], sources);
      if (alike.empty()) continue;
      std::erase_if(found, [&](const Rule* rule) { return std::ranges::count(alike, rule) > 0; });
      std::ranges::copy_if(unseen, std::back_inserter(found), leads_there);
      std::erase_if(unseen, leads_there);
      stars.insert(found.emplace_back(alike[0]));
    }
    if (!stars.empty()) {
      std::ranges::stable_sort(found, {},
                               [&](const Rule* r) { return rank(model_, answers_.priority, *r); });
    }

    std::string text;
    const auto add = [&](const Rule& rule, bool names_source, bool names_target) {
      std::vector<Edit> names;
      for (const size_t side : {0, 1}) {
        const Span name = statement.items[side].name.span;
        if (side == 0 ? names_source : names_target)
          names.push_back(
              {name.begin, name.end, model_.actions[side == 0 ? rule.from : rule.to].name});
      }
      text += written(statement, pair_copy(rule.from, rule.to), names, text.empty());
    };
    for (const Rule* rule : found) add(*rule, !stars.contains(rule), true);
    const bool as_one = under_star(statement, unseen, unseen.size()).size() == unseen.size();
    for (const Rule* rule : unseen) {
      if (!as_one || rule == unseen[0]) add(*rule, !as_one, !as_one);
    }
    return text;
  }

  std::string observe_lines(const Statement& statement) const {
    std::string text;
    for (size_t action = 0; action < model_.actions.size(); ++action) {
      const std::string& name = model_.actions[action].name;
      const auto names_it = [&](const Item& item) {
        return item.name.text == "*" || item.name.text == name;
      };
      if (std::ranges::none_of(statement.items, names_it)) continue;
      const Edit only{statement.items.front().name.span.begin, statement.items.back().name.span.end,
                      name};
      text += written(statement, action_copy(action), {only}, text.empty());
    }
    return text;
  }

  std::string start_line(const Statement& statement) const {
    const Span hole = statement.items[0].name.span;
    std::vector<std::string> weights;
    for (size_t action = 0; action < model_.actions.size(); ++action) {
      if (const Expr* weight = answer(hole, hole.begin, action_copy(action))) {
        weights.push_back(model_.actions[action].name + " = " + print(*weight));
      }
    }
    if (weights.empty()) return written(statement, 0, {}, true);
    return written(statement, 0, {{hole.begin, hole.end, fmt::to_string(fmt::join(weights, ", "))}},
                   true);
  }

  std::string lines(size_t index) const {
    const Statement& statement = statements_[index];
    if (statement.keyword == Keyword::Start) return start_line(statement);
    const bool has_holes = first_hole(statement) != nullptr;
    if (statement.keyword == Keyword::Rule && has_holes) return rule_lines(index);
    if (statement.keyword == Keyword::Observe && has_holes) return observe_lines(statement);
    return written(statement, 0, {}, true);
  }

  const Model& model_;
  const std::vector<Statement>& statements_;
  const Answers& answers_;
  std::vector<size_t> order_;
};

}  // namespace

void sort_by_priority(const Model& model, std::span<const size_t> priority,
                      std::vector<size_t>& rules) {
  std::vector<std::array<size_t, 4>> keys;
  for (const size_t r : rules) {
    const Rule& rule = model.rules[r];
    keys.push_back({rule.from, rule.statement, rank(model, priority, rule), r});
  }
  std::ranges::sort(keys);
  std::ranges::transform(keys, rules.begin(), [](const auto& key) { return key[3]; });
}

void answer_number(const Model& model, size_t parameter, double value, bool open,
                   Answers& answers) {
  const Parameter& hole = model.parameters[parameter];
  answers.holes[hole.key] =
      open ? Expr{.kind = Expr::Kind::Fit, .args = {number_expr(value)}, .unit = {hole.unit}}
           : number_expr(value, hole.unit);
}

std::string fill(const Model& sketch, const Answers& answers) {
  return Filler(sketch, answers).text();
}

}  // namespace pilot
