// Migrates, fills the table through Kysely, and prints the keys that it was given.
const assert = require("node:assert/strict");
const { Kysely, Migrator, PostgresDialect, sql } = require("kysely");
const { jsonArrayFrom } = require("kysely/helpers/postgres");
const { Pool } = require("pg");
const { assertExact, assertRounded, batch, print } = require("../checks.js");

async function up(db) {
  await sql`CREATE EXTENSION IF NOT EXISTS snowid`.execute(db);
  await db.schema
    .createTable("orders")
    .addColumn("id", "bigint", (column) => column.primaryKey().defaultTo(sql`snowflake_nextval()`))
    .addColumn("item", "text")
    .execute();
}

async function checkNested(db, placed) {
  const bare = db.selectFrom("orders").select(["id", "item"]);
  const rounded = await db.selectNoFrom(jsonArrayFrom(bare).as("orders")).executeTakeFirst();
  assertRounded(rounded.orders, placed);

  const nested = db.selectFrom("orders").select((eb) => [eb.cast("id", "text").as("id"), "item"]);
  const { orders } = await db.selectNoFrom(jsonArrayFrom(nested).as("orders")).executeTakeFirst();
  assertExact(orders, placed);
}

async function main() {
  const db = new Kysely({ dialect: new PostgresDialect({ pool: new Pool() }) });
  const provider = { getMigrations: async () => ({ orders: { up } }) };
  assert.ifError((await new Migrator({ db, provider }).migrateToLatest()).error);

  const rows = [{ item: "book" }, ...batch()];
  const placed = await db.insertInto("orders").values(rows).returning(["id", "item"]).execute();
  await checkNested(db, placed);
  await db.destroy();
  print(placed);
}

main();
