# frozen_string_literal: true

# Migrates the database shop. With the argument "prepare", loads its structure.sql into shop_test instead.
require "active_record"

TASKS = ActiveRecord::Tasks::DatabaseTasks
TASKS.env = "test"
TASKS.db_dir = __dir__
TASKS.structure_load_flags = ["--output", File::NULL]
TASKS.migrations_paths = ActiveRecord::Migrator.migrations_paths = ["plain_migrate"]
ENV["VERBOSE"] = "false"
ActiveRecord::Base.configurations = {
  development: { adapter: "postgresql", database: "shop" },
  test: { adapter: "postgresql", database: "shop_test" }
}

ActiveRecord::Base.establish_connection(:development)
if ARGV == ["prepare"]
  TASKS.dump_schema(ActiveRecord::Base.connection_db_config, :sql)
  ActiveRecord::Base.establish_connection(:test)
  TASKS.purge(ActiveRecord::Base.connection_db_config)
  TASKS.load_schema(ActiveRecord::Base.connection_db_config, :sql)
else
  TASKS.migrate
end
