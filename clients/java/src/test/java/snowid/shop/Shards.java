package snowid.shop;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.apache.shardingsphere.driver.api.yaml.YamlShardingSphereDataSourceFactory;
import org.apache.shardingsphere.driver.jdbc.core.datasource.ShardingSphereDataSource;

/** ShardingSphere, as the example and the manual configure it. */
public final class Shards {
  private Shards() {}

  /** The example's configuration, with these URLs for its three shards. */
  public static String configuration(String... urls) throws IOException {
    String yaml = Files.readString(Path.of("../../examples/shardingsphere-orders/sharding.yaml"));
    for (int n = 0; n < urls.length; n++) {
      yaml = yaml.replace("jdbc:postgresql://db" + n + ".example/shop", urls[n]);
    }
    return yaml;
  }

  /** Starts ShardingSphere. */
  public static ShardingSphereDataSource open(String yaml) throws IOException, SQLException {
    byte[] bytes = yaml.getBytes(StandardCharsets.UTF_8);
    return (ShardingSphereDataSource) YamlShardingSphereDataSourceFactory.createDataSource(bytes);
  }
}
