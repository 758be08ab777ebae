package snowid;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/**
 * IDs for one transaction, which are drawn in blocks on that transaction's own connection.
 *
 * <p>Make one for each transaction, and use it from one thread. Each ID is then stored by the
 * transaction that took it, which is what {@code snowflake_settled()} needs.
 */
public final class TransactionIds {
  /** The transaction of this JVM that last drew a first block of plain IDs. */
  private static final AtomicReference<TransactionIds> LATEST =
      new AtomicReference<>(new TransactionIds());

  private final Map<Route, Block> blocks = new HashMap<>();
  private final AtomicLong plainCalls = new AtomicLong();

  /** Makes a source that has no IDs yet. */
  public TransactionIds() {}

  /**
   * A new ID.
   *
   * @throws SQLException the database's own error, if no ID could be drawn
   */
  public long next(Connection connection) throws SQLException {
    plainCalls.incrementAndGet();
    return next(connection, Route.PLAIN);
  }

  /**
   * A new ID for which {@code id % shards == shardKey % shards}.
   *
   * @throws SQLException the database's own error, if no ID could be drawn
   */
  public long next(Connection connection, long shardKey, long shards) throws SQLException {
    return next(connection, Route.of(shardKey, shards));
  }

  private long next(Connection connection, Route route) throws SQLException {
    Block block = blocks.get(route);
    long id = block == null ? Block.NONE : block.take();
    if (id != Block.NONE) {
      return id;
    }
    long[] ids = route.draw(connection, block == null ? firstSize(route) : block.nextSize());
    blocks.put(route, Block.afterFirst(ids));
    return ids[0];
  }

  /**
   * Expects the demand of the transaction before, so that a run of like batches takes one draw for
   * each. Each count is used once, so wrong guesses waste no more IDs than were used.
   */
  private int firstSize(Route route) {
    return route == Route.PLAIN
        ? Block.sizeFor(LATEST.getAndSet(this).plainCalls.get())
        : Block.MIN_SIZE;
  }
}
