#!/usr/bin/env bash
# Times `zeckon prove`, with the zeckon on PATH. It needs GNU time.
set -euo pipefail

for games in fibonacci tribonacci quilt 1..8,1..3 20,1; do
  command time -f "prove --game $games: %e s, %M KiB" zeckon prove --game "$games" --quiet >/dev/null
done
