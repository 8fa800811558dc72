package psgate;

import static com.ibm.mq.constants.CMQC.MQRC_GET_INHIBITED;
import static com.ibm.msg.client.wmq.WMQConstants.*;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQException;
import com.ibm.mq.jms.MQConnectionFactory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import javax.jms.Connection;
import javax.jms.DeliveryMode;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.MessageListener;
import javax.jms.MessageProducer;
import javax.jms.ServerSession;
import javax.jms.ServerSessionPool;
import javax.jms.Session;
import javax.jms.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Shared conversations, listeners and asynchronous puts, through JMS in normal mode. */
class SharedChannelTest extends JmsFixture {
  private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();

  private interface Work {
    void on(Message message) throws Exception;
  }

  private MessageListener hearing(Work then) {
    return message -> {
      try {
        heard.add(message.getBody(String.class));
        then.on(message);
      } catch (Exception failure) {
        heard.add(failure.toString());
      }
    };
  }

  private String next() throws InterruptedException {
    return heard.poll(WAIT, MILLISECONDS);
  }

  private void send(String queue, String... texts) throws JMSException {
    try (Session session = session()) {
      MessageProducer producer = session.createProducer(session.createQueue(queue));
      for (String text : texts) {
        producer.send(session.createTextMessage(text));
      }
    }
  }

  private static MessageConsumer consumer(Session session, String queue) throws JMSException {
    return session.createConsumer(session.createQueue(queue));
  }

  private static FutureTask<Message> waiting(MessageConsumer consumer) throws Exception {
    FutureTask<Message> received = new FutureTask<>(consumer::receive);
    Thread thread = new Thread(received);
    thread.start();
    Gateway.await("it waits", () -> thread.getState() == Thread.State.WAITING
        || thread.getState() == Thread.State.TIMED_WAITING);
    return received;
  }

  @Test
  void oneConversationsWaitBlocksNoOther() throws Exception {
    gateway.mqsc("ALTER CHANNEL(" + Gateway.CHANNEL + ") CHLTYPE(SVRCONN) SHARECNV(4)");
    try (Relay relay = new Relay(gateway); Connection connection = factory(relay.port()).createConnection()) {
      connection.start();
      FutureTask<Message> never = waiting(consumer(session(connection), "POISON"));
      FutureTask<Message> soon = waiting(consumer(session(connection), "WORK"));
      Session sending = session(connection);
      sending.createProducer(sending.createQueue("WORK")).send(sending.createTextMessage("x".repeat(300_000)));
      assertEquals(300_000, soon.get().getBody(String.class).length());
      assertFalse(never.isDone());
      assertTrue(gateway.mqsc("DISPLAY CHSTATUS(*) CURSHCNV").contains("CURSHCNV(4)"));
      assertTrue(relay.chunks.stream().allMatch(chunk -> chunk.connection() == 0));
      session(connection);
      assertTrue(relay.chunks.stream().anyMatch(chunk -> chunk.connection() == 1));
    }
  }

  @Test
  void aReceiveOutlastsHeartbeatsAndEndsWithItsConsumer() throws Exception {
    gateway.mqsc("ALTER CHANNEL(" + Gateway.CHANNEL + ") CHLTYPE(SVRCONN) HBINT(1)");
    try (Relay relay = new Relay(gateway); Connection connection = factory(relay.port()).createConnection()) {
      connection.start();
      MessageConsumer consumer = consumer(session(connection), "WORK");
      FutureTask<Message> received = waiting(consumer);
      Gateway.await("three heartbeats have been answered", () -> relay.chunks.stream()
          .filter(chunk -> !chunk.fromClient() && chunk.bytes()[3] == 'C' && chunk.bytes()[9] == 9).count() >= 3);
      send("WORK", "late");
      assertEquals("late", received.get().getBody(String.class));
      received = waiting(consumer);
      consumer.close();
      assertNull(received.get());
    }
  }

  @Test
  void shortWaitsThatRaceWithArrivalsLoseNothing() throws Exception {
    List<String> texts = IntStream.range(0, 300).mapToObj(String::valueOf).toList();
    MessageConsumer consumer = consumer(session(), "WORK");
    FutureTask<Void> sending = new FutureTask<>(() -> {
      send("WORK", texts.toArray(String[]::new));
      return null;
    });
    new Thread(sending).start();
    List<String> got = new ArrayList<>();
    while (got.size() < texts.size()) {
      Message message = consumer.receive(1);
      if (message != null) {
        got.add(message.getBody(String.class));
      }
    }
    sending.get();
    assertEquals(texts, got);
  }

  @Test
  void twoListenersOfASessionTakeTurnsAndADropLosesAndRepeatsNothing() throws Exception {
    send("WORK", "w1", "w2", "w3");
    send("POISON", "p1", "p2", "p3");
    CountDownLatch dropped = new CountDownLatch(1);
    try (Relay relay = new Relay(gateway)) {
      Connection doomed = factory(relay.port()).createConnection();
      Session session = session(doomed);
      for (String queue : List.of("WORK", "POISON")) {
        consumer(session, queue).setMessageListener(hearing(message -> {
          if (heard.size() == 3) {
            dropped.await();
          }
        }));
      }
      doomed.start();
      Gateway.await("the third callback runs", () -> heard.size() == 3);
      assertEquals(3, gateway.depth("WORK") + gateway.depth("POISON"));
    }
    Gateway.await("the third is backed out", () -> gateway.depth("WORK") + gateway.depth("POISON") == 4);
    Set<String> seen = new HashSet<>(List.of(next(), next()));
    assertEquals(Set.of("w1", "p1"), seen);
    Session session = session();
    for (String queue : List.of("WORK", "WORK", "POISON", "POISON")) {
      seen.add(receive(consumer(session, queue)));
    }
    assertEquals(6, seen.size());
    dropped.countDown();
  }

