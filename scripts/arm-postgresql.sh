#!/usr/bin/env bash
# Usage: arm-postgresql.sh MAJOR. Unpacks Debian's PostgreSQL for 64-bit ARM, once, and prints the path
# of its pg_config. Each of its programs is replaced by a script that runs it under qemu-user.
set -euo pipefail
scripts=$(realpath "$(dirname "$0")")
# shellcheck source=scripts/cache.sh
source "$scripts/cache.sh" "arm-$1"
programs=$prefix/usr/lib/postgresql/$1/bin

"$scripts/apt.sh" gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
if [[ ! -f $prefix/.complete ]]; then
    work=$(mktemp -d -t snowid-arm.XXXXXX)
    trap 'rm -rf "$work"' EXIT
    cd "$work"

    # With lists of our own and nothing installed, apt fetches all that these packages need.
    mkdir -p lists/partial archives/partial
    apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
    "${apt[@]}" update >&2
    "${apt[@]}" install --download-only --no-install-recommends "postgresql-$1" libpq-dev libssl-dev >&2
    "${apt[@]}" download "postgresql-server-dev-$1" >&2
    rm -rf "$prefix"
    for package in archives/*.deb ./*.deb; do dpkg-deb --extract "$package" "$prefix"; done

    mv "$programs" "$prefix/programs"
    mkdir "$programs"
    for program in "$prefix"/programs/*; do
        # A program finds its files by its name, so it is given that of the script.
        # shellcheck disable=SC2016
        printf '#!/bin/sh\nexec qemu-aarch64 -L "%s" -0 "$0" "%s" "$@"\n' "$prefix" "$program" |
            install /dev/stdin "$programs/${program##*/}"
    done
    touch "$prefix/.complete"
fi
echo "$programs/pg_config"
