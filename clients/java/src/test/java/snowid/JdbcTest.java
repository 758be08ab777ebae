package snowid;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static snowid.harness.Checks.assertStored;
import static snowid.harness.Checks.items;

import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import snowid.harness.Database;
import snowid.harness.Edition;
import snowid.harness.OnSharedServer;
import snowid.shop.JdbcShop;

class JdbcTest extends OnSharedServer {
  @ParameterizedTest
  @ValueSource(strings = {"", "&reWriteBatchedInserts=true"})
  void defaultsKeysComeBackInTheOrderOfTheBatch(String option) throws Exception {
    Database database = server.database(Edition.EXTENSION);
    database.execute("ALTER TABLE order_t ALTER id SET DEFAULT snowflake_nextval()");
    try (HikariDataSource pool = Database.pool(database.url() + option, 1)) {
      List<String> items = items("item ", 101);
      assertStored(items, new JdbcShop(pool).place(items), database);
    }
  }

  @ParameterizedTest
  @EnumSource
  void transactionDrawsOnItsOwnConnection(Edition edition) throws Exception {
    Database database = server.database(edition);
    List<String> items = items("item ", 100);
    List<Long> keys = new ArrayList<>();
    try (Connection connection = database.connect();
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO order_t VALUES (?, ?, ?)")) {
      connection.setAutoCommit(false);
      TransactionIds ids = new TransactionIds();
      for (int userId = 0; userId < items.size(); userId++) {
        long id = ids.next(connection);
        long routed = ids.next(connection, userId, 48);
        assertEquals(userId % 48, routed % 48);
        keys.add(userId % 2 == 0 ? id : routed);
        insert.setLong(1, keys.get(userId));
        insert.setLong(2, userId);
        insert.setString(3, items.get(userId));
        insert.addBatch();
      }
      insert.executeBatch();
      connection.commit();
    }
    assertStored(items, keys, database);
  }

  @Test
  void batchLikeTheOneBeforeTakesOneDraw() throws Exception {
    try (Connection connection = server.database(Edition.EXTENSION).connect()) {
      takeAndCountDraws(connection, 500);
      assertEquals(1, takeAndCountDraws(connection, 500));
    }
  }

  private static int takeAndCountDraws(Connection connection, int count) throws Exception {
    AtomicInteger draws = new AtomicInteger();
    InvocationHandler counter =
        (proxy, method, arguments) -> {
          draws.incrementAndGet();
          return method.invoke(connection, arguments);
        };
    Class<?>[] types = {Connection.class};
    Connection counted =
        (Connection) Proxy.newProxyInstance(JdbcTest.class.getClassLoader(), types, counter);
    TransactionIds ids = new TransactionIds();
    for (int n = 0; n < count; n++) {
      ids.next(counted);
    }
    return draws.get();
  }
}
