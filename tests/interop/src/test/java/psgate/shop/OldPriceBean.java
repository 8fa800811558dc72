package psgate.shop;

import javax.annotation.Resource;
import javax.ejb.MessageDriven;
import javax.jms.ConnectionFactory;
import javax.jms.MessageListener;

/** Has a durable subscription, in migration mode. */
@MessageDriven
public class OldPriceBean extends ReportingBean implements MessageListener {
  @Resource(lookup = "jms/oldFactory") private ConnectionFactory factory;

  @Override
  ConnectionFactory factory() {
    return factory;
  }
}
