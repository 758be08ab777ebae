package snowid.mybatisplus;

import java.sql.SQLException;
import org.apache.ibatis.executor.Executor;
import org.apache.ibatis.mapping.MappedStatement;
import org.apache.ibatis.plugin.Interceptor;
import org.apache.ibatis.plugin.Intercepts;
import org.apache.ibatis.plugin.Invocation;
import org.apache.ibatis.plugin.Plugin;
import org.apache.ibatis.plugin.Signature;
import org.apache.ibatis.transaction.Transaction;
import snowid.TransactionIds;

/**
 * The IDs of one MyBatis session. MyBatis-Plus gives a generator no connection, so this plugin
 * shows it the session that is writing. To borrow a second one would deadlock a full pool.
 */
@Intercepts({
  @Signature(
      type = Executor.class,
      method = "update",
      args = {MappedStatement.class, Object.class}),
  @Signature(type = Executor.class, method = "commit", args = boolean.class),
  @Signature(type = Executor.class, method = "rollback", args = boolean.class)
})
final class SessionIds implements Interceptor {
  private static final ThreadLocal<SessionIds> WRITING = new ThreadLocal<>();

  private final Transaction transaction;
  private TransactionIds ids = new TransactionIds();

  private SessionIds(Transaction transaction) {
    this.transaction = transaction;
  }

  /** The session whose statement this thread is running, or null if there is none. */
  static SessionIds writing() {
    return WRITING.get();
  }

  long next() throws SQLException {
    return ids.next(transaction.getConnection());
  }

  @Override
  public Object intercept(Invocation invocation) throws ReflectiveOperationException {
    if (!invocation.getMethod().getName().equals("update")) {
      ids = new TransactionIds();
      return invocation.proceed();
    }
    SessionIds outer = WRITING.get();
    WRITING.set(this);
    try {
      return invocation.proceed();
    } finally {
      WRITING.set(outer);
    }
  }

  /** Gives each new session its own {@link SessionIds}. */
  static final class Installer implements Interceptor {
    @Override
    public Object plugin(Object target) {
      return target instanceof Executor executor
          ? Plugin.wrap(executor, new SessionIds(executor.getTransaction()))
          : target;
    }

    @Override
    public Object intercept(Invocation invocation) throws ReflectiveOperationException {
      return invocation.proceed();
    }
  }
}
