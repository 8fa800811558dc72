package psgate;

import static com.ibm.mq.constants.CMQC.*;
import static com.ibm.msg.client.wmq.WMQConstants.WMQ_CLIENT_RECONNECT;
import static com.ibm.msg.client.wmq.WMQConstants.WMQ_CLIENT_RECONNECT_Q_MGR;
import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static psgate.JmsFixture.receive;
import static psgate.ReconnectingApplication.reasonOf;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.jms.MQXAConnectionFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.jms.Connection;
import javax.jms.JMSException;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.Session;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** IBM's JMS client reconnects by itself, however its connection ends. */
class ReconnectionTest {
  private static final String SETUP = ReconnectingApplication.QUEUES;
  private static final String APPLICATION = "reconnecting";

  @TempDir Path folder;
  private Gateway gateway;

  private interface Fault {
    void strike() throws Exception;
  }

  private void start(int quiesceSeconds) throws Exception {
    gateway = new Gateway(folder, SETUP, "--quiesce-timeout", String.valueOf(quiesceSeconds));
  }

  private void share(int conversations) throws Exception {
    gateway.mqsc("ALTER CHANNEL(%s) CHLTYPE(SVRCONN) SHARECNV(%d)".formatted(Gateway.CHANNEL, conversations));
  }

  @AfterEach
  void stop() throws Exception {
    if (gateway != null) { // A test that is skipped starts none.
      gateway.close();
    }
  }

  private static MQXAConnectionFactory factory(int port) throws JMSException {
    MQXAConnectionFactory factory = JmsFixture.addressed(new MQXAConnectionFactory(), port);
    factory.setAppName(APPLICATION);
    factory.setClientReconnectOptions(WMQ_CLIENT_RECONNECT);
    factory.setClientReconnectTimeout(30);
    return factory;
  }

  /** Each value of the attribute among the application's connections and their handles. */
  private List<String> shown(String attribute) throws Exception {
    Pattern value = Pattern.compile("\\b" + attribute + "\\(\\w+\\)");
    return Arrays.stream(gateway.mqsc("DISPLAY CONN(*) TYPE(ALL) ALL").split("AMQ8276"))
        .filter(connection -> connection.contains("APPLTAG(" + APPLICATION + ")"))
        .flatMap(connection -> value.matcher(connection).results()).map(MatchResult::group).toList();
  }

  private void survive(MQXAConnectionFactory factory, Fault fault) throws Exception {
    try (ReconnectingApplication application = new ReconnectingApplication(factory)) {
      List<String> former = shown("CONN");
      int handles = shown("OBJTYPE").size();
      assertNotEquals(0, handles);
      fault.strike();
      Gateway.await("the client has all its handles again, and the gateway none of the former ones",
          () -> Collections.disjoint(former, shown("CONN")) && shown("OBJTYPE").size() == handles);
      application.carryOn();
    }
  }

  @Test
  void afterAKill() throws Exception {
    start(0);
    survive(factory(gateway.port()), () -> {
      gateway.kill();
      gateway.start();
    });
  }

  @Test
  void afterAQuiesce() throws Exception {
    start(1);
    survive(factory(gateway.port()), () -> {
      gateway.close();
      gateway.start();
    });
  }

  @Test
  void toTheSameQueueManagerAfterATakeover() throws Exception {
    start(0);
    Gateway standby = new Gateway(folder.resolve("standby"), SETUP, List.of("--standby", "--quiesce-timeout", "0"));
    int port = Ports.claim();
    Process waiting = standby.launch(port, folder.resolve("data"));
    try {
      standby.awaitLog("is in use by");
      MQXAConnectionFactory factory = factory(gateway.port());
      factory.setConnectionNameList("127.0.0.1(%d),127.0.0.1(%d)".formatted(gateway.port(), port));
      factory.setClientReconnectOptions(WMQ_CLIENT_RECONNECT_Q_MGR);
      survive(factory, () -> {
        gateway.kill();
        gateway = standby;
        standby.awaitListening();
      });
    } finally {
      if (gateway != standby) {
        waiting.destroyForcibly().waitFor();
      }
    }
  }

