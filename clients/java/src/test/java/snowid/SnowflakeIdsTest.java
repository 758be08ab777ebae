package snowid;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static snowid.harness.Checks.assertIssuedBy;
import static snowid.harness.Checks.assertRefused;
import static snowid.harness.Programs.retry;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import snowid.harness.Database;
import snowid.harness.Edition;
import snowid.harness.OnSharedServer;
import snowid.harness.Programs;
import snowid.harness.Server;

class SnowflakeIdsTest extends OnSharedServer {
  @ParameterizedTest
  @EnumSource
  void threadsThatShareOneConnectionGetDifferentIds(Edition edition) throws Exception {
    Database database = server.database(edition);
    try (HikariDataSource dataSource = database.poolOfOne()) {
      SnowflakeIds ids = new SnowflakeIds(dataSource);
      List<List<Long>> taken = inThreads(8, () -> take(ids, 3000));
      assertIssuedBy(database, taken.stream().flatMap(List::stream).toList());
    }
  }

  @ParameterizedTest
  @EnumSource
  void routedIdsHaveTheRemainderOfTheirKey(Edition edition) throws Exception {
    Database database = server.database(edition);
    try (HikariDataSource dataSource = database.poolOfOne()) {
      List<Long> all = new ArrayList<>();
      SnowflakeIds ids = new SnowflakeIds(dataSource);
      for (long userId = 0; userId < 500; userId++) {
        long id = ids.next();
        long routed = ids.next(userId, 48);
        long ofSeven = ids.next(Long.MAX_VALUE - userId, 7);
        assertEquals(userId % 48, routed % 48);
        assertEquals((Long.MAX_VALUE - userId) % 7, ofSeven % 7);
        all.addAll(List.of(id, routed, ofSeven));
      }
      assertIssuedBy(database, all);

      // Java's remainder of the first is 0, for which there is a block.
      assertRefused("22023", () -> ids.next(-48, 48));
      assertRefused("22023", () -> ids.next(5, 0));
      assertRefused("22023", () -> ids.next(5, 1 << 20));
    }
  }

  @Test
  void blocksGrowWithDemandAndAreDroppedAfterOneSecond() throws Exception {
    Database database = server.database(Edition.EXTENSION);
    AtomicInteger draws = new AtomicInteger();
    try (HikariDataSource pool = database.poolOfOne()) {
      DataSource counted =
          new DelegatingDataSource(pool) {
            @Override
            public Connection getConnection() throws SQLException {
              draws.incrementAndGet();
              return super.getConnection();
            }
          };
      SnowflakeIds ids = new SnowflakeIds(counted);
      take(ids, 10_000);
      assertTrue(draws.get() < 40, draws + " draws");

      Thread.sleep(1100);
      long momentAgo = database.number("SELECT snowflake_min_id(now() - interval '2 ms')");
      assertTrue(ids.next() >= momentAgo);
    }
  }

  @Test
  void refusalReachesTheCallerWithItsHintUntilItIsCured() throws Exception {
    Database database = server.emptyDatabase();
    try (HikariDataSource pool = database.poolOfOne()) {
      SnowflakeIds ids = new SnowflakeIds(pool);
      assertRefused("42883", ids::next);
      Edition.installUnconfigured(database);
      assertRefused("55000", ids::next);
      database.execute("SELECT snowflake_configure(node => " + Server.NODE + ")");
      assertIssuedBy(database, take(ids, 10));
    }
  }

  @Test
  void lentConnectionKeepsItsTransactionOpen() throws Exception {
    Database database = server.database(Edition.EXTENSION);
    try (Connection connection = database.connect()) {
      connection.setAutoCommit(false);
      connection.createStatement().execute("INSERT INTO order_t VALUES (1, 1, 'undone')");
      SnowflakeIds ids = new SnowflakeIds(new SingleConnectionDataSource(connection, true));
      assertIssuedBy(database, take(ids, 10));
      connection.rollback();
    }
    assertEquals(0, database.number("SELECT count(*) FROM order_t"));
  }

  @Test
  void outageFailsEachCallerWithinThePoolsTimeoutAndRepeatsNoId() throws Exception {
    try (Server own = Server.create()) {
      Database database = own.database(Edition.PLAIN);
      // While IDs are ahead of the clock, only the WAL keeps them from coming again.
      database.execute("SELECT snowflake_advance(snowflake_min_id(now() + interval '1 hour'))");
      try (HikariDataSource pool = database.poolOfOne()) {
        pool.setAutoCommit(false);
        pool.setConnectionTimeout(1000);
        retry(() -> pool.getConnection().close());
        SnowflakeIds ids = new SnowflakeIds(pool);
        // With the WAL writer stopped, only a commit writes the WAL before the crash.
        String findWriter = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'";
        long writer = own.asSuperuser().number(findWriter);
        Programs.run("sh", "-c", "kill -STOP " + writer);
        final long last = Collections.max(take(ids, 300));
        ProcessHandle.of(writer).orElseThrow().destroyForcibly();
        own.crash();
        Thread.sleep(1100);

        long start = System.nanoTime();
        Callable<SQLException> call = () -> assertThrows(SQLException.class, ids::next);
        for (SQLException error : inThreads(32, call)) {
          assertTrue(error.getMessage().contains("timed out"), error.toString());
        }
        assertTrue(System.nanoTime() - start < 16e9, "the callers waited in turn");
        assertEquals("08001", call.call().getSQLState());

        own.start();
        retry(() -> pool.getConnection().close());
        assertTrue(ids.next() > last);
      }
    }
  }

  private static List<Long> take(SnowflakeIds ids, int count) throws SQLException {
    List<Long> taken = new ArrayList<>();
    while (taken.size() < count) {
      taken.add(ids.next());
    }
    return taken;
  }

  private static <T> List<T> inThreads(int count, Callable<T> task) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : threads.invokeAll(Collections.nCopies(count, task))) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdown();
    }
  }
}
