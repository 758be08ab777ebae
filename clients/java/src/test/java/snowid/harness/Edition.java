package snowid.harness;

import java.nio.file.Files;
import java.nio.file.Path;

/** The two ways for a database to have snowid. */
public enum Edition {
  EXTENSION,
  PLAIN;

  /** Installs the plain edition, and gives it no node number. */
  public static void installUnconfigured(Database database) throws Exception {
    database.execute(Files.readString(Path.of("../../sql/snowid-plain.sql")));
  }

  void install(Database database) throws Exception {
    if (this == EXTENSION) {
      database.execute("CREATE EXTENSION snowid");
    } else {
      installUnconfigured(database);
      database.execute("SELECT snowflake_configure(node => " + Server.NODE + ")");
    }
  }
}
