exports.up = async (knex) => {
  await knex.raw("CREATE EXTENSION IF NOT EXISTS snowid");
  await knex.schema.createTable("orders", (table) => {
    table.bigInteger("id").primary().defaultTo(knex.raw("snowflake_nextval()"));
    table.text("item");
  });
};

exports.down = (knex) => knex.schema.dropTable("orders");
