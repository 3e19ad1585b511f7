#include "tests/support/random_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <vector>

namespace pilot::test {
namespace {

using Texts = std::vector<std::string>;

// Unlike the standard distributions, this gives the same numbers with every library.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  size_t below(size_t count) { return engine_() % count; }
  bool one_in(size_t count) { return below(count) == 0; }
  double uniform() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }
  // One of a few values, so that sums and comparisons often tie.
  double on_grid() { return static_cast<double>(below(13)) / 2 - 3; }
  template <class Item>
  Item among(const std::vector<Item>& items) {
    return items[below(items.size())];
  }

 private:
  std::mt19937_64 engine_;
};

// A pattern is text in which `@` and a letter stand for something to draw:
//   P L V T A  a plain number, length, speed, time or angle that varies with the data
//   X          the same, of the dimension that the pattern is for; x may be a literal too
//   w          a positive literal of that dimension
//   C, S       a certain condition, and any condition
//   k, p, n    a bare factor, a probability, a number of frames
//   <, =       a comparison's sign: one that may be soft, and any
// A value that varies is never folded, so no draw can break a rule on constants.
struct Dimension {
  Texts units;
  Texts patterns;
};

const std::map<char, Dimension> dimensions = {
    {'P',
     {{""},
      {"(@L / @L)", "(@P * @P)", "exp(@P)", "log(@P)", "sqrt(@P)", "sin(@A)", "cos(@A)", "tan(@A)",
       "(@P)^2", "(@P)^-1", "(@P)^0", "held(@C)", "(if @C then @P else @k)"}}},
    {'L', {{" [m]", " [ft]", " [dm]"}, {"(@V * @T)", "sqrt((@L)^2 + @L * @L)", "reach(@V, @T)"}}},
    {'V', {{" [m/s]", " [km/h]", " [mph]"}, {"(@L / @T)", "(@V * @P)"}}},
    {'T', {{" [s]", " [ds]"}, {"(@L / @V)", "time_to_collision(@L, @V)"}}},
    {'A', {{" [rad]", " [deg]"}, {"atan(@P)", "atan2(@L, @L)", "wrap(@A)"}}},
};

const Texts any_dimension = {
    "(@X + @x)",     "(@x - @X)",       "(-@X)",          "(@k * @X)",
    "(@X / @k)",     "abs(@X)",         "min(@X, @x)",    "max(@x, @X, @x)",
    "hypot(@X, @x)", "floor(@X)",       "round(@X)",      "clamp(@X, @x, @x)",
    "prev(@X)",      "prev(@X, @x)",    "lag(@X, @n)",    "coalesce(@X, @x)",
    "mean(@X, @n)",  "highest(@X, @n)", "lowest(@X, @n)", "(if @C then @X else @X)",
    "delta(@X)",     "halfway(@X, @x)", "std(@X, @n)",    "ema(@X, @n)"};
const Texts certain_tests = {"@X @= @x", "@x @= @X", "@X @= @x", "missing(@X)"};
const Texts certain_logic = {"(@C and @C)", "(@C or @C)", "(not @C)"};
const Texts soft_tests = {"@X @< @x soft @w",
                          "@X @< @x soft @w",
                          "@X @< @x soft @w",
                          "@x @< @X soft @X",
                          "chance(@p)",
                          "chance(@P)",
                          "hazard(@P)",
                          "hazard(@p * doubling(@X, @w) * times(3, @C))",
                          "hazard(halving(@X, @w))",
                          "dwell(@n) @= 2",
                          "dwell(@n) * @P @< 3 soft 1",
                          "hazard(@p * power(dwell(@n), @k) * power(@P, 1.5))",
                          "@C",
                          "@C"};
const Texts soft_logic = {"(@S and @S)", "(@S or @S)",    "(not @S)",     "(@S and @S)",
                          "(@S or @S)",  "(@S or false)", "(true and @S)"};

// The first letter is the output's dimension; the families in one list share a support.
const std::vector<Texts> families = {
    {"L", "normal(@x, @w)", "normal(@x, @X)", "student_t(@x, @w, 4)", "student_t(@x, @w, @P)"},
    {"V", "normal(@x, @w)", "normal(@x, @w)"},
    {"L", "gamma(@w, @w)", "gamma(abs(@X), @w)", "lognormal(@k, @p)", "lognormal(@P, @p)"},
    {"V", "gamma(@w, @w, @p)", "gamma(@X, @w, @P)"},
    {"A", "von_mises(@x, 2)", "von_mises(@x, 30)", "von_mises(@x, @P)"},
    {"P", "bernoulli(@p)", "bernoulli(@P)"},
    {"P", "poisson(@w)", "poisson(@P)"},
    {"P", "categorical(0 = @p, 1 = 2)", "categorical(1 = @P, 0 = @p, 7 = @P, -1 = 1)"},
};

class ProgramWriter {
 public:
  explicit ProgramWriter(uint64_t seed) : dice_(seed) {}

