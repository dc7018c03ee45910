#!/usr/bin/env bash
# Runs every test, shaders included. With --features mpi, also those that need MPI.
set -euo pipefail
cd "$(dirname "$0")/.."

# This builds the program too. `cargo run` would build wgpu a second time, without the tests' features.
cargo test --locked --no-run "$@"
if [ -z "$("${CARGO_TARGET_DIR:-target}/debug/zeckon" devices --format jsonl)" ]; then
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
NODEVICE_SELECT=1 ZECKON_REQUIRE_GPU=1 cargo test --locked "$@"
