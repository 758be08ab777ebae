package snowid.harness;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/** A throwaway PostgreSQL server on loopback, whose node number is {@link #NODE}. */
public final class Server implements AutoCloseable {
  public static final int NODE = 7;

  private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

  private final Path folder = Files.createTempDirectory("snowid-java.");
  private final int port = freePort();
  private final List<String> databases = new ArrayList<>();
  private final Thread cleanUp = new Thread(this::remove);

  private Server() throws IOException {
    if (IS_ROOT) {
      Programs.run("chown", "postgres", folder.toString());
    }
    Runtime.getRuntime().addShutdownHook(cleanUp);
  }

  /** A new server with these lines in its configuration, and a role {@code app}. */
  public static Server create(String... settings) throws Exception {
    Server server = new Server();
    server.pg("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--locale=C", "data");
    server.configure(
        "listen_addresses = '127.0.0.1'", "unix_socket_directories = ''", "fsync = off");
    server.configure("snowid.node_id = " + NODE);
    server.configure(settings);
    server.start();
    server.asSuperuser().execute("CREATE ROLE app LOGIN");
    return server;
  }

  /** A running standby of this server, with the same configuration. */
  public Server standby() throws Exception {
    Server standby = new Server();
    String source = "--dbname=host=127.0.0.1 user=postgres port=" + port;
    standby.pg("pg_basebackup", source, "--checkpoint=fast", "--no-sync", "-R", "-D", "data");
    standby.start();
    return standby;
  }

  /** A new database with this edition and the table {@code order_t}, which {@code app} owns. */
  public Database database(Edition edition) throws Exception {
    Database database = emptyDatabase();
    edition.install(database);
    database.execute(
        "CREATE TABLE order_t (id bigint PRIMARY KEY, user_id bigint NOT NULL, item text)");
    return database;
  }

  /** A new database that {@code app} owns. */
  public Database emptyDatabase() throws Exception {
    String name = "shop_" + databases.size();
    databases.add(name);
    asSuperuser().execute("CREATE DATABASE " + name + " OWNER app");
    return new Database(address(), name, "app");
  }

  void dropDatabases() throws Exception {
    for (String name : databases) {
      asSuperuser().execute("DROP DATABASE " + name + " WITH (FORCE)");
    }
    databases.clear();
  }

  /** The database {@code postgres}, as the superuser. */
  public Database asSuperuser() {
    return new Database(address(), "postgres", "postgres");
  }

  /** The host and the port. */
  public String address() {
    return "127.0.0.1:" + port;
  }

  /** Starts the server, and waits until it takes connections. */
  public void start() {
    pg("pg_ctl", "start", "--pgdata=data", "--log=log", "--options=-p " + port);
  }

  /** Stops the server at once, so that it loses the WAL that it has not written. */
  public void crash() {
    pg("pg_ctl", "stop", "--pgdata=data", "--mode=immediate");
  }

  /** Makes this standby a primary. */
  public void promote() {
    pg("pg_ctl", "promote", "--pgdata=data");
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(cleanUp);
    remove();
  }

  private void remove() {
    if (Files.exists(folder.resolve("data/postmaster.pid"))) {
      crash();
    }
    // snowid keeps a bound in shared memory, which is named for the data directory.
    String script = "rm -rf \"$(stat -c /dev/shm/snowid.1.%d.%i \"$0/data\")\" \"$0\"";
    Programs.run("sh", "-c", script, folder.toString());
  }

  private void configure(String... settings) throws IOException {
    Path file = folder.resolve("data/postgresql.conf");
    Files.write(file, List.of(settings), StandardOpenOption.APPEND);
  }

  /** Runs one of PostgreSQL's programs, which refuse to run as root. */
  private void pg(String program, String... arguments) {
    List<String> command = new ArrayList<>();
    if (IS_ROOT) {
      command.addAll(List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"));
    }
    String programs =
        Objects.requireNonNull(System.getenv("SNOWID_BINDIR"), "Run this with make test-java.");
    command.addAll(List.of("env", "-i", "-C", folder.toString(), programs + "/" + program));
    command.addAll(List.of(arguments));
    Programs.run(command.toArray(String[]::new));
  }

  /** A port below those of outgoing connections, which could take it while the server is down. */
  private static int freePort() throws IOException {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(10_000, 20_000);
      try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        continue;
      }
    }
  }
}
