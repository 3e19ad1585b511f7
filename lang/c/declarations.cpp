// A header's types and constants, and how its state starts.
#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <numeric>

#include "lang/c/block.hpp"
#include "lang/c/writer.hpp"
#include "lang/ir/jitter.hpp"

namespace pilot::c {
namespace {

std::string bracketed(const Unit& unit) {
  const std::string text = unit.text();
  return text.empty() ? "" : " [" + text + "]";
}

// `about` is empty or starts with a space.
std::string field(const std::string& type, const std::string& name, const std::string& about) {
  const std::string remark = about.empty() ? "" : " /*" + comment(about) + " */";
  return fmt::format("  {} {};{}\n", type, name, remark);
}

std::vector<std::string> write_actions(const Model& model, Expander& out) {
  std::vector<std::string> names;
  std::string constants;
  std::string strings;
  for (const Action& action : model.actions) {
    const char* separator = names.empty() ? "" : ",\n";
    names.push_back(out.claim(action.name));
    constants += fmt::format("{}  {}", separator, names.back());
    strings += fmt::format("      {},\n", string_literal(action.name));
  }
  out.set("count", std::to_string(names.size()));
  out.set("actions", constants);
  out.set("action_names", strings);
  return names;
}

// The constants that stand for a text column's cells, and a function that finds them.
struct TextCodes {
  std::string constants;
  std::string lookups;

