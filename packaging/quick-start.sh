#!/usr/bin/env bash
# Usage: quick-start.sh COMMAND. Runs the README's `sql` blocks, and then the command's audit, on a
# throwaway server of the PostgreSQL in SNOWID_BINDIR.
set -euo pipefail

blocks=$(awk '/^```/ { inside = ($0 == "```sql"); next } inside' README.md)
# shellcheck source=scripts/servers.sh
source scripts/servers.sh

start_server 5432
sql 5432 <<<"$blocks" >/dev/null
sql 5432 -At --command "SELECT 'issued ' || snowflake_nextval()"
"$1" keys --port 5432 | grep '^public.orders.id  *snowflake' >/dev/null
