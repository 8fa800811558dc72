package psgate.shop;

import javax.annotation.Resource;
import javax.ejb.EJBException;
import javax.ejb.MessageDrivenContext;
import javax.jms.Connection;
import javax.jms.ConnectionFactory;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.Queue;
import javax.jms.Session;
import javax.jms.TextMessage;

/**
 * Copies each text to the results queue on a second connection, so that the container's transaction has two branches.
 * It rolls back a text that ends in "fails once" the first time, and one that ends in "poison" every time.
 */
public abstract class ReportingBean {
  @Resource private MessageDrivenContext context;
  @Resource(lookup = "jms/results") private Queue results;

  abstract ConnectionFactory factory();

  public void onMessage(Message message) {
    try (Connection connection = factory().createConnection()) {
      String text = ((TextMessage) message).getText();
      Session session = connection.createSession();
      session.createProducer(results).send(session.createTextMessage(text));
      // Printed, because a rollback would undo any other report.
      System.out.println("Delivered %s: redelivered %b, count %d"
          .formatted(text, message.getJMSRedelivered(), message.getIntProperty("JMSXDeliveryCount")));
      if (text.endsWith("poison") || text.endsWith("fails once") && !message.getJMSRedelivered()) {
        context.setRollbackOnly();
      }
    } catch (JMSException failure) {
      throw new EJBException(failure);
    }
  }
}
