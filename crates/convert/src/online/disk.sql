-- The most disk that copies of the tables $1 take, of which the columns ($2, $3) are widened, and the part of
-- it that is for indexes. A row takes 32 bytes or more, and each widened column adds up to 8 with its padding. A
-- wider entry makes an index up to half as large again. The tables $4 get one more, of 24 bytes for each row.
SELECT coalesce(sum(pg_table_size(oid) + 8 * widened * rows + indexes), 0)::bigint, coalesce(sum(indexes), 0)::bigint
FROM unnest($1::oid[]) AS id JOIN pg_class ON oid = id
JOIN (SELECT id, count(*) FROM unnest($2::oid[], $3::int2[]) AS given (id, number) GROUP BY id) AS columns (id, widened) USING (id),
LATERAL (SELECT pg_relation_size(oid) * CASE WHEN relpages > 0 AND reltuples > 0
                                             THEN reltuples / relpages / current_setting('block_size')::int ELSE 1.0 / 32 END) AS size (rows),
LATERAL (SELECT 1.5 * pg_indexes_size(oid) + CASE WHEN oid = ANY ($4::oid[]) THEN 24 * rows ELSE 0 END) AS built (indexes)
