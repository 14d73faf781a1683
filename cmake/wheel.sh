#!/usr/bin/env bash
# wheel.sh FOLDER [PIP_OPTION...]: the body of `./dev wheel`. Puts one repaired wheel into FOLDER, and prints its path.
# It downloads nothing.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd -P)
python=${PYTHON:-python3}
folder=$1
shift

give_up() { echo "dev: $*" >&2 && exit 1; }
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 12))' ||
  give_up "an abi3 wheel needs Python 3.12 or later to build it. Set PYTHON to one, or use \`pip install .\` for $python."
# pip puts patchelf beside the interpreter, which need not be on PATH.
PATH=$PATH:$("$python" -c 'import sysconfig; print(sysconfig.get_path("scripts"))')
if ! "$python" -c 'import auditwheel, nanobind, pip, scikit_build_core' 2>/dev/null || ! command -v patchelf >/dev/null; then
  give_up "a wheel needs some tools. Get them with: $python -m pip install scikit-build-core nanobind auditwheel patchelf"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$python" -m pip wheel --verbose --disable-pip-version-check --no-build-isolation --no-deps --no-index \
  --wheel-dir "$work/built" -C cmake.define.VICINAL_BUILD_CLI=ON "$@" "$project" >&2
# The driver's library must match the machine's driver, and MPI must be that of mpi4py, so neither is copied in.
"$python" -m auditwheel repair --exclude libcuda.so.1 --exclude 'libmpi*' --exclude 'libopen_mpi*' \
  --wheel-dir "$work/repaired" "$work"/built/*.whl >&2

wheel=$(basename "$work"/repaired/*.whl)
mkdir -p "$folder"
mv "$work/repaired/$wheel" "$folder"
echo "$folder/$wheel"
