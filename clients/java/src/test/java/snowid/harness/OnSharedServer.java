package snowid.harness;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** Tests that make databases of their own on one server, which lasts as long as the JVM. */
public abstract class OnSharedServer {
  protected static Server server;

  @BeforeAll
  static void startServer() throws Exception {
    if (server == null) {
      server = Server.create();
    }
  }

  @AfterEach
  void dropDatabases() throws Exception {
    server.dropDatabases();
  }
}
