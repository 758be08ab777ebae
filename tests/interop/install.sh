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

# No registry has a build of sql_exporter. Without its other drivers and its clients for cloud
# secrets, it takes a fraction of the time to compile.
build_sql_exporter() {
    [[ ! -x $cache/sql_exporter ]] || return 0
    local module=github.com/burningalchemist/sql_exporter@v0.0.0-20260928100718-e19ac2aef3d7 go source
    go=$(go_programs)/go
    source=$(mktemp -d)
    (
        cd "$source"
        "$go" mod download "$module"
        cp -R --no-preserve=mode "$("$go" env GOMODCACHE)/$module/." .
        sed -i '/^\t_ "/{/lib\/pq/!d}' drivers.go
        sed -i '/Provider{},$/d' config/secret_resolver.go
        rm config/secret_{aws,gcp,k8s,vault}.go
        CGO_ENABLED=0 "$go" build -o "$cache" ./cmd/sql_exporter
    )
    rm -r "$source"
}

sudo=()
((EUID == 0)) || sudo=(sudo)
major=$("$1" --version | sed -E 's/^PostgreSQL ([0-9]+).*/\1/')

"$apt" "postgresql-$major-partman" default-jdk-headless \
    libc-ares2 libevent-2.1-7 ruby-activerecord ruby-pg
unpack pgbouncer pgbouncer
unpack etcd-server etcd
unpack prometheus promtool
unpack prometheus-postgres-exporter prometheus-postgres-exporter
build_sql_exporter
python_packages clients
python_packages migra
python_packages pandas
node_packages
flyway_jars
CGO_ENABLED=0 "$(go_programs)/go" build -C gorm -buildvcs=false -o "$cache/gorm"
