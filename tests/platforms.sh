#!/usr/bin/env bash
# Tries zeckon with other shader compilers and on other machines, from Debian on x86-64.
#
#   tests/platforms.sh [swiftshader] [aarch64] [compile]      by default all three
#
# `compile` needs micromamba. `aarch64` needs `dpkg --add-architecture arm64`, and then the packages qemu-user,
# gcc-aarch64-linux-gnu, libc6-dev-arm64-cross, rustc-web and libstd-rust-web-dev:arm64.
# Everything that it downloads or builds goes under target/.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=${CARGO_TARGET_DIR:-$PWD/target}/platforms
mkdir -p "$tools"

readonly ARM=aarch64-unknown-linux-gnu WINDOWS=x86_64-pc-windows-msvc MACOS=aarch64-apple-darwin

# Every kernel, on a Vulkan driver that shares no code with Mesa. These tests also put each shader that they compile
# through naga's writers of HLSL and MSL.
swiftshader() {
  local driver=$tools/chromium/usr/lib/chromium/vk_swiftshader_icd.json
  if [ ! -f "$driver" ]; then
    (cd "$tools" && apt-get download chromium-common && dpkg --extract chromium-common_*.deb chromium)
  fi
  local on_it=(env VK_ICD_FILENAMES="$driver" NODEVICE_SELECT=1 ZECKON_REQUIRE_GPU=1)
  "${on_it[@]}" cargo run --locked --quiet -- devices | grep SwiftShader
  "${on_it[@]}" cargo test --locked --lib
}

# The library's tests, on an emulated CPU with no GPU. One of them fails unless NEON is the path taken. The one that
# is skipped starts a process, which the emulator would not follow.
aarch64() {
  (
    unset CI ZECKON_REQUIRE_GPU
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -cpu cortex-a72'
    RUSTC=/usr/bin/rustc CARGO_TARGET_DIR=$tools/aarch64 cargo test --locked --lib --no-default-features --target "$ARM" \
      -- --skip only_the_expected_panic
  )
}

# The library and the program are only type-checked, so the C code of Zstandard is declared to be there already.
compile() {
  if [ ! -x "$tools/rust/bin/cargo" ]; then
    micromamba create --quiet --yes --prefix "$tools/rust" --channel conda-forge \
      rust=1.96 "rust-std-$WINDOWS=1.96" "rust-std-$MACOS=1.96"
  fi
  local target
  for target in "$WINDOWS" "$MACOS"; do
    PATH=$tools/rust/bin:$PATH CARGO_TARGET_DIR=$tools/build \
      cargo check --locked --target "$target" --config "target.$target.zstd.rustc-link-lib=['zstd']"
  done
}

(($#)) || set -- swiftshader aarch64 compile
for part in "$@"; do
  case $part in
    swiftshader) swiftshader ;;
    aarch64) aarch64 ;;
    compile) compile ;;
    *)
      echo "error: there is no part '$part'; the parts are swiftshader, aarch64 and compile" >&2
      exit 2
      ;;
  esac
  echo "$part: passed"
done
