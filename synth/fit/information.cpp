#include "synth/fit/information.hpp"

namespace pilot {

std::vector<LawAxis> axes_of(Graph& graph, const Output& output, const Observation& law) {
  std::vector<Term> given;
  for (const NodeId id : law.arguments) given.push_back({&graph, id});
  const Term density{&graph, law.log_density};
  const auto square = [](Term x) { return x * x; };
  const auto chance = [](Term p) { return LawAxis{p, 1 / (p * (1 - p))}; };

  if (law.family == "normal" || law.family == "lognormal")
    return {{given[0], 1 / square(given[1])}, {given[1], 2 / square(given[1])}};
  if (law.family == "student_t") {
    const Term df = given[2];
    return {{given[0], (df + 1) / (df + 3) / square(given[1])},
            {(given[1] * (df + 1) / df)(Op::Log), 2 * df / (df + 3)},
            {df(Op::Log), 1.5 / square(df + 1.15)}};
  }
  if (law.family == "gamma") {
    const Term present = given.size() > 2 ? 1 - given[2] : density.constant(1);
    const Term shape = square(given[0] / given[1]);
    std::vector<LawAxis> axes{{given[0], present / square(given[1])},
                              {shape(Op::Log), present * (0.5 + 0.5 / (1 + 2.5 * shape))}};
    if (given.size() > 2) axes.push_back(chance(given[2]));
    return axes;
  }
  if (law.family == "von_mises") {
    // The mean's is overstated where the law is nearly flat, or a step would wrap round.
    const Term k = given[1];
    return {{given[0] * output.unit.in(Unit::parse("rad", {})),
             k * ((square(k) + 0.4) / (square(k) + 4))(Op::Sqrt)},
            {k, 1 / (2 + 1.5 * square(k))}};
  }
  if (law.family == "bernoulli") return {chance(given[0])};
  if (law.family == "poisson") return {{given[0], 1 / given[0]}};
  if (law.family == "categorical") {
    // As if each weight were a Poisson mean, which keeps their sum where it is.
    Term total = density.constant(0);
    for (const Term weight : given) total = total + weight;
    std::vector<LawAxis> axes;
    for (const Term weight : given) axes.push_back({weight, 1 / (weight * total)});
    return axes;
  }
  // The square of the score, which holds for any family near its optimum.
  return {{density, density.constant(1)}};
}

}  // namespace pilot