  std::string write() {
    write_actions();
    line("use signal\nuse kinematics\nuse angles");
    line("fn halfway(a, b) = a + (b - a) / 2\nfn reach(v [km/h], t [s]) = v * t");
    write_columns();
    if (dice_.one_in(3)) write_objects();
    const std::vector<Texts> outputs = write_outputs();
    write_lets();
    for (size_t i = 0; i < outputs.size(); ++i) {
      for (const std::string& action : actions_) {
        const Texts laws(outputs[i].begin() + 1, outputs[i].end());
        const std::string law = expand(dice_.among(laws), outputs[i][0][0], 1);
        line(fmt::format("observe {}: out{} ~ {}", action, i, law));
      }
    }
    for (size_t rules = dice_.below(2 * actions_.size() + 2); rules > 0; --rules) {
      const std::string from = dice_.among(actions_);
      const std::string to = dice_.among(actions_);
      line(fmt::format("rule {} -> {} when {}", from, to, draw('S', 'P', 3)));
    }
    if (!dice_.one_in(4)) line("rule * -> * when " + draw('S', 'P', 1) + "  # all the rest");
    return text_;
  }

 private:
  void line(const std::string& statement) { text_ += statement + "\n"; }
  std::string unit(char dimension) { return dice_.among(dimensions.at(dimension).units); }
  char dimension() { return "PLVTA"[dice_.below(5)]; }

  void write_actions() {
    std::string list;
    for (size_t count = dice_.one_in(20) ? 1 : 2 + dice_.below(4); count > 0; --count) {
      actions_.emplace_back(1, static_cast<char>('A' + actions_.size()));
      list += (list.empty() ? "" : ", ") + actions_.back();
    }
    line("actions " + list);
    if (dice_.one_in(2)) {
      line("start " + dice_.among(actions_));
    } else if (actions_.size() > 1 && dice_.one_in(2)) {
      line("start A = 0.25, B = 0.75");
    }
  }

  void write_columns() {
    for (const char kind : std::string("PPLLVTA")) {
      const std::string name = fmt::format("in{}", columns_++);
      const std::string its_unit = unit(kind);
      line("input " + name + its_unit +
           dice_.among<std::string>({"", "", " missing 0", " missing -1, 2.5"}));
      names_[kind].push_back(name);
    }
    if (dice_.one_in(3)) {
      line("time \"clock\" [s]");
      if (dice_.one_in(2))
        line(actions_.size() % 2 == 0 ? "every 0.5 [s]" : "every 0.5 [s]\ngaps over 1.1 [s]");
      names_['T'].emplace_back("dt");
      names_['S'].emplace_back("hazard(20 [1/min])");
    }
    if (dice_.one_in(3)) {
      line("input road");
      names_['C'] = {"road == \"urban\"", "road != \"rural\""};
    }
  }

  void write_objects() {
    line(R"(objects cars(x [m] from "x{}" missing 0, y [m] from "y{}", speed [km/h] from "v{}"))");
    for (size_t i = 1; i <= 3; ++i) line(fmt::format("member car{0} of cars from \"{0}\"", i));
    line("member wall of cars(x = 1, y = 2, speed = 0)");
    line(expand("let near = nearest(c in cars, c.x, c.y, @L, @L)", 'L', 1));
    line(expand("let slow = least(c in cars, c.speed, c.x @< @x)", 'L', 0));
    line(expand("let far = greatest(c in cars, abs(c.y - @X))", 'L', 0));
    names_['L'].insert(names_['L'].end(), {"near.x", "slow.y", "far.x", "car2.y"});
    names_['V'].insert(names_['V'].end(), {"near.speed", "far.speed"});
    names_['P'].emplace_back("near.index");
    names_['C'].emplace_back("missing(slow)");
  }

  // Gives the families of those that are to be observed.
  std::vector<Texts> write_outputs() {
    std::vector<Texts> observed;
    for (size_t count = dice_.below(3); count > 0; --count) {
      const std::string name = fmt::format("out{}", observed.size());
      const size_t family = dice_.below(families.size());
      const char kind = families[family][0][0];
      const std::string its_unit = unit(kind);
      if (family == 0 && dice_.one_in(2)) {
        line(fmt::format("input {0}_at [m]\noutput {0}{1} = delta({0}_at)", name, its_unit));
        names_[kind].push_back("prev(" + name + "_at)");
      } else {
        line("output " + name + its_unit + (dice_.one_in(3) ? " missing 2" : ""));
      }
      if (dice_.one_in(4)) line(fmt::format("missing {0} when delta({0}) == 0", name));
      names_[kind].push_back("prev(" + name + ")");
      names_[kind].push_back(expand("lag(mean(coalesce(" + name + ", @X), @n), @n)", kind, 0));
      observed.push_back(families[family]);
    }
    if (dice_.one_in(5)) {
      line("output unseen [m]");
      names_['L'].emplace_back("prev(unseen)");
    }
    return observed;
  }

