package snowid;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static snowid.harness.Checks.assertIssuedBy;
import static snowid.harness.Checks.assertPollerMissesNothing;
import static snowid.harness.Checks.assertRefused;
import static snowid.harness.Checks.assertStored;
import static snowid.harness.Checks.items;

import com.baomidou.mybatisplus.core.incrementer.IdentifierGenerator;
import com.baomidou.mybatisplus.core.toolkit.IdWorker;
import com.zaxxer.hikari.HikariDataSource;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.apache.ibatis.executor.BatchResult;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.mybatis.spring.SqlSessionTemplate;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.support.TransactionTemplate;
import snowid.harness.Database;
import snowid.harness.Edition;
import snowid.harness.OnSharedServer;
import snowid.shop.MybatisPlusShop;
import snowid.shop.MybatisPlusShop.Order;
import snowid.shop.MybatisPlusShop.Orders;

class MybatisPlusTest extends OnSharedServer {
  @ParameterizedTest
  @EnumSource
  void eachEntityOfBatchHasItsKeyWithoutSpring(Edition edition) throws Exception {
    Database database = server.database(edition);
    try (HikariDataSource pool = database.poolOfOne()) {
      List<String> items = items("item ", 1500);
      assertStored(items, MybatisPlusShop.open(pool).place(items), database);
      assertIssuedBy(database, List.of(IdWorker.getId()));
    }
  }

  @Test
  void idsDoNotOutliveTheirTransaction() throws Exception {
    Database database = server.database(Edition.EXTENSION);
    try (HikariDataSource pool = database.poolOfOne();
        SqlSession session = MybatisPlusShop.open(pool).factory().openSession()) {
      assertPollerMissesNothing(
          database,
          () -> {
            Order order = MybatisPlusShop.entity(1, "book");
            session.getMapper(Orders.class).insert(order);
            session.commit();
            return order.id;
          });
    }
  }

  @Test
  void springBootNeedsNoSettingAndNoSecondConnection() throws Exception {
    Database database = server.database(Edition.EXTENSION);
    try (ConfigurableApplicationContext spring = boot(database)) {
      Orders mapper = mapper(spring);
      List<String> items = items("item ", 301);
      List<Order> orders = MybatisPlusShop.entities(items);
      mapper.insert(orders.get(0));
      // This batch holds the connection, in no transaction that Spring knows of.
      List<BatchResult> batches = mapper.insert(orders.subList(1, 201));
      assertEquals(1, batches.size());
      TransactionTemplate transactions = spring.getBean(TransactionTemplate.class);
      transactions.executeWithoutResult(status -> mapper.insert(orders.subList(201, 301)));

      List<Long> workerIds = new ArrayList<>();
      transactions.executeWithoutResult(
          status -> {
            workerIds.add(IdWorker.getId());
            mapper.insert(MybatisPlusShop.entity(1, "undone"));
            items.forEach(item -> workerIds.add(IdWorker.getId()));
            status.setRollbackOnly();
          });
      assertStored(items, MybatisPlusShop.keys(orders), database);

      // A read-only transaction cannot draw, so it alone needs a second connection.
      spring.getBean(HikariDataSource.class).setMaximumPoolSize(2);
      transactions.setReadOnly(true);
      transactions.executeWithoutResult(
          status -> items.forEach(item -> workerIds.add(IdWorker.getId())));
      assertIssuedBy(database, workerIds);
    }
  }

  @Test
  void springBootReportsRefusalWithItsHint() throws Exception {
    Database database = server.emptyDatabase();
    Edition.installUnconfigured(database);
    try (ConfigurableApplicationContext spring = boot(database)) {
      Orders mapper = mapper(spring);
      assertThrows(DataAccessException.class, () -> mapper.insert(new Order()));
      assertRefused("55000", () -> mapper.insert(new Order()));
    }
  }

  @Test
  void factoryThatTheApplicationBuildsGetsOurIdsToo() throws Exception {
    Database database = server.database(Edition.EXTENSION);
    try (ConfigurableApplicationContext spring = boot(database, OwnFactory.class)) {
      List<String> items = items("item ", 10);
      MybatisPlusShop shop = new MybatisPlusShop(spring.getBean(SqlSessionFactory.class));
      assertStored(items, shop.place(items), database);
    }
  }

  @Test
  void generatorThatTheApplicationWroteStays() throws Exception {
    Database database = server.database(Edition.EXTENSION);
    try (ConfigurableApplicationContext spring = boot(database, OwnGenerator.class)) {
      mapper(spring).insert(MybatisPlusShop.entity(1, "book"));
      assertEquals(42, database.number("SELECT id FROM order_t"));
    }
  }

  private static ConfigurableApplicationContext boot(Database database, Class<?>... beans) {
    return new SpringApplicationBuilder(Application.class)
        .sources(beans)
        .bannerMode(Banner.Mode.OFF)
        .properties(
            "mybatis-plus.global-config.banner=false",
            "spring.datasource.url=" + database.url(),
            "spring.datasource.hikari.maximum-pool-size=1")
        .run();
  }

  private static Orders mapper(ConfigurableApplicationContext spring) {
    SqlSessionTemplate sessions = spring.getBean(SqlSessionTemplate.class);
    sessions.getConfiguration().addMapper(Orders.class);
    return sessions.getMapper(Orders.class);
  }

  @EnableAutoConfiguration
  static class Application {}

  static class OwnFactory {
    @Bean
    SqlSessionFactory factory(DataSource pool) {
      return MybatisPlusShop.factory(pool, Orders.class);
    }
  }

  static class OwnGenerator {
    @Bean
    IdentifierGenerator generator() {
      return entity -> 42L;
    }
  }
}
