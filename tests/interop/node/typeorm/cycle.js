// Usage: cycle.js migrate | drop. Migrates or drops the schema, fills the table, and prints its keys.
const assert = require("node:assert/strict");
const { argv } = require("node:process");
const { DataSource } = require("typeorm");
const { ADD_ODD_KEY, batch, print } = require("../checks.js");
const Order = require("./models.js").changed();

class EnableSnowid1767225600000 {
  async up(queryRunner) {
    await queryRunner.query("CREATE EXTENSION IF NOT EXISTS snowid");
  }
}

// What migration:generate would write for the entity.
async function difference(db) {
  const { upQueries } = await db.driver.createSchemaBuilder().log();
  return upQueries.map(({ query }) => query);
}

async function checkMaximum(db, orders) {
  await db.query(ADD_ODD_KEY);
  const odd = await orders.findOneByOrFail({ item: "odd" });
  assert.notEqual(BigInt(await orders.maximum("id")), BigInt(odd.id));

  const { greatest } = await orders.createQueryBuilder("o").select("max(o.id)", "greatest").getRawOne();
  assert.equal(greatest, odd.id);
  await orders.delete(greatest);
}

async function main() {
  const db = await new DataSource({
    type: "postgres",
    entities: [Order],
    migrations: [EnableSnowid1767225600000],
    dropSchema: argv[2] === "drop",
  }).initialize();
  await db.runMigrations();
  for (const statement of await difference(db)) await db.query(statement);
  assert.deepEqual(await difference(db), []);

  const orders = db.getRepository(Order);
  const placed = await orders.save(orders.create([{ item: "book" }, ...batch()]));
  await checkMaximum(db, orders);
  await db.destroy();
  print(placed);
}

main();
