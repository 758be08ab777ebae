// Fills the table through Prisma's client, and prints the keys that came through JSON.
const assert = require("node:assert/strict");
const { PrismaPg } = require("@prisma/adapter-pg");
const { PrismaClient } = require("./client");
const { batch, print } = require("../checks.js");

const toJson = (data) =>
  JSON.stringify(data, (_, value) => (typeof value === "bigint" ? value.toString() : value));

async function main() {
  const prisma = new PrismaClient({ adapter: new PrismaPg({}) });
  const placed = [
    await prisma.order.create({ data: { item: "book" } }),
    ...(await prisma.order.createManyAndReturn({ data: batch() })),
  ];
  assert.throws(() => JSON.stringify(placed), /Do not know how to serialize a BigInt/);

  const sent = JSON.parse(toJson(placed));
  for (const { id, item } of sent) {
    const order = await prisma.order.findUnique({ where: { id: BigInt(id) } });
    assert.equal(order.item, item);
  }
  await prisma.$disconnect();
  print(sent);
}

main();
