#!/usr/bin/env bash
# Fuzzes the readers of tables, certificates, rule files, positions and settings for $1 seconds (default 60).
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
cp examples/*.toml src/game/rules/named/*.toml tests/fixtures/*.zkt target/fuzz/corpus
split -l 1 tests/fixtures/certificates-v1.jsonl target/fuzz/corpus/certificate-
seeds=('{1^3 ∧ 2 + 5^2}' 'counts:3,1,0,2' 'p-2 p0^3 p1' '1,0,1' 's2%3=0' 's4..<layer' 's2,s3' 'all:3..4:2,AAB' '1.5GiB' '2+2->1+3 x2')
for index in "${!seeds[@]}"; do
  echo "${seeds[index]}" >"target/fuzz/corpus/text-$index"
done
cd target/fuzz
./fuzz corpus -max_total_time="${1:-60}" -timeout=10 -rss_limit_mb=1024
