package snowid.mybatisplus;

import com.baomidou.mybatisplus.core.MybatisConfiguration;
import com.baomidou.mybatisplus.core.incrementer.DefaultIdentifierGenerator;
import com.baomidou.mybatisplus.core.incrementer.IdentifierGenerator;
import com.baomidou.mybatisplus.core.toolkit.GlobalConfigUtils;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.apache.ibatis.session.SqlSessionFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Replaces MyBatis-Plus's own generator in every {@code SqlSessionFactory} bean. An {@code
 * IdentifierGenerator} bean would not do: a factory that the application builds would ignore it.
 */
@AutoConfiguration
@ConditionalOnClass({MybatisConfiguration.class, TransactionAwareDataSourceProxy.class})
public final class SnowidAutoConfiguration {
  /** Spring Boot makes one if MyBatis-Plus is on the class path. */
  public SnowidAutoConfiguration() {}

  @Bean
  static BeanPostProcessor snowidIdentifierGeneratorInstaller() {
    return new Installer();
  }

  private static final class Installer implements BeanPostProcessor {
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
      if (bean instanceof SqlSessionFactory factory
          && factory.getConfiguration() instanceof MybatisConfiguration configuration
          && !hasApplicationsGenerator(configuration)) {
        DataSource pool = configuration.getEnvironment().getDataSource();
        SnowidIdentifierGenerator.install(configuration, new CallersConnection(pool));
      }
      return bean;
    }

    /** Factories can share their settings, so ours may be there without this factory's plugin. */
    private static boolean hasApplicationsGenerator(MybatisConfiguration configuration) {
      IdentifierGenerator generator =
          GlobalConfigUtils.getGlobalConfig(configuration).getIdentifierGenerator();
      return generator != null
          && generator.getClass() != DefaultIdentifierGenerator.class
          && generator.getClass() != SnowidIdentifierGenerator.class;
    }
  }

  /** Lends {@code IdWorker.getId()} the connection of its transaction, if that one can draw. */
  private static final class CallersConnection extends TransactionAwareDataSourceProxy {
    CallersConnection(DataSource pool) {
      super(pool);
    }

    @Override
    public Connection getConnection() throws SQLException {
      return TransactionSynchronizationManager.isCurrentTransactionReadOnly()
          ? obtainTargetDataSource().getConnection()
          : super.getConnection();
    }
  }
}
