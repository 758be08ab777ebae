#!/bin/sh
# Usage: install.sh [PG_CONFIG]. Copies the files beside this script into that PostgreSQL.
set -eu

# `make bundle` fills this in.
major=@MAJOR@
pg_config=${1:-pg_config}
here=$(dirname "$0")

version=$("$pg_config" --version)
case $version in
"PostgreSQL $major"[!0-9]*) ;;
*)
    echo "These files are for PostgreSQL $major, and $pg_config is $version." >&2
    echo "Name another pg_config, or build snowid from source." >&2
    exit 1
    ;;
esac

# A preloaded library that cannot be loaded would keep the server from starting. The library loads
# libpq only when it needs it, so it is the command that shows whether there is one.
if ldd "$here/lib/snowid.so" "$here/bin/snowid" 2>&1 | grep 'not found' >&2; then
    echo "This system lacks those libraries. Install them, or build snowid from source." >&2
    exit 1
fi

install -m 755 "$here/lib/snowid.so" "$("$pg_config" --pkglibdir)"
install -m 755 "$here/bin/snowid" "$("$pg_config" --bindir)"
install -m 644 "$here"/share/extension/* "$("$pg_config" --sharedir)/extension"
echo "Installed snowid for $version. The command is $("$pg_config" --bindir)/snowid."
