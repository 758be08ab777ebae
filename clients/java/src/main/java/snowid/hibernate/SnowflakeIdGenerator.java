package snowid.hibernate;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Map;
import java.util.WeakHashMap;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.BeforeExecutionGenerator;
import org.hibernate.generator.EventType;
import org.hibernate.generator.EventTypeSets;
import org.hibernate.resource.transaction.spi.TransactionCoordinator;
import org.hibernate.resource.transaction.spi.TransactionObserver;
import snowid.TransactionIds;

/** The generator behind {@link SnowflakeId}. It draws on the session's own connection. */
public final class SnowflakeIdGenerator implements BeforeExecutionGenerator {
  private static final long serialVersionUID = 1;

  /** Hibernate has no place for a generator's state in a session. An entry goes with its key. */
  private static final Map<TransactionCoordinator, CurrentTransaction> TRANSACTIONS =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** Hibernate makes one for each annotated key. */
  public SnowflakeIdGenerator() {}

  @Override
  public EnumSet<EventType> getEventTypes() {
    return EventTypeSets.INSERT_ONLY;
  }

  @Override
  public Object generate(
      SharedSessionContractImplementor session, Object entity, Object current, EventType event) {
    CurrentTransaction transaction =
        TRANSACTIONS.computeIfAbsent(session.getTransactionCoordinator(), CurrentTransaction::of);
    return session.doReturningWork(transaction.ids::next);
  }

  /** Holds the IDs of a session's transaction, and drops those that it has left over. */
  private static final class CurrentTransaction implements TransactionObserver {
    private TransactionIds ids = new TransactionIds();

    static CurrentTransaction of(TransactionCoordinator coordinator) {
      CurrentTransaction transaction = new CurrentTransaction();
      coordinator.addObserver(transaction);
      return transaction;
    }

    @Override
    public void afterBegin() {
      ids = new TransactionIds();
    }

    @Override
    public void beforeCompletion() {}

    @Override
    public void afterCompletion(boolean successful, boolean delayed) {
      ids = new TransactionIds();
    }
  }
}
