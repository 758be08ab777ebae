# frozen_string_literal: true

# Customers get Snowflake keys, and countries keep their sequence.
class EnableSnowid < ActiveRecord::Migration[6.1]
  def up
    enable_extension "snowid"
    execute "SELECT snowflake_convert('customers', 'id', accept => '{clients}')"
  end
end
