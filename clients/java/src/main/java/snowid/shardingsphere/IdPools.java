package snowid.shardingsphere;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import snowid.SnowflakeIds;

/**
 * The connections of the {@code SNOWID} generators. They are apart from the shards' pools, since
 * the transactions that wait for a key may hold all of those.
 */
final class IdPools {
  /**
   * ShardingSphere makes generators anew at each check or change of its rules, and never closes
   * one. So those with equal properties share a pool, which keeps no connection while idle.
   */
  private static final Map<Properties, SnowflakeIds> SOURCES = new ConcurrentHashMap<>();

  private IdPools() {}

  static SnowflakeIds source(Properties properties) {
    return SOURCES.computeIfAbsent(properties, it -> new SnowflakeIds(pool(it)));
  }

  private static HikariDataSource pool(Properties given) {
    if (!given.containsKey("jdbcUrl")) {
      throw new IllegalArgumentException(
          "the key generator SNOWID has no jdbcUrl. Under its props, give the jdbcUrl, username and"
              + " password of a PostgreSQL database that has snowid.");
    }
    Properties properties = new Properties();
    properties.putAll(given);
    // In a copy of a shard's settings this names the pool's class, but to HikariCP it would name
    // the driver's.
    properties.remove("dataSourceClassName");

    HikariConfig config = new HikariConfig(properties);
    config.setMaximumPoolSize(2);
    config.setMinimumIdle(0);
    config.setIdleTimeout(60_000);
    // A database that is down fails each call within the pool's timeout, and not the pool's start.
    config.setInitializationFailTimeout(-1);
    // So does one that stops answering. A socketTimeout in the URL overrides this.
    long seconds = (config.getConnectionTimeout() + 999) / 1000;
    config.getDataSourceProperties().putIfAbsent("socketTimeout", Long.toString(seconds));
    return new HikariDataSource(config);
  }
}
