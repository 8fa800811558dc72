package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static com.ibm.msg.client.wmq.WMQConstants.*;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.*;
import static psgate.Application.text;
import static psgate.Application.textOf;

import com.ibm.mq.MQException;
import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.jms.MQConnectionFactory;
import com.ibm.mq.jms.MQDestination;
import com.ibm.mq.jms.MQQueue;
import com.ibm.mq.jms.MQTopic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Vector;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import javax.jms.Connection;
import javax.jms.DeliveryMode;
import javax.jms.Destination;
import javax.jms.JMSConsumer;
import javax.jms.JMSContext;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages that are sent before the application asks for them, and those that must not be. */
class ReadAheadTest extends JmsFixture {
  private static final IntPredicate NONE = number -> false;

  private final BlockingQueue<Integer> heard = new LinkedBlockingQueue<>();

  private static <T extends MQDestination> T ahead(T destination) throws JMSException {
    destination.setReadAheadAllowed(WMQ_READ_AHEAD_ALLOWED_ENABLED);
    return destination;
  }

  private static MQQueue work() throws JMSException {
    return ahead(new MQQueue("WORK"));
  }

  /** Messages of about 1 KB, numbered from 0. Every 97th is larger than the client's buffer. */
  private void send(Destination to, int count, IntPredicate isPersistent) throws JMSException {
    try (Session session = session()) {
      MessageProducer producer = session.createProducer(to);
      for (int number = 0; number < count; number++) {
        Message message = session.createTextMessage("x".repeat(number % 97 == 96 ? 150_000 : 1000));
        message.setIntProperty("number", number);
        producer.send(message, isPersistent.test(number) ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT, 4, 0);
      }
    }
  }

  private static int numberOf(Message message) {
    assertNotNull(message);
    return assertDoesNotThrow(() -> message.getIntProperty("number"));
  }

  private void assertHears(int count) throws InterruptedException {
    for (int number = 0; number < count; number++) {
      assertEquals(number, heard.poll(WAIT, MILLISECONDS));
    }
  }

  private void awaitDepth(int depth) throws Exception {
    Gateway.await("the depth is " + depth, () -> gateway.depth("WORK") == depth);
  }

  @Test
  void streamsAsMuchAsTheClientHasRoomFor() throws Exception {
    send(work(), 96, NONE);
    MessageConsumer consumer = session().createConsumer(work());
    assertEquals(0, numberOf(consumer.receive(WAIT)));
    Gateway.await("messages go ahead", () -> gateway.depth("WORK") < 40);
    assertTrue(gateway.depth("WORK") > 20);
    assertTrue(gateway.mqsc("DISPLAY CONN(*) TYPE(HANDLE) READA").contains("READA(YES)"));
    for (int number = 1; number < 96; number++) {
      assertEquals(number, numberOf(consumer.receiveNoWait()));
    }
    assertNull(consumer.receiveNoWait());
  }

  @Test
  void tsharkSeesManyMessagesForOneRequest(@TempDir Path folder) throws Exception {
    try (Watched watched = new Watched(folder, "DEFINE QLOCAL(WORK) DEFREADA(YES)", true)) {
      try (Connection connection = factory(watched.port()).createConnection()) {
        connection.start();
        Session session = session(connection);
        MessageProducer producer = session.createProducer(session.createQueue("WORK"));
        for (int number = 0; number < 20; number++) {
          producer.send(session.createTextMessage("" + number), DeliveryMode.NON_PERSISTENT, 4, 0);
        }
        MessageConsumer consumer = session.createConsumer(session.createQueue("WORK"));
        assertEquals("0", receive(consumer));
        Gateway.await("all have gone", () -> watched.gateway.depth("WORK") == 0);
      }
      assertEquals(List.of("0x00019000"), watched.fields("mq.tsh.type == 0x0e", "mq.msgreq.rqstbytes"));
      String indexes = String.join(",", watched.fields("mq.tsh.type == 0x0d", "mq.msgasy.msgindex"));
      assertEquals(IntStream.rangeClosed(1, 20).boxed().toList(),
          List.of(indexes.split(",")).stream().map(Integer::decode).toList());
    }
  }

