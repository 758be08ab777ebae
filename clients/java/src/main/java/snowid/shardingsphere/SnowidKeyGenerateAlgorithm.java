package snowid.shardingsphere;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.shardingsphere.infra.algorithm.core.context.AlgorithmSQLContext;
import org.apache.shardingsphere.infra.algorithm.keygen.core.KeyGenerateAlgorithm;
import snowid.SnowflakeIds;

/** ShardingSphere's key generator {@code SNOWID}. Its properties are those of a HikariCP pool. */
public final class SnowidKeyGenerateAlgorithm implements KeyGenerateAlgorithm {
  private SnowflakeIds ids;

  /** ShardingSphere makes one for each generator in its configuration. */
  public SnowidKeyGenerateAlgorithm() {}

  @Override
  public String getType() {
    return "SNOWID";
  }

  @Override
  public void init(Properties properties) {
    ids = IdPools.source(properties);
  }

  @Override
  public boolean isSupportAutoIncrement() {
    return true;
  }

  @Override
  public List<Long> generateKeys(AlgorithmSQLContext context, int count) {
    List<Long> keys = new ArrayList<>(count);
    try {
      while (keys.size() < count) {
        keys.add(ids.next());
      }
    } catch (SQLException failure) {
      throw SnowidKeyGenerateAlgorithm.<RuntimeException>undeclared(failure);
    }
    return keys;
  }

  /**
   * Throws a checked exception that the interface does not declare. ShardingSphere passes an {@code
   * SQLException} on to the JDBC caller as it is, but gives any other the SQLSTATE HY000.
   */
  @SuppressWarnings("unchecked")
  private static <T extends Exception> T undeclared(SQLException failure) throws T {
    throw (T) failure;
  }
}
