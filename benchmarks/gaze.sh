#!/usr/bin/env bash
# The figures of docs/gaze.md: gaze.sh BUILD_DIR [drivers] [real] [recovery] [scale]
# `scale` writes 1.1 GB below BUILD_DIR, and removes it again.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "${1:?usage: gaze.sh BUILD_DIR [drivers] [real] [recovery] [scale]}" && pwd)
shift
PATH=$build:$build/benchmarks:$PATH
examples=$root/examples/gaze
work=$(mktemp -d "$build/gaze-bench.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

heading() { printf '\n## %s\n\n' "$1"; }

# learn SKETCH DATA NAME: leaves NAME.pilot, and prints the time, the memory and the rules.
learn() {
  command time -o usage -f '%e %M' pilot synth "$1" "$2" -o "$3.pilot" >log 2>&1 ||
    { cat log >&2 && return 1; }
  awk '{ printf "synth: %.1f s, %.0f MB\n", $1, $2 / 1024 }' usage
  sed -n '/^rule/,$p' "$3.pilot"
}

# Of a table of figures: the policy's log-likelihood, that of constant rates, and its MSE at 1 s.
likelihood() { awk '/^log_likelihood/ { print $8 + 0 }' "$1"; }
rates_likelihood() { awk '/^log_likelihood/ { print $NF }' "$1"; }
second_mse() { awk '/^[0-9]+ frames, (0\.9|1\.0)/ { print $6 }' "$1"; }

# Real drivers' raw gaze, from a sketch that nobody has edited.
drivers() {
  local tasks=$root/../shared/tasks
  if [[ ! -d $tasks/dreyeve ]]; then
    echo "skipped: DR(eye)VE is not in ../shared/tasks"
    return
  fi
  heading "Real drivers, raw gaze: mean squared error over 1 s"
  command time -f 'init: %e s' pilot init "$tasks/dreyeve/train" --observe 'gaze_x(px)' 'gaze_y(px)' \
    --ignore area -o raw.pilot
  learn raw.pilot "$tasks/dreyeve/train" learned
  /usr/bin/python3 "$tasks/gaze_baselines.py" pilot "$tasks/dreyeve" learned.pilot
}

real() {
  local sample=$root/../shared/tasks/datad/feature_0.csv split=337
  if [[ ! -f $sample ]]; then
    echo "skipped: DATAD's sample is not in ../shared/tasks"
    return
  fi
  head -n $((split + 1)) "$sample" >early.csv
  score() { pilot simulate "$1" "$sample" --from $split --figures --train early.csv --rollouts 256; }
  for model in paper targets; do
    heading "Real sample, $model.pilot: learned on the first $split frames, scored on the rest"
    learn "$examples/$model.pilot" early.csv $model
    score $model.pilot
  done
}

# compare NAME: how near NAME.pilot comes to the truth on the held-out drivers.
compare() {
  pilot simulate "$1.pilot" test --figures --train train | tee figures
  awk -v own="$(likelihood figures)" -v mse="$(second_mse figures)" \
    -v floor="$(rates_likelihood truth.figures)" -v ceiling="$(likelihood truth.figures)" \
    -v true_mse="$(second_mse truth.figures)" 'BEGIN {
      printf "closes %.1f %% of the distance from constant rates to the truth\n",
        100 * (own - floor) / (ceiling - floor)
      printf "MSE at 1 s: %.3f times that of the truth\n", mse / true_mse
    }'
}

recovery() {
  generate_gaze "$examples/truth.pilot" train 1 10
  generate_gaze "$examples/truth.pilot" test 61 65
  heading "Synthetic, truth.pilot: 5 held-out drivers"
  grep '^rule' "$examples/truth.pilot"
  pilot simulate "$examples/truth.pilot" test --figures --train train | tee truth.figures
  for model in targets paper; do
    heading "Synthetic, $model.pilot: learned on 10 other drivers"
    learn "$examples/$model.pilot" train $model
    compare $model
  done
}

scale() {
  heading "Synthetic, 60 drivers, 600,000 frames"
  command time -f 'generate: %e s' generate_gaze "$examples/truth.pilot" all 1 60
  du -sh all
  for model in paper targets; do
    heading "$model.pilot, from files to policy, then its exported C"
    learn "$examples/$model.pilot" all $model
    bench_export $model.pilot all/synthetic_driver_1
  done
}

(($# > 0)) || set -- drivers real recovery scale
for part; do
  case $part in
    drivers) drivers ;;
    real) real ;;
    recovery) recovery ;;
    scale) scale ;;
    *) echo "unknown part: $part" >&2 && exit 2 ;;
  esac
done
