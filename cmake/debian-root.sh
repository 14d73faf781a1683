#!/usr/bin/env bash
# A private Debian unstable root with Kokkos 5.2 (OpenMP), Kokkos and Kokkos Kernels 4.5 (Serial), LAMMPS and the
# project's tools, for machines that have no Kokkos. It lives in the cache folder, and nothing outside that is changed.
#
#   debian-root.sh SIZE CMD...   runs CMD inside a root, after making the root if there is none
#
# The root of the SIZE "small" has only what builds the command. If there is a "full" one already, that serves instead.
set -euo pipefail

small=(g++ cmake ninja-build libkokkos-dev libhwy-dev libcli11-dev libarchive-dev)
full=("${small[@]}" libgtest-dev libgmock-dev libbenchmark-dev libblas-dev libboost-context-dev liblapack-dev
  libopenmpi-dev clang-format-22 clang-tidy-22 libomp-22-dev shellcheck ruff mypy python3 gfortran pkgconf python3-dev nanobind-dev
  python3-nanobind python3-numpy python3-torch python3-pytest python3-ase python3-pip python3-venv
  python3-scikit-build-core python3-mpi4py python3-auditwheel patchelf libtorch-dev
  doxygen mkdocs mkdocs-material mkdocstrings-python-handlers python3-ruff)
cache=${VICINAL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vicinal}

give_up() {
  cat >&2 <<EOF
dev: no Kokkos was found, and a private Debian root cannot be used: $1.
Install Kokkos 4.5 to 5.2 (C++20, with OpenMP or Serial), a C++20 compiler, CMake 3.25, Ninja, Highway, CLI11, GoogleTest
and Google Benchmark. Then set Kokkos_ROOT to the Kokkos prefix and run this again.
EOF
  exit 1
}

as_root=()
[ "$(id -u)" = 0 ] || as_root=(--map-root-user)

