#include "lang/c/templates.hpp"

namespace pilot::c::templates {

const std::string_view public_names =
    "action action_count action_name frame outputs state init empty_frame step decide act record "
    "predict simulate transitions every API state_size column_names action_names run";

const std::string_view opening = R"c(/* ${prefix}: a policy exported by pilot.
 * C99 or C++; it needs only libm (-lm), allocates nothing and has no globals.
?single: * It computes in single precision.
 *
 *   $state s;
 *   $init(&s);  // at the start of each episode
 *   $frame f = $empty_frame();
?columns: *   f.${example_field} = 3.0;  // what is not set is missing
 *
 * Then call one of these on each frame:
 *
 *   $step(&s, &f)            watches an agent: its likeliest action, and s.p[] for all
 *   $decide(&s, &f)          is the agent: takes the likeliest action of the rules alone
 *   $act(&s, &f, u)          is the agent: draws the next action by u in [0, 1)
?observed: *   $predict(&s, &f)         watches an agent: the outputs to expect on this frame
 *   $simulate(&s, &f, &rng)  draws the action and the outputs
?late: *
?late: * Except after step and simulate, then put the outputs in f and call $record(&s, &f).
?every: *
?every: * Probabilities and windows are per frame: give it one frame every ${every_text}.
?paced: * By f.${clock}, a short gap counts as missing frames, and a long one starts a new episode.
 */
#ifndef PILOT_${prefix}_INCLUDED
#define PILOT_${prefix}_INCLUDED

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "NaN marks a missing value here: compile this without -ffast-math and -ffinite-math-only"
#endif

/* Clang has no macro for -fno-honor-nans, but its optimizer then takes no number for a NaN. */
#if defined(__clang__) && __clang_major__ >= 14
void $needs_nan(void) __attribute__((error("NaN marks a missing value here: compile this without -fno-honor-nans")));
__attribute__((used)) static void $check_nan(double x) {
  if (__builtin_constant_p(__builtin_isnan(x))) $needs_nan();
}
#endif

/* A fused multiply-add rounds differently, which can carry a value across a threshold. */
#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunused-function"
#pragma clang diagnostic ignored "-Wunknown-pragmas"
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma float_control(push)
#if defined(__FMA__) && __clang_major__ >= 12 /* this holds under -ffp-contract=fast too */
#pragma float_control(except, on)
#endif
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC push_options
#pragma GCC optimize("fp-contract=off", "no-tree-vectorize")
#endif

#ifndef $API
#define $API static inline
#endif
?every:
?every:/* The time from one frame to the next, ${every_text}. */
?every:#define $every ${every}

typedef enum {
${actions}
} $action;

enum { $action_count = ${count} };
${text_codes}

/* One row of data. NAN is missing. */
typedef struct {
${frame_fields}
} $frame;
?observed:
?observed:typedef struct {
?observed:${output_fields}
?observed:} $outputs;

?weights:/* m * ${step}^scale: a probability that cannot underflow, since later outputs may revive it. */
?weights:typedef struct {
?weights:  ${real} m, scale;
?weights:} $weight;
?weights:
/* What is worked out once a frame. */
typedef struct {
  int first; /* whether this is the episode's first frame */
${value_fields}
} $values;

typedef struct {
  ${real} p[${count}]; /* each action's probability */
  $action action; /* the likeliest, or the one taken */
  $values now;

  /* The rest is private. */
?weights:  $weight belief[${count}];
?aged:  $weight ages[${ages}]; /* for each action in turn: the belief about its `dwell` */
?aged:  ${real} moves[${count}][${count}]; /* the latest frame's transitions, under that belief */
?observed:  int acts; /* the outputs are the agent's own doing, and so no evidence */
?late:  int awaits_outputs;
  int started;
?paced:  struct {
?paced:    double stamp, waited; /* the latest time given, and the frames since it first was */
?paced:    double time, offset;  /* what that is taken as, and by how much repeats have moved it */
?paced:    int repeated;
?even:    int uneven; /* for how many more frames the clock is taken to be so */
?paced:  } clock;
?memory:  struct {
?memory:${memory_fields}
?memory:  } past;
} $state;
)c";

