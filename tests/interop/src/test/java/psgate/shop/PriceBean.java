package psgate.shop;

import javax.annotation.Resource;
import javax.ejb.MessageDriven;
import javax.jms.ConnectionFactory;
import javax.jms.MessageListener;

/** Has a durable subscription. */
@MessageDriven
public class PriceBean extends ReportingBean implements MessageListener {
  @Resource(lookup = "jms/factory") private ConnectionFactory factory;

  @Override
  ConnectionFactory factory() {
    return factory;
  }
}
