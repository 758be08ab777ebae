package snowid.shop;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** Orders through JDBC, with keys from the column's default or from ShardingSphere. */
public record JdbcShop(DataSource dataSource) implements Shop {
  @Override
  public List<Long> place(List<String> items) throws SQLException {
    try (Connection connection = dataSource.getConnection()) {
      connection.setAutoCommit(false);
      List<Long> ids = insert(connection, items);
      connection.commit();
      return ids;
    }
  }

  /** Inserts a batch whose orders are of the users 0, 1, 2 and so on, and returns its keys. */
  public static List<Long> insert(Connection connection, List<String> items) throws SQLException {
    String sql = "INSERT INTO order_t (user_id, item) VALUES (?, ?)";
    List<Long> ids = new ArrayList<>();
    try (PreparedStatement insert = connection.prepareStatement(sql, new String[] {"id"})) {
      for (int user = 0; user < items.size(); user++) {
        insert.setLong(1, user);
        insert.setString(2, items.get(user));
        insert.addBatch();
      }
      insert.executeBatch();
      try (ResultSet keys = insert.getGeneratedKeys()) {
        while (keys.next()) {
          ids.add(keys.getLong(1));
        }
      }
    }
    return ids;
  }
}
