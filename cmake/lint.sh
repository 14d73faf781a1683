#!/usr/bin/env bash
# lint.sh lint|format BUILD_FOLDER: the body of `./dev lint` and `./dev format`.
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t sources < <(find include src tests perf examples -name '*.cpp' -o -name '*.hpp' | sort)
if [ "$1" = format ]; then
  clang-format -i "${sources[@]}"
  exec ruff format --no-cache perf tests
fi

clang-format --dry-run --Werror "${sources[@]}"
shellcheck dev .ci/run cmake/*.sh perf/*.sh
ruff format --no-cache --check perf tests
ruff check --no-cache perf tests
mypy --strict --ignore-missing-imports --cache-dir "$2/mypy" perf
printf '%s\n' "${sources[@]}" | grep '\.cpp$' |
  xargs -P "$(getconf _NPROCESSORS_ONLN)" -n 1 clang-tidy -p "$2" --quiet --extra-arg=-fno-caret-diagnostics
echo "lint: clean"
