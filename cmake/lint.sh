#!/usr/bin/env bash
# lint.sh lint|format BUILD_FOLDER...: the body of `./dev lint` and `./dev format`.
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t sources < <(find include src tests perf examples -name '*.cpp' -o -name '*.hpp' -o -name '*.[ch]' | sort)
if [ "$1" = format ]; then
  clang-format -i "${sources[@]}"
  exec ruff format --no-cache docs/site examples perf spack src tests
fi

clang-format --dry-run --Werror "${sources[@]}"
shellcheck dev .ci/run cmake/*.sh perf/*.sh perf/distributed/*.sbatch
ruff format --no-cache --check docs/site examples perf spack src tests
ruff check --no-cache docs/site examples perf spack src tests
mypy --cache-dir "$2/mypy" perf src/fortran src/python/vicinal src/python/wheel

# Prints the translation unit through which the build in $1 compiles the source $2: itself, or a unity source.
unit_of() {
  local unit
  while read -r unit; do
    if [[ $unit = */"$2" ]] || grep -qF "/$2\"" "$unit"; then echo "$unit" && return; fi
  done < <(sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$1/compile_commands.json")
  return 1
}

# clang-tidy takes each source from the first build that compiles it. In the Debian root, one of them must,
# unless chemfiles is missing.
jobs=()
declare -A seen
for source in "${sources[@]}"; do
  [[ $source = *.c || $source = *.cpp ]] || continue
  for folder in "${@:2}"; do
    unit=$(unit_of "$folder" "$source") || continue
    [ -n "${seen[$unit]:-}" ] || jobs+=("-p=$folder" --checks= "$unit")
    seen[$unit]=1
    # This check sees only the main file, so the source is parsed again, alone, with the flags of its unit.
    if grep -qE '^ *using [^ =]*::[^ =]*;' "$source"; then
      mkdir -p "$folder/alone/$source"
      sed "s|$unit|$PWD/$source|" "$folder/compile_commands.json" >"$folder/alone/$source/compile_commands.json"
      jobs+=("-p=$folder/alone/$source" '--checks=-*,misc-unused-using-decls' "$source")
    fi
    continue 2
  done
  echo "lint: no build compiles $source, so clang-tidy cannot check it" >&2
  [ -z "${VICINAL_IN_ROOT:-}" ] || [[ -z ${chemfiles_ROOT:-} && $source = src/io/* ]] || exit 1
done
printf '%s\0' "${jobs[@]}" |
  xargs -0 -P "$(getconf _NPROCESSORS_ONLN)" -n 3 clang-tidy --quiet --extra-arg=-fno-caret-diagnostics \
    --extra-arg=-Wno-ignored-gch --extra-arg=-Wno-unknown-warning-option # The builds' flags and headers are those of g++.
echo "lint: clean"