  @ParameterizedTest
  @CsvSource({"NO, -1, false", "YES, -1, true", "YES, 0, false", "DISABLED, 1, false"})
  void theQueueAndTheApplicationDecideTogether(String byDefault, int allowed, boolean streams) throws Exception {
    gateway.mqsc("ALTER QLOCAL(WORK) DEFREADA(" + byDefault + ")");
    MQQueue queue = new MQQueue("WORK");
    queue.setReadAheadAllowed(allowed);
    send(queue, 5, NONE);
    MessageConsumer consumer = session().createConsumer(queue);
    assertEquals(0, numberOf(consumer.receive(WAIT)));
    assertEquals(1, numberOf(consumer.receive(WAIT)));
    awaitDepth(streams ? 0 : 3);
    consumer.close();
    assertEquals(streams ? 0 : 3, gateway.depth("WORK"));
  }

  @Test
  void aPersistentMessageWaitsUntilItIsAskedFor() throws Exception {
    send(work(), 10, number -> number == 3 || number == 4);
    for (int first : new int[] {0, 3, 4}) {
      try (Session session = session()) {
        MessageConsumer consumer = session.createConsumer(work());
        assertEquals(first, numberOf(consumer.receive(WAIT)));
        awaitDepth(first == 0 ? 7 : 9 - first);
      }
    }
    assertEquals(5, gateway.depth("WORK"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aGetThatHasGivenUpTakesNoPersistentMessage(boolean hasPaused) throws Exception {
    gateway.mqsc("ALTER QLOCAL(WORK) DEFREADA(YES)");
    try (Application application = new Application(gateway.connect(), "WORK")) {
      if (hasPaused) {
        send(work(), 2, number -> number == 1);
        application.get();
        application.get();
      }
      MQGetMessageOptions briefly = new MQGetMessageOptions();
      briefly.options = MQGMO_WAIT;
      briefly.waitInterval = 300;
      Application.assertReason(MQRC_NO_MSG_AVAILABLE, () -> application.queue.get(new MQMessage(), briefly));
      MQMessage message = text("kept");
      message.persistence = MQPER_PERSISTENT;
      application.queue.put(message);
    }
    assertEquals(1, gateway.depth("WORK"));
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.SESSION_TRANSACTED, Session.CLIENT_ACKNOWLEDGE})
  void whatIsGotUnderSyncpointComesBack(int mode) throws Exception {
    send(work(), 5, NONE);
    try (Session session = connect(null).createSession(mode)) {
      MessageConsumer consumer = session.createConsumer(work());
      assertEquals(0, numberOf(consumer.receive(WAIT)));
      assertEquals(1, numberOf(consumer.receive(WAIT)));
    }
    assertEquals(5, gateway.depth("WORK"));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 7})
  void aReceiverThatRacesTheSenderGetsEachMessageOnceAndInOrder(int persistentIn20) throws Exception {
    MessageConsumer consumer = session().createConsumer(work());
    Random random = new Random(persistentIn20);
    FutureTask<Void> sending = new FutureTask<>(() -> {
      Random choice = new Random(1);
      send(work(), 400, number -> choice.nextInt(20) < persistentIn20);
      return null;
    });
    new Thread(sending).start();
    for (int number = 0; number < 400; number++) {
      Message message = random.nextBoolean() ? consumer.receiveNoWait() : consumer.receive(1);
      assertEquals(number, numberOf(message != null ? message : consumer.receive(WAIT)));
    }
    sending.get();
    assertNull(consumer.receive(20));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 7})
  void aListenerHearsEachMessageOnceAndInOrder(int persistentIn20) throws Exception {
    Random choice = new Random(2);
    send(work(), 300, number -> choice.nextInt(20) < persistentIn20);
    session().createConsumer(work()).setMessageListener(message -> heard.add(numberOf(message)));
    assertHears(300);
    send(work(), 100, number -> choice.nextInt(20) < persistentIn20);
    assertHears(100);
    awaitDepth(0);
  }

