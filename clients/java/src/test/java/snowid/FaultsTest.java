package snowid;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static snowid.harness.Programs.waitFor;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import snowid.harness.Database;
import snowid.harness.Edition;
import snowid.harness.Jvm;
import snowid.harness.Server;

/** Three JVMs, one for each framework, place orders while things go wrong around them. */
class FaultsTest {
  private final List<Jvm> started = new ArrayList<>();
  private final List<String> urls = new ArrayList<>();

  @TempDir Path folder;

  @Test
  void millionIdsDoNotRepeatThroughKillAndFailoverAndClockStep() throws Exception {
    try (Server primary = Server.create()) {
      List<Database> shards = new ArrayList<>();
      for (int n = 0; n < 3; n++) {
        shards.add(primary.database(Edition.EXTENSION));
        // With no primary key, a repeated ID is stored, and not lost among the failed batches.
        shards.get(n).execute("ALTER TABLE order_t DROP CONSTRAINT order_t_pkey");
        shards.get(n).execute("ALTER TABLE order_t ADD stored timestamptz DEFAULT now()");
      }
      try (Server standby = primary.standby()) {
        primary.asSuperuser().execute("ALTER SYSTEM SET synchronous_standby_names = '*'");
        primary.asSuperuser().execute("SELECT pg_reload_conf()");
        String both = primary.address() + "," + standby.address();
        for (Database shard : shards) {
          String url = new Database(both, shard.name(), "app").url();
          urls.add(url + "&targetServerType=primary&reWriteBatchedInserts=true");
        }
        placeOrdersThroughFaults(primary, standby);
        assertEachEntityHasItsOwnRowsKey(
            shards.stream().map(it -> new Database(standby.address(), it.name(), "app")).toList());
      }
    }
  }

  private void placeOrdersThroughFaults(Server primary, Server standby) throws Exception {
    setClock("+0");
    Jvm mybatis = start("MyBatis-Plus", Jvm.withClock(folder.resolve("clock")));
    Jvm sharding = start("ShardingSphere", Map.of());
    Jvm hibernate = start("Hibernate", Map.of());
    waitForProgress(mybatis, sharding, hibernate);

    setClock("-3600");
    waitFor("the step", () -> mybatis.batches.stream().anyMatch(it -> it.clockLeadMillis() < -3e6));
    waitForProgress(mybatis, sharding, hibernate);

    hibernate.kill();
    Jvm restarted = start("Hibernate", Map.of());
    waitForProgress(mybatis, sharding, restarted);

    primary.crash();
    standby.promote();
    waitForProgress(mybatis, sharding, restarted);

    waitFor(
        "a million orders", () -> mybatis.orders() + sharding.orders() + restarted.orders() >= 1e6);
    killAll();
  }

  private void assertEachEntityHasItsOwnRowsKey(List<Database> shards) throws Exception {
    Map<String, Long> stored = new HashMap<>();
    for (Database shard : shards) {
      stored.putAll(shard.keysByItem());
      String untrue =
          """
          SELECT count(*) FROM order_t
          WHERE abs(extract(epoch FROM snowflake_timestamp(id) - stored)) > 300
          """;
      assertEquals(0, shard.number(untrue));
    }
    assertTrue(stored.size() >= 1_000_000);
    assertEquals(stored.size(), stored.values().stream().distinct().count());
    for (Jvm jvm : started) {
      for (Jvm.Batch batch : jvm.batches) {
        for (int n = 0; n < batch.keys().size(); n++) {
          assertEquals(stored.get(batch.prefix() + n), batch.keys().get(n), batch.prefix());
        }
      }
    }
  }

  private Jvm start(String framework, Map<String, String> environment) throws Exception {
    List<String> arguments = new ArrayList<>(List.of(framework, framework + started.size()));
    arguments.addAll(urls);
    Jvm jvm = new Jvm(environment, arguments);
    started.add(jvm);
    return jvm;
  }

  /** Replaces the file whole, since libfaketime may read it at any moment. */
  private void setClock(String offset) throws Exception {
    Path next = Files.writeString(folder.resolve("next"), offset + "\n");
    Files.move(next, folder.resolve("clock"), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Waits for more batches from each than can have been under way at the call. */
  private static void waitForProgress(Jvm... jvms) throws Exception {
    long[] before = List.of(jvms).stream().mapToLong(Jvm::orders).toArray();
    for (int n = 0; n < jvms.length; n++) {
      Jvm jvm = jvms[n];
      long goal = before[n] + 5000;
      waitFor("more orders", () -> jvm.orders() >= goal);
    }
  }

  @AfterEach
  void killAll() throws Exception {
    for (Jvm jvm : started) {
      jvm.kill();
    }
  }
}
