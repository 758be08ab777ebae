package snowid.mybatisplus;

import com.baomidou.mybatisplus.core.incrementer.IdentifierGenerator;
import com.baomidou.mybatisplus.core.toolkit.GlobalConfigUtils;
import com.baomidou.mybatisplus.core.toolkit.IdWorker;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.apache.ibatis.exceptions.PersistenceException;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSessionFactory;
import snowid.SnowflakeIds;

/** Makes MyBatis-Plus take its {@code ASSIGN_ID} keys, and {@code IdWorker}'s IDs, from snowid. */
public final class SnowidIdentifierGenerator implements IdentifierGenerator {
  private final SnowflakeIds outsideStatements;

  private SnowidIdentifierGenerator(DataSource dataSource) {
    outsideStatements = new SnowflakeIds(dataSource);
  }

  /** Replaces a factory's generator. Call it before the factory opens its first session. */
  public static void install(SqlSessionFactory factory) {
    Configuration configuration = factory.getConfiguration();
    install(configuration, configuration.getEnvironment().getDataSource());
  }

  static void install(Configuration configuration, DataSource dataSource) {
    IdentifierGenerator generator = new SnowidIdentifierGenerator(dataSource);
    configuration.addInterceptor(new SessionIds.Installer());
    GlobalConfigUtils.getGlobalConfig(configuration).setIdentifierGenerator(generator);
    IdWorker.setIdentifierGenerator(generator);
  }

  @Override
  public Long nextId(Object entity) {
    SessionIds session = SessionIds.writing();
    try {
      return session == null ? outsideStatements.next() : session.next();
    } catch (SQLException failure) {
      // Spring translates this type by the SQLSTATE of its cause, as it does a failed insert.
      throw new PersistenceException("could not draw an ID: " + failure.getMessage(), failure);
    }
  }
}
