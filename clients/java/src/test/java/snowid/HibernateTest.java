package snowid;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static snowid.harness.Checks.assertPollerMissesNothing;
import static snowid.harness.Checks.assertRefused;
import static snowid.harness.Checks.assertStored;
import static snowid.harness.Checks.items;

import com.zaxxer.hikari.HikariDataSource;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceException;
import jakarta.persistence.Table;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.hibernate.Session;
import org.hibernate.SessionEventListener;
import org.hibernate.SessionFactory;
import org.hibernate.StatelessSession;
import org.hibernate.Transaction;
import org.hibernate.Version;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import snowid.harness.Database;
import snowid.harness.Edition;
import snowid.harness.OnSharedServer;
import snowid.hibernate.SnowflakeId;
import snowid.shop.HibernateShop;
import snowid.shop.HibernateShop.Order;
import snowid.shop.HibernateShop.Row;

/** The build runs these once with Hibernate 6.6, and once with 7. */
class HibernateTest extends OnSharedServer {
  @BeforeAll
  static void hasTheIntendedVersion() {
    assertEquals(System.getProperty("hibernate.expected"), Version.getVersionString());
  }

  @ParameterizedTest
  @EnumSource
  void insertsAreBatchedOnOneConnectionAndEachEntityHasItsKey(Edition edition) throws Exception {
    Database database = server.database(edition);
    try (HikariDataSource pool = database.poolOfOne()) {
      HibernateShop shop = HibernateShop.open(pool, Order::new);
      List<String> items = items("item ", 1500);
      List<Row> rows = shop.entities(items);
      BatchCounter counter = new BatchCounter();
      shop.factory()
          .inTransaction(
              session -> {
                session.addEventListeners(counter);
                rows.forEach(session::persist);
              });
      assertStored(items, rows.stream().map(Row::key).toList(), database);
      assertEquals(15, counter.batches.get());
    }
  }

  @Test
  void idsDoNotOutliveTheirTransaction() throws Exception {
    Database database = server.database(Edition.EXTENSION);
    try (HikariDataSource pool = database.poolOfOne();
        SessionFactory factory = HibernateShop.factory(pool, Order.class)) {
      try (Session session = factory.openSession()) {
        assertPollerMissesNothing(
            database,
            () -> {
              Order order = new Order();
              Transaction transaction = session.beginTransaction();
              session.persist(order);
              transaction.commit();
              return order.key();
            });
      }
      try (StatelessSession session = factory.openStatelessSession()) {
        assertPollerMissesNothing(
            database,
            () -> {
              Transaction transaction = session.beginTransaction();
              Long key = (Long) session.insert(new Order());
              transaction.commit();
              return key;
            });
      }
    }
  }

  @Test
  void refusalReachesTheCallerWithItsHint() throws Exception {
    Database database = server.emptyDatabase();
    Edition.installUnconfigured(database);
    try (HikariDataSource pool = database.poolOfOne()) {
      HibernateShop shop = HibernateShop.open(pool, Order::new);
      assertRefused("55000", () -> shop.place(List.of("book")));
    }
  }

  @Test
  void integerKeyFailsAndIsNotCutShort() throws Exception {
    Database database = server.database(Edition.EXTENSION);
    database.execute("CREATE TABLE narrow (id bigint)");
    try (HikariDataSource pool = database.poolOfOne();
        SessionFactory factory = HibernateShop.factory(pool, Narrow.class)) {
      assertThrows(
          PersistenceException.class,
          () -> factory.inTransaction(session -> session.persist(new Narrow())));
    }
    assertEquals(0, database.number("SELECT count(*) FROM narrow"));
  }

  @Entity
  @Table(name = "narrow")
  static class Narrow {
    @Id @SnowflakeId Integer id;
  }

  private static final class BatchCounter implements SessionEventListener {
    private static final long serialVersionUID = 1;

    final AtomicInteger batches = new AtomicInteger();

    @Override
    public void jdbcExecuteBatchStart() {
      batches.incrementAndGet();
    }
  }
}
