package snowid.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;

/** Running other programs, and waiting for what they do. */
public final class Programs {
  private Programs() {}

  /** Runs a command, which must succeed. */
  public static void run(String... command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      assertEquals(0, process.waitFor(), String.join(" ", command) + "\n" + output);
    } catch (IOException | InterruptedException failure) {
      throw new IllegalStateException(failure);
    }
  }

  /** Waits until a condition holds, for as long as a very busy machine may need. */
  public static void waitFor(String what, Callable<Boolean> condition) throws Exception {
    long start = System.nanoTime();
    while (!condition.call()) {
      assertTrue(
          System.nanoTime() - start < Duration.ofMinutes(8).toNanos(), "waited for " + what);
      Thread.sleep(20);
    }
  }

  /** Repeats a call whose pool has a timeout that a busy machine can exceed. */
  public static void retry(SqlCall call) throws Exception {
    waitFor(
        "the database",
        () -> {
          try {
            call.run();
            return true;
          } catch (SQLException tooSlow) {
            return false;
          }
        });
  }

  /** Something to do in a database. */
  public interface SqlCall {
    /** Does it. */
    void run() throws SQLException;
  }
}
