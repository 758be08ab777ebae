// What the programs for the frameworks have in common.
const assert = require("node:assert/strict");

// One statement inserts these, so most of their keys differ only in bits that a Number drops.
exports.batch = (columns = {}) =>
  Array.from({ length: 100 }, (_, n) => ({ ...columns, item: `item ${n}` }));

// Some keys fit a Number by chance. After this statement the greatest key is odd, and does not.
exports.ADD_ODD_KEY = "INSERT INTO orders (id, item) SELECT (max(id) + 1) | 1, 'odd' FROM orders";

const keys = (orders) => new Set(orders.map(({ id }) => id));

exports.assertRounded = (read, placed) => {
  assert.equal(read.length, placed.length);
  assert(keys(read).size < keys(placed).size, "neighbouring keys should have merged");
};

exports.assertExact = (read, placed) => assert.deepEqual(keys(read), keys(placed));

// The test compares these lines with the table.
exports.print = (orders) => orders.forEach(({ id, item }) => console.log(`${id}|${item}`));
