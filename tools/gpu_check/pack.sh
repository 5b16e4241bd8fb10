#!/usr/bin/env bash
# usage: pack.sh BUILD_DIR
# Packs a finished CUDA build's programs, the libraries that they load and the check that runs them
# into BUILD_DIR/gpu-check.tar.gz. `make gpu-bundle` builds and then runs it; see docs/gpu.md.
set -euo pipefail

readonly max_bytes=50000000
# These belong to the machine that runs the check: its loader takes no other C library than its own.
readonly c_library='^(ld-linux.*|lib(c|m|dl|rt|pthread|util))\.so'
here=$(dirname "$0")
build=${1:?usage: pack.sh BUILD_DIR}

if ! grep -qs '_cuda$' "$build/device_tests.txt"; then
  echo "$build is not a CUDA build with tests; run \`make gpu-bundle\`." >&2
  exit 1
fi
mapfile -t tests < <(grep '_cuda$' "$build/device_tests.txt")

staging=$(mktemp -d "$build/gpu-check.XXXXXX")
trap 'rm -rf "$staging"' EXIT
bundle=$staging/gpu-check
mkdir -p "$bundle/bin" "$bundle/lib"

for program in roomcut roomcut_bench roomcut_floor_net roomcut_gpu_times "${tests[@]}"; do
  cp "$build/bin/$program" "$bundle/bin/"
  ldd "$build/bin/$program" | sed -n 's/^\s*\(\S*\) => \(.*\) (0x.*/\1 \2/p' | while read -r name path; do
    [[ $name =~ $c_library ]] || cp -L "$path" "$bundle/lib/$name"
  done
done
strip "$bundle"/bin/* "$bundle"/lib/*
cp "$here"/*.py "$bundle/"
printf '%s\n' "${tests[@]}" >"$bundle/device_tests.txt"
# libtorch is too large to pack, so the plug-in travels as source, for the other machine's PyTorch.
mkdir -p "$bundle/lib/roomcut" "$bundle/source/host/net"
cp "$here/../../models/floor.safetensors" "$bundle/lib/roomcut/"
cp -r "$here"/../../host/net/{abi.hpp,network.hpp,torch} "$bundle/source/host/net/"
git -C "$here" describe --always --dirty >"$bundle/revision.txt" || echo unknown >"$bundle/revision.txt"

tar -C "$staging" -czf "$staging/packed" gpu-check
bytes=$(stat -c %s "$staging/packed")
if ((bytes > max_bytes)); then
  echo "The bundle has $bytes bytes, over the limit of $max_bytes." >&2
  exit 1
fi
mv "$staging/packed" "$build/gpu-check.tar.gz"
echo "Packed $build/gpu-check.tar.gz ($((bytes / 1000000)) MB). On a machine with a GPU:"
echo "  tar xzf gpu-check.tar.gz && gpu-check/run.py"
