#!/bin/bash
# install-quietly.sh PACKAGE...: as root, installs packages without starting a service or creating a
# PostgreSQL cluster. Debian does both unless two files say otherwise, so they exist meanwhile.
set -euo pipefail

made=()
trap 'rm -f "${made[@]}"' EXIT
for_now() {
  [[ ! -e $1 ]] || return 0
  mkdir -p "$(dirname "$1")"
  made+=("$1")
  printf '%s\n' "${@:3}" >"$1"
  chmod "$2" "$1"
}
for_now /usr/sbin/policy-rc.d 755 '#!/bin/sh' 'exit 101'
for_now /etc/postgresql-common/createcluster.d/walprobe-dev.conf 644 'create_main_cluster = false'

DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
