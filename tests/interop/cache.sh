# shellcheck shell=bash
# Puts pinned Python, Node and Maven packages under target/interop, for the tests and for their linters.

cd "$(dirname "${BASH_SOURCE[0]}")" || exit
apt=$PWD/../../scripts/apt.sh
cache=$PWD/../../target/interop
# The servers' user runs copies of some of these files.
umask 022
mkdir -p "$cache"

# Usage: python_packages NAME. Makes the virtualenv NAME from python/NAME.txt.
python_packages() {
    "$apt" python3-venv
    ! cmp -s "python/$1.txt" "$cache/$1/installed.txt" || return 0
    # The system's interpreter, since the servers' user may be shut out of one in a home folder.
    /usr/bin/python3 -m venv --clear "$cache/$1"
    "$cache/$1/bin/pip" install --quiet --use-pep517 --no-deps --requirement "python/$1.txt"
    cp "python/$1.txt" "$cache/$1/installed.txt"
}

node_packages() {
    # Debian's npm conflicts with other builds of Node, which bring their own.
    command -v npm >/dev/null || "$apt" nodejs npm
    ! cmp -s node/package-lock.json "$cache/node/installed.json" || return 0
    install -D -m 644 -t "$cache/node" node/{.npmrc,package.json,package-lock.json}
    (cd "$cache/node" && npm ci --loglevel=error && cp package-lock.json installed.json)
}

# Prints the folder that has go and gofmt.
go_programs() {
    ../../scripts/conda.sh go-nocgo 1.26
}

flyway_jars() {
    command -v mvn >/dev/null || "$apt" maven
    ! cmp -s plain/pom.xml "$cache/flyway/installed.xml" || return 0
    rm -rf "$cache/flyway"
    mvn --batch-mode --quiet --file plain/pom.xml \
        org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies "-DoutputDirectory=$cache/flyway"
    cp plain/pom.xml "$cache/flyway/installed.xml"
}
