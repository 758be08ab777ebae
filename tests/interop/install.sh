#!/usr/bin/env bash
# Usage: install.sh PG_CONFIG. Installs the clients that the tests in this folder run.
set -euo pipefail
# shellcheck source=tests/interop/cache.sh
source "$(dirname "$0")/cache.sh"

# Usage: unpack PACKAGE PROGRAM. Installing a daemon's package would start it as a service.
unpack() {
    [[ ! -x $cache/$2 ]] || return 0
    local download
    download=$(mktemp -d)
    # apt downloads as a user of its own.
    ((EUID != 0)) || chown _apt "$download"
    "${sudo[@]}" apt-get update -qq
    (cd "$download" && apt-get download -qq "$1" && dpkg-deb --extract ./*.deb .)
    mv "$download"/usr/*bin/"$2" "$cache"
    rm -r "$download"
}

sudo=()
((EUID == 0)) || sudo=(sudo)
major=$("$1" --version | sed -E 's/^PostgreSQL ([0-9]+).*/\1/')

"$apt" "postgresql-$major-partman" default-jdk-headless libhibernate3-java libjavassist-java \
    libpostgresql-jdbc-java libc-ares2 libevent-2.1-7 ruby-activerecord ruby-pg
unpack pgbouncer pgbouncer
unpack etcd-server etcd
unpack prometheus promtool
unpack prometheus-postgres-exporter prometheus-postgres-exporter
python_packages clients
node_packages
flyway_jars
