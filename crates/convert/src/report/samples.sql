-- For each table with rows among the columns ($1, $2), whose owners are $3: the table, its owner, the
-- columns' numbers, and a query for their values in 200 rows from about 20 pages.
SELECT relation, owner, string_agg(number::text, ' ' ORDER BY number),
       format('SELECT concat_ws('' '', %s) FROM ONLY %s TABLESAMPLE SYSTEM (%s) REPEATABLE (0) ORDER BY md5(ctid::text) LIMIT 200',
              string_agg(format('coalesce(%I::text, ''-'')', attname), ', ' ORDER BY number), relation::regclass,
              least(100, 100.0 * 20 * 8192 / pg_relation_size(relation)))
FROM unnest($1::oid[], $2::int2[], $3::oid[]) AS given (relation, number, owner)
JOIN pg_attribute ON attrelid = relation AND attnum = number
GROUP BY relation, owner HAVING pg_relation_size(relation) > 0