const std::string_view stages = R"c(
$API const char *$action_name($action action) {
  static const char *const names[] = {
${action_names}
  };
  return names[action];
}
${text_lookups}

$API $frame $empty_frame(void) {
  $frame f;
${empty_frame}
  return f;
}

$API void $init($state *s) {
  memset(s, 0, sizeof *s);
${init}
?paced:  s->clock.stamp = NAN;
?aged:  for (int i = 0; i < ${count}; ++i) $renew(s, i);
}
?late:
?late:/* Works out what depends on the frame's outputs, and keeps what later frames need of it. */
?observed:static inline void $read_outputs($state *s, const $frame *f, const $outputs *drawn) {
?late:!observed:static inline void $read_outputs($state *s, const $frame *f) {
?late:${read_outputs}
?late:  s->awaits_outputs = 0;
?late:}

/* Starts a frame: works out what is known before its outputs are. */
static inline void $read_inputs($state *s, const $frame *f) {
  $values *v = &s->now;
?late:  if (s->awaits_outputs) { /* the last frame's never came, so they are missing */
?late:    const $frame none = $empty_frame();
?late:    $read_outputs(s, &none${nothing_drawn});
?late:  }
?late:  s->awaits_outputs = 1;
  v->first = !s->started;
  s->started = 1;
${read_inputs}
}
${rules}

/* Fills in the rules out of an action, in the order they are tried, and gives their number. */
static inline int $rules_from(const $values *v, int from, ${age_parameter}$rule *rules) {
?rules:  switch (from) {
?rules:${dispatch}
?rules:    default: return 0;
?rules:  }
!rules:  (void)v, (void)from, (void)rules;
!rules:  return 0;
}
)c";

const std::string_view calls = R"c(?observed:
?observed:/* Sets e[a] to the log-density of the frame's outputs under action a. */
?observed:static inline void $log_densities(const $values *v, ${real} *e) {
?observed:${log_densities}
?observed:}
?observed:
?observed:/* Weighs the belief by the frame's outputs. */
?observed:static inline void $weigh($state *s) {
?observed:  ${real} e[${count}];
?observed:  $weight joint[${count}], total = {0, 0};
?observed:  $log_densities(&s->now, e);
?observed:  for (int i = 0; i < ${count}; ++i) {
?observed:    joint[i] = $times_exp(s->belief[i], e[i]);
?observed:    total = $plus(total, joint[i]);
?observed:  }
?observed:  if (total.m == 0) return; /* no action in reach can have made them */
?observed:  for (int i = 0; i < ${count}; ++i) {
?observed:    s->belief[i] = $quotient(joint[i], total);
?observed:  }
?observed:}
?weights:
?weights:static inline void $publish($state *s) {
?weights:  for (int i = 0; i < ${count}; ++i) s->p[i] = $unscaled(s->belief[i]);
?weights:  s->action = $likeliest(s->p);
?weights:}
?observed:
?observed:/* Takes the weight from each action whose distributions have a missing parameter, unless that
?observed:   would leave none. */
?observed:static inline void $keep_usable(const $values *v, ${real} *weights) {
?observed:  ${real} kept[${count}], total = 0;
?observed:${usable}
?observed:  for (int i = 0; i < ${count}; ++i) total += kept[i];
?observed:  if (total > 0) memcpy(weights, kept, sizeof kept);
?observed:}
?observed:
?observed:static inline $outputs $expected(const $values *v, const ${real} *weights) {
?observed:  $outputs out;
?observed:  ${real} means[${count}];
?observed:${expected}
?observed:  return out;
?observed:}
?observed:
?observed:static inline $outputs $draw(const $values *v, $action action, uint64_t *rng) {
?observed:  $outputs out;
?observed:${draw}
?observed:  return out;
?observed:}

