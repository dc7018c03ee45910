#!/usr/bin/env bash
# Runs the tests, of the shaders and the Python module too. With --features mpi, also those that need MPI.
# tests/slow.sh has the few that take long.
set -euo pipefail
cd "$(dirname "$0")/.."
target=${CARGO_TARGET_DIR:-$PWD/target}

# The module takes Python's symbols from the interpreter that loads it.
export PYO3_BUILD_EXTENSION_MODULE=1
# One build makes the program, the module and the tests, so that wgpu and the library are compiled only once.
cargo build --locked --workspace --lib --bins --examples --tests "$@"
if [ -z "$("$target/debug/zeckon" devices --format jsonl)" ]; then
  if ! command -v apt-get >/dev/null; then
    echo "No GPU adapter was found. Install a Vulkan driver (Mesa's lavapipe will do) and run this again." >&2
    exit 1
  fi
  echo "No GPU adapter was found: installing Mesa's software Vulkan driver." >&2
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends mesa-vulkan-drivers libvulkan1
fi

# Mesa's device-selection layer complains when there is no desktop.
export NODEVICE_SELECT=1 ZECKON_REQUIRE_GPU=1
cargo test --locked --workspace "$@"

# shellcheck source=tests/python-tools.sh
source tests/python-tools.sh
library=$target/debug/lib_native.so
[ "$(uname)" != Darwin ] || library=${library%.so}.dylib
install "$library" python/zeckon/_native.abi3.so
ZECKON_PROGRAM=$target/debug/zeckon PYTHONPATH=$PWD/python pytest
