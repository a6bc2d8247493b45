#!/bin/bash
# package.sh [OUTPUT_DIRECTORY]: builds the static binary once, and makes of it a .deb, a tarball
# and their checksums, by default in dist/. CXX, CXXFLAGS, CMAKE_BUILD_TYPE and
# WALPROBE_MAINTAINER are taken from the environment.
set -euo pipefail
umask 022

source_directory=$(cd "$(dirname "$0")/../.." && pwd)
build=$source_directory/build/static
output=$(realpath -m "${1:-$source_directory/dist}")

cmake -S "$source_directory" -B "$build" -DCMAKE_BUILD_TYPE="${CMAKE_BUILD_TYPE:-Release}" \
  -DBUILD_TESTING=OFF -DWALPROBE_STATIC=ON -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=32 \
  ${WALPROBE_MAINTAINER:+"-DWALPROBE_MAINTAINER=$WALPROBE_MAINTAINER"}
cmake --build "$build" --parallel "$(nproc)"

rm -rf "$build/made"
generators=TGZ
if command -v dpkg >/dev/null; then generators+=";DEB"; fi
cpack --config "$build/CPackConfig.cmake" -G "$generators" -B "$build/made"

cd "$build/made"
sha256sum walprobe* >SHA256SUMS
mkdir -p "$output"
cp walprobe* SHA256SUMS "$output"
echo "Packages are in $output"