static inline $action $commit($state *s, $action action) {
  for (int i = 0; i < ${count}; ++i) s->p[i] = 0;
?weights:  for (int i = 0; i < ${count}; ++i) s->belief[i] = $rescaled(i == (int)action ? 1.0${f} : 0.0${f}, 0);
?observed:  s->acts = 1;
  s->p[action] = 1;
  return s->action = action;
}

/* Ends a frame by taking its outputs from f. If it is not called, they are missing. */
$API void $record($state *s, const $frame *f) {
!late:  (void)s, (void)f; /* this policy has no use for them */
?late:  if (!s->awaits_outputs) return;
?late:  $read_outputs(s, f${nothing_drawn});
?observed:  if (s->acts) return;
?observed:  $weigh(s);
?observed:  $publish(s);
}

?paced:/* Passes a frame that was lost in a gap. An agent that draws its actions holds the one it has. */
?paced:static inline void $lose($state *s, double time, int watches, int draws) {
?paced:  const $action last = s->action;
?paced:  $frame none = $empty_frame();
?paced:  none.${clock} = time;
?paced:  $read_inputs(s, &none);
?paced:  if (draws) $commit(s, last);
?paced:  $advance(s);
?paced:  if (draws) $commit(s, last);
?paced:  if (watches) $record(s, &none);
?paced:  s->action = last;
?paced:}
?paced:
/* Opens a frame for one of the calls below. */
static inline void $begin($state *s, const $frame *f, int watches, int draws) {
!paced:  (void)watches, (void)draws;
!paced:  $read_inputs(s, f);
?paced:  const double stamp = f->${clock};
?paced:  $frame timed = *f;
?paced:  if (!isfinite(stamp)) {
?paced:    s->clock.waited += 1;
?paced:    timed.${clock} = NAN;
?paced:  } else if (stamp == s->clock.stamp) { /* a coarse clock: this frame is one step later */
?paced:    s->clock.waited += 1;
?paced:    s->clock.repeated = 1;
?paced:    timed.${clock} = s->clock.time += $every;
?paced:  } else {
?paced:    const double elapsed = stamp - s->clock.stamp - s->clock.waited * $every;
?paced:    double steps = 1;
?even:    if (s->clock.uneven > 0) s->clock.uneven -= 1;
?even:    if (elapsed >= ${least_jitter} && elapsed <= ${most_jitter}) s->clock.uneven = ${jitter_lasts};
?paced:    if (stamp < s->clock.stamp || elapsed > ${longest_gap}) {
?paced:      $init(s);
?paced:    } else if (elapsed > ${longest_step}) {
?paced:      steps = elapsed < 2 * $every ? 2 : round(elapsed / $every);
?paced:    }
?paced:    if (s->clock.repeated) s->clock.offset = s->clock.time + (steps > 1 ? elapsed : $every) - stamp;
?paced:    timed.${clock} = s->clock.time = stamp + s->clock.offset;
?paced:    s->clock.stamp = stamp;
?paced:    s->clock.waited = 0;
?paced:    s->clock.repeated = 0;
?paced:    for (int i = (int)steps - 1; i > 0; --i) {
?paced:      $lose(s, timed.${clock} - i * (elapsed / steps), watches, draws);
?paced:    }
?paced:  }
?paced:  $read_inputs(s, &timed);
}

/* Watches a whole frame, as `pilot run` does. */
$API $action $step($state *s, const $frame *f) {
  $begin(s, f, 1, 0);
  $advance(s);
?late:  $record(s, f);
?observed:  return s->action;
!observed:?aged:  $publish(s);
!observed:  return s->action = $likeliest(s->p);
}

/* The first of the fewest switches from `last` to `best` that this frame's rules allow. If there
   is no way, it waits until `best` is twice as likely, and then jumps: it would be stuck otherwise. */
