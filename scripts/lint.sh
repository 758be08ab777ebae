#!/usr/bin/env bash
# Runs the linter of each language in the tree, and installs those that are missing.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/apt.sh git lua-check shellcheck

cargo fmt --check
cargo clippy --locked --all-targets -- -D warnings
cargo run --quiet --locked -p snowid-tests --bin imports
"$(scripts/conda.sh cargo-deny 0.19)/cargo-deny" --locked --log-level error check licenses bans sources
"$(scripts/conda.sh actionlint 1.7)/actionlint"
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources
git ls-files -z '*.c' | xargs -0 cc -fsyntax-only -Wall -Wextra -Werror

# Each script is checked as Redis gets it: after the shared parts, of which it uses only some.
for parts in 'common grant acquire' 'common grant renew' 'common release'; do
    for part in $parts; do cat "crates/registry/src/redis/$part.lua"; done |
        luacheck - --filename "$parts" --quiet --std lua51 --read-globals redis cjson KEYS ARGV --ignore 211/all_leases 211/is_free
done

tests/interop/lint.sh
