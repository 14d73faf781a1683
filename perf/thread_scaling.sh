#!/usr/bin/env bash
# thread_scaling.sh [THREADS]: one search on THREADS threads, against as many one-thread searches at the same time.
# vicinal_perf must be on PATH.
set -euo pipefail

threads=${1:-$(nproc)}
milliseconds() {
  "$@" vicinal_perf --benchmark_filter=OpenMP/f64/liquid40/ --benchmark_repetitions=3 --benchmark_format=csv 2>/dev/null |
    awk -F, '/_median"/ { print $3 }'
}

together=$(milliseconds env OMP_NUM_THREADS="$threads" OMP_PROC_BIND=spread OMP_PLACES=threads)
for ((core = 0; core < threads; ++core)); do
  milliseconds env OMP_NUM_THREADS=1 OMP_PROC_BIND=false taskset -c "$core" &
done | awk -v together="$together" -v threads="$threads" '
  { rate += 1 / $1 }
  END { printf "%d threads: %.2f ms; independent runs: %.2f ms a search; ratio %.2f\n", threads, together, 1 / rate, together * rate }'
