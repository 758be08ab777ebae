package snowid.shop;

import java.sql.SQLException;
import java.util.List;

/** An application that stores orders in {@code order_t} through one framework. */
public interface Shop {
  /** Stores a batch in one transaction, and returns the key that each item's entity was given. */
  List<Long> place(List<String> items) throws SQLException;
}
