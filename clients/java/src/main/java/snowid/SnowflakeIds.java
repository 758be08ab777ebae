package snowid;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * A thread-safe source of IDs, which draws them in blocks from a database that has snowid.
 *
 * <p>A call may borrow a connection from the data source. Code that holds one already should use
 * {@link TransactionIds}, which needs no second one.
 */
public final class SnowflakeIds {
  // No thread ever waits for another here. A lock around the draw would add up the waiters'
  // timeouts, and its holder could be waiting for a connection that one of them has.
  private final Map<Route, Block> blocks = new ConcurrentHashMap<>();
  private final DataSource dataSource;

  /** Makes a source, which does not connect until the first ID is wanted. */
  public SnowflakeIds(DataSource dataSource) {
    this.dataSource = Objects.requireNonNull(dataSource, "dataSource");
  }

  /**
   * A new ID.
   *
   * @throws SQLException the pool's or the database's own error, if no ID could be drawn
   */
  public long next() throws SQLException {
    return next(Route.PLAIN);
  }

  /**
   * A new ID for which {@code id % shards == shardKey % shards}.
   *
   * @throws SQLException the pool's or the database's own error, if no ID could be drawn
   */
  public long next(long shardKey, long shards) throws SQLException {
    return next(Route.of(shardKey, shards));
  }

  private long next(Route route) throws SQLException {
    long id = take(blocks.get(route));
    if (id != Block.NONE) {
      return id;
    }
    try (Connection connection = dataSource.getConnection()) {
      // Another thread may have drawn a block while this one waited for the connection.
      Block block = blocks.get(route);
      id = take(block);
      if (id != Block.NONE) {
        return id;
      }
      if (isInCallersTransaction(connection)) {
        // That transaction is not ours to commit, so no other thread may rely on this draw.
        return route.draw(connection, 1)[0];
      }
      if (block == null) {
        return drawBlock(connection, route, Block.MIN_SIZE);
      }
      if (!block.claimReplacement()) {
        return drawAndCommit(connection, route, 1)[0];
      }
      try {
        return drawBlock(connection, route, block.nextSize());
      } catch (SQLException | RuntimeException failure) {
        block.abandonReplacement();
        throw failure;
      }
    }
  }

  private static long take(Block block) {
    return block == null ? Block.NONE : block.take();
  }

  /** Draws a block, returns its first ID, and leaves the others for later calls. */
  private long drawBlock(Connection connection, Route route, int size) throws SQLException {
    long[] ids = drawAndCommit(connection, route, size);
    blocks.put(route, Block.afterFirst(ids));
    return ids[0];
  }

  /** The plain edition promises only that committed IDs do not come again after a crash. */
  private static long[] drawAndCommit(Connection connection, Route route, int count)
      throws SQLException {
    long[] ids = route.draw(connection, count);
    if (!connection.getAutoCommit()) {
      connection.commit();
    }
    return ids;
  }

  /** Some data sources, such as Spring's proxy, lend the connection that the caller is using. */
  private static boolean isInCallersTransaction(Connection connection) throws SQLException {
    if (connection.getAutoCommit()) {
      return false;
    }
    return !connection.isWrapperFor(BaseConnection.class)
        || connection.unwrap(BaseConnection.class).getTransactionState() != TransactionState.IDLE;
  }
}
