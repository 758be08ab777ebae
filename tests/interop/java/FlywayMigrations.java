import org.flywaydb.core.Flyway;

/** Runs Flyway on the migrations in the current folder, with its own defaults. */
public final class FlywayMigrations {
  private FlywayMigrations() {}

  /** Takes the database's JDBC URL, and then commands, each of which is migrate or clean. */
  public static void main(String[] arguments) {
    Flyway flyway = Flyway.configure().dataSource(arguments[0], "app", "")
        .locations("filesystem:.").cleanDisabled(false).load();
    for (int next = 1; next < arguments.length; next++) {
      switch (arguments[next]) {
        case "migrate" -> flyway.migrate();
        case "clean" -> flyway.clean();
        default -> throw new IllegalArgumentException(arguments[next]);
      }
    }
  }
}
