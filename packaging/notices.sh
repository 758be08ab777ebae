#!/usr/bin/env bash
# Usage: notices.sh CRATE... Prints the licences of the crates that are compiled into these, which must
# travel with them.
set -euo pipefail

cargo tree --locked "${@/#/--package=}" --edges normal,no-proc-macro --prefix none --no-dedupe --format '{p}|{l}|{r}' |
    grep -v '^snowid' | sort -u |
    while IFS='|' read -r crate licence repository; do
        printf '\n==== %s: %s, %s\n\n' "$crate" "$licence" "$repository"
        sources=("${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"${crate/ v/-}")
        cd "${sources[0]}"
        find . -type f -regextype egrep -iregex '\./(licen[cs]e|copying|notice).*' -print0 | sort -z | xargs -0r cat
    done
