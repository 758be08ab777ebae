# make [command | deb | dist | bundle | test-package | postgresql-MAJOR]. docs/installing.md describes them.

VERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" snowid.control)
BUNDLE_NAME = snowid-$(VERSION)-pg$(MAJOR)-linux-$(shell uname -m)
BUNDLE ?= dist/$(BUNDLE_NAME)
COMMAND = target/snowid
INSTALLED_COMMAND = $(DESTDIR)$(shell $(PG_CONFIG) --bindir)/snowid

.PHONY: all command install-command uninstall-command deb bundle dist test-package

# PGXN's client builds with `make all`.
all: build

# The command is built and installed with the extension, and goes beside psql.
build: command
install: install-command
uninstall: uninstall-command

command:
	@$(MAKE) --no-print-directory --silent $(COMMAND)

# A file target, as the library is. The two share their folder, and so what they have in common.
$(COMMAND): Cargo.toml Cargo.lock sql/snowid-plain.sql $(shell find crates/cli crates/convert crates/core -type f)
	cargo build --release --locked -p snowid-cli --target-dir target/library
	install -D target/library/release/snowid $@

install-command: command
	install -D -m 755 $(COMMAND) '$(INSTALLED_COMMAND)'

uninstall-command:
	rm -f '$(INSTALLED_COMMAND)'

deb: build
	packaging/deb.sh $(PG_CONFIG) $(MAJOR) $(VERSION)

# The built files, laid out for extension_control_path and dynamic_library_path.
bundle: build
	install -D -s -m 755 $(LIBRARY) '$(BUNDLE)/lib/snowid.so'
	install -D -s -m 755 $(COMMAND) '$(BUNDLE)/bin/snowid'
	$(call install_scripts,$(BUNDLE)/share/extension)
	install -D -m 644 -t '$(BUNDLE)/monitoring' monitoring/*
	install -D -m 644 LICENSE '$(BUNDLE)/licenses/LICENSE'
	packaging/notices.sh snowid snowid-cli >'$(BUNDLE)/licenses/NOTICES'
	sed 's/@MAJOR@/$(MAJOR)/' packaging/install.sh >'$(BUNDLE)/install.sh'
	chmod 755 '$(BUNDLE)/install.sh'

dist:
	rm -rf dist/$(BUNDLE_NAME)
	$(MAKE) --no-print-directory bundle BUNDLE=dist/$(BUNDLE_NAME)
	tar -czf dist/$(BUNDLE_NAME).tar.gz --owner=0 --group=0 --mode=u=rwX,go=rX -C dist $(BUNDLE_NAME)
	rm -r dist/$(BUNDLE_NAME)
	git archive --prefix=snowid-$(VERSION)/ --output=dist/snowid-$(VERSION).tar.gz HEAD

test-package: setup
	packaging/test-package.sh $(PG_CONFIG) $(MAJOR)

postgresql-%:
	@programs=$$(scripts/conda.sh postgresql $*) && echo "$$programs/pg_config"
