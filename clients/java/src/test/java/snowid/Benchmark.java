package snowid;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static snowid.harness.Checks.items;

import com.zaxxer.hikari.HikariDataSource;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.SequenceGenerator;
import jakarta.persistence.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import snowid.harness.Database;
import snowid.harness.Edition;
import snowid.harness.Server;
import snowid.shop.HibernateShop;
import snowid.shop.HibernateShop.Order;
import snowid.shop.MybatisPlusShop;
import snowid.shop.MybatisPlusShop.Orders;
import snowid.shop.Shop;

/**
 * Prints the rate of inserts with our generators, beside the frameworks' own. In each round every
 * contender commits one transaction, in a random order, and a ratio is the median of the rounds'.
 */
class Benchmark {
  @ParameterizedTest
  @CsvSource({
    "EXTENSION, 1000, false, 101",
    "EXTENSION, 1000, true, 101",
    "EXTENSION, 1, false, 1001",
    "PLAIN, 1000, false, 41"
  })
  void inserts(Edition edition, int rows, boolean rewrite, int rounds) throws Exception {
    try (Server server = Server.create("autovacuum = off", "max_wal_size = 4GB")) {
      Race race = new Race(server, edition, "&reWriteBatchedInserts=" + rewrite, rounds);
      final Contender hibernate = race.enter(pool -> HibernateShop.open(pool, Order::new));
      final Contender pooled = race.enter(pool -> HibernateShop.open(pool, PooledOrder::new));
      final Contender identity = race.enter(pool -> HibernateShop.open(pool, IdentityOrder::new));
      final Contender mybatis = race.enter(MybatisPlusShop::open);
      final Contender assignId =
          race.enter(pool -> new MybatisPlusShop(MybatisPlusShop.factory(pool, Orders.class)));
      race.run(rows);

      String load = Files.readString(Path.of("/proc/loadavg")).split(" ")[0];
      System.out.printf(
          "%n%s, %d rows a transaction, reWriteBatchedInserts=%s, load %s%n",
          edition, rows, rewrite, load);
      report("@SnowflakeId", hibernate, "a pooled sequence", pooled, rows);
      report("@SnowflakeId", hibernate, "IDENTITY", identity, rows);
      report("ASSIGN_ID with snowid", mybatis, "its own ASSIGN_ID", assignId, rows);
    }
  }

  private static void report(String name, Contender ours, String rival, Contender other, int rows) {
    double[] ratios = new double[ours.seconds.length];
    Arrays.setAll(ratios, round -> other.seconds[round] / ours.seconds[round]);
    System.out.printf(
        "  %-22s %,8.0f rows/s   %-18s %,8.0f rows/s   ratio %.2f%n",
        name, rows / median(ours.seconds), rival, rows / median(other.seconds), median(ratios));
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }

  private record Contender(Database database, HikariDataSource pool, Shop shop, double[] seconds) {}

  /** Contenders that each have a database and a connection to themselves. */
  private record Race(
      Server server, Edition edition, String options, int rounds, List<Contender> contenders) {
    Race(Server server, Edition edition, String options, int rounds) {
      this(server, edition, options, rounds, new ArrayList<>());
    }

    Contender enter(Function<DataSource, Shop> open) throws Exception {
      Database database = server.database(edition);
      database.execute("ALTER TABLE order_t ALTER id SET DEFAULT snowflake_nextval()");
      database.execute("CREATE SEQUENCE pooled INCREMENT 50");
      HikariDataSource pool = Database.pool(database.url() + options, 1);
      Contender contender = new Contender(database, pool, open.apply(pool), new double[rounds]);
      contenders.add(contender);
      return contender;
    }

    void run(int rows) throws Exception {
      List<String> items = items("item ", rows);
      Random random = new Random(1);
      int warmUp = rounds / 2;
      for (int round = -warmUp; round < rounds; round++) {
        Collections.shuffle(contenders, random);
        for (Contender contender : contenders) {
          long start = System.nanoTime();
          contender.shop.place(items);
          contender.seconds[Math.max(round, 0)] = (System.nanoTime() - start) / 1e9;
        }
      }
      for (Contender contender : contenders) {
        contender.pool.close();
        long stored = contender.database.number("SELECT count(*) FROM order_t");
        assertEquals((long) rows * (warmUp + rounds), stored);
      }
    }
  }

  /** Hibernate's usual generator, which draws from a sequence once for 50 keys. */
  @Entity
  @Table(name = "order_t")
  static class PooledOrder extends HibernateShop.Row {
    @Id
    @GeneratedValue(generator = "pooled")
    @SequenceGenerator(name = "pooled", sequenceName = "pooled")
    Long id;

    @Override
    public Long key() {
      return id;
    }
  }

  /** The column's default makes the key, and Hibernate sends the inserts one by one. */
  @Entity
  @Table(name = "order_t")
  static class IdentityOrder extends HibernateShop.Row {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    @Override
    public Long key() {
      return id;
    }
  }
}
