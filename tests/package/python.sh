#!/usr/bin/env bash
# python.sh BUILD_DIR TOOLS: installs the Python package in three ways, each into a fresh environment
# outside the checkout, and uses it. TOOLS is an environment with what pip would otherwise fetch.
# The wheel is left in BUILD_DIR/wheel.
set -Eeuo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$1
tools=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "package: line $LINENO failed: $BASH_COMMAND" >&2' ERR
cd "$work"
# shellcheck source=tests/package/snapshot.sh
source "$root/tests/package/snapshot.sh"
snapshot "$root" source

# The three builds compile the engine once: each lies in its own source folder, within this one.
unset PYTHONPATH
export PATH=/usr/bin:/bin:$tools/bin TMPDIR=$work CXX=c++ CMAKE_BUILD_PARALLEL_LEVEL=${JOBS:-$(nproc)}
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=/ CCACHE_NOHASHDIR=1
export SKBUILD_BUILD_DIR=build-wheel CMAKE_ARGS=-DPILOT_WERROR=ON
offline=(--quiet --no-index --no-build-isolation)

"$build/generate_stop" 20 >trips.csv
"$build/pilot" synth source/examples/stop/sketch.pilot trips.csv -o driver.pilot >/dev/null

# try NAME WHAT: installs it, and learns the same bytes as the command did.
try() {
  echo "package: pip install, $1"
  "$tools/bin/python" -m venv --system-site-packages --without-pip "$1"
  "$1/bin/python" -m pip install "${offline[@]}" "$2"
  use "$1" learn
}
use() { "$1/bin/python" "$root/tests/package/use_python.py" "$2"; }

try checkout ./source
try git "git+file://$work/source"

"$tools/bin/python" -m pip wheel "${offline[@]}" --no-deps ./source
rm -rf "$build/wheel"
auditwheel repair --wheel-dir "$build/wheel" pilot-*.whl 2>auditwheel.log || (cat auditwheel.log && false)
try wheel "$build"/wheel/pilot-*.whl

echo "package: the wheel needs no LLVM, nor any other library that it does not bring"
use wheel alone
# That check can fail: a build from source does use the system's libraries.
(use checkout alone 2>&1 || true) | grep -q 'needs .*libtbb'
test "$(nm --dynamic --defined-only --just-symbols wheel/lib/*/site-packages/pilot/_core*.so | sort -u)" = PyInit__core

echo "package: beside numba"
use wheel numba-first
use wheel numba-last

echo "package: the Python tests, on the newest pandas and NumPy"
PILOT_COMMAND=$build/pilot wheel/bin/python -B -m pytest -q -p no:cacheprovider source/tests/python
