#!/usr/bin/env bash
# run.sh BUILD_DIR [SECTION…]: prints the tables that docs/benchmarks.md quotes. With no section, all.
# A peer is looked for in $PEER_PYTHON and $PEER_RSCRIPT, then on the PATH, and is left out if absent.
set -euo pipefail
build=$1
shift
cd "$(dirname "$0")/.."
tasks=../shared/tasks
bench=$build/benchmarks
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

has_tasks() {
  [[ -d $tasks ]] || { echo "skipped: the real tasks are not in $tasks" && false; }
}

# peer SCRIPT ARGS…: runs it with the first Python that has what it imports.
peer() {
  local python
  for python in "${PEER_PYTHON:-python3}" /usr/bin/python3; do
    "$python" "benchmarks/peers/$1" "${@:2}" 2>/dev/null && return
  done
  echo nan
}

# measure NAME COMMAND…: a row with its wall time and peak memory.
measure() {
  command time -o "$scratch/time" -f '%e %M' "${@:2}" >/dev/null 2>&1
  awk -v name="$1" '{ printf "| %s | %.2f | %.0f |\n", name, $1, $2 / 1024 }' "$scratch/time"
}

table() { printf '| %s | Seconds | MB |\n|---|---|---|\n' "$1"; }

synth_task() { measure "$1${2:+, $2}" "$build/pilot" synth "$tasks/$1/sketch.pilot" "$tasks/$1/train" -o "$scratch/$1.pilot" "${@:2}"; }

section_tasks() {
  has_tasks || return 0
  "$bench/bench_tasks" $tasks 5
  printf '\nBaselines, on one thread:\n'
  /usr/bin/python3 $tasks/baselines.py $tasks/{wall,cow,sleep,room,hundred_car,dreyeve}
}

# planted COUNT WORD…: on fresh seeds each time, so that nothing can have been tuned to them.
first_seed=${PLANTED_SEED:-$(date +%s)}
planted() { echo "${*:2}: $("$bench/bench_planted" "$first_seed" "$@" | tail -n 1)"; }

section_planted() {
  local kind
  planted 20
  for kind in "" labelled flipped late "labelled short" "labelled noise" noise; do
    # shellcheck disable=SC2086
    planted 20 plain $kind
  done
}

section_hidden() {
  local words
  for words in 40 "40 init" "19 count" "3 large"; do
    # shellcheck disable=SC2086
    echo "$words: $("$bench/bench_hidden" "$first_seed" $words | tail -n 1)"
  done
}

section_resources() {
  has_tasks || return 0
  table "pilot synth"
  for task in stop_sign merge stack pass_traffic_human eye_events hundred_car dreyeve pass_traffic; do synth_task $task; done
  cp "$scratch/pass_traffic.pilot" "$scratch/both.pilot"
  synth_task pass_traffic --threads=1
  cmp "$scratch/pass_traffic.pilot" "$scratch/both.pilot"
}

section_scale() {
  local frames data policy
  table "Command, on synthetic frames"
  for frames in 1000 60000 600000; do
    "$bench/bench_scale" "$scratch" $frames
    data=$scratch/train.csv policy=$scratch/policy.pilot
    measure "synth, $frames" "$build/pilot" synth "$scratch/sketch.pilot" "$data" -o "$policy"
    measure "synth --repair numbers, $frames" "$build/pilot" synth "$policy" "$data" --repair numbers -o "$scratch/again.pilot"
    measure "init, $frames" "$build/pilot" init "$data"
    for command in check eval run explain; do measure "$command, $frames" "$build/pilot" $command "$policy" "$data"; done
    measure "simulate, $frames" "$build/pilot" simulate "$policy" "$data" --rollouts 1
    measure "report, $frames" "$build/pilot" report "$policy" "$data" -o "$scratch/report.html"
    /usr/bin/python3 -B benchmarks/open_report.py "$scratch/report.html"
    measure "export --verify, $frames" "$build/pilot" export "$policy" -o "$scratch/policy.h" --verify "$data"
  done
}

# Hidden actions that end by their age.
section_dwell() {
  table "Command, on 600,000 synthetic frames"
  /usr/bin/python3 benchmarks/timer.py 600000 >"$scratch/timer.csv"
  measure synth "$build/pilot" synth benchmarks/timer.pilot "$scratch/timer.csv" -o "$scratch/timer.pilot"
  for command in eval run explain; do measure $command "$build/pilot" $command "$scratch/timer.pilot" "$scratch/timer.csv"; done
  grep '^rule' "$scratch/timer.pilot"
}

# Many actions and many columns, each labelled.
section_breadth() {
  local size
  table "Command, on synthetic labelled frames"
  for size in "64 4 20000" "2 2000 4000"; do
    # shellcheck disable=SC2086
    /usr/bin/python3 benchmarks/ring.py $size >"$scratch/ring.csv"
    measure "init, $size" "$build/pilot" init "$scratch/ring.csv" --label action --force -o "$scratch/ring.pilot"
    measure "synth, $size" "$build/pilot" synth "$scratch/ring.pilot" "$scratch/ring.csv" -o "$scratch/found.pilot"
    for command in check eval run explain; do measure "$command, $size" "$build/pilot" $command "$scratch/found.pilot" "$scratch/ring.csv"; done
    measure "report, $size" "$build/pilot" report "$scratch/found.pilot" "$scratch/ring.csv" -o "$scratch/ring.html"
  done
}

section_kernels() { "$bench/bench_kernel" "$(peer hmm.py)"; }

section_peers() {
  has_tasks || return 0
  table "pilot synth"
  synth_task speed
  echo "depmixS4: $("${PEER_RSCRIPT:-Rscript}" benchmarks/peers/speed.R $tasks/speed/train/speed.csv 2>/dev/null || echo absent)"
  [[ -f $scratch/eye_events.pilot ]] || synth_task eye_events
  "$bench/bench_export" "$scratch/eye_events.pilot" $tasks/eye_events/test
  echo "XGBoost: $(peer trees.py $tasks/eye_events) ns a frame"
}

section_ablations() {
  has_tasks || return 0
  local part
  for part in "" add_predicate remove_predicate swap_connective apply_function remove_function reset \
    patience=0 annealing=0 analogy=0 significance=0; do
    printf '\nWithout %s\n' "${part:-nothing}"
    "$bench/bench_tasks" $tasks 1 pass_traffic wall ${part:+"$part"} | tail -n +3
    planted 10 labelled small ${part:+"$part"}
  done
  for part in switches balance=0; do
    printf '\nWithout %s\n' $part
    "$bench/bench_tasks" $tasks 1 sleep room $part | tail -n +3
  done
  for part in jit cache; do "$bench/bench_tasks" $tasks 1 stop_sign $part | tail -n +3; done
}

section_coverage() { "$bench/bench_coverage" 400; }

section_api() { "$bench/bench_api"; }

section_python() { PYTHONPATH=$build/python /usr/bin/python3 benchmarks/library.py; }

section_load() { "$bench/bench_load"; }

section_gaze() { benchmarks/gaze.sh "$build"; }

(($# > 0)) || set -- tasks planted hidden coverage resources scale dwell breadth api python kernels peers ablations load gaze
for section in "$@"; do
  printf '\n## %s\n\n' "$section"
  "section_$section"
done
