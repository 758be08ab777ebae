package orders;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** An instance of the application. Only its YAML file says where the keys come from. */
public final class Instance {
  private static final String UNIQUE_VIOLATION = "23505";

  private Instance() {}

  /** Takes a YAML file and a name. It places orders for as long as the file "open" exists. */
  public static void main(String[] arguments) throws Exception {
    String url = "jdbc:shardingsphere:absolutepath:" + arguments[0];
    Path open = Path.of("open");
    try (Connection connection = DriverManager.getConnection(url)) {
      System.out.println("ready");
      while (!Files.exists(open)) {
        Thread.sleep(10);
      }
      for (int batch = 0; Files.exists(open); batch++) {
        String prefix = arguments[1] + "/" + batch + "/";
        try {
          place(connection, IntStream.range(0, 3).mapToObj(n -> prefix + n).toList());
        } catch (SQLException failure) {
          if (!UNIQUE_VIOLATION.equals(failure.getSQLState())) {
            throw failure;
          }
          System.out.println("refused");
        }
      }
    }
    // ShardingSphere's driver has no way to close the pools that it made.
    System.exit(0);
  }

  /** Inserts a batch of orders, each of another user, and prints each item with its key. */
  private static void place(Connection connection, List<String> items) throws SQLException {
    String sql = "INSERT INTO order_t (user_id, item) VALUES (?, ?)";
    try (PreparedStatement insert = connection.prepareStatement(sql, new String[] {"id"})) {
      for (String item : items) {
        insert.setLong(1, Math.floorMod(item.hashCode(), 1000));
        insert.setString(2, item);
        insert.addBatch();
      }
      insert.executeBatch();
      ResultSet keys = insert.getGeneratedKeys();
      for (String item : items) {
        keys.next();
        System.out.println("placed " + item + " " + keys.getLong(1));
      }
    }
  }
}
