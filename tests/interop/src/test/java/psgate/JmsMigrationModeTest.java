package psgate;

import static com.ibm.msg.client.wmq.WMQConstants.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.jms.Cleanup;
import com.ibm.mq.jms.MQConnectionFactory;
import java.util.List;
import javax.jms.Connection;
import javax.jms.JMSException;
import javax.jms.MessageConsumer;
import javax.jms.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

@ParameterizedClass
@CsvSource({"V1,BROKER", "V1,QUEUE", "V1,MIGRATE", "V2,BROKER", "V2,QUEUE", "V2,MIGRATE"})
class JmsMigrationModeTest extends JmsPubSubBehaviour {
  private static final String SHARED_QUEUE = "SYSTEM.JMS.ND.SUBSCRIBER.QUEUE";

  @Parameter(0) String brokerVersion;
  @Parameter(1) String store;

  @Override
  MQConnectionFactory factory(int port) throws JMSException {
    MQConnectionFactory factory = inMigrationMode(super.factory(port));
    factory.setBrokerVersion(brokerVersion.equals("V1") ? WMQ_BROKER_V1 : WMQ_BROKER_V2);
    if (!store.equals("BROKER")) { // Which is the default.
      factory.setSubscriptionStore(store.equals("QUEUE") ? WMQ_SUBSTORE_QUEUE : WMQ_SUBSTORE_MIGRATE);
    }
    return factory;
  }

  @Override
  String allOfSport() {
    return brokerVersion.equals("V1") ? "topic://Sport/*" : "topic://Sport/#?brokerVersion=1";
  }

  @Override
  int undelivered() throws Exception {
    return gateway.depth(SHARED_QUEUE) + gateway.depth("SYSTEM.JMS.D.SUBSCRIBER.QUEUE");
  }

  @Test
  void takesOverADurableSubscriptionFromTheQueueStore() throws Exception {
    MQConnectionFactory old = factory(gateway.port());
    old.setSubscriptionStore(WMQ_SUBSTORE_QUEUE);
    try (Connection connection = old.createConnection()) {
      connection.setClientID("client");
      Session session = session(connection);
      session.createDurableSubscriber(session.createTopic("Orders"), "orders").close();
      publish(session, "Orders", "before");
    }
    MQConnectionFactory migrating = factory(gateway.port());
    migrating.setSubscriptionStore(WMQ_SUBSTORE_MIGRATE);
    Session session = session(connect(migrating, "client"));
    MessageConsumer consumer = session.createDurableSubscriber(session.createTopic("Orders"), "orders");
    publish(session, "Orders", "after");
    assertEquals(List.of("before", "after"), List.of(receive(consumer), receive(consumer)));
    assertEquals(0, gateway.depth("SYSTEM.JMS.D.SUBSCRIBER.QUEUE"));
  }

  @Test
  void usesAQueueOfItsOwnWhenAsked() throws Exception {
    MQConnectionFactory factory = factory(gateway.port());
    factory.setBrokerSubQueue("SYSTEM.JMS.ND.*");
    try (Connection connection = factory.createConnection()) {
      connection.start();
      Session session = session(connection);
      MessageConsumer consumer = session.createConsumer(session.createTopic("Private"));
      publishAndWait("Private");
      assertEquals(0, gateway.depth(SHARED_QUEUE));
      assertEquals("from an old application", receive(consumer));
    }
  }

  @Test
  void cleansUpAfterASubscriberThatDied() throws Exception {
    try (Relay relay = new Relay(gateway)) {
      Session doomed = session(factory(relay.port()).createConnection());
      doomed.createConsumer(doomed.createTopic("Left"));
      publishAndWait("Left");
      assertEquals(1, gateway.depth(SHARED_QUEUE));
    }
    Cleanup cleanup = new Cleanup();
    cleanup.setTransportType(WMQ_CM_CLIENT);
    cleanup.setHostName(Gateway.HOST);
    cleanup.setPort(gateway.port());
    cleanup.setChannel(Gateway.CHANNEL);
    cleanup.setCleanupLevel(WMQ_CLEANUP_FORCE); // SAFE would first wait some minutes.
    cleanup.setCleanupInterval(0); // Once for each run.
    Gateway.await("the client has cleaned up", () -> {
      if (store.equals("QUEUE")) { // There the next subscriber does it.
        try (Connection connection = factory(gateway.port()).createConnection()) {
          Session session = session(connection);
          session.createConsumer(session.createTopic("Other")).close();
        }
      } else {
        cleanup.run();
      }
      return gateway.depth(SHARED_QUEUE) + gateway.depth("SYSTEM.JMS.REPORT.QUEUE") == 0;
    });
    publishAndWait("Left");
    assertEquals(0, gateway.depth(SHARED_QUEUE));
  }
}
