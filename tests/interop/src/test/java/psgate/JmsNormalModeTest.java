package psgate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.*;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.regex.Pattern;
import javax.jms.CompletionListener;
import javax.jms.JMSConsumer;
import javax.jms.JMSContext;
import javax.jms.JMSRuntimeException;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.MessageFormatRuntimeException;
import javax.jms.Session;
import javax.jms.TextMessage;
import javax.jms.Topic;
import org.junit.jupiter.api.Test;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;
import org.springframework.jms.listener.SimpleMessageListenerContainer;

/** The factory has only a host, a port and a channel. */
class JmsNormalModeTest extends JmsPubSubBehaviour {
  @Override
  String allOfSport() {
    return "Sport/#";
  }

  @Override
  int undelivered() throws Exception {
    // The event of the gateway's start is on one of those that are left out.
    String depths = gateway.mqsc("DISPLAY QLOCAL(SYSTEM.*) WHERE(QUEUE NL SYSTEM.ADMIN.*) CURDEPTH");
    return Pattern.compile("CURDEPTH\\((\\d+)\\)").matcher(depths).results()
        .mapToInt(depth -> Integer.parseInt(depth.group(1))).sum();
  }

  private boolean hasManagedQueue() throws Exception {
    return gateway.mqsc("DISPLAY QLOCAL(SYSTEM.*)").contains("SYSTEM.MANAGED.");
  }

  @Test
  void cleansUpAfterASubscriberThatDied() throws Exception {
    try (Relay relay = new Relay(gateway)) {
      Session doomed = session(factory(relay.port()).createConnection());
      doomed.createConsumer(doomed.createTopic("Left"));
      publishAndWait("Left");
      assertTrue(hasManagedQueue());
    }
    Gateway.await("its queue has gone", () -> !hasManagedQueue());
  }

  @Test
  void replacesADurableSubscriptionWhoseSelectorChanges() throws Exception {
    Session session = session(connect("client"));
    Topic topic = session.createTopic("News");
    session.createDurableSubscriber(topic, "news", "JMSPriority > 1", false).close();
    publish(session, "News", "stale");
    MessageConsumer consumer = session.createDurableSubscriber(topic, "news");
    publish(session, "News", "fresh");
    assertEquals("fresh", receive(consumer));
  }

  @Test
  void worksThroughAJmsContext() throws Exception {
    try (JMSContext context = factory(gateway.port()).createContext();
        JMSContext transacted = context.createContext(JMSContext.SESSION_TRANSACTED)) {
      Topic topic = context.createTopic("Prices");
      JMSConsumer dear = context.createConsumer(topic, "price > 10");
      transacted.createProducer().setProperty("price", 30).send(topic, "rolled back");
      transacted.rollback();
      transacted.createProducer().setProperty("price", 5).send(topic, "cheap");
      transacted.createProducer().setProperty("price", 15).send(topic, "dear");
      transacted.commit();
      assertEquals("dear", dear.receiveBody(String.class, WAIT));
      assertNull(dear.receiveNoWait());

      CompletableFuture<Object> sent = new CompletableFuture<>();
      context.createProducer().setProperty("price", 20).setAsync(new CompletionListener() {
        @Override
        public void onCompletion(Message message) {
          sent.complete("completed");
        }

        @Override
        public void onException(Message message, Exception failure) {
          sent.complete(failure);
        }
      }).send(topic, new byte[] {7});
      assertEquals("completed", sent.get());
      assertThrows(MessageFormatRuntimeException.class, () -> dear.receiveBody(String.class, WAIT));
      assertArrayEquals(new byte[] {7}, dear.receiveBody(byte[].class, WAIT));
    }
  }

  @Test
  void sharesASubscriptionUntilItsLastConsumerCloses() throws Exception {
    try (JMSContext one = factory(gateway.port()).createContext();
        JMSContext other = factory(gateway.port()).createContext()) {
      Topic topic = one.createTopic("Jobs");
      JMSConsumer first = one.createSharedConsumer(topic, "workers");
      JMSConsumer second = other.createSharedConsumer(topic, "workers");
      assertThrows(JMSRuntimeException.class, () -> other.createSharedConsumer(one.createTopic("Else"), "workers"));
      one.createProducer().send(topic, "1").send(topic, "2");
      assertEquals("1", first.receiveBody(String.class, WAIT));
      first.close();
      assertEquals("2", second.receiveBody(String.class, WAIT));
      second.close();
      assertFalse(hasManagedQueue());

      JMSConsumer durable = one.createSharedDurableConsumer(topic, "keepers");
      assertThrows(JMSRuntimeException.class, () -> other.unsubscribe("keepers"));
      durable.close();
      one.createProducer().send(topic, "kept");
      try (JMSConsumer resumed = other.createSharedDurableConsumer(topic, "keepers")) {
        assertEquals("kept", resumed.receiveBody(String.class, WAIT));
      }
      other.unsubscribe("keepers");
      assertFalse(hasManagedQueue());
    }
  }

  @Test
  void servesSpringsTemplateAndBothItsContainers() throws Exception {
    CachingConnectionFactory factory = new CachingConnectionFactory(factory(gateway.port()));
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    DefaultMessageListenerContainer polling = new DefaultMessageListenerContainer();
    polling.setDestinationName("WORK");
    polling.setSessionTransacted(true);
    SimpleMessageListenerContainer listening = new SimpleMessageListenerContainer();
    listening.setDestinationName("News");
    listening.setPubSubDomain(true);
    List<AbstractMessageListenerContainer> containers = List.of(polling, listening);
    for (AbstractMessageListenerContainer container : containers) {
      container.setConnectionFactory(factory(gateway.port()));
      container.setMessageListener(
          (SessionAwareMessageListener<TextMessage>) (message, session) -> {
            heard.add(message.getText());
            if (message.getJMSReplyTo() != null) {
              session.createProducer(message.getJMSReplyTo()).send(session.createTextMessage("done"));
            }
          });
      container.afterPropertiesSet();
      container.start();
    }
    JmsTemplate template = new JmsTemplate(factory);
    template.setReceiveTimeout(WAIT);
    Message reply = template.sendAndReceive("WORK", session -> session.createTextMessage("job"));
    assertEquals("done", reply.getBody(String.class));
    template.setPubSubDomain(true);
    template.convertAndSend("News", "extra");
    assertEquals(List.of("job", "extra"), List.of(heard.take(), heard.poll(WAIT, MILLISECONDS)));
    containers.forEach(AbstractMessageListenerContainer::destroy);
    factory.destroy();
  }
}