  // Gives the function's name.
  std::string add(const Column& column, Expander& out) {
    std::string function = out.claim(column.name + "_code");
    std::string tests = "  if (!text || !*text) return NAN;\n";
    for (const std::string& text : column.missing_texts) {
      tests += fmt::format("  if (strcmp(text, {}) == 0) return NAN;\n", string_literal(text));
    }
    constants += "\nenum {";
    for (size_t code = 0; code < column.texts.size(); ++code) {
      const std::string& text = column.texts[code];
      const std::string name = out.claim(column.name + "_" + text);
      constants += fmt::format("{}\n  {} = {}", code == 0 ? "" : ",", name, code);
      tests += fmt::format("  if (strcmp(text, {}) == 0) return {};\n", string_literal(text), name);
    }
    constants += "\n};\n";
    lookups += fmt::format("\n$API ${{real}} {}(const char *text) {{\n{}  return -1;\n}}\n",
                           function, tests);
    return function;
  }
};

std::string describe(const Column& column) {
  std::string about = bracketed(column.unit);
  if (column.role == Column::Role::Output || column.secret) about += " an output";
  if (column.header != column.name) about += fmt::format(" from \"{}\"", column.header);
  for (size_t i = 0; i < column.missing_numbers.size(); ++i) {
    about += fmt::format("{} {}", i == 0 ? " missing" : ",", column.missing_numbers[i]);
  }
  return about;
}

void write_frame(const Plan& plan, Expander& out) {
  TextCodes codes;
  std::string fields;
  std::string empty;
  std::string names;
  std::string fill;
  size_t count = 0;
  for (size_t i = 0; i < plan.fields.size(); ++i) {
    const Column& column = plan.model.columns[i];
    if (!column.read) continue;
    const std::string& name = plan.fields[i];
    const std::string type = plan.type_name(plan.wide_columns[i] ? Type::Wide : Type::Real);
    std::string about = describe(column);
    if (!column.texts.empty()) about += " text, as " + codes.add(column, out) + " gives it";
    if (count == 0) out.set("example_field", name);
    fields += field(type, name, about);
    empty += fmt::format("  f.{} = NAN;\n", name);
    names += string_literal(column.name) + ", ";
    fill +=
        fmt::format("    if (columns[{0}]) f.{1} = ({2})columns[{0}][t];\n", count++, name, type);
  }
  out.set_flag("columns", count > 0);
  out.set("frame_fields", count > 0 ? fields : "  char unused; /* C has no empty struct */");
  out.set("empty_frame", count > 0 ? empty : "  f.unused = 0;");
  out.set("column_names", names);
  out.set("fill_frame", fill);
  out.set("text_codes", codes.constants);
  out.set("text_lookups", codes.lookups);
}

void write_values(const Plan& plan, Expander& out) {
  std::string outputs;
  std::vector<std::string> units(plan.nodes.size());
  for (const NamedValue& value : plan.model.values) {
    if (value.name == plan[value.node].name) units[value.node] = bracketed(value.unit);
  }
  for (size_t i = 0; i < plan.output_fields.size(); ++i) {
    if (plan.output_fields[i].empty()) continue;
    outputs += field(plan.type_name(Type::Real), plan.output_fields[i],
                     bracketed(plan.model.outputs[i].unit));
  }
  std::string values;
  for (NodeId id = 0; id < plan.graph.size(); ++id) {
    if (!plan[id].kept.empty())
      values += field(plan.type_name(plan[id].type), plan[id].kept, units[id]);
  }
  out.set("output_fields", outputs);
  out.set("value_fields", values);
}

// Gives the statements that empty it.
std::string write_memory(const Plan& plan, Expander& out) {
  std::string fields;
  std::string init;
  for (NodeId id = 0; id < plan.graph.size(); ++id) {
    const Node& node = plan.graph[id];
    const std::string& name = plan[id].memory;
    if (name.empty()) continue;
    const std::string type = plan.type_name(plan[id].type);
    if (node.op == Op::Held || node.op == Op::Ema || (node.op == Op::Lag && node.index() == 1)) {
      fields += fmt::format("    {} {};\n", type, name);
      if (node.op != Op::Held) init += fmt::format("  s->past.{} = NAN;\n", name);
      continue;
    }
    const size_t slots = node.op == Op::Lag    ? node.index()
                         : node.op == Op::Mean ? 2 * (node.index() + 1)
                         : node.op == Op::Std  ? 3 * (node.index() + 1)
                                               : node.index() + 1;
    // Adding minus zero changes no number, not even a zero's sign.
    const bool sums = node.op == Op::Mean || node.op == Op::Std;
    const std::string nothing = literal(sums ? -0.0 : missing_value, plan.single);
    fields += fmt::format("    struct {{ {} ring[{}]; uint32_t next; }} {};\n", type, slots, name);
    init += fmt::format("  {}(s->past.{}.ring, {}, {});\n", helper("fill", plan[id].type), name,
                        slots, nothing);
  }
  out.set_flag("memory", !fields.empty());
  out.set("memory_fields", fields);
  return init;
}

bool has_weights(const Plan& plan) { return !plan.model.evidence.empty() || plan.sections.aged(); }

// Gives the statements that set the belief before the first frame.
std::string write_start(const Plan& plan, const std::vector<std::string>& actions, Expander& out) {
  const Model& model = plan.model;
  out.set_flag("start", model.start.has_value());
  std::vector<double> first(actions.size());
  for (size_t a = 0; a < actions.size(); ++a) {
    first[a] = model.start ? a == *model.start : plan.graph.constant_value(model.first[a]).value();
  }
  const double total = std::accumulate(first.begin(), first.end(), 0.0);
  std::string init;
  std::string first_frame;
  for (size_t a = 0; a < actions.size(); ++a) {
    const double p = first[a] / total;
    if (p == 0) continue;
    init += fmt::format("  s->p[{}] = {};\n", actions[a], literal(p, plan.single));
    if (has_weights(plan)) init += fmt::format("  s->belief[{0}].m = s->p[{0}];\n", actions[a]);
    first_frame += fmt::format("    to[{}] = {};\n", actions[a], literal(p, plan.single));
  }
  out.set("first_frame", first_frame);
  const auto likeliest = std::ranges::max_element(first) - first.begin();
  return init + fmt::format("  s->action = {};\n", actions[likeliest]);
}

void write_ages(const Plan& plan, Expander& out) {
  out.set_flag("aged", plan.sections.aged());
  out.set_flag("weights", has_weights(plan));
  size_t ages = 0;
  std::string places = "0";
  for (const size_t longest : plan.sections.longest_dwells)
    places += fmt::format(", {}", ages += std::max<size_t>(longest, 1));
  out.set("ages", std::to_string(ages));
  out.set("first_ages", places);
  out.set("age_parameter", plan.sections.aged() ? "${real} age, " : "");
}

void write_pace(const Plan& plan, Expander& out) {
  const Model& model = plan.model;
  const auto pace = model.pace();
  out.set_flag("paced", pace.has_value());
  out.set_flag("even", pace && !pace->gap);
  if (!pace) return;
  out.set("clock", plan.fields[*model.clock]);
  const auto steps = [&](double count) { return literal(count * pace->every, false); };
  out.set("least_jitter", steps(jitter::least));
  out.set("most_jitter", steps(jitter::most));
  out.set("jitter_lasts", std::to_string(jitter::lasts));
  const std::string longest = literal(pace->longest_step(), false);
  out.set("longest_step", pace->gap ? longest
                                    : fmt::format("(s->clock.uneven > 0 ? {} : {})",
                                                  steps(jitter::longest), longest));
  out.set("longest_gap", literal(pace->longest_gap(), false));
}

void write_constants(const Plan& plan, Expander& out) {
  const Model& model = plan.model;
  out.set_flag("every", model.every.has_value());
  if (model.every) {
    const std::string unit = model.clock ? bracketed(model.columns[*model.clock].unit) : "";
    out.set("every", literal(*model.every, false));
    out.set("every_text", comment(fmt::format("{}{}", *model.every, unit)));
  }
  out.set("step", plan.single ? "0x1p32f" : "0x1p256");
  out.set("log_step", literal((plan.single ? 32 : 256) * std::numbers::ln2, plan.single));
  // Beyond this the engine's exp(z) is infinite, so that a soft comparison's complement is exactly
  // 0.
  out.set("overflow", plan.single ? "88" : "709.782712893384");
  // With no outputs to revive it, an action this unlikely stays so, and would only slow arithmetic.
  out.set("negligible", literal(plan.single ? 1e-30 : 1e-290, plan.single));
}

}  // namespace

std::vector<std::string> write_declarations(const Plan& plan, Expander& out) {
  std::vector<std::string> actions = write_actions(plan.model, out);
  write_constants(plan, out);
  write_pace(plan, out);
  write_ages(plan, out);
  write_frame(plan, out);
  write_values(plan, out);
  out.set("init", write_start(plan, actions, out) + write_memory(plan, out));
  return actions;
}

}  // namespace pilot::c
