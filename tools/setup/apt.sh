#!/usr/bin/env bash
# Installs the distribution's counterparts of environment.yml, on a machine with no conda.
set -euo pipefail

packages=(
  g++ cmake ninja-build ccache time curl ffmpeg
  libbenchmark-dev libcli11-dev libdeflate-dev libeigen3-dev libexpat1-dev libfast-float-dev libfmt-dev
  libgmock-dev libgtest-dev liblzf-dev libpng-dev libturbojpeg0-dev libyaml-dev nlohmann-json3-dev zlib1g-dev
  python3-dev python3-ezdxf python3-numpy python3-pytest python3-venv
)

if ! command -v apt-get >/dev/null; then
  echo "Set-up needs micromamba, mamba, conda or apt, and found none. Put one on PATH, or see" \
    "\"With CMake alone\" in docs/building.md." >&2
  exit 1
fi

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
    missing+=("$package")
done

echo "No micromamba, mamba or conda, so apt's packages are used. That leaves out installing a CUDA" \
  "compiler; libtorch, and so roomcut floor and roomcut train; and make lint, make format and make compare."

if ((${#missing[@]})); then
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get -qq update
  # Debian 12 has no LASzip, and a build without it refuses .laz files.
  ! apt-cache show liblaszip-dev &>/dev/null || missing+=(liblaszip-dev)
  "${as_root[@]}" apt-get -qq install --no-install-recommends "${missing[@]}"
fi

# Debian 12 lacks these, or has them too old. rdflib needs a later pyparsing than it asks for.
from_pypi=('nanobind==2.12.*')
[[ -z ${ROOMCUT_TEST_PACKAGES:-} ]] ||
  from_pypi+=(distributed 'ezdxf==1.*' 'laspy[lazrs]==2.*' matplotlib 'pillow==12.*' 'plyfile==1.*'
    'pyparsing>=3.1' 'rdflib==7.*' rosbags safetensors scikit-build-core scikit-learn)
[[ -x .env-apt/bin/python3 ]] || /usr/bin/python3 -m venv --system-site-packages .env-apt
.env-apt/bin/python3 -m pip install --quiet "${from_pypi[@]}"
