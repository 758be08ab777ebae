// Migrates, fills the table through Sequelize, and prints the keys that it was given.
const assert = require("node:assert/strict");
const { env } = require("node:process");
const { DataTypes, Sequelize } = require("sequelize");
const { ADD_ODD_KEY, batch, print } = require("../checks.js");

const sequelize = new Sequelize(env.DATABASE_URL, { logging: false });

async function up(queryInterface, Sequelize) {
  await queryInterface.sequelize.query("CREATE EXTENSION IF NOT EXISTS snowid");
  await queryInterface.createTable("orders", {
    id: { type: Sequelize.BIGINT, primaryKey: true, defaultValue: Sequelize.fn("snowflake_nextval") },
    item: Sequelize.TEXT,
  });
}

const Order = sequelize.define("Order", {
  id: { type: DataTypes.BIGINT, primaryKey: true, autoIncrement: true },
  item: DataTypes.TEXT,
}, { tableName: "orders", timestamps: false });

async function checkMax() {
  await sequelize.query(ADD_ODD_KEY);
  const odd = await Order.findOne({ where: { item: "odd" } });
  assert.notEqual(BigInt(await Order.max("id")), BigInt(odd.id));

  const greatest = await Order.max("id", { dataType: DataTypes.STRING });
  assert.equal(greatest, odd.id);
  await (await Order.findByPk(greatest)).destroy();
}

async function main() {
  await Order.sync();
  assert.equal((await Order.create({ item: "serial" })).id, "1", "sync should make a serial key");
  await Order.drop();

  await up(sequelize.getQueryInterface(), Sequelize);
  const placed = [await Order.create({ item: "book" }), ...(await Order.bulkCreate(batch()))];
  await checkMax();
  await sequelize.close();
  print(JSON.parse(JSON.stringify(placed)));
}

main();
