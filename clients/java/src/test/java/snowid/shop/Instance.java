package snowid.shop;

import static snowid.harness.Checks.items;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.SQLException;
import java.util.List;
import snowid.harness.Database;

/**
 * An instance of an application, which places orders until its parent ends it. For each committed
 * batch it prints its own clock, the prefix of the items and their keys.
 */
public final class Instance {
  public static final int BATCH = 500;

  private Instance() {}

  /** Takes the framework, a name for the instance, and the URLs of one or three databases. */
  public static void main(String[] arguments) throws Exception {
    Shop shop = open(arguments[0], List.of(arguments).subList(2, arguments.length));
    ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();
    for (int batch = 0; parent.isAlive(); batch++) {
      String prefix = arguments[1] + "/" + batch + "/";
      try {
        List<Long> keys = shop.place(items(prefix, BATCH));
        System.out.println("placed;" + System.currentTimeMillis() + ";" + prefix + ";" + keys);
      } catch (SQLException | RuntimeException failure) {
        System.out.println("failed;" + failure);
        Thread.sleep(100);
      }
    }
  }

  private static Shop open(String framework, List<String> urls) throws Exception {
    if (framework.equals("ShardingSphere")) {
      return new JdbcShop(Shards.open(Shards.configuration(urls.toArray(String[]::new))));
    }
    HikariDataSource pool = Database.pool(urls.get(0), 1);
    return framework.equals("Hibernate")
        ? HibernateShop.open(pool, HibernateShop.Order::new)
        : MybatisPlusShop.open(pool);
  }
}