  void write_lets() {
    for (size_t i = dice_.below(6); i > 0; --i) {
      const char kind = dice_.one_in(3) ? "CS"[dice_.below(2)] : dimension();
      const std::string name = fmt::format("value{}", i);
      line("let " + name + " = " + draw(kind, kind, 2));
      names_[kind].push_back(name);
    }
  }

  std::string expand(const std::string& pattern, char kind, int depth) {
    std::string text;
    for (size_t i = 0; i < pattern.size(); ++i) {
      text += pattern[i] == '@' ? draw(pattern[++i], kind, depth) : std::string(1, pattern[i]);
    }
    return text;
  }

  std::string draw(char letter, char kind, int depth) {
    switch (letter) {
      case 'X': return number(kind, depth);
      case 'x': return dice_.one_in(2) ? number(kind, depth) : literal(dice_.on_grid(), kind);
      case 'w': return literal(dice_.among<double>({0.1, 0.5, 1, 2.5}), kind);
      case 'k': return dice_.among<std::string>({"2", "0.1", "-3", "1.5"});
      case 'p': return dice_.among<std::string>({"0.5", "0.1", "0.97", "1e-3"});
      case 'n': return dice_.among<std::string>({"1", "2", "3", "7", "25"});
      case '<': return dice_.among<std::string>({"<", "<=", ">", ">="});
      case '=': return dice_.among<std::string>({"<", "<=", ">", ">=", "==", "!="});
      case 'C': return condition(letter, certain_tests, certain_logic, depth);
      case 'S': return condition(letter, soft_tests, soft_logic, depth);
      default: return number(letter, depth);
    }
  }

  std::string literal(double value, char kind) { return fmt::format("{}{}", value, unit(kind)); }

  std::string number(char kind, int depth) {
    if (depth <= 0 || dice_.one_in(3)) return dice_.among(names_[kind]);
    const Texts& patterns = dice_.one_in(2) ? dimensions.at(kind).patterns : any_dimension;
    return expand(dice_.among(patterns), kind, depth - 1);
  }

  std::string condition(char letter, const Texts& tests, const Texts& logic, int depth) {
    if (!names_[letter].empty() && dice_.one_in(5)) return dice_.among(names_[letter]);
    if (depth > 0 && dice_.one_in(2)) return expand(dice_.among(logic), 'P', depth - 1);
    const char kind = dimension();
    return expand(dice_.among(tests), kind, depth - 1);
  }

  Dice dice_;
  std::string text_;
  Texts actions_;
  size_t columns_ = 0;
  std::map<char, Texts> names_;  // by letter: what may stand for it as it is
};

double random_cell(const Column& column, const Observation* law, Dice& dice) {
  if (dice.one_in(16)) return missing_value;
  if (!column.texts.empty()) return static_cast<double>(dice.below(column.texts.size() + 1)) - 1;
  if (!column.missing_numbers.empty() && dice.one_in(16)) return dice.among(column.missing_numbers);
  if (!column.secret && dice.one_in(32)) return dice.one_in(2) ? infinity : -infinity;
  const double value = dice.one_in(2) ? dice.on_grid() : 6 * dice.uniform() - 3;
  if (law == nullptr) return value;
  if (law->family == "poisson") return std::floor(2 * std::fabs(value));
  if (law->family == "bernoulli" || law->family == "categorical") return value > 0 ? 1 : 0;
  if (law->family == "gamma" && law->arguments.size() > 2) return std::max(value, 0.0);
  return law->family == "gamma" || law->family == "lognormal" ? std::fabs(value) + 0.5 : value;
}

}  // namespace

std::string random_program(uint64_t seed) { return ProgramWriter(seed).write(); }

Table random_table(const Model& model, uint64_t seed, size_t episodes, size_t longest) {
  Dice dice(seed);
  Table table;
  for (size_t i = 0; i < episodes; ++i) {
    const size_t begin = table.frames();
    table.episodes.push_back(
        {std::to_string(i), "<random>", begin, begin + 1 + dice.below(longest)});
  }
  table.columns.resize(model.columns.size());
  for (size_t i = 0; i < model.columns.size(); ++i) {
    if (!model.columns[i].read) continue;
    const auto output = std::ranges::find(model.outputs, i, &Output::column);
    const bool observed = output != model.outputs.end() && !output->observations.empty();
    Series& cells = table.columns[i];
    double time = 1.7e9;
    while (cells.size() < table.frames()) {
      if (i == model.clock) {
        cells.push_back(time += 0.25 * static_cast<double>(1 + dice.below(4)));
      } else if (!cells.empty() && dice.one_in(8)) {
        cells.push_back(cells.back());
      } else {
        cells.push_back(
            random_cell(model.columns[i], observed ? output->observations.data() : nullptr, dice));
      }
    }
  }
  return table;
}

}  // namespace pilot::test