  @ParameterizedTest(name = "SHARECNV({0})")
  @ValueSource(ints = {100, 3, 1})
  void whileItsFormerSocketsSeemAlive(int conversations) throws Exception {
    start(0);
    share(conversations);
    try (Relay relay = new Relay(gateway)) {
      survive(factory(relay.port()), () -> relay.cutClientSide(0, relay.connections()));
      gateway.awaitLog("its client has reconnected");
    }
  }

  // The client then moves all its sessions, including those whose sockets are sound.
  @ParameterizedTest(name = "socket {0}")
  @ValueSource(ints = {0, 2})
  void whenOneOfItsSocketsBreaks(int socket) throws Exception {
    assumeFalse(Gateway.OLDEST_CLIENT, "it moves only the sessions of that socket");
    start(0);
    share(3);
    try (Relay relay = new Relay(gateway)) {
      survive(factory(relay.port()), () -> relay.cutClientSide(socket, socket + 1));
    }
  }

  @Test
  void whenOnlyTheSocketOfAnExclusiveConsumerBreaks() throws Exception {
    start(0);
    share(1);
    try (Relay relay = new Relay(gateway); Connection connection = factory(relay.port()).createConnection()) {
      connection.start();
      Session session = JmsFixture.session(connection);
      MessageConsumer consumer = session.createConsumer(session.createQueue("EXCLUSIVE"));
      List<String> former = shown("CONN");
      int handles = shown("OBJTYPE").size();
      relay.cutClientSide(relay.connections() - 1, relay.connections());
      Gateway.await("the session has its handle again",
          () -> !shown("CONN").containsAll(former) && shown("OBJTYPE").size() == handles);
      session.createProducer(session.createQueue("EXCLUSIVE")).send(session.createTextMessage("after"));
      assertEquals("after", receive(consumer));
    }
  }

  @Test
  void commitsDuringAQuiesceWhileAnotherSessionWaits() throws Exception {
    start(60);
    try (Connection connection = factory(gateway.port()).createConnection()) {
      connection.start();
      Session session = connection.createSession(true, Session.SESSION_TRANSACTED);
      FutureTask<String> waiting = ReconnectingApplication.startReceiving(
          JmsFixture.session(connection).createConsumer(session.createQueue("AWAITED")));
      session.createProducer(session.createQueue("AWAITED")).send(session.createTextMessage("committed"));
      gateway.beginToStop();
      session.commit();
      gateway.awaitStop();
      gateway.start();
      assertEquals("committed", waiting.get());
    }
  }

  @Test
  void afterCallsThatAQuiesceRefuses() throws Exception {
    start(60);
    share(1); // The oldest client leaves a whole socket at the first refusal.
    try (Connection receiving = factory(gateway.port()).createConnection();
        Connection sending = factory(gateway.port()).createConnection()) {
      receiving.start();
      Session session = JmsFixture.session(sending);
      MessageProducer producer = session.createProducer(session.createQueue("AWAITED"));
      MessageConsumer consumer = JmsFixture.session(receiving).createConsumer(session.createQueue("AWAITED"));
      producer.send(session.createTextMessage("before"));

      MQQueueManager delayer = gateway.connect(); // Its unit of work keeps the gateway quiescing.
      MQPutMessageOptions underSyncpoint = new MQPutMessageOptions();
      underSyncpoint.options = MQPMO_SYNCPOINT;
      delayer.put("LISTENED", new MQMessage(), underSyncpoint);
      gateway.beginToStop();
      FutureTask<String> received = ReconnectingApplication.inBackground(
          () -> consumer.receiveNoWait().getBody(String.class));
      FutureTask<JMSException> refusal = ReconnectingApplication.inBackground(
          () -> assertThrows(JMSException.class, () -> producer.send(session.createTextMessage("during"))));
      gateway.awaitLog("MQGET failed: MQRC_Q_MGR_QUIESCING");
      gateway.awaitLog("MQPUT failed: MQRC_Q_MGR_QUIESCING");
      delayer.disconnect();
      gateway.awaitStop();
      gateway.start();

      assertEquals("before", received.get());
      assertEquals(MQRC_CALL_INTERRUPTED, reasonOf(refusal.get()));
      producer.send(session.createTextMessage("after"));
      assertEquals("after", receive(consumer));
    }
  }
}
