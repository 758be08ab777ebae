# shellcheck shell=bash
# What the two Java examples share. Each runs under staged.sh, and stops all that it has started.

example=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=scripts/servers.sh
source "$example/../../scripts/servers.sh"

# Processes other than PostgreSQL's.
children=()
clean_up_example() {
    if ((${#children[@]})); then
        kill "${children[@]}" 2>/dev/null || true
        wait "${children[@]}" 2>/dev/null || true
    fi
    clean_up
}
trap clean_up_example EXIT

# Usage: free_port VARIABLE. The ports are below those of outgoing connections, and none comes twice.
last_port=$((20000 + RANDOM % 10000))
free_port() {
    while ((++last_port)) && grep -qs ":$(printf %04X "$last_port") " /proc/net/tcp{,6}; do :; done
    printf -v "$1" %d "$last_port"
}

# Usage: start_shop PORT SETTING... A server whose database `shop` has snowid and the table order_t.
start_shop() {
    start_server "$@" "listen_addresses = '127.0.0.1'" 'fsync = off'
    sql "$1" <<'SQL'
CREATE ROLE app LOGIN;
CREATE DATABASE shop OWNER app;
\connect shop app
CREATE EXTENSION snowid;
CREATE TABLE order_t (id bigint PRIMARY KEY, user_id bigint NOT NULL, item text);
SQL
}

# Builds a copy of the example outside the checkout, against the installed jar, as any project is.
build_example() {
    cp -r "$example" project
    mvn --batch-mode --quiet --file project compile dependency:build-classpath -Dmdep.outputFile=jars
    CLASSPATH=$PWD/project/target/classes:$(<project/jars)
    export CLASSPATH
}

# Usage: start_instance NAME JAVA_ARGUMENT... Its output goes to the file NAME.out.
start_instance() {
    java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC "${@:2}" >"$1.out" 2>&1 &
    children+=($!)
}

# Usage: wait_until COMMAND... Ends the example if a child dies first, or after five minutes.
wait_until() {
    local deadline=$((SECONDS + 300)) child
    until "$@"; do
        for child in "${children[@]}"; do
            kill -0 "$child" 2>/dev/null || deadline=0
        done
        ((SECONDS < deadline)) || { tail -n 30 ./*.out >&2; echo "FAILED: $*" >&2; exit 1; }
        sleep 0.2
    done
}

# Usage: expect CLAIM QUERY. Ends the example unless the query, on the server $judge, gives true.
expect() {
    [[ $(sql "${judge:?}" -At --command "$2") == t ]] || { echo "FAILED: $1" >&2; exit 1; }
    echo "Checked: $1."
}

# Usage: gather_orders PORT... Copies the orders of these servers to the table `stored` on $judge.
gather_orders() {
    local port
    sql "${judge:?}" --command 'SET client_min_messages = warning; DROP TABLE IF EXISTS stored' \
        --command 'CREATE TABLE stored (port integer, id bigint, user_id bigint, item text)'
    for port; do
        sql "$port" --dbname shop --command "COPY (SELECT $port, * FROM order_t) TO STDOUT"
    done | sql "$judge" --command 'COPY stored FROM STDIN'
}
