#!/usr/bin/env bash
# make demo-shardingsphere
# Three instances with one configuration write orders to three shards through ShardingSphere-JDBC:
# first with its own SNOWFLAKE generator, which repeats keys, and then with SNOWID.
set -euo pipefail
# shellcheck source=clients/java/examples.sh
source "$(dirname "$0")/../../clients/java/examples.sh"

shards=()
cp "$example/sharding.yaml" snowid.yaml
for n in 0 1 2; do
    free_port "shards[$n]"
    start_shop "${shards[n]}" "snowid.layout = 'shardingsphere'" "snowid.node_id = $((100 + n))"
    sed -i "s/db$n.example/127.0.0.1:${shards[n]}/" snowid.yaml
done
judge=${shards[0]}
sed '/type: SNOWID/,$d' snowid.yaml >snowflake.yaml
printf '      %s\n' 'type: SNOWFLAKE' 'props: {worker-id: 1}' >>snowflake.yaml
build_example

all_are_ready() { grep -qs ^ready "$1-a.out" && grep -qs ^ready "$1-b.out" && grep -qs ^ready "$1-c.out"; }
have_written() { [[ $(grep -c ^placed "$1"-?.out | awk -F : '$2 >= 600' | wc -l) == 3 ]]; }

# Usage: place_orders GENERATOR COMMAND... The instances start together, and go on until each has
# placed 600 orders and the command succeeds.
place_orders() {
    start_instance "$1-a" -Duser.timezone=UTC orders.Instance "$PWD/$1.yaml" "$1-a"
    start_instance "$1-b" -Duser.timezone=UTC orders.Instance "$PWD/$1.yaml" "$1-b"
    # SNOWFLAKE counts from local midnight, so its keys in this instance are an hour ahead.
    start_instance "$1-c" -Duser.timezone=Europe/Paris orders.Instance "$PWD/$1.yaml" "$1-c"
    wait_until all_are_ready "$1"
    touch open
    wait_until have_written "$1"
    wait_until "${@:2}"
    rm open
    for child in "${children[@]}"; do wait "$child"; done
    children=()
    gather_orders "${shards[@]}"
    echo "Batches that a shard refused for a duplicate key: $(cat "$1"-?.out | grep -c ^refused)"
}

a_key_is_on_two_shards() {
    gather_orders "${shards[@]}"
    [[ $(sql "$judge" -At --command 'SELECT count(DISTINCT id) < count(*) FROM stored') == t ]]
}

echo "Three instances write with ShardingSphere's SNOWFLAKE, and the same worker-id."
place_orders snowflake a_key_is_on_two_shards
sql "$judge" --command 'SELECT count(*) AS orders, count(*) - count(DISTINCT id) AS repeated_keys FROM stored' \
    --command 'SELECT * FROM stored WHERE id = (SELECT id FROM stored GROUP BY id HAVING count(*) > 1 LIMIT 1)'
expect 'SNOWFLAKE gave different orders the same key' 'SELECT count(DISTINCT id) < count(*) FROM stored'

echo $'\nThe instances have stopped. ds_0 goes above the greatest key of any shard, and they start with SNOWID.'
greatest=$(sql "$judge" -At --command 'SELECT max(id) FROM stored')
sql "${shards[0]}" --dbname shop --set "greatest=$greatest" >/dev/null <<'SQL'
SELECT snowflake_advance(:greatest);
SQL
place_orders snowid true
sql "$judge" --command 'CREATE TABLE returned (item text, id bigint)' \
    --command "CREATE VIEW new_orders AS SELECT * FROM stored WHERE item LIKE 'snowid-%'" \
    --command 'SELECT port AS shard, count(*) AS orders, min(id), max(id) FROM new_orders GROUP BY 1 ORDER BY 1'
sed -n 's/^placed //p' snowid-?.out | sql "$judge" --command "COPY returned FROM STDIN (DELIMITER ' ')"

expect 'no batch was refused' "SELECT $(cat snowid-?.out | grep -c ^refused) = 0"
expect 'SNOWID repeated no key' 'SELECT count(*) >= 1800 AND count(DISTINCT id) = count(*) FROM new_orders'
expect 'every new key is above every old one' "SELECT min(id) > $greatest FROM new_orders"
expect 'each order was told the key of its own row' \
    'SELECT bool_and(new_orders.id IS NOT DISTINCT FROM returned.id) FROM new_orders FULL JOIN returned USING (item)'
expect 'each order is on the shard user_id % 3' \
    "SELECT bool_and(port = (ARRAY[${shards[0]}, ${shards[1]}, ${shards[2]}])[user_id % 3 + 1]) FROM new_orders"
