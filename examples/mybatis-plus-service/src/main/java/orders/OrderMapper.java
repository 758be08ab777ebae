package orders;

import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import org.apache.ibatis.annotations.Mapper;

/** The statements for orders. */
@Mapper
public interface OrderMapper extends BaseMapper<Order> {}
