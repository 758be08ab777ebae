# frozen_string_literal: true

# Installs the plain edition.
class InstallSnowid < ActiveRecord::Migration[6.1]
  def up
    execute File.read("snowid-plain.sql")
  end
end
