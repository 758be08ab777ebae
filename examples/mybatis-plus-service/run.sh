#!/usr/bin/env bash
# make demo-mybatis-plus
# Three instances of a Spring Boot service write orders through MyBatis-Plus, to two servers that
# lease their node numbers from Redis. No instance and no server is given a number.
set -euo pipefail
# shellcheck source=clients/java/examples.sh
source "$(dirname "$0")/../../clients/java/examples.sh"

redis=
free_port redis
redis-server --bind 127.0.0.1 --port "$redis" --appendonly yes --appendfsync always >redis.out &
children+=($!)

configuration=("shared_preload_libraries = 'snowid'" "snowid.registry = 'redis://127.0.0.1:$redis'")
echo 'Two servers start with the same configuration:'
printf '    %s\n' "${configuration[@]}"
servers=()
for n in 0 1; do
    free_port "servers[$n]"
    start_shop "${servers[n]}" "${configuration[@]}"
done
judge=${servers[0]}
build_example

echo 'Three instances start. Two write to the first server, and one to the second.'
instances=()
for n in 0 1 2; do
    free_port "instances[$n]"
    start_instance "instance-$n" orders.OrderService --server.address=127.0.0.1 "--server.port=${instances[n]}" \
        "--spring.datasource.url=jdbc:postgresql://127.0.0.1:${servers[n % 2]}/shop?user=app"
done

# A new Redis makes servers wait for their first lease.
can_issue() { [[ $(sql "$1" --dbname shop -At --command 'SELECT can_issue FROM snowflake_status') == t ]]; }
for port in "${servers[@]}"; do wait_until can_issue "$port"; done
for n in 0 1 2; do wait_until grep -qs 'Started OrderService' "instance-$n.out"; done

# Usage: call INSTANCE PATH CURL_ARGUMENT...
call() {
    curl --silent --show-error --fail --noproxy '*' --write-out '\n' --header 'Content-Type: application/json' \
        "http://127.0.0.1:${instances[$1]}$2" "${@:3}"
}

# Usage: place_orders INSTANCE. Sends ten batches of 200 orders, and prints each answer on a line.
place_orders() {
    for batch in {1..10}; do
        orders=$(seq --separator , --format "{\"userId\": $batch, \"item\": \"$1/$batch/%g\"}" 200)
        call "$1" /orders --data "[$orders]"
    done
}

clients=()
for n in 0 1 2; do
    place_orders $n >"answers-$n" &
    clients+=($!)
done
for client in "${clients[@]}"; do wait "$client"; done

gather_orders "${servers[@]}"
sql "$judge" <<'SQL'
CREATE EXTENSION snowid;
CREATE TABLE answers (body jsonb);
CREATE VIEW returned AS SELECT entity->>'item' AS item, entity->'id' AS id FROM answers, jsonb_array_elements(body) entity;
SELECT port AS server, snowflake_node(id) AS node, count(*) AS orders, min(id), max(id) FROM stored GROUP BY 1, 2 ORDER BY 1;
SQL
cat answers-? | sql "$judge" --command 'COPY answers FROM STDIN'

expect 'the 6,000 orders have different keys' 'SELECT count(DISTINCT id) = 6000 FROM stored'
expect 'each order came back with the key of its own row, as a string' \
    'SELECT count(*) = 6000 FROM stored JOIN returned USING (item) WHERE returned.id = to_jsonb(stored.id::text)'
expect 'the servers have different numbers' 'SELECT count(DISTINCT snowflake_node(id)) = 2 FROM stored'
for port in "${servers[@]}"; do
    node=$(sql "$port" --dbname shop -At --command "SELECT node FROM snowflake_status WHERE node_source = 'lease'")
    expect "the keys on the server at port $port have its leased number, $node" \
        "SELECT bool_and(snowflake_node(id) = $node) FROM stored WHERE port = $port"
done

id=$(sql "$judge" -At --command "SELECT id FROM stored WHERE item = '0/1/1'")
found=$(call 2 "/orders/$id")
echo "GET /orders/$id: $found"
expect 'another instance finds the order by that string' "SELECT '$found'::json->>'item' = '0/1/1'"
