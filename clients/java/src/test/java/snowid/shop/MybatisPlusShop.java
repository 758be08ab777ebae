package snowid.shop;

import com.baomidou.mybatisplus.annotation.IdType;
import com.baomidou.mybatisplus.annotation.TableId;
import com.baomidou.mybatisplus.annotation.TableName;
import com.baomidou.mybatisplus.core.MybatisConfiguration;
import com.baomidou.mybatisplus.core.MybatisSqlSessionFactoryBuilder;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.ExecutorType;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import snowid.mybatisplus.SnowidIdentifierGenerator;

/** Orders through MyBatis-Plus, without Spring. */
public record MybatisPlusShop(SqlSessionFactory factory) implements Shop {
  /** An order. */
  @TableName("order_t")
  public static final class Order {
    @TableId(type = IdType.ASSIGN_ID)
    public Long id;

    Long userId;
    String item;
  }

  /** The statements for orders. */
  public interface Orders extends BaseMapper<Order> {}

  /** A shop whose keys come from snowid. */
  public static MybatisPlusShop open(DataSource pool) {
    SqlSessionFactory factory = factory(pool, Orders.class);
    SnowidIdentifierGenerator.install(factory);
    return new MybatisPlusShop(factory);
  }

  /** A factory that has MyBatis-Plus's own generator. */
  public static SqlSessionFactory factory(DataSource pool, Class<?> mapper) {
    MybatisConfiguration configuration = new MybatisConfiguration();
    configuration.setEnvironment(new Environment("shop", new JdbcTransactionFactory(), pool));
    configuration.addMapper(mapper);
    return new MybatisSqlSessionFactoryBuilder().build(configuration);
  }

  /** New entities for these items, each of another user. */
  public static List<Order> entities(List<String> items) {
    return IntStream.range(0, items.size()).mapToObj(n -> entity(n, items.get(n))).toList();
  }

  /** A new entity. */
  public static Order entity(long userId, String item) {
    Order order = new Order();
    order.userId = userId;
    order.item = item;
    return order;
  }

  /** The entities' keys. */
  public static List<Long> keys(List<Order> orders) {
    return orders.stream().map(order -> order.id).toList();
  }

  @Override
  public List<Long> place(List<String> items) {
    List<Order> orders = entities(items);
    try (SqlSession session = factory.openSession(ExecutorType.BATCH)) {
      Orders mapper = session.getMapper(Orders.class);
      orders.forEach(mapper::insert);
      session.commit();
    }
    return keys(orders);
  }
}
