# shellcheck shell=bash
# Usage: source cache.sh NAME. Sets `prefix` to a folder for the downloaded program NAME, and locks it
# until the script ends. It is in SNOWID_CACHE if that is set, the servers' user must be able to read it.

umask 022
cache=$(realpath --canonicalize-missing --no-symlinks "${SNOWID_CACHE:-/var/tmp/snowid-$EUID}")
mkdir -p "$cache"
# Anyone can take a name in /var/tmp, and the caller is about to run programs from there.
if [[ -L $cache || ! -O $cache ]]; then
    echo "$cache is a link, or another user's. Set SNOWID_CACHE to a folder of your own." >&2
    exit 1
fi
prefix=$cache/$1
exec {lock}>"$prefix.lock"
flock "$lock"
