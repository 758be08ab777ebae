package snowid.shop;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.Table;
import java.util.List;
import java.util.Properties;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import snowid.hibernate.SnowflakeId;

/** Orders through Hibernate, as entities that {@code blank} makes. */
public record HibernateShop(SessionFactory factory, Supplier<? extends Row> blank) implements Shop {
  /** All of an order but its key. */
  @MappedSuperclass
  public abstract static class Row {
    @Column(name = "user_id")
    long userId;

    public String item;

    /** The entity's key. */
    public abstract Long key();
  }

  /** An order as the manual maps it. */
  @Entity
  @Table(name = "order_t")
  public static class Order extends Row {
    @Id @SnowflakeId Long id;

    @Override
    public Long key() {
      return id;
    }
  }

  /** A shop whose entities {@code blank} makes. */
  public static HibernateShop open(DataSource pool, Supplier<? extends Row> blank) {
    return new HibernateShop(factory(pool, blank.get().getClass()), blank);
  }

  /** A factory with batching on. */
  public static SessionFactory factory(DataSource pool, Class<?> entity) {
    Properties settings = new Properties();
    settings.put("hibernate.connection.datasource", pool);
    settings.put("hibernate.jdbc.batch_size", "100");
    return new Configuration()
        .addProperties(settings)
        .addAnnotatedClass(entity)
        .buildSessionFactory();
  }

  /** New entities for these items. */
  public List<Row> entities(List<String> items) {
    return items.stream().map(this::entity).toList();
  }

  private Row entity(String item) {
    Row row = blank.get();
    row.item = item;
    return row;
  }

  @Override
  public List<Long> place(List<String> items) {
    List<Row> rows = entities(items);
    factory.inTransaction(session -> rows.forEach(session::persist));
    return rows.stream().map(Row::key).toList();
  }
}
