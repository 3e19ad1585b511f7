// How a header carries its belief through a frame's rules.
#include "lang/c/templates.hpp"

namespace pilot::c::templates {

const std::string_view plain_belief = R"c(
/* Shares out an action's `mass`, adding to `to`. The first rule that fires decides. */
static inline void $share(const $rule *rules, int n, int from, ${real} mass, ${real} *to) {
  for (int r = 0; r < n; ++r) {
    to[rules[r].to] += mass * rules[r].fires.p;
    mass *= rules[r].fires.q;
  }
  to[from] += mass;
}

/* Sets to[a] to the probability that action a follows `from` on the latest frame. */
$API void $transitions(const $state *s, $action from, ${real} *to) {
  $rule rules[${most_rules}];
  for (int i = 0; i < ${count}; ++i) to[i] = 0;
!start:  if (s->now.first) { /* the rules apply from the second frame */
!start:${first_frame}
!start:    return;
!start:  }
  const int n = $rules_from(&s->now, (int)from, rules);
  $share(rules, n, (int)from, 1, to);
}

/* Carries the belief through this frame's rules. */
static inline void $advance($state *s) {
!start:  if (s->now.first) return;
  $rule rules[${most_rules}];
!observed:  ${real} next[${count}] = {0}, total = 0;
!observed:  for (int i = 0; i < ${count}; ++i) {
!observed:    if (s->p[i] < ${negligible}) continue;
!observed:    const int n = $rules_from(&s->now, i, rules);
!observed:    $share(rules, n, i, s->p[i], next);
!observed:  }
!observed:  for (int i = 0; i < ${count}; ++i) total += next[i];
!observed:  for (int i = 0; i < ${count}; ++i) s->p[i] = next[i] / total;
?observed:  $weight next[${count}] = {{0, 0}};
?observed:  for (int i = 0; i < ${count}; ++i) {
?observed:    $weight mass = s->belief[i];
?observed:    if (mass.m == 0) continue;
?observed:    const int n = $rules_from(&s->now, i, rules);
?observed:    for (int r = 0; r < n; ++r) {
?observed:      next[rules[r].to] = $plus(next[rules[r].to], $times(mass, rules[r].fires.p));
?observed:      mass = $times(mass, rules[r].fires.q);
?observed:    }
?observed:    next[i] = $plus(next[i], mass);
?observed:  }
?observed:  for (int i = 0; i < ${count}; ++i) s->belief[i] = next[i];
?observed:  s->acts = 0;
}
)c";

// The belief is kept as each action's probability, and that of its age given the action. Outputs
// bear only on the first, so weighing them is the same as with no ages.
const std::string_view aged_belief = R"c(
/* Sets to[a] to the probability that action a follows `from` on the latest frame. */
$API void $transitions(const $state *s, $action from, ${real} *to) {
!start:  if (s->now.first) { /* the rules apply from the second frame */
!start:    for (int i = 0; i < ${count}; ++i) to[i] = 0;
!start:${first_frame}
!start:    return;
!start:  }
  memcpy(to, s->moves[from], sizeof s->moves[from]);
}

/* Tries an action's rules at each of its ages, and adds to `to` where it goes. What stays grows
   older. */
static inline void $leave($state *s, int from, $weight *to) {
  $rule rules[${most_rules}];
  $weight *ages = s->ages + $first_age(from);
  const int oldest = $first_age(from + 1) - $first_age(from);
  for (int age = oldest; age > 0; --age) {
    $weight mass = ages[age - 1], stays = {0, 0};
    if (mass.m == 0) continue;
    const int n = $rules_from(&s->now, from, (${real})age, rules);
    for (int r = 0; r < n; ++r) {
      $weight *sum = rules[r].to == from ? &stays : &to[rules[r].to];
      *sum = $plus(*sum, $times(mass, rules[r].fires.p));
      mass = $times(mass, rules[r].fires.q);
    }
    stays = $plus(stays, mass);
    to[from] = $plus(to[from], stays);
    ages[age - 1].m = 0;
    const int older = age < oldest ? age : oldest - 1;
    ages[older] = $plus(ages[older], stays);
  }
}

/* Carries the belief through this frame's rules. */
static inline void $advance($state *s) {
!start:  if (s->now.first) return;
  $weight entering[${count}] = {{0, 0}}, next[${count}], total = {0, 0};
  for (int i = 0; i < ${count}; ++i) {
    $weight to[${count}] = {{0, 0}};
    if (s->belief[i].m == 0) $renew(s, i);
    $leave(s, i, to);
    for (int j = 0; j < ${count}; ++j) {
      s->moves[i][j] = $unscaled(to[j]);
      if (j != i) entering[j] = $plus(entering[j], $product(s->belief[i], to[j]));
    }
    next[i] = $product(s->belief[i], to[i]);
  }
  for (int i = 0; i < ${count}; ++i) {
    next[i] = $plus(next[i], entering[i]);
    total = $plus(total, next[i]);
    if (next[i].m == 0) {
      $renew(s, i);
      continue;
    }
    const $weight share = $quotient(s->belief[i], next[i]);
    for (int k = $first_age(i); k < $first_age(i + 1); ++k) s->ages[k] = $product(s->ages[k], share);
    s->ages[$first_age(i)] = $plus(s->ages[$first_age(i)], $quotient(entering[i], next[i]));
  }
  for (int i = 0; i < ${count}; ++i) s->belief[i] = $quotient(next[i], total);
?observed:  s->acts = 0;
}
)c";

}  // namespace pilot::c::templates
