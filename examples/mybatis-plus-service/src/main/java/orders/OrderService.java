package orders;

import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** A service that stores orders. Nothing in it names snowid: the dependency is enough. */
@SpringBootApplication
@RestController
public class OrderService {
  private final OrderMapper mapper;

  OrderService(OrderMapper mapper) {
    this.mapper = mapper;
  }

  /** Starts an instance. */
  public static void main(String[] arguments) {
    SpringApplication.run(OrderService.class, arguments);
  }

  /** Stores a batch of orders, and returns them with their keys. */
  @PostMapping("/orders")
  @Transactional
  public List<Order> place(@RequestBody List<Order> orders) {
    mapper.insert(orders);
    return orders;
  }

  /** The order that has this key. */
  @GetMapping("/orders/{id}")
  public Order find(@PathVariable long id) {
    return mapper.selectById(id);
  }
}
