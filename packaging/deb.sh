#!/usr/bin/env bash
# Usage: deb.sh PG_CONFIG MAJOR VERSION. Packs the build for Debian's PostgreSQL into dist/.
set -euo pipefail
umask 022

pg_config=$1
major=$2
version=$3
package=postgresql-$major-snowid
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
root=$work/debian/$package
doc=$root/usr/share/doc/$package
mkdir -p "$root/DEBIAN" "$doc" dist
touch "$work/debian/control"

make --no-print-directory --silent install "PG_CONFIG=$pg_config" "DESTDIR=$root"
strip --strip-unneeded --remove-section=.comment "$root$libdir/snowid.so"
chmod 644 "$root$libdir/snowid.so"

install -m 644 LICENSE "$doc/copyright"
install -m 644 README.md CHANGELOG.md SECURITY.md "$doc"
install -D -m 644 -t "$doc/docs" docs/*.md
install -D -m 644 -t "$doc/monitoring" monitoring/*
packaging/notices.sh | gzip -9n >"$doc/NOTICES.gz"
gzip -9n >"$doc/changelog.gz" <<END
$package ($version) unstable; urgency=medium

  * snowid $version for PostgreSQL $major.

 -- $maintainer  $(date --rfc-email --utc --reference snowid.control)
END

# The server resolves the library's other symbols, so warnings of those are off.
libraries=$(cd "$work" && dpkg-shlibdeps -O --warnings=0 "$root$libdir/snowid.so")
cat >"$root/DEBIAN/control" <<END
Package: $package
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: postgresql-$major, ${libraries#shlibs:Depends=}
Section: database
Priority: optional
Description: Snowflake IDs for PostgreSQL $major that do not repeat
 snowid issues 64-bit, time-ordered keys as a column default. They stay unique
 across servers, crashes, restores and steps of the clock.
END
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

dpkg-deb --root-owner-group --build "$root" "dist/${package}_${version}_$architecture.deb"
