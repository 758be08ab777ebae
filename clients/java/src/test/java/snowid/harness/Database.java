package snowid.harness;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;

/** A database of a {@link Server}, and the role that connects to it. */
public record Database(String address, String name, String role) {
  /** The JDBC URL, to which {@code &option=value} can be added. */
  public String url() {
    return "jdbc:postgresql://" + address + "/" + name + "?user=" + role;
  }

  /** A new connection. */
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url());
  }

  /** A pool of one connection, on which code that borrows a second one fails. */
  public HikariDataSource poolOfOne() {
    return pool(url(), 1);
  }

  /** A pool that has not started, so that its settings can still be changed. */
  public static HikariDataSource pool(String url, int connections) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(connections);
    pool.setInitializationFailTimeout(-1);
    return pool;
  }

  /** Runs statements. */
  public void execute(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** The one number that a query gives. */
  public long number(String sql) throws SQLException {
    try (Connection connection = connect();
        ResultSet row = connection.createStatement().executeQuery(sql)) {
      row.next();
      return row.getLong(1);
    }
  }

  /** The key of each item in {@code order_t}. */
  public Map<String, Long> keysByItem() throws SQLException {
    Map<String, Long> keys = new HashMap<>();
    try (Connection connection = connect();
        ResultSet rows = connection.createStatement().executeQuery("TABLE order_t")) {
      while (rows.next()) {
        keys.put(rows.getString("item"), rows.getLong("id"));
      }
    }
    return keys;
  }
}