  @Test
  void twoListenersOfOneSessionAreBothServed() throws Exception {
    send(work(), 150, number -> number % 10 == 5);
    send(new MQQueue("POISON"), 150, number -> number % 7 == 0);
    Connection connection = connect(null);
    connection.stop();
    Session session = session(connection);
    BlockingQueue<Integer> others = new LinkedBlockingQueue<>();
    session.createConsumer(work()).setMessageListener(message -> heard.add(numberOf(message)));
    session.createConsumer(ahead(new MQQueue("POISON"))).setMessageListener(message -> others.add(numberOf(message)));
    connection.start();
    assertHears(150);
    for (int number = 0; number < 150; number++) {
      assertEquals(number, others.poll(WAIT, MILLISECONDS));
    }
  }

  @Test
  void aListenerThatIsStoppedOrClosedLosesNothing() throws Exception {
    send(work(), 300, NONE);
    Connection connection = connect(null);
    MessageConsumer consumer = session(connection).createConsumer(work());
    consumer.setMessageListener(message -> heard.add(numberOf(message)));
    Gateway.await("it hears one", () -> !heard.isEmpty());
    connection.stop();
    connection.start();
    consumer.close();
    session().createConsumer(work()).setMessageListener(message -> heard.add(numberOf(message)));
    assertHears(300);
  }

