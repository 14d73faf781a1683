#!/usr/bin/env bash
# lint.sh lint|format BUILD_FOLDER...: the body of `./dev lint` and `./dev format`.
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

# clang-tidy takes each source from the first build that compiles it. In the Debian root, one of them must.
jobs=()
for source in "${sources[@]}"; do
  [[ $source = *.cpp ]] || continue
  for folder in "${@:2}"; do
    if grep -qF "/$source\"" "$folder/compile_commands.json"; then jobs+=("-p=$folder" "$source") && continue 2; fi
  done
  echo "lint: no build compiles $source, so clang-tidy cannot check it" >&2
  [ -z "${VICINAL_IN_ROOT:-}" ] || exit 1
done
printf '%s\0' "${jobs[@]}" |
  xargs -0 -P "$(getconf _NPROCESSORS_ONLN)" -n 2 clang-tidy --quiet --extra-arg=-fno-caret-diagnostics
echo "lint: clean"
