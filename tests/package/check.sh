#!/usr/bin/env bash
# check.sh BUILD_DIR: makes the .deb, and uses its contents outside the checkout as a user would.
# Then another project takes pilot by find_package, and by FetchContent from a git URL.
set -Eeuo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "package: line $LINENO failed: $BASH_COMMAND" >&2' ERR

rm -f "$build"/pilot_*.deb
(cd "$build" && cpack)
cd "$work"
dpkg-deb --extract "$build"/pilot_*.deb .
dpkg-deb --field "$build"/pilot_*.deb Depends | grep libtbb
cmake --install "$build" --prefix "$work/plain" >/dev/null
plain/bin/pilot --version
"$build/generate_stop" 20 >trips.csv
PATH=$work/usr/bin:/usr/bin:/bin
examples=$work/usr/share/doc/pilot/examples

echo "package: the main job"
pilot synth "$examples/stop/sketch.pilot" trips.csv -o driver.pilot --emit-c driver.h >/dev/null
pilot eval driver.pilot trips.csv --label action |
  awk '$1 == "policy_accuracy" { print; good = $2 > 0.8 } END { exit !good }'
pilot export driver.pilot -o driver.h --verify trips.csv >/dev/null
pilot check "$examples/gaze/paper.pilot" >/dev/null
pilot report driver.pilot trips.csv -o report.html

echo "package: the man page and the completions"
groff -man -ww -Tutf8 -P-cbou usr/share/man/man1/pilot.1 2>warnings | grep -c -e --time-limit
test ! -s warnings
# shellcheck source=/dev/null
source usr/share/bash-completion/completions/pilot
completes() {
  # shellcheck disable=SC2034  # _pilot reads them
  COMP_WORDS=(pilot "${@:2}") COMP_CWORD=$(($# - 1))
  _pilot || true # no match is status 1
  test "${COMPREPLY[*]}" = "$1"
}
completes synth sy
completes --time-limit synth --ti
completes viterbi run --mode v
completes "" run policy.p
zsh -n usr/share/zsh/vendor-completions/_pilot
fish --no-config -c 'source usr/share/fish/vendor_completions.d/pilot.fish; complete -C "pilot run --mode v"' |
  grep viterbi

# consume NAME CMAKE_ARGS: the example project must learn the same bytes as the command did.
consume() {
  echo "package: $1"
  cmake -S "$examples/embed" -B "$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
  cmake --build "$1" -j "${JOBS:-$(nproc)}" --target learn | tail -n 20
  "$1/learn" "$examples/stop/sketch.pilot" trips.csv | cmp - driver.pilot
}
consume find_package -DCMAKE_PREFIX_PATH="$work/usr"
# shellcheck source=tests/package/snapshot.sh
source "$root/tests/package/snapshot.sh"
snapshot "$root" source
consume fetch_content -DPILOT_GIT="file://$work/source"
