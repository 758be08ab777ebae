package snowid.harness;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import snowid.shop.Instance;

/** An {@link Instance} in a JVM of its own, and the batches that it has reported. */
public final class Jvm {
  /** The keys that entities were given, and how far the JVM's clock was ahead of ours then. */
  public record Batch(long clockLeadMillis, String prefix, List<Long> keys) {}

  public final List<Batch> batches = new CopyOnWriteArrayList<>();

  private final Process process;
  private final Thread reader = new Thread(this::read);
  private final StringBuffer otherOutput = new StringBuffer();

  /** Starts an instance with more variables in its environment. */
  public Jvm(Map<String, String> environment, List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Instance.class.getName()));
    command.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    process = builder.start();
    reader.start();
  }

  /** The environment of a JVM whose wall clock is off by what a file says, such as -3600. */
  public static Map<String, String> withClock(Path file) {
    return Map.of(
        "LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1",
        "FAKETIME_TIMESTAMP_FILE", file.toString(),
        "FAKETIME_CACHE_DURATION", "1",
        "DONT_FAKE_MONOTONIC", "1",
        "FAKETIME_FORCE_MONOTONIC_FIX", "0");
  }

  /** How many orders it has placed. It must still be running. */
  public long orders() {
    assertTrue(process.isAlive(), otherOutput::toString);
    return (long) batches.size() * Instance.BATCH;
  }

  /** Sends SIGKILL, and reads the rest of the output. */
  public void kill() throws IOException, InterruptedException {
    process.toHandle().destroyForcibly();
    reader.join();
    // libfaketime leaves these behind, and fails in a later process with the same number.
    for (String name : List.of("faketime_shm_", "sem.faketime_sem_")) {
      Files.deleteIfExists(Path.of("/dev/shm", name + process.pid()));
    }
  }

  private void read() {
    process.inputReader().lines().forEach(this::readLine);
  }

  private void readLine(String line) {
    // A kill can cut the last line short.
    if (!line.startsWith("placed;") || !line.endsWith("]")) {
      otherOutput.append(line).append('\n');
      return;
    }
    String[] parts = line.split(";");
    String[] keys = parts[3].substring(1, parts[3].length() - 1).split(", ");
    long lead = Long.parseLong(parts[1]) - System.currentTimeMillis();
    batches.add(new Batch(lead, parts[2], Stream.of(keys).map(Long::valueOf).toList()));
  }
}