  @Test
  void aListenerThatDiesLosesNoPersistentMessage() throws Exception {
    send(work(), 6, number -> number >= 3);
    CountDownLatch released = new CountDownLatch(1);
    try (Relay relay = new Relay(gateway)) {
      Connection connection = factory(relay.port()).createConnection();
      session(connection).createConsumer(work()).setMessageListener(message -> {
        heard.add(numberOf(message));
        assertDoesNotThrow(() -> released.await());
      });
      connection.start();
      assertHears(1);
      awaitDepth(3);
    }
    MessageConsumer consumer = session().createConsumer(work());
    for (int number = 3; number < 6; number++) {
      Message message = consumer.receive(WAIT);
      assertEquals(number, numberOf(message));
      assertFalse(message.getJMSRedelivered());
    }
    released.countDown();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 4})
  void aReceiverCanBecomeAListenerAndBack(int firstPersistent) throws Exception {
    MessageConsumer consumer = session().createConsumer(work());
    assertNull(consumer.receive(20));
    assertNull(consumer.receiveNoWait());
    send(work(), 4, number -> number >= firstPersistent);
    heard.add(numberOf(consumer.receive(WAIT)));
    consumer.setMessageListener(message -> heard.add(numberOf(message)));
    assertHears(4);
    consumer.setMessageListener(null);
    send(work(), 1, number -> number >= firstPersistent);
    assertEquals(0, numberOf(consumer.receive(WAIT)));
  }

  @Test
  void subscribersAndSelectorsStreamToo() throws Exception {
    MessageConsumer consumer = session().createConsumer(ahead(new MQTopic("News")), "number >= 50");
    send(new MQTopic("News"), 200, NONE);
    assertEquals(50, numberOf(consumer.receive(WAIT)));
    assertTrue(gateway.mqsc("DISPLAY CONN(*) TYPE(HANDLE) READA").contains("READA(YES)"));
    for (int number = 51; number < 200; number++) {
      assertEquals(number, numberOf(consumer.receive(WAIT)));
    }
  }

  @Test
  void aBrowserSeesEveryMessageAndTakesNone() throws Exception {
    send(work(), 200, number -> number % 3 == 0);
    List<Integer> seen = new ArrayList<>();
    for (Object message : Collections.list(session().createBrowser(work()).getEnumeration())) {
      seen.add(numberOf((Message) message));
    }
    assertEquals(IntStream.range(0, 200).boxed().toList(), seen);
    assertEquals(200, gateway.depth("WORK"));
  }

  /** Whether the stream is open, has paused for a message that another has taken, or has ended with a message. */
  @ParameterizedTest
  @ValueSource(strings = {"open", "paused", "ended"})
  void aWaitingReceiverHearsOfAStopACloseOrAnInhibitedQueue(String stream) throws Exception {
    for (String event : List.of("stop", "close", "inhibit")) {
      Connection connection = connect(null);
      MessageConsumer consumer = session(connection).createConsumer(work());
      send(work(), stream.equals("open") ? 1 : 2, number -> number == 1);
      assertEquals(0, numberOf(consumer.receive(WAIT)));
      if (!stream.equals("open")) {
        MessageConsumer taker = stream.equals("ended") ? consumer : session().createConsumer(new MQQueue("WORK"));
        assertEquals(1, numberOf(taker.receive(WAIT)));
      }
      FutureTask<Message> waiting = new FutureTask<>(consumer::receive);
      Thread thread = new Thread(waiting);
      thread.start();
      Gateway.await("it waits", () -> thread.getState() != Thread.State.RUNNABLE);
      gateway.depth("WORK"); // By now its request, if it makes one, has arrived.
      if (!event.equals("inhibit")) {
        if (event.equals("stop")) {
          connection.stop();
        } else {
          consumer.close();
        }
        assertNull(waiting.get(WAIT, MILLISECONDS));
      } else {
        gateway.mqsc("ALTER QLOCAL(WORK) GET(DISABLED)");
        Throwable failure = assertThrows(ExecutionException.class, () -> waiting.get(WAIT, MILLISECONDS)).getCause();
        assertEquals(MQRC_GET_INHIBITED, ((MQException) ((JMSException) failure).getLinkedException()).reasonCode);
      }
    }
  }

  @Test
  void receivingABodyLooksAtEachMessageFirst() throws Exception {
    send(work(), 4, number -> number == 2);
    try (JMSContext context = factory(gateway.port()).createContext()) {
      JMSConsumer consumer = context.createConsumer(work());
      assertEquals(1000, consumer.receiveBody(String.class, WAIT).length());
      assertEquals(1, numberOf(consumer.receive(WAIT)));
      assertEquals(1000, consumer.receiveBody(String.class, WAIT).length());
      assertEquals(3, numberOf(consumer.receive(WAIT)));
    }
    assertEquals(0, gateway.depth("WORK"));
  }

  @Test
  void aCompressedStreamArrivesWhole() throws Exception {
    gateway.mqsc("ALTER CHANNEL(" + Gateway.CHANNEL + ") CHLTYPE(SVRCONN) COMPMSG(ANY)");
    send(work(), 200, NONE);
    MQConnectionFactory factory = factory(gateway.port());
    factory.setMsgCompList(new Vector<>(List.of(MQCOMPRESS_ZLIBFAST)));
    session(connect(factory, null)).createConsumer(work()).setMessageListener(message -> heard.add(numberOf(message)));
    assertHears(200);
  }

  @Test
  void theBaseClassesMayChangeWhatTheyAskFor() throws Exception {
    gateway.mqsc("ALTER QLOCAL(WORK) DEFREADA(YES)");
    MQQueueManager connection = gateway.connect();
    List<byte[]> ids = new ArrayList<>();
    for (int number = 0; number < 6; number++) {
      MQMessage message = text(number + "x".repeat(number == 4 ? 200_000 : 0));
      connection.put("WORK", message);
      ids.add(message.messageId);
    }
    com.ibm.mq.MQQueue queue = connection.accessQueue("WORK", MQOO_INPUT_SHARED);
    for (int number : new int[] {2, 0, 5, 1, 3, 4}) {
      MQMessage message = new MQMessage();
      if (number == 2 || number == 5) {
        message.messageId = ids.get(number);
      }
      queue.get(message, new MQGetMessageOptions());
      assertEquals("" + number, textOf(message).substring(0, 1));
    }
    Application.assertReason(MQRC_NO_MSG_AVAILABLE, () -> queue.get(new MQMessage()));
    connection.disconnect();
  }
}
