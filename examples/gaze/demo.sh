#!/usr/bin/env bash
# From synthetic takeovers to gaze rules, a C header, figures and pictures: demo.sh BUILD_DIR
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "${1:?usage: demo.sh BUILD_DIR}" && pwd)
PATH=$build:$PATH
mkdir -p "$build/gaze-demo"
cd "$build/gaze-demo"
cp "$here"/*.pilot .

say() { printf '\n# %s\n' "$1"; }
run() {
  printf '$ %s\n' "$*"
  "$@"
}

say "Synthetic drivers in DATAD's layout: four to learn from, and one to test on."
run generate_gaze truth.pilot train 1 4
run generate_gaze truth.pilot test 5 5

say "Learn rules from their gaze alone, and export them as C."
run pilot synth targets.pilot train -o learned.pilot --emit-c learned.h

say "The rules that made the data."
grep '^rule' truth.pilot

say "Predict the unseen driver's gaze."
run pilot simulate learned.pilot test --figures --train train --rollouts 32
run pilot simulate learned.pilot test/synthetic_driver_5/urban_basic.csv \
  --heat-map heat_map.png --trace trace.png

say "See learned.pilot, learned.h, heat_map.png and trace.png in $PWD"