  @Test
  void aListenerGoesOnAfterItsNeighbourClosesItselfAndThroughStops() throws Exception {
    Connection connection = connect(null);
    connection.stop();
    Session session = session(connection);
    MessageConsumer quitter = consumer(session, "POISON");
    // In the oldest client, a listener that closes its own consumer can kill the thread that calls listeners.
    quitter.setMessageListener(hearing(message -> {
      if (!Gateway.OLDEST_CLIENT) {
        quitter.close();
      }
    }));
    consumer(session, "WORK").setMessageListener(hearing(message -> { }));
    connection.start();
    send("POISON", "last");
    assertEquals("last", next());
    if (Gateway.OLDEST_CLIENT) {
      connection.stop();
      quitter.close();
      connection.start();
    }
    send("WORK", "next");
    assertEquals("next", next());

    String[] texts = IntStream.range(0, 50).mapToObj(String::valueOf).toArray(String[]::new);
    send("WORK", texts);
    for (String text : texts) {
      connection.stop();
      connection.start();
      assertEquals(text, next());
    }
  }

  @Test
  void aListenerHearsOfAnInhibitedQueueAndGoesOnWhenItIsAllowed() throws Exception {
    MQConnectionFactory factory = factory(gateway.port());
    factory.setIntProperty(ASYNC_EXCEPTIONS, ASYNC_EXCEPTIONS_ALL);
    Connection connection = connect(factory, null);
    CompletableFuture<JMSException> failure = new CompletableFuture<>();
    connection.setExceptionListener(failure::complete);
    consumer(session(connection), "WORK").setMessageListener(hearing(message -> { }));
    gateway.mqsc("ALTER QLOCAL(WORK) GET(DISABLED)");
    assertEquals(MQRC_GET_INHIBITED, ((MQException) failure.get().getLinkedException()).reasonCode);
    send("WORK", "held");
    gateway.mqsc("ALTER QLOCAL(WORK) GET(ENABLED)");
    assertEquals("held", next());
  }

  @Test
  void anAsynchronousPutThatFailsSpoilsItsTransaction() throws Exception {
    gateway.mqsc("DEFINE QLOCAL(SMALL) MAXDEPTH(2) DEFPRESP(ASYNC)");
    Session session = connect(null).createSession(true, Session.SESSION_TRANSACTED);
    MessageProducer producer = session.createProducer(session.createQueue("SMALL"));
    for (int i = 0; i < 3; i++) {
      producer.send(session.createMessage());
    }
    assertThrows(JMSException.class, session::commit);
    assertEquals(0, gateway.depth("SMALL"));

    Message sent = session.createMessage();
    producer.send(sent, DeliveryMode.NON_PERSISTENT, 4, 0);
    session.commit();
    assertEquals(sent.getJMSMessageID(), consumer(session(), "SMALL").receive(WAIT).getJMSMessageID());
  }

  private ServerSessionPool hearingPool(Connection connection) {
    return () -> {
      Session session = session(connection);
      session.setMessageListener(hearing(message -> { }));
      return new ServerSession() {
        @Override
        public Session getSession() {
          return session;
        }

        @Override
        public void start() {
          new Thread(session).start();
        }
      };
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {"NO", "YES"})
  void anApplicationServersConnectionConsumerGetsPublications(String readAhead) throws Exception {
    gateway.mqsc("ALTER QMODEL(SYSTEM.NDURABLE.MODEL.QUEUE) DEFREADA(" + readAhead + ")");
    Connection connection = connect("server");
    Session session = session();
    Topic topic = session.createTopic("Prices");
    connection.createConnectionConsumer(topic, null, hearingPool(connection), 1);
    connection.createDurableConnectionConsumer(topic, "durable", null, hearingPool(connection), 1);
    for (String price : List.of("120", "125")) {
      session.createProducer(topic).send(session.createTextMessage(price));
      assertEquals(price, next());
      assertEquals(price, next());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"NO", "YES"})
  void anApplicationServersConnectionConsumerGetsEachMessageOnce(String readAhead) throws Exception {
    gateway.mqsc("ALTER QLOCAL(WORK) DEFREADA(" + readAhead + ")");
    Connection connection = connect(null);
    send("WORK", "1", "2", "3");
    connection.createConnectionConsumer(session(connection).createQueue("WORK"), null, hearingPool(connection), 1);
    assertEquals(Set.of("1", "2", "3"), Set.of(next(), next(), next()));
    Gateway.await("all are gone", () -> gateway.depth("WORK") == 0);
    assertNull(heard.poll());
  }

  @Test
  void aClientThatOffersV6GetsV6AndFallsBackToMigrationMode() throws Exception {
    try (Relay relay = Relay.toV6(gateway)) {
      MQConnectionFactory factory = factory(relay.port());
      try (Connection connection = factory.createConnection()) {
        connection.start();
        Session session = session(connection);
        MessageConsumer consumer = session.createConsumer(session.createTopic("Old"));
        session.createProducer(session.createTopic("Old")).send(session.createTextMessage("still here"));
        assertEquals("still here", receive(consumer));
        assertTrue(gateway.mqsc("DISPLAY SUB(*) DEST").contains("SYSTEM.JMS.ND.SUBSCRIBER.QUEUE"));
      }
    }
  }
}
