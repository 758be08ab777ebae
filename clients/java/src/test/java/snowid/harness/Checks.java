package snowid.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** What the tests ask of every framework. */
public final class Checks {
  private Checks() {}

  /** Names for a batch of orders. */
  public static List<String> items(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(n -> prefix + n).toList();
  }

  /** Pairs each item with the key at its place. */
  public static Map<String, Long> keysByItem(List<String> items, List<Long> keys) {
    assertEquals(items.size(), keys.size());
    Map<String, Long> pairs = new HashMap<>();
    IntStream.range(0, items.size()).forEach(n -> pairs.put(items.get(n), keys.get(n)));
    return pairs;
  }

  /** The databases hold just these items, each under its key, and snowid has just made those. */
  public static void assertStored(List<String> items, List<Long> keys, Database... databases)
      throws SQLException {
    Map<String, Long> stored = new HashMap<>();
    for (Database database : databases) {
      stored.putAll(database.keysByItem());
    }
    assertEquals(keysByItem(items, keys), stored);
    assertIssuedBy(databases[0], keys);
  }

  /** The IDs differ, and have this database's node number and about its time. */
  public static void assertIssuedBy(Database database, List<Long> ids) throws SQLException {
    String query =
        """
        SELECT count(DISTINCT id) FROM unnest(ARRAY%s) id
        WHERE snowflake_node(id) = %d
          AND snowflake_timestamp(id) BETWEEN now() - interval '10 min' AND now() + interval '1 min'
        """;
    assertEquals(ids.size(), database.number(query.formatted(ids, Server.NODE)));
  }

  /** The call fails with this SQLSTATE, and its own message has the database's hint. */
  public static void assertRefused(String sqlState, Executable call) {
    Throwable thrown = assertThrows(Exception.class, call);
    assertTrue(thrown.getMessage().contains("Hint: "), thrown.toString());
    Throwable cause = thrown;
    while (!(cause instanceof SQLException)) {
      assertTrue(cause.getCause() != null, "no SQLException caused " + thrown);
      cause = cause.getCause();
    }
    assertEquals(sqlState, ((SQLException) cause).getSQLState());
  }

  /** A poller that passes one transaction's key still finds the row of the next transaction. */
  public static void assertPollerMissesNothing(Database database, Callable<Long> transaction)
      throws Exception {
    // The first round can be so slow that leftover IDs would be dropped for their age alone.
    for (int round = 0; round < 3; round++) {
      long key = transaction.call();
      String nextTick = "SELECT snowflake_min_id(snowflake_timestamp(%d) + interval '1 ms')";
      long polledUpTo = database.number(nextTick.formatted(key));
      Programs.waitFor(
          "the poller", () -> database.number("SELECT snowflake_settled()") >= polledUpTo);
      assertTrue(transaction.call() >= polledUpTo, "a row appeared below snowflake_settled()");
    }
  }
}