static inline $action $toward(const $state *s, $action last, $action best) {
  ${real} to[${count}];
  int queue[${count}], by[${count}], n = 1;
  for (int i = 0; i < ${count}; ++i) by[i] = -1;
  queue[0] = by[last] = (int)last;
  for (int at = 0; at < n && by[best] < 0; ++at) {
    $transitions(s, ($action)queue[at], to);
    for (int i = 0; i < ${count}; ++i) {
      if (to[i] == 0 || by[i] >= 0) continue;
      by[i] = at == 0 ? i : by[queue[at]];
      queue[n++] = i;
    }
  }
  if (by[best] >= 0) return ($action)by[best];
  return s->p[best] > 2 * s->p[last] ? best : last;
}

/* Carries the belief s->p by the rules alone, as `pilot run --mode policy` does, and follows its
   likeliest action. */
$API $action $decide($state *s, const $frame *f) {
  $begin(s, f, 0, 0);
  const $action last = s->action;
  $advance(s);
?weights:  $publish(s);
?observed:  s->acts = 1;
  const $action best = $likeliest(s->p);
  return s->action = best == last ? last : $toward(s, last, best);
}

$API $action $act($state *s, const $frame *f, double u) {
  ${real} to[${count}];
  $begin(s, f, 0, 1);
?aged:  $commit(s, s->action);
?aged:  $advance(s);
  $transitions(s, s->action, to);
  return $commit(s, $pick(to, ${narrow}u));
}
?observed:
?observed:/* The first half of $step; $record is the second. */
?observed:$API $outputs $predict($state *s, const $frame *f) {
?observed:  ${real} weights[${count}];
?observed:  $begin(s, f, 1, 0);
?observed:  $advance(s);
?observed:  $publish(s);
?observed:  memcpy(weights, s->p, sizeof weights);
?observed:  $keep_usable(&s->now, weights);
?observed:  return $expected(&s->now, weights);
?observed:}

/* A whole frame, with the outputs written into f. Any number in *rng is a seed. */
$API $action $simulate($state *s, $frame *f, uint64_t *rng) {
  ${real} to[${count}];
  $begin(s, f, 0, 1);
?aged:  $commit(s, s->action);
?aged:  $advance(s);
  $transitions(s, s->action, to);
?observed:  $keep_usable(&s->now, to);
  $commit(s, $pick(to, $uniform(rng)));
?observed:  const $outputs drawn = $draw(&s->now, s->action, rng);
?observed:${write_drawn}
?observed:  $read_outputs(s, f, &drawn);
?late:!observed:  $read_outputs(s, f);
  return s->action;
}

#if defined(__clang__)
#pragma float_control(pop)
#pragma clang diagnostic pop
#elif defined(__GNUC__)
#pragma GCC pop_options
#endif

#endif
)c";

const std::string_view library_opening = R"c(#ifdef __cplusplus
#define $API extern "C"
#else
#define $API extern
#endif
)c";

const std::string_view library_functions = R"c(
$API size_t $state_size(void) { return sizeof($state); }

/* The names of the frame's fields, and of the actions, each in order and ended by a null. */
$API const char *const *$column_names(void) {
  static const char *const names[] = {${column_names}NULL};
  return names;
}

$API const char *const *$action_names(void) {
  static const char *const names[] = {
${action_names}
      NULL};
  return names;
}

/* $step on each row of the columns, of which a null one is all missing. For each frame it writes
   the action, the belief and the matrix of $transitions, wherever the pointer is not null. */
$API void $run($state *s, const double *const *columns, size_t frames, int32_t *actions,
    double *p, double *transitions) {
  $frame f = $empty_frame();
!columns:  (void)columns;
  for (size_t t = 0; t < frames; ++t) {
${fill_frame}
    $step(s, &f);
    if (actions) actions[t] = (int32_t)s->action;
    for (int i = 0; p && i < ${count}; ++i) *p++ = s->p[i];
    for (int i = 0; transitions && i < ${count}; ++i) {
      ${real} to[${count}];
      $transitions(s, ($action)i, to);
      for (int j = 0; j < ${count}; ++j) *transitions++ = to[j];
    }
  }
}
)c";

}  // namespace pilot::c::templates
