#!/usr/bin/env bash
# Usage: asserting-postgresql.sh MAJOR. Builds Debian's source of that PostgreSQL with assertions,
# once, and prints the path of its pg_config.
set -euo pipefail
scripts=$(realpath "$(dirname "$0")")
# shellcheck source=scripts/cache.sh
source "$scripts/cache.sh" "asserting-$1"

if [[ ! -f $prefix/.complete ]]; then
    "$scripts/apt.sh" bison build-essential bzip2 flex libicu-dev libssl-dev libxml2-dev pkg-config zlib1g-dev
    work=$(mktemp -d -t snowid-source.XXXXXX)
    trap 'rm -rf "$work"' EXIT
    cd "$work"

    # The sources of the system's main archive, in lists of our own.
    mkdir -p lists/partial
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Label: Debian' 'Identifier: Packages' |
        sort -u >sources.list
    apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update >&2
    "${apt[@]}" source --download-only "postgresql-$1" >&2
    tar --extract --strip-components=1 --file ./*.orig.tar.bz2

    # A parent make's flags would reach PostgreSQL's, which then skips its generated headers.
    unset MAKELEVEL MAKEFLAGS
    ./configure --quiet --prefix "$prefix" --enable-cassert --with-icu --with-libxml --with-openssl --without-readline CFLAGS=-O1 >&2
    make --silent --jobs "$(nproc)" install-world-bin >&2
    touch "$prefix/.complete"
fi
echo "$prefix/bin/pg_config"
