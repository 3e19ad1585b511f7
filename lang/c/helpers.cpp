// The small C functions that a header holds only if its policy calls them. They repeat, operation
// for operation, lang/ir/arithmetic.hpp and runtime/eval/memory.cpp; weights are
// runtime/infer/wide.hpp.
#include "lang/c/templates.hpp"

namespace pilot::c::templates {

const std::map<std::string, std::string_view>& helpers() {
  static const std::map<std::string, std::string_view> all = {
      {"min", R"c(
static inline ${real} ${self}(${real} a, ${real} b) { return a < b || isnan(a) ? a : b; }
)c"},
      {"max", R"c(
static inline ${real} ${self}(${real} a, ${real} b) { return a > b || isnan(a) ? a : b; }
)c"},
      {"hypot", R"c(
static inline ${real} ${self}(${real} a, ${real} b) {
  return isunordered(a, b) ? a + b : hypot${f}(a, b);
}
)c"},
      {"sigmoid", R"c(
static inline ${real} ${self}(${real} z) { return isnan(z) ? 0 : 1 / (1 + exp${f}(-z)); }
)c"},
      {"log_gamma", R"c(
/* By Stirling's series, since lgamma writes a global. */
static inline ${real} ${self}(${real} x) {
  const ${real} one = 1;
  ${real} shift = 1;
  if (x <= 0) return INFINITY;
  for (; x < 10; x += 1) shift *= x;
  const ${real} r = 1 / (x * x);
  const ${real} tail = one / 1260 - r * (one / 1680 - r * (one / 1188 - r * 691 / 360360));
  return (x - 0.5${f}) * (log${f}(x) - 1) + 0.41893853320467274${f} +
         (one / 12 - r * (one / 360 - r * tail)) / x - log${f}(shift);
}
)c"},
      {"fill", R"c(
static inline void ${self}(${real} *values, uint32_t n, ${real} x) {
  for (uint32_t i = 0; i < n; ++i) values[i] = x;
}
)c"},
      {"store", R"c(
/* Overwrites the oldest value in a ring of n. */
static inline void ${self}(${real} *ring, uint32_t *next, uint32_t n, ${real} x) {
  ring[*next] = x;
  *next = *next + 1 == n ? 0 : *next + 1;
}
)c"},
      {"held", R"c(
static inline ${real} ${self}(${real} *frames, int condition) {
  return *frames = condition ? *frames + 1 : 0;
}
)c"},
      {"mean", R"c(
/* The mean of the present values among the last n. Slot n sums the values since the ring last
   filled, and slot i the older ones from i on; the n + 1 slots after those hold the counts. */
static inline ${real} ${self}(${real} *sums, uint32_t *next, uint32_t n, ${real} x) {
  ${real} *counts = sums + n + 1;
  const uint32_t at = *next;
  sums[at] = isnan(x) ? 0 : x;
  counts[at] = isnan(x) ? 0.0${f} : 1.0${f};
  sums[n] = at == 0 ? sums[at] : sums[n] + sums[at];
  counts[n] = at == 0 ? counts[at] : counts[n] + counts[at];
  *next = at + 1 < n ? at + 1 : 0;
  if (at + 1 < n) return (sums[at + 1] + sums[n]) / (counts[at + 1] + counts[n]);
  for (uint32_t i = n - 1; i > 0; --i) {
    sums[i - 1] += sums[i];
    counts[i - 1] += counts[i];
  }
  return sums[n] / counts[n];
}
)c"},
      {"merge", R"c(
/* Joins two stretches of values. Each is a mean, a count and a sum of squared deviations. */
static inline void ${self}(${real} *both, const ${real} *older, const ${real} *newer) {
  if (older[1] == 0 || newer[1] == 0) {
    const ${real} *only = older[1] == 0 ? newer : older;
    for (int i = 0; i < 3; ++i) both[i] = only[i];
    return;
  }
  const ${real} count = older[1] + newer[1], gap = newer[0] - older[0];
  const ${real} shift = gap * (newer[1] / count);
  both[2] = older[2] + newer[2] + gap * shift * older[1];
  both[1] = count;
  both[0] = older[0] + shift;
}
)c"},
      {"std", R"c(
/* The deviation of the present values among the last n. Stretch n holds the values since the ring
   last filled, and stretch i the older ones from i on. */
static inline ${real} ${self}(${real} *ring, uint32_t *next, uint32_t n, ${real} x) {
  const uint32_t at = *next;
  ${real} *own = ring + 3 * at, *recent = ring + 3 * n, all[3];
  own[0] = isnan(x) ? 0 : x;
  own[1] = isnan(x) ? 0.0${f} : 1.0${f};
  own[2] = own[0] - own[0];
  if (at == 0) recent[1] = 0;
  $merge${variant}(recent, recent, own);
  *next = at + 1 < n ? at + 1 : 0;
  if (at + 1 < n) {
    $merge${variant}(all, own + 3, recent);
    return sqrt${f}(all[2] / all[1]);
  }
  for (uint32_t i = n - 1; i > 1; --i) $merge${variant}(ring + 3 * (i - 1), ring + 3 * (i - 1), ring + 3 * i);
  return sqrt${f}(recent[2] / recent[1]);
}
)c"},
      {"ema", R"c(
/* An exponential mean, which starts at the first present value and holds across missing ones. */
static inline ${real} ${self}(${real} *mean, ${real} weight, ${real} x) {
  if (!isnan(x)) *mean = isnan(*mean) ? x : *mean + weight * (x - *mean);
  return *mean;
}
)c"},
      {"highest", R"c(
/* The highest of the present values among the last n. Slot n holds the highest since the ring last
   filled, and slot i that of the older ones from i on. */
static inline ${real} ${self}(${real} *ring, uint32_t *next, uint32_t n, ${real} x) {
  const uint32_t at = *next;
  ring[at] = x;
  if (at == 0 || x > ring[n] || isnan(ring[n])) ring[n] = x;
  *next = at + 1 < n ? at + 1 : 0;
  if (at + 1 < n) return ring[n] > ring[at + 1] || isnan(ring[at + 1]) ? ring[n] : ring[at + 1];
  for (uint32_t i = n - 1; i > 0; --i) {
    if (ring[i] > ring[i - 1] || isnan(ring[i - 1])) ring[i - 1] = ring[i];
  }
  return ring[n];
}
)c"},
      {"lowest", R"c(
static inline ${real} ${self}(${real} *ring, uint32_t *next, uint32_t n, ${real} x) {
  return -$highest${variant}(ring, next, n, -x);
}
)c"},
      {"truth", R"c(
/* A condition's probability and, kept apart so that nothing cancels, its complement. */
typedef struct {
  ${real} p, q;
} ${self};
)c"},
      {"odds", R"c(
static inline $truth ${self}(${real} p, ${real} q) {
  const $truth truth = {p, q};
  return truth;
}
)c"},
      {"certain", R"c(
static inline $truth ${self}(int holds) { return holds ? $odds(1, 0) : $odds(0, 1); }
)c"},
      {"soft", R"c(
/* z is how far a value is past its threshold, in widths. */
static inline $truth ${self}(${real} z) {
  if (isnan(z)) return $odds(0, 1);
  const ${real} against = exp${f}(-z), p = 1 / (1 + against);
  return $odds(p, z < -40 ? 1 : z > ${overflow} ? 0 : against * p); /* 1 / (1 + exp(z)) */
}
)c"},
      {"chance", R"c(
static inline $truth ${self}(${real} p) { return $odds(p, 1 - p); }
)c"},
      {"hazard", R"c(
/* x is a rate times the time for which it acts. */
static inline $truth ${self}(${real} x) { return $odds(-expm1${f}(-x), exp${f}(-x)); }
)c"},
      {"not", R"c(
static inline $truth ${self}($truth a) { return $odds(a.q, a.p); }
)c"},
      {"and", R"c(
static inline $truth ${self}($truth a, $truth b) {
  return $odds(a.p * b.p, a.q + a.p * b.q);
}
)c"},
      {"or", R"c(
static inline $truth ${self}($truth a, $truth b) {
  return $odds(a.p + a.q * b.p, a.q * b.q);
}
)c"},
      {"rule", R"c(
typedef struct {
  int to;
  $truth fires;
} ${self};
)c"},
      {"switch_to", R"c(
static inline $rule ${self}(int to, $truth fires) {
  const $rule rule = {to, fires};
  return rule;
}
)c"},
      {"switch_to_each", R"c(
/* A rule for each action whose bit is set, in order. */
static inline void ${self}($rule *rules, uint64_t actions, $truth fires) {
  for (int to = 0; to < ${count}; ++to) {
    if ((actions >> to) & 1) *rules++ = $switch_to(to, fires);
  }
}
)c"},
      {"rescaled", R"c(
static inline $weight ${self}(${real} m, ${real} scale) {
  for (; m < 1 / ${step} && m > 0; scale -= 1) m *= ${step};
  if (m > ${step}) m /= ${step}, scale += 1;
  const $weight weight = {m, scale};
  return weight;
}
)c"},
      {"times", R"c(
static inline $weight ${self}($weight a, ${real} p) {
  const $weight plain = {a.m * p, a.scale};
  if (plain.m >= 1 / ${step} || p == 0) return plain;
  const $weight b = $rescaled(p, 0);
  return $rescaled(a.m * b.m, a.scale + b.scale);
}
)c"},
      {"times_exp", R"c(
static inline $weight ${self}($weight a, ${real} x) {
  const ${real} log_step = ${log_step};
  if (a.m == 0 || isinf(x)) return $rescaled(0, 0);
  if (fabs${f}(x) < log_step) return $rescaled(a.m * exp${f}(x), a.scale);
  const ${real} scale = ceil${f}(x / log_step), rest = $min($max(x - scale * log_step, -log_step), 0);
  return $rescaled(a.m * exp${f}(rest), a.scale + scale);
}
)c"},
      {"plus", R"c(
static inline $weight ${self}($weight a, $weight b) {
  if (a.scale != b.scale) {
    if (a.m == 0 || b.m == 0) return a.m == 0 ? b : a;
    if (fabs${f}(a.scale - b.scale) > 2) return a.scale > b.scale ? a : b;
    for (int i = 0; i < 2 && a.scale < b.scale; ++i) a.m /= ${step}, a.scale += 1;
    for (int i = 0; i < 2 && b.scale < a.scale; ++i) b.m /= ${step}, b.scale += 1;
    return $rescaled(a.m + b.m, a.scale);
  }
  a.m += b.m;
  return a;
}
)c"},
      {"product", R"c(
static inline $weight ${self}($weight a, $weight b) { return $rescaled(a.m * b.m, a.scale + b.scale); }
)c"},
      {"quotient", R"c(
static inline $weight ${self}($weight a, $weight b) { return $rescaled(a.m / b.m, a.scale - b.scale); }
)c"},
      {"unscaled", R"c(
static inline ${real} ${self}($weight a) {
  ${real} p = a.scale < -6 ? 0 : a.m;
  for (; p > 0 && a.scale < 0; ++a.scale) p /= ${step};
  for (; p > 0 && a.scale > 0; --a.scale) p *= ${step};
  return p;
}
)c"},
      {"first_age", R"c(
/* Where an action's ages begin in the state. */
static inline int ${self}(int action) {
  static const int places[] = {${first_ages}};
  return places[action];
}
)c"},
      {"renew", R"c(
/* Takes the action to have just begun. */
static inline void ${self}($state *s, int action) {
  for (int k = $first_age(action); k < $first_age(action + 1); ++k) s->ages[k].m = 0;
  s->ages[$first_age(action)] = $rescaled(1, 0);
}
)c"},
      {"likeliest", R"c(
/* Ties go to the action declared first. */
static inline $action ${self}(const ${real} *p) {
  int best = 0;
  for (int i = 1; i < ${count}; ++i) best = p[i] > p[best] ? i : best;
  return ($action)best;
}
)c"},
      {"pick", R"c(
/* Draws an action by u in [0, 1); never one with no weight. */
static inline $action ${self}(const ${real} *weights, ${real} u) {
  ${real} total = 0, below = 0;
  int last = 0;
  for (int i = 0; i < ${count}; ++i) total += weights[i];
  for (int i = 0; i < ${count}; ++i) {
    if (weights[i] == 0) continue;
    below += weights[last = i];
    if (u * total < below) break;
  }
  return ($action)last;
}
)c"},
      {"average", R"c(
static inline ${real} ${self}(const ${real} *weights, const ${real} *values) {
  ${real} sum = 0, total = 0;
  for (int i = 0; i < ${count}; ++i) {
    if (weights[i] > 0) sum += weights[i] * values[i];
    total += weights[i];
  }
  return sum / total;
}
)c"},
      {"average_angle", R"c(
/* The direction of the weighted sum of unit vectors. `unit` is the angles' unit in radians. */
static inline ${real} ${self}(const ${real} *weights, const ${real} *angles, ${real} unit) {
  ${real} x = 0, y = 0;
  for (int i = 0; i < ${count}; ++i) {
    if (weights[i] == 0) continue;
    x += weights[i] * cos${f}(angles[i] * unit);
    y += weights[i] * sin${f}(angles[i] * unit);
  }
  return atan2${f}(y, x) / unit;
}
)c"},
      {"uniform", R"c(
/* A draw in (0, 1), by SplitMix64. */
static inline ${real} ${self}(uint64_t *rng) {
  uint64_t z = *rng += UINT64_C(0x9E3779B97F4A7C15);
  z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
  z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
!single:  return ((double)((z ^ (z >> 31)) >> 12) + 0.5) / 4503599627370496.0;
?single:  return ((float)(uint32_t)((z ^ (z >> 31)) >> 41) + 0.5f) / 8388608.0f;
}
)c"},
  };
  return all;
}

}  // namespace pilot::c::templates
