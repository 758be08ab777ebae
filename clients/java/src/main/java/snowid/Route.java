package snowid;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;

/** The kind of ID that a caller wants, and the query that draws that kind. */
sealed interface Route {
  Route PLAIN = new Plain();

  /** The route of IDs that have the remainder of {@code shardKey}. */
  static Route of(long shardKey, long shards) {
    // The database has the rules for these arguments, so invalid ones reach it unchanged.
    return new Routed(shardKey < 0 || shards < 1 ? shardKey : shardKey % shards, shards);
  }

  /** Draws {@code count} new IDs, in the connection's transaction if it has one. */
  long[] draw(Connection connection, int count) throws SQLException;

  private static long[] query(Connection connection, String call, long... parameters)
      throws SQLException {
    // Without the hint, ShardingSphere's read/write splitting would send a SELECT to a standby.
    String sql =
        "/* SHARDINGSPHERE_HINT: WRITE_ROUTE_ONLY=true */ SELECT array_agg("
            + call
            + ") FROM generate_series(1, ?)";
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setLong(i + 1, parameters[i]);
      }
      try (ResultSet row = statement.executeQuery()) {
        row.next();
        return Arrays.stream((Long[]) row.getArray(1).getArray()).mapToLong(id -> id).toArray();
      }
    }
  }

  /** IDs with any remainder. */
  record Plain() implements Route {
    @Override
    public long[] draw(Connection connection, int count) throws SQLException {
      return query(connection, "snowflake_nextval()", count);
    }
  }

  /** IDs for which {@code id % shards == bucket}. */
  record Routed(long bucket, long shards) implements Route {
    @Override
    public long[] draw(Connection connection, int count) throws SQLException {
      return query(connection, "snowflake_nextval(?, ?)", bucket, shards, count);
    }
  }
}
