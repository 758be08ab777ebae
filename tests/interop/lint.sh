#!/usr/bin/env bash
# Lints the Python, JavaScript, Go, Ruby and Java of the client programs, and installs the linters.
set -euo pipefail
# shellcheck source=tests/interop/cache.sh
source "$(dirname "$0")/cache.sh"

python_packages linters
"$cache/linters/bin/ruff" check --no-cache python
"$cache/linters/bin/ruff" format --no-cache --check python

node_packages
(cd node && NODE_PATH=$cache/node/node_modules "$cache/node/node_modules/.bin/eslint" --max-warnings 0)

go=$(go_programs)
"$go/gofmt" -d gorm | diff /dev/null -
CGO_ENABLED=0 "$go/go" vet -C gorm ./...

"$apt" checkstyle rubocop
(cd rails && rubocop --cache false --format quiet)

# Google's rules only warn, and a warning does not change the exit status.
findings=$(checkstyle -c /google_checks.xml java)
if grep -F '[WARN]' <<<"$findings"; then exit 1; fi
