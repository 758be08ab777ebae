package orders;

import com.baomidou.mybatisplus.annotation.IdType;
import com.baomidou.mybatisplus.annotation.TableId;
import com.baomidou.mybatisplus.annotation.TableName;
import com.fasterxml.jackson.annotation.JsonFormat;

/** An order, as a row and as JSON. */
@TableName("order_t")
public class Order {
  @JsonFormat(shape = JsonFormat.Shape.STRING)
  @TableId(type = IdType.ASSIGN_ID)
  public Long id;

  public Long userId;
  public String item;
}