# Runs inside a private mount namespace. The root supplies the system folders, and every other folder of the machine
# appears at its usual path.
enter() {
  local folder
  for folder in /* /var/tmp "${TMPDIR:-/tmp}" "$(pwd -P)" "$(cd "$(dirname "$0")/.." && pwd -P)"; do
    case $folder in /bin | /boot | /etc | /lib* | /lost+found | /sbin | /usr | /usr/bin | /usr/lib | /var | / | [!/]*) continue ;; esac
    if [ ! -d "$folder" ] || [ "$root$folder" -ef "$folder" ]; then continue; fi
    mkdir -p "$root$folder"
    mount --rbind "$folder" "$root$folder"
  done
  export VICINAL_IN_ROOT=$root VICINAL_USER_PATH=$PATH PATH=/usr/bin:/usr/sbin:$PATH LC_ALL=C.UTF-8
  unset CC CXX
  # shellcheck disable=SC2016 # the inner shell expands them
  exec chroot "$root" bash -c 'cd "$1" && shift && exec "$@"' dev "$(pwd -P)" "$@"
}

# These two run inside a new root.
finish_small() {
  cat <<'EOF'
set -eu
libraries=lib/$(g++ -dumpmachine)
# The CMake targets of libkokkos-dev name two empty archives that it does not ship.
for name in algorithms simd; do
  archive=/usr/$libraries/libkokkos$name.a
  [ -e "$archive" ] || ar rc "$archive"
done
EOF
}

finish_full() {
  finish_small
  cat <<'EOF'
cd "$(mktemp -d)"
needs() { apt-cache depends "$@" | sed -n 's/^ *|\?Depends: \([^<]\)/\1/p'; }
unpack() {
  folder=$1 && shift
  apt-get -qq -o APT::Sandbox::User=root download "$@"
  for package in *.deb; do dpkg -x "$package" "$folder" && rm "$package"; done
}

# From version 22, clang-tidy passes over system headers, which makes it several times as fast on Kokkos code.
for tool in clang-format clang-tidy; do ln -s $tool-22 /usr/bin/$tool; done

# The two Kokkos packages overwrite each other's files, so 4.5 is unpacked beside 5.2.
old="libtrilinos-kokkos-dev libtrilinos-kokkos-kernels-dev"
unpack /usr/local/kokkos-4 $old trilinos-dev $(needs $old | grep '^libtrilinos-kokkos.*[0-9]')
echo "/usr/local/kokkos-4/usr/$libraries" >/etc/ld.so.conf.d/kokkos-4.conf

# Installing LAMMPS would bring 1 GB of VTK and its dependencies. It loads only a few of VTK's libraries.
lammps=$(needs liblammps-dev | grep ^liblammps)
vtk=$(needs $lammps | grep ^libvtk)
apt-get -qq install --no-install-recommends $(needs $lammps | grep -v ^libvtk) $(needs $vtk | grep ^libtbb)
unpack / liblammps-dev $lammps
unpack vtk $vtk
cp $(LD_LIBRARY_PATH=$PWD/vtk/usr/$libraries ldd "/usr/$libraries/liblammps.so" | grep -o "$PWD/[^ ]*") "/usr/$libraries"
ldconfig
if ldd "/usr/$libraries/liblammps.so" | grep 'not found' >&2; then exit 1; fi
rm -r "$PWD"
EOF
}

packages_of() { if [ "$1" = small ]; then echo "${small[*]}"; else echo "${full[*]}"; fi; }

make_root() {
  command -v apt-get >/dev/null || give_up "this machine has no apt"
  unshare --mount "${as_root[@]}" true 2>/dev/null || give_up "mount namespaces are not allowed here"
  local mode=root
  if [ "$(id -u)" != 0 ]; then
    mode=unshare
    command -v newuidmap >/dev/null || give_up "a user other than root needs the package uidmap for it"
  fi
  local keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  [ -e $keyring ] || give_up "the package debian-archive-keyring is missing"

  echo "dev: no Kokkos found. Setting up a private Debian root in $root (up to 2.7 GB and a few minutes, once)." >&2
  local work=$cache/unfinished log=$cache/set-up.log
  rm -rf --one-file-system "$work"
  mkdir -p "$work/lists/partial" "$work/root"
  cd "$work"
  local apt=(apt-get -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update >"$log" 2>&1 || true # one broken third-party source is no reason to stop
  local mirror
  # shellcheck disable=SC2016 # apt expands the field
  mirror=$("${apt[@]}" indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  [ -n "$mirror" ] || mirror=http://deb.debian.org/debian

  local mmdebstrap=mmdebstrap
  if ! command -v mmdebstrap >/dev/null; then
    "${apt[@]}" download mmdebstrap >>"$log" 2>&1 || give_up "apt could not download mmdebstrap (see $log)"
    dpkg -x mmdebstrap_*.deb tools
    mmdebstrap=$work/tools/usr/bin/mmdebstrap
  fi
  apt-config dump | grep -iE '^Acquire::(Check-Valid-Until|Check-Date|https?::Proxy) ' >apt.conf || true
  # For root, a private namespace keeps mmdebstrap's mounts from outliving an interruption; for others it makes its own.
  local private=()
  [ $mode = unshare ] || private=(env TMPDIR="$work" unshare --mount)
  # Through a tar stream, the root belongs to the caller in either mode.
  FINISH=$("finish_$size") "${private[@]}" \
    "$mmdebstrap" --mode=$mode --variant=apt --format=tar --keyring=$keyring --aptopt="$work/apt.conf" \
    --dpkgopt=force-unsafe-io --include="$(packages_of "$size")" \
    --customize-hook="chroot \"\$1\" sh -c \"\$FINISH\"" unstable - "$mirror" 2>>"$log" |
    tar -x -C root --no-same-owner --exclude=./{dev,usr/lib/libtorch-test,usr/share/{doc,info,locale,man}}/'*' ||
    give_up "mmdebstrap failed (see $log)"
  mv root "$root" # the one step that makes the root count as complete
  rm -rf --one-file-system "$work"
}

# Named after its recipe, so that any change to that makes a new root.
root_of() { echo "$cache/root-$({ packages_of "$1" && declare -f finish_small "finish_$1" make_root; } | cksum | cut -d' ' -f1)"; }

if [ "$1" = --enter ]; then
  root=$2
  shift 2
  enter "$@"
fi
size=$1
shift
[ ! -d "$(root_of full)" ] || size=full
root=$(root_of "$size")
if [ ! -d "$root" ]; then
  mkdir -p "$cache"
  (
    flock 9
    [ -d "$root" ] || make_root
  ) 9>"$cache/lock" </dev/null
fi
PATH=$PATH:/usr/sbin exec unshare --mount "${as_root[@]}" "$BASH" "$0" --enter "$root" "$@"
