#!/bin/bash
# package.sh BUILD OUTPUT: from a build directory configured with -DWALPROBE_STATIC=ON, makes a .deb,
# an RPM, a tarball and an OCI image archive, and renews the checksums of all that is in OUTPUT.
# One commit and one set of tools give the same bytes, for any user, at any time, in any directory.
set -euo pipefail
umask 022

source=$(realpath "$(dirname "$0")/../..")
build=$(realpath "$1")
output=$(realpath -m "$2")
made=$build/made

# A copy without git has no commit to take a date from.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git -c safe.directory="$source" -C "$source" log -1 --format=%ct || date +%s)}
export SOURCE_DATE_EPOCH

# Each library's licence asks that its notice go with the binary.
gather_notices() {
  local notices=$build/packaging/notices pair
  rm -rf "$notices"
  mkdir -p "$notices"
  for pair in glibc:libc6 libstdc++-and-libgcc:libstdc++6 libaio:libaio-dev libblkid:libblkid-dev \
    xxhash:libxxhash-dev cli11:libcli11-dev fmt:libfmt-dev nlohmann-json:nlohmann-json3-dev \
    utf8-cpp:libutfcpp-dev; do
    cp "/usr/share/doc/${pair#*:}/copyright" "$notices/${pair%:*}"
  done
  cp /usr/share/common-licenses/{LGPL-2.1,GPL-2,GPL-3} "$notices"
}

# archive FILE TAR_ARGUMENTS...: without the order, owners and times of this machine's files.
archive() {
  tar --create --auto-compress --file "$1" --sort=name --owner 0 --group 0 --numeric-owner \
    --mode u=rwX,go=rX --mtime "@$SOURCE_DATE_EPOCH" "${@:2}"
}

make_tarball() {
  local name=walprobe-$version-linux-$(rpm --query --package --queryformat '%{ARCH}' ./*.rpm)
  cp -r files/usr "$name"
  archive "$name.tar.gz" "$name"
  rm -r "$name"
}

make_image() {
  local image=image:localhost/walprobe:$version made_at
  made_at=$(date --utc --date "@$SOURCE_DATE_EPOCH" +%FT%TZ)
  mkdir layer
  cp -r files/usr/bin/walprobe files/usr/share/doc/walprobe/{copyright,notices} layer
  # Not `umoci insert`, which leaves out the end of the archive.
  archive layer.tar --directory layer copyright notices walprobe
  umoci init --layout image
  umoci new --image "$image"
  umoci raw add-layer --history.created "$made_at" --image "$image" layer.tar
  umoci config --no-history --image "$image" --os linux --architecture "$architecture" \
    --created "$made_at" --config.entrypoint /walprobe --config.user 65534:65534
  umoci gc --layout image
  archive "walprobe-$version-$architecture.oci.tar" --directory image .
}

if [[ -n ${WALPROBE_MAINTAINER:-} ]]; then cmake "$build" "-DWALPROBE_MAINTAINER=$WALPROBE_MAINTAINER"; fi
cmake --build "$build" --parallel "$(nproc)" --target walprobe manuals
gather_notices
rm -rf "$made"
cpack --config "$build/CPackConfig.cmake" -G 'DEB;RPM' -B "$made"

cd "$made"
version=$(dpkg-deb --field ./*.deb Version)
architecture=$(dpkg-deb --field ./*.deb Architecture)
dpkg-deb --extract ./*.deb files
make_tarball
make_image

mkdir -p "$output"
cp walprobe* "$output"
(cd "$output" && sha256sum walprobe* >SHA256SUMS)
echo "Packages are in $output"
