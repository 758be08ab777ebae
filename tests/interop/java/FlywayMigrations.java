import org.flywaydb.core.Flyway;

/** Applies the migrations in the current folder, with Flyway's own defaults. */
public final class FlywayMigrations {
  private FlywayMigrations() {}

  /** Takes the database's JDBC URL. */
  public static void main(String[] arguments) {
    Flyway.configure().dataSource(arguments[0], "app", "").locations("filesystem:.").load()
        .migrate();
  }
}
