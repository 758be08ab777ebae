package snowid;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static snowid.harness.Checks.assertRefused;
import static snowid.harness.Checks.assertStored;
import static snowid.harness.Checks.items;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.shardingsphere.driver.jdbc.core.datasource.ShardingSphereDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import snowid.harness.Checks;
import snowid.harness.Database;
import snowid.harness.Edition;
import snowid.harness.OnSharedServer;
import snowid.harness.Programs;
import snowid.shop.JdbcShop;
import snowid.shop.MybatisPlusShop;
import snowid.shop.Shards;

class ShardingSphereTest extends OnSharedServer {
  private static final String COPY_OF_DS_0 = "props:\n        <<: *ds_0";

  @ParameterizedTest
  @EnumSource
  void eachRowOfBatchGetsItsOwnKeyOnPoolsOfOne(Edition edition) throws Exception {
    Database[] shards = shards(edition);
    String yaml =
        configuration(shards).replace("username: app", "username: app\n    maximumPoolSize: 1");
    List<String> items = items("item ", 300);
    try (ShardingSphereDataSource dataSource = Shards.open(yaml);
        Connection connection = dataSource.getConnection()) {
      connection.setAutoCommit(false);
      // The second batch needs keys while the transaction holds every shard's only connection.
      List<Long> keys = new ArrayList<>(JdbcShop.insert(connection, items.subList(0, 3)));
      keys.addAll(JdbcShop.insert(connection, items.subList(3, 300)));
      connection.commit();
      assertStored(items, keys, shards);
    }
    for (int n = 0; n < 3; n++) {
      assertEquals(100, shards[n].number("SELECT count(*) FROM order_t WHERE user_id % 3 = " + n));
    }
  }

  @Test
  void tableCanBeShardedByItsOwnKey() throws Exception {
    Database[] shards = shards(Edition.EXTENSION);
    List<String> items = items("item ", 900);
    String yaml = configuration(shards).replace("user_id", "id");
    try (ShardingSphereDataSource dataSource = Shards.open(yaml)) {
      assertStored(items, new JdbcShop(dataSource).place(items), shards);
    }
    for (int n = 0; n < 3; n++) {
      assertTrue(shards[n].number("SELECT count(*) FROM order_t WHERE id % 3 = " + n) > 270);
    }
  }

  @Test
  void mybatisPlusDrawsItsKeysThroughShardingSphere() throws Exception {
    Database[] shards = shards(Edition.EXTENSION);
    List<String> items = items("item ", 300);
    try (ShardingSphereDataSource dataSource = Shards.open(configuration(shards))) {
      assertStored(items, MybatisPlusShop.open(dataSource).place(items), shards);
    }
  }

  @Test
  void drawGoesToThePrimaryUnderReadWriteSplitting() throws Exception {
    Database[] databases = shards(Edition.EXTENSION);
    String readOnly = "&options=-c%20default_transaction_read_only=on";
    String yaml =
        Shards.configuration(
            databases[0].url(), databases[1].url() + readOnly, databases[2].url() + readOnly);
    String rules =
        """
        rules:
        - !READWRITE_SPLITTING
          dataSourceGroups:
            shop:
              writeDataSourceName: ds_0
              readDataSourceNames: [ds_1, ds_2]
        """;
    try (ShardingSphereDataSource dataSource =
        Shards.open(yaml.substring(0, yaml.indexOf("rules:")) + rules)) {
      Checks.assertIssuedBy(databases[0], List.of(new SnowflakeIds(dataSource).next()));
    }
  }

  /** This is why the manual says not to leave the key to the shards. */
  @Test
  void keysFromTheShardsDefaultsComeBackInTheWrongOrder() throws Exception {
    Database[] shards = shards(Edition.EXTENSION);
    for (Database shard : shards) {
      shard.execute("ALTER TABLE order_t ALTER id SET DEFAULT snowflake_nextval()");
    }
    String yaml = configuration(shards).replaceAll(" +keyGenerateStrategy:\n.*\n.*\n", "");
    try (ShardingSphereDataSource dataSource = Shards.open(yaml)) {
      List<Long> keys = new JdbcShop(dataSource).place(items("item ", 30));
      assertEquals(30, keys.size());
      assertNotEquals(shards[1].keysByItem().get("item 1"), keys.get(1));
    }
  }

  @Test
  void refusalReachesTheCallerWithItsHint() throws Exception {
    Database unconfigured = server.emptyDatabase();
    Edition.installUnconfigured(unconfigured);
    String yaml =
        configuration(shards(Edition.EXTENSION))
            .replace(COPY_OF_DS_0, "props: {jdbcUrl: '" + unconfigured.url() + "'}");
    try (ShardingSphereDataSource dataSource = Shards.open(yaml);
        Connection connection = dataSource.getConnection()) {
      String insert = "INSERT INTO order_t (user_id) VALUES (1)";
      assertRefused("55000", () -> JdbcShop.insert(connection, List.of("book")));
      assertRefused("55000", () -> connection.prepareStatement(insert).executeUpdate());
      assertRefused("55000", () -> connection.createStatement().execute(insert));
    }
  }

  @Test
  void databaseThatStopsAnsweringFailsTheInsert() throws Exception {
    Database[] shards = shards(Edition.EXTENSION);
    Database source = server.database(Edition.EXTENSION);
    String properties = "props: {jdbcUrl: '" + source.url() + "', connectionTimeout: 3000}";
    try (ShardingSphereDataSource dataSource =
        Shards.open(configuration(shards).replace(COPY_OF_DS_0, properties))) {
      JdbcShop shop = new JdbcShop(dataSource);
      Programs.retry(() -> shop.place(List.of("book")));
      // The pool's check of a connection passes, and then the draw gets no answer.
      source.execute(
          """
          CREATE SCHEMA app;
          CREATE FUNCTION app.snowflake_nextval() RETURNS bigint
          RETURN (SELECT 1 FROM pg_sleep(20))
          """);
      SQLException error = assertThrows(SQLException.class, () -> shop.place(items("late ", 50)));
      assertEquals("08006", error.getSQLState());
    }
  }

  @Test
  void mistakeInTheConfigurationStopsTheStart() throws Exception {
    String yaml = configuration(shards(Edition.EXTENSION));
    assertDoesNotStart("has no jdbcUrl", yaml.replace(COPY_OF_DS_0, "props: {username: app}"));
    assertDoesNotStart(
        "worker-id", yaml.replace(COPY_OF_DS_0, COPY_OF_DS_0 + "\n        worker-id: 1"));
    // So it is without the jar, too: ShardingSphere does not fall back on its own generator.
    assertDoesNotStart("SNOWIDS", yaml.replace("SNOWID", "SNOWIDS"));
  }

  private static void assertDoesNotStart(String cause, String yaml) {
    Exception error = assertThrows(Exception.class, () -> Shards.open(yaml).close());
    assertTrue(error.getMessage().contains(cause), error.toString());
  }

  private Database[] shards(Edition edition) throws Exception {
    return new Database[] {
      server.database(edition), server.database(edition), server.database(edition)
    };
  }

  private static String configuration(Database[] shards) throws Exception {
    return Shards.configuration(Stream.of(shards).map(Database::url).toArray(String[]::new));
  }
}
