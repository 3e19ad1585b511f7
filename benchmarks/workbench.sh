#!/usr/bin/env bash
# Times init, explain and report on 1,000 and 600,000 synthetic frames, with labels and without,
# beside eval, which only reads and scores: workbench.sh BUILD_FOLDER
set -euo pipefail
PATH=$(realpath "${1:?the build folder}"):$PATH
policy=$(realpath "$(dirname "$0")/../examples/stop/truth.pilot")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# The least wall time of three runs.
seconds() {
  local TIMEFORMAT=%R
  for _ in 1 2 3; do
    { time "$@" >/dev/null 2>&1; } 2>&1
  done | sort -n | sed -n 1p
}

echo '| Frames | Labels | eval, s | init | explain | explain --frame | report | Page, MB |'
echo '|---:|---|---:|---:|---:|---:|---:|---:|'
for trips in 4 2400; do
  generate_stop "$trips" >yes.csv
  cut -d, -f1-7 yes.csv >no.csv
  for labels in yes no; do
    option=()
    [[ $labels == no ]] || option=(--label action)
    row="| $((trips * 250)) | $labels"
    row+=" | $(seconds pilot eval "$policy" $labels.csv)"
    row+=" | $(seconds pilot init $labels.csv "${option[@]}")"
    row+=" | $(seconds pilot explain "$policy" $labels.csv)"
    row+=" | $(seconds pilot explain "$policy" $labels.csv --frame $((trips * 250 - 1)))"
    row+=" | $(seconds pilot report "$policy" $labels.csv -o page.html)"
    echo "$row | $(wc -c <page.html | awk '{printf "%.2f", $1 / 1e6}') |"
  done
done
