package psgate;

import static com.ibm.msg.client.wmq.WMQConstants.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import com.ibm.mq.jms.MQConnectionFactory;
import java.util.List;
import javax.jms.Connection;
import javax.jms.MessageConsumer;
import javax.jms.Session;

/** A program with a durable JMS subscriber in normal mode, and one in migration mode for each version of broker. */
final class DurableSubscribers {
  private DurableSubscribers() {}

  /** PORT unsubscribe, or PORT receive TEXT..., where each subscriber must get just those texts. */
  public static void main(String[] arguments) {
    try {
      for (String mode : List.of("normal", "v1", "v2")) {
        try (Connection connection = factory(Integer.parseInt(arguments[0]), mode).createConnection()) {
          connection.setClientID(mode);
          connection.start();
          Session session = JmsFixture.session(connection);
          if (arguments[1].equals("unsubscribe")) {
            session.unsubscribe("prices");
            continue;
          }
          MessageConsumer subscriber = session.createDurableSubscriber(session.createTopic("Prices/Apple"), "prices");
          for (String text : List.of(arguments).subList(2, arguments.length)) {
            assertEquals(text, JmsFixture.receive(subscriber), mode);
          }
          assertNull(subscriber.receiveNoWait(), mode);
        }
      }
    } catch (Exception | AssertionError failure) {
      failure.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  private static MQConnectionFactory factory(int port, String mode) throws Exception {
    MQConnectionFactory factory = JmsFixture.addressed(new MQConnectionFactory(), port);
    factory.setQueueManager("QM1");
    factory.setChannel("APPS");
    if (!mode.equals("normal")) {
      JmsFixture.inMigrationMode(factory).setBrokerVersion(mode.equals("v1") ? WMQ_BROKER_V1 : WMQ_BROKER_V2);
    }
    if (mode.equals("v1")) {
      factory.setSubscriptionStore(WMQ_SUBSTORE_QUEUE);
    }
    return factory;
  }
}
