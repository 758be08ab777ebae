#!/usr/bin/env bash
# Usage: conda.sh PACKAGE VERSION. Gets that package from conda-forge, once, and prints the folder
# of its programs.
set -euo pipefail

if [[ ! ${2-} =~ ^[0-9.]+$ ]]; then
    echo "Usage: $0 PACKAGE VERSION, such as: postgresql 18" >&2
    exit 2
fi
# shellcheck source=scripts/cache.sh
source "$(dirname "$0")/cache.sh" "$1-$2"

if [[ ! -f $prefix/.complete ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "Getting $1 $2 needs micromamba on PATH." >&2
        exit 1
    fi
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$1=$2" >&2
    touch "$prefix/.complete"
fi
echo "$prefix/bin"
