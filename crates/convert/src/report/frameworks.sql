-- The frameworks other than Rails that have left traces. Those that can make tables with no migration
-- are also known by what they put in the tables.
SELECT name FROM (VALUES
  ('TypeORM', 'typeorm_metadata'), ('Prisma', '_prisma_migrations'), ('Sequelize', 'SequelizeMeta'),
  ('Knex', 'knex_migrations'), ('Knex', 'knex_migrations_lock'),
  ('Django', 'django_migrations'), ('Django', 'django_content_type')
) AS trace (name, relation) JOIN pg_class ON relname = relation::name
UNION
SELECT 'TypeORM' FROM pg_constraint WHERE contype = 'p' AND conname ~ '^PK_[0-9a-f]{26,27}$'
UNION
SELECT 'TypeORM' FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
WHERE relname = 'migrations' AND relnatts = 3 AND attname = 'timestamp' AND atttypid = 'bigint'::regtype
UNION
SELECT CASE atttypid WHEN 'timestamptz'::regtype THEN 'Sequelize' ELSE 'Prisma' END FROM pg_attribute
WHERE attname = 'updatedAt' AND attnotnull AND NOT atthasdef
  AND (atttypid, atttypmod) IN (('timestamptz'::regtype, -1), ('timestamp'::regtype, 3))
