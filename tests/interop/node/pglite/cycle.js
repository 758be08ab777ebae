// Installs the plain edition in PGlite, and fills a table before and after it opens the database again.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { PGlite, types } = require("@electric-sql/pglite");

async function open() {
  const db = await PGlite.create("shop", { parsers: { [types.INT8]: (text) => text } });
  await db.exec(fs.readFileSync("snowid-plain.sql", "utf8"));
  await db.query("SELECT snowflake_configure(node => 1)");
  await db.exec("CREATE TABLE IF NOT EXISTS orders (id bigint PRIMARY KEY DEFAULT snowflake_nextval(), item text)");
  return db;
}

async function place(db) {
  const { rows } = await db.query("INSERT INTO orders (item) VALUES ($1) RETURNING id", ["book"]);
  const batch = await db.query("INSERT INTO orders (item) SELECT 'item' FROM generate_series(1, 5000) RETURNING id");
  return JSON.parse(JSON.stringify([...rows, ...batch.rows])).map(({ id }) => id);
}

async function main() {
  const first = await open();
  const placed = await place(first);
  await first.close();
  const second = await open();
  placed.push(...(await place(second)));
  const stored = await second.query(`
    SELECT id::text FROM orders
    WHERE snowflake_node(id) = 1 AND snowflake_timestamp(id) BETWEEN now() - interval '10 min' AND now() + interval '1 min'
    ORDER BY orders.id`);
  assert.deepEqual(stored.rows.map(({ id }) => id), placed);
  await second.close();

  const stock = await PGlite.create("shop");
  const { rows } = await stock.query("SELECT 1::bigint AS small, min(id) AS id FROM orders");
  assert.deepEqual(rows, [{ small: 1, id: BigInt(placed[0]) }]);
  assert.throws(() => JSON.stringify(rows), /Do not know how to serialize a BigInt/);
  await stock.close();
  console.log(`${placed.length} keys rose`);
}

main();
