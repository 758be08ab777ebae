# make [install | demo | test | torture | bench] [PG_CONFIG=/path/to/pg_config]

PG_CONFIG ?= pg_config
# The major version of PG_CONFIG is not known until `setup` has installed it.
MAJOR = $(shell $(PG_CONFIG) --version | sed -E 's/^PostgreSQL ([0-9]+).*/\1/')
LIBRARY = target/pg$(MAJOR)/snowid.so
SOURCES := Cargo.toml Cargo.lock build.rs $(shell find src crates -type f -not -path "crates/cli/*")
# Usage: $(call install_scripts,FOLDER)
install_scripts = install -D -m 644 -t '$1' snowid*.control sql/snowid-*.sql
# Runs a command beside a private copy of PostgreSQL that has this build installed.
STAGED = scripts/staged.sh $(PG_CONFIG)

# Where `setup` puts Rust. First, since the system's may be too old.
export PATH := $(HOME)/.cargo/bin:$(PATH)

.PHONY: build install uninstall setup demo demo-cluster test test-core test-loom test-cluster test-torture test-interop test-citus test-assertions test-arm torture bench lint clean

build:
	@$(MAKE) --no-print-directory --silent $(LIBRARY)

# A file target, so that `sudo make install` after `make` needs no Rust toolchain for root.
target/pg%/snowid.so: $(SOURCES)
	scripts/build.sh $(PG_CONFIG) $* $@

install: build
	install -D -m 755 $(LIBRARY) '$(DESTDIR)$(shell $(PG_CONFIG) --pkglibdir)/snowid.so'
	$(call install_scripts,$(DESTDIR)$(shell $(PG_CONFIG) --sharedir)/extension)

uninstall:
	rm -f '$(DESTDIR)$(shell $(PG_CONFIG) --pkglibdir)/snowid.so'
	cd '$(DESTDIR)$(shell $(PG_CONFIG) --sharedir)/extension' && rm -f snowid.control snowid--* snowid-plain.sql

setup:
	@scripts/setup.sh $(PG_CONFIG)

demo: setup
	@$(STAGED) scripts/demo.sh

demo-cluster: setup
	@$(STAGED) scripts/demo-cluster.sh

# `make test ONLY=name` runs the server tests whose names contain `name`.
test: $(if $(ONLY),test-cluster,test-core test-loom test-cluster test-torture)

test-core: setup
	cargo test --locked -p snowid-core

test-loom: setup
	RUSTFLAGS='--cfg loom' cargo test --locked -p snowid-core --test loom --target-dir target/loom

test-cluster: setup
	$(STAGED) cargo test --locked -p snowid-tests --test cluster -- --test-threads=4 $(ONLY)

test-torture: setup
	$(STAGED) cargo run --locked -p snowid-tests --bin torture -- 12 2000000 1

# The same on a PostgreSQL from conda-forge, as in `make test-on-18`.
test-on-%:
	pg_config=$$($(MAKE) --silent postgresql-$*) && $(MAKE) test "PG_CONFIG=$$pg_config"

# The server tests on a PostgreSQL that is built with assertions.
test-assertions: setup
	pg_config=$$(scripts/asserting-postgresql.sh $(MAJOR)) && $(MAKE) test-cluster "PG_CONFIG=$$pg_config"

# The generator's tests on 64-bit ARM, under qemu-user.
test-arm: setup
	scripts/test-arm.sh $(MAJOR)

# Whether the library compiles for another version, as in `make check-16`.
check-%: setup
	pg_config=$$($(MAKE) --silent postgresql-$*) && scripts/build.sh "$$pg_config" $*

# Real drivers, frameworks, a pooler and a failover manager. `ONLY` works as in `test`.
test-interop: setup
	tests/interop/install.sh $(PG_CONFIG)
	$(STAGED) cargo test --locked -p snowid-tests --test interop -- --test-threads=3 $(ONLY)

# Needs a PostgreSQL that has Citus, which no package here provides.
test-citus: setup
	@test -f '$(shell $(PG_CONFIG) --sharedir)/extension/citus.control' || \
		{ echo 'This PostgreSQL has no Citus. Install it, or set PG_CONFIG to a PostgreSQL that has it.' >&2; exit 1; }
	$(STAGED) cargo test --locked -p snowid-tests --test citus -- --test-threads=2 $(ONLY)

# `make torture SEED=7` repeats a run's faults.
FAULTS = 200
IDS = 100000000
torture: setup
	$(STAGED) cargo run --locked --release -p snowid-tests --bin torture -- $(FAULTS) $(IDS) $(SEED)

# `make bench ONLY="call copy"` runs only those parts.
bench: setup
	$(STAGED) cargo run --locked --release -p snowid-bench -- $(ONLY)

lint: setup
	scripts/lint.sh

clean:
	rm -rf target dist

-include packaging/targets.mk
-include clients/java/targets.mk
