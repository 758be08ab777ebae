#!/usr/bin/env bash
# Usage: deb.sh PG_CONFIG MAJOR VERSION. Packs the build for Debian's PostgreSQL into dist/. The command
# has a package of its own, which serves every major version and needs no server.
set -euo pipefail
umask 022

pg_config=$1
major=$2
version=$3
extension=postgresql-$major-snowid
libdir=/usr/lib/postgresql/$major/lib
architecture=$(dpkg --print-architecture)
maintainer=$(sed -n 's/^ *"maintainer": "\(.*\)",$/\1/p' META.json)

if [[ $("$pg_config" --pkglibdir) != "$libdir" ]]; then
    echo "$pg_config is not from the package postgresql-$major. For other builds, use 'make dist'." >&2
    exit 1
fi

work=$(mktemp -d -t snowid-deb.XXXXXX)
trap 'rm -rf "$work"' EXIT
# dpkg-shlibdeps wants the layout of a source package.
roots=$work/debian
mkdir -p "$roots"/{"$extension",snowid-cli}/DEBIAN "$roots/snowid-cli/usr/bin" dist
touch "$roots/control"

# Usage: pack PACKAGE CRATE BINARY [DEPENDENCY]. Standard input has the rest of the control file.
pack() {
    local root=$roots/$1 libraries
    local doc=$root/usr/share/doc/$1
    strip --strip-unneeded --remove-section=.comment "$root$3"
    install -D -m 644 LICENSE "$doc/copyright"
    install -m 644 README.md CHANGELOG.md SECURITY.md "$doc"
    install -D -m 644 -t "$doc/docs" docs/*.md docs/*.svg
    packaging/notices.sh "$2" </dev/null | gzip -9n >"$doc/NOTICES.gz"
    gzip -9n >"$doc/changelog.gz" <<END
$1 ($version) unstable; urgency=medium

  * snowid $version.

 -- $maintainer  $(date --rfc-email --utc --reference snowid.control)
END

    # The server resolves the library's other symbols, so warnings of those are off.
    libraries=$(cd "$work" && dpkg-shlibdeps -O --warnings=0 "$root$3")
    cat >"$root/DEBIAN/control" <<END
Package: $1
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: ${4:+$4, }${libraries#shlibs:Depends=}
Section: database
Priority: optional
$(cat)
END
    (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
    dpkg-deb --root-owner-group --build "$root" "dist/${1}_${version}_$architecture.deb"
}

make --no-print-directory --silent install "PG_CONFIG=$pg_config" "DESTDIR=$roots/$extension"
chmod 644 "$roots/$extension$libdir/snowid.so"
install -D -m 644 -t "$roots/$extension/usr/share/doc/$extension/monitoring" monitoring/*
programs=$roots/$extension$("$pg_config" --bindir)
mv "$programs/snowid" "$roots/snowid-cli/usr/bin"
rmdir "$programs"

pack "$extension" snowid "$libdir/snowid.so" "postgresql-$major" <<END
Suggests: snowid-cli
Description: Snowflake IDs for PostgreSQL $major that do not repeat
 snowid issues 64-bit, time-ordered keys as a column default. They stay unique
 across servers, crashes, restores and steps of the clock.
END

pack snowid-cli snowid-cli /usr/bin/snowid <<END
Description: command that converts a PostgreSQL database to Snowflake IDs
 The snowid command installs snowid's plain edition, audits a database's integer
 keys and converts them. It needs only a connection, and no superuser.
END
