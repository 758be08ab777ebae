// Usage: orders.js MODEL create | use
const { argv } = require("node:process");
const { DataSource } = require("typeorm");
const Order = require("./models.js")[argv[2]]();

// Saves 1,000 orders, deletes ten by their IDs, and prints what became of that.
async function use(db) {
  const orders = db.getRepository(Order);
  const items = Array.from({ length: 1000 }, (_, n) => ({ item: `item ${n}` }));
  const saved = await orders.save(orders.create(items));
  const all = await orders.find();
  console.log(`distinct IDs: ${new Set(all.map(({ id }) => id)).size}`);

  const asked = saved.filter((_, n) => n % 100 === 50);
  for (const { id } of asked) await orders.delete(id);
  const left = new Set((await orders.find()).map(({ item }) => item));
  console.log(`deleted as asked: ${asked.filter(({ item }) => !left.has(item)).length}`);
  console.log(`left: ${left.size}`);

  const { upQueries } = await db.driver.createSchemaBuilder().log();
  console.log(`next migration: ${JSON.stringify(upQueries.map(({ query }) => query))}`);
}

async function main() {
  const db = await new DataSource({ type: "postgres", entities: [Order] }).initialize();
  await (argv[3] === "create" ? db.synchronize() : use(db));
  await db.destroy();
}

main();
