#!/usr/bin/env bash
# Fuzzes the table reader and the position and rule parsers for $1 seconds (default 60).
# It needs a C++ compiler and LLVM's libFuzzer (on Debian, libclang-rt-dev).
set -euo pipefail

# Cargo also runs this script in place of rustc, to instrument this crate and not its dependencies.
if [ -n "${ZECKON_INSTRUMENT:-}" ]; then
  exec "$@" -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares
fi

cd "$(dirname "$0")/../.."
ZECKON_INSTRUMENT=1 RUSTC_WORKSPACE_WRAPPER="$PWD/tests/fuzz/run.sh" cargo rustc --example fuzz --crate-type staticlib
runtime=$(find /usr/lib/llvm-* -name "libclang_rt.fuzzer-$(uname -m).a" -print -quit)
mkdir -p target/fuzz/corpus
c++ "$runtime" target/debug/examples/libfuzz.a -Wl,--gc-sections -lpthread -ldl -o target/fuzz/fuzz
cp examples/*.toml tests/fixtures/*.zkt target/fuzz/corpus
echo '{1^3 ∧ 2 + 5^2}' >target/fuzz/corpus/pieces
echo 'counts:3,1,0,2' >target/fuzz/corpus/counts
cd target/fuzz
./fuzz corpus -max_total_time="${1:-60}" -timeout=10 -rss_limit_mb=1024
