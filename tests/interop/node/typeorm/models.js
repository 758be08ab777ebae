// One entity, as TypeORM's guide declares it and as snowid's refusal says to.
// With no TypeScript, each decorator is called on its property.
const { Column, Entity, PrimaryColumn, PrimaryGeneratedColumn } = require("typeorm");

function entity(key) {
  class Order {}
  key(Order.prototype, "id");
  Column({ type: "text" })(Order.prototype, "item");
  Entity("orders")(Order);
  return Order;
}

module.exports = {
  stock: () => entity(PrimaryGeneratedColumn()),
  changed: () => entity(PrimaryColumn({ type: 'bigint', default: () => 'snowflake_nextval()' })),
};
