#!/usr/bin/env bash
# Usage: test-arm.sh MAJOR. Compiles for 64-bit ARM on another Debian machine, and runs under qemu-user
# the timer's tests, the core's, and the server tests of issuing. qemu keeps the host's order of
# memory accesses, so it is `make test-loom` that checks the atomics.
set -euo pipefail
cd "$(dirname "$0")/.."

pg_config=$(scripts/arm-postgresql.sh "$1")
root=${pg_config%/usr/lib/*}
target=aarch64-unknown-linux-gnu
rustup target add $target
mkdir -p target/arm

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L $root"
rustc --test --edition 2024 --target $target -C linker=aarch64-linux-gnu-gcc -o target/arm/freshness tests/cluster/freshness.rs
qemu-aarch64 -L "$root" target/arm/freshness
cargo test --locked -p snowid-core --target $target --target-dir target/arm

# The unpacked headers and OpenSSL come after the cross compiler's own C library.
flags="-isystem /usr/aarch64-linux-gnu/include -idirafter $root/usr/include/aarch64-linux-gnu -idirafter $root/usr/include"
BINDGEN_EXTRA_CLANG_ARGS=$flags CFLAGS_aarch64_unknown_linux_gnu=$flags CARGO_BUILD_TARGET=$target \
    AARCH64_UNKNOWN_LINUX_GNU_OPENSSL_LIB_DIR=$root/usr/lib/aarch64-linux-gnu \
    AARCH64_UNKNOWN_LINUX_GNU_OPENSSL_INCLUDE_DIR=$root/usr/include \
    scripts/build.sh "$pg_config" "$1" target/arm/snowid.so
make test-cluster "PG_CONFIG=$pg_config" LIBRARY=target/arm/snowid.so \
    "ONLY=issuing:: slots:: copy:: --skip plain:: --skip convert::"
