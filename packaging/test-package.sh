#!/usr/bin/env bash
# Usage: test-package.sh PG_CONFIG MAJOR. Builds a clone of the last commit, and installs it in the
# system's PostgreSQL in each way that a user can. Each must run the README's quick start and the
# command while the clone is out of the way, and be removed without a trace.
set -euo pipefail

pg_config=$1
major=$2
package=postgresql-$major-snowid
SNOWID_BINDIR=$("$pg_config" --bindir)
folders=("$("$pg_config" --pkglibdir)" "$("$pg_config" --sharedir)/extension" "$SNOWID_BINDIR" /usr/bin)
export SNOWID_BINDIR
sudo=()
((EUID == 0)) || sudo=(sudo)

# Usage: expect_no_files COMPLAINT
expect_no_files() {
    if find "${folders[@]}" -maxdepth 1 -name 'snowid*' | grep . >&2; then
        echo "$1" >&2
        exit 1
    fi
}

in_clone() {
    make --directory "$work/clone" --no-print-directory --silent "PG_CONFIG=$pg_config" "$@"
}

root_in_clone() {
    "${sudo[@]}" make --directory "$work/clone" --no-print-directory --silent "PG_CONFIG=$pg_config" "$@"
}

install_package() { "${sudo[@]}" dpkg --install "$work"/clone/dist/{"$package",snowid-cli}_*.deb; }
remove_package() { "${sudo[@]}" dpkg --purge "$package" snowid-cli; }

install_source() { root_in_clone install; }
remove_files() { root_in_clone uninstall; }

install_tarball() {
    tar -xzf "$work"/clone/dist/snowid-*-pg"$major"-*.tar.gz -C "$work/clone"
    "${sudo[@]}" "$work"/clone/snowid-*/install.sh "$pg_config"
}

clean_up() {
    [[ ! -d $work/away ]] || mv "$work/away" "$work/clone"
    "$remove"
    rm -rf "$work"
}

# Usage: check NAME INSTALL REMOVE COMMAND
check() {
    local issued
    remove=$3
    "$2" >/dev/null
    cmp "$work/clone/sql/snowid-plain.sql" "${folders[1]}/snowid-plain.sql"
    mv "$work/clone" "$work/away"
    issued=$(packaging/quick-start.sh "$4")
    mv "$work/away" "$work/clone"
    "$remove" >/dev/null
    remove=true
    expect_no_files "Removing $1 left those files behind."
    echo "ok: $1 installed, $issued and was removed"
}

expect_no_files "snowid is installed already, and this test would remove it."
work=$(mktemp -d -t snowid-package.XXXXXX)
remove=true
trap clean_up EXIT

git clone --quiet "file://$PWD" "$work/clone"
# This spares the clone from compiling the dependencies. Its own sources are newer, so it compiles those.
if [[ -d target/library ]]; then
    mkdir "$work/clone/target"
    cp -a target/library "$work/clone/target"
fi
in_clone build deb dist >/dev/null

check "the Debian package" install_package remove_package /usr/bin/snowid
check "the clone" install_source remove_files "$SNOWID_BINDIR/snowid"
check "the tarball" install_tarball remove_files "$SNOWID_BINDIR/snowid"
