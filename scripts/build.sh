#!/usr/bin/env bash
# Usage: build.sh PG_CONFIG MAJOR [OUTPUT]. Builds the library for one PostgreSQL. With no OUTPUT, it
# only checks that the library compiles, with no warning.
set -euo pipefail

pg_config=$(command -v "$1")
major=$2
output=${3-}
# One folder for all versions, so that they share what does not depend on PostgreSQL.
target=$PWD/target/library

if ! grep -q "^pg$major = " Cargo.toml; then
    echo "snowid needs PostgreSQL 14 to 18, and $pg_config is version $major" >&2
    exit 1
fi

# conda-forge's headers include xlocale.h, which glibc has dropped, and headers of their own prefix.
include=$("$pg_config" --includedir)
if [[ -d $include/../conda-meta ]]; then
    mkdir -p "$target/include"
    [[ -f $target/include/xlocale.h ]] || echo '#include <locale.h>' >"$target/include/xlocale.h"
    # After the system's, whose OpenSSL is the one that gets linked.
    flags="-I$target/include -idirafter $include"
    export "BINDGEN_EXTRA_CLANG_ARGS=$flags" "CFLAGS=$flags"
fi

export PGRX_PG_CONFIG_PATH=$pg_config
library=(--locked -p snowid --no-default-features --features "pg$major")
[[ $output ]] || exec cargo clippy "${library[@]}" -- -D warnings
# Without a preload each connection loads the library, and these leave it fewer pages to touch.
export CARGO_PROFILE_RELEASE_LTO=true CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1
cargo build --release "${library[@]}" --target-dir "$target"
install -D "$target/${CARGO_BUILD_TARGET-}/release/libsnowid.so" "$output"
