// Migrates up, down and up, fills the table through Knex, and prints the keys that it was given.
const { env } = require("node:process");
const knex = require("knex")({ client: "pg", connection: env.DATABASE_URL });
const { assertExact, assertRounded, batch, print } = require("../checks.js");

async function checkNested(placed) {
  const rounded = await knex("orders").first(knex.raw("json_agg(orders) AS orders"));
  assertRounded(rounded.orders, placed);

  const { orders } = await knex("orders").first(
    knex.raw("json_agg(json_build_object('id', id::text, 'item', item)) AS orders"),
  );
  assertExact(orders, placed);
}

async function main() {
  await knex.migrate.latest();
  await knex.migrate.rollback();
  await knex.migrate.latest();

  const rows = [{ item: "book" }, ...batch()];
  const placed = await knex("orders").insert(rows).returning(["id", "item"]);
  await checkNested(placed);
  await knex.destroy();
  print(placed);
}

main();
