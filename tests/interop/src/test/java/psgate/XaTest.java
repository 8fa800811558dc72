package psgate;

import static com.ibm.mq.constants.CMQC.MQRC_SYNCPOINT_NOT_AVAILABLE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static javax.transaction.xa.XAException.*;
import static javax.transaction.xa.XAResource.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQException;
import com.ibm.mq.jms.MQConnectionFactory;
import com.ibm.mq.jms.MQXAConnectionFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.jms.Connection;
import javax.jms.Destination;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.Queue;
import javax.jms.Session;
import javax.jms.TextMessage;
import javax.jms.Topic;
import javax.jms.XAConnection;
import javax.jms.XASession;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The XAResource of IBM's JMS client, with the test as its coordinator. */
@ParameterizedClass
@ValueSource(strings = {"normal", "migration"})
class XaTest extends JmsFixture {
  private static final Xid XID = new NamedXid("one");
  private static final Xid OTHER = new NamedXid("other");

  private enum Ending {
    COMMIT_IN_TWO_PHASES, COMMIT_IN_ONE_PHASE, ROLL_BACK_PREPARED, ROLL_BACK_UNPREPARED;

    boolean commits() {
      return this == COMMIT_IN_TWO_PHASES || this == COMMIT_IN_ONE_PHASE;
    }

    boolean prepares() {
      return this == COMMIT_IN_TWO_PHASES || this == ROLL_BACK_PREPARED;
    }
  }

  private interface Work {
    void run() throws Exception;
  }

  @Parameter String mode;
  private final List<XAConnection> xaConnections = new ArrayList<>();
  private XASession session;
  private XAResource resource;
  private Queue queue;

  @Override
  MQXAConnectionFactory factory(int port) throws JMSException {
    MQXAConnectionFactory factory = addressed(new MQXAConnectionFactory(), port);
    inThisMode(factory);
    return factory;
  }

  private MQConnectionFactory inThisMode(MQConnectionFactory factory) throws JMSException {
    return mode.equals("migration") ? inMigrationMode(factory) : factory;
  }

  private Session plainSession(String clientId) throws JMSException {
    return session(connect(inThisMode(super.factory(gateway.port())), clientId));
  }

  private XASession xaSession() throws JMSException {
    XAConnection connection = factory(gateway.port()).createXAConnection();
    xaConnections.add(connection);
    connection.setClientID("xa" + xaConnections.size());
    connection.start();
    return connection.createXASession();
  }

  @BeforeEach
  void open() throws JMSException {
    session = xaSession();
    resource = session.getXAResource();
    queue = session.createQueue("WORK");
  }

  @AfterEach
  void leavesNoBranch() throws Exception {
    String left = transactions();
    for (XAConnection connection : xaConnections) {
      connection.close();
    }
    assertFalse(left.contains("STATE("), left);
  }

  private void killAndReconnect() throws Exception {
    gateway.kill();
    for (XAConnection connection : xaConnections) {
      try {
        connection.close();
      } catch (JMSException broken) {
        // It has still freed its threads.
      }
    }
    xaConnections.clear();
    gateway.start();
    open();
  }

  private String transactions(String... options) throws Exception {
    List<String> command = new ArrayList<>(List.of("transactions", "--connect", Gateway.HOST + ":" + gateway.port()));
    command.addAll(List.of(options));
    return Gateway.run("", command);
  }

  private static void send(Session from, Destination destination, String text) throws JMSException {
    from.createProducer(destination).send(from.createTextMessage(text));
  }

  private void inBranch(Xid xid, Work work) throws Exception {
    resource.start(xid, TMNOFLAGS);
    work.run();
    resource.end(xid, TMSUCCESS);
  }

  /** Runs the check at the last moment before the outcome. */
  private void finish(Ending ending, Work check) throws Exception {
    if (ending.prepares()) {
      assertEquals(XAResource.XA_OK, resource.prepare(XID));
    }
    check.run();
    if (ending.commits()) {
      resource.commit(XID, !ending.prepares());
    } else {
      resource.rollback(XID);
    }
  }

  /** All that comes before a marker sent now: so absence is shown without waiting. */
  private static List<String> drain(Session from, Destination destination, MessageConsumer consumer)
      throws JMSException {
    send(from, destination, "marker");
    List<String> texts = new ArrayList<>();
    for (String text; !(text = receive(consumer)).equals("marker");) {
      texts.add(text);
    }
    return texts;
  }

  private List<String> drainQueue() throws JMSException {
    try (Connection connection = super.factory(gateway.port()).createConnection()) {
      connection.start();
      Session plain = session(connection);
      return drain(plain, queue, plain.createConsumer(queue));
    }
  }

  private List<NamedXid> recover() throws XAException {
    return Arrays.stream(resource.recover(TMSTARTRSCAN | TMENDRSCAN)).map(NamedXid::of).toList();
  }

  static void assertCode(int code, Executable call) {
    assertEquals(code, assertThrows(XAException.class, call).errorCode);
  }

  @Test
  void sendsAndPublishesOnlyAtCommit() throws Exception {
    Session plain = plainSession("plain");
    Topic topic = plain.createTopic("News");
    Topic kept = plain.createTopic("Orders");
    List<Destination> destinations = List.of(queue, topic, kept);
    List<MessageConsumer> consumers =
        List.of(plain.createConsumer(queue), plain.createConsumer(topic), plain.createDurableSubscriber(kept, "kept"));
    for (Ending ending : Ending.values()) {
      inBranch(XID, () -> {
        for (Destination destination : destinations) {
          send(session, destination, "sent");
        }
      });
      finish(ending, () -> {
        for (int i = 0; i < consumers.size(); i++) {
          assertEquals(List.of(), drain(plain, destinations.get(i), consumers.get(i)), ending + " " + i);
        }
      });
      for (int i = 0; i < consumers.size(); i++) {
        assertEquals(ending.commits() ? List.of("sent") : List.of(),
            drain(plain, destinations.get(i), consumers.get(i)), ending + " " + i);
      }
    }
  }

  private void receivesAgainOnlyAfterRollback(Destination destination, MessageConsumer consumer) throws Exception {
    Session plain = plainSession(null);
    for (Ending ending : Ending.values()) {
      send(plain, destination, ending.name());
      inBranch(XID, () -> assertEquals(ending.name(), receive(consumer)));
      finish(ending, () -> inBranch(OTHER, () -> assertNull(consumer.receiveNoWait(), ending.name())));
      resource.rollback(OTHER);
      inBranch(XID, () -> {
        if (!ending.commits()) {
          Message again = consumer.receive(WAIT);
          assertEquals(ending.name(), ((TextMessage) again).getText());
          assertEquals(2, again.getIntProperty("JMSXDeliveryCount"), ending.name());
        }
        assertEquals(List.of(), drain(plain, destination, consumer), ending.name());
      });
      resource.commit(XID, true);
    }
  }

  @Test
  void receivesFromAQueue() throws Exception {
    receivesAgainOnlyAfterRollback(queue, session.createConsumer(queue));
  }

  @Test
  void receivesAsASubscriber() throws Exception {
    Topic topic = session.createTopic("News");
    receivesAgainOnlyAfterRollback(topic, session.createConsumer(topic));
  }

  @Test
  void receivesAsADurableSubscriber() throws Exception {
    Topic topic = session.createTopic("Orders");
    MessageConsumer consumer = session.createDurableSubscriber(topic, "kept");
    receivesAgainOnlyAfterRollback(topic, consumer);
    consumer.close();
    session.unsubscribe("kept");
  }

  // As a bean does, whose container has begun the transaction before it runs.
  @Test
  void subscribesWithinABranch() throws Exception {
    Session plain = plainSession(null);
    Topic topic = session.createTopic("News");
    inBranch(XID, () -> {
      try (MessageConsumer passing = session.createConsumer(topic);
          MessageConsumer durable = session.createDurableSubscriber(topic, "kept")) {
        send(plain, topic, "published");
        assertEquals(List.of("published", "published"), List.of(receive(passing), receive(durable)));
      }
    });
    resource.rollback(XID);
    inBranch(XID, () -> assertEquals("published", receive(session.createDurableSubscriber(topic, "kept"))));
    resource.commit(XID, true);
  }

  @Test
  void suspendsOneBranchToWorkInAnother() throws Exception {
    resource.start(XID, TMNOFLAGS);
    send(session, queue, "before");
    resource.end(XID, TMSUSPEND);
    inBranch(OTHER, () -> send(session, queue, "between"));
    assertCode(XAER_PROTO, () -> resource.prepare(XID));
    resource.start(XID, TMRESUME);
    send(session, queue, "after");
    resource.end(XID, TMSUCCESS);
    resource.rollback(OTHER);
    resource.commit(XID, true);
    assertEquals(List.of("before", "after"), drainQueue());
  }

  @Test
  void joinsAndFinishesOnOtherConnections() throws Exception {
    inBranch(XID, () -> send(session, queue, "started"));
    XASession joiner = xaSession();
    assertCode(XAER_DUPID, () -> joiner.getXAResource().start(XID, TMNOFLAGS));
    joiner.getXAResource().start(XID, TMJOIN);
    send(joiner, queue, "joined");
    joiner.getXAResource().end(XID, TMSUCCESS);
    assertEquals(XAResource.XA_OK, xaSession().getXAResource().prepare(XID));
    assertEquals(List.of(), drainQueue());
    xaSession().getXAResource().commit(XID, false);
    assertEquals(List.of("started", "joined"), drainQueue());
    assertCode(XAER_NOTA, () -> resource.commit(XID, false));
  }

  @Test
  void finishesABranchWhoseConnectionWasClosed() throws Exception {
    inBranch(XID, () -> send(session, queue, "sent"));
    xaConnections.remove(0).close();
    resource = xaSession().getXAResource();
    finish(Ending.COMMIT_IN_TWO_PHASES, () -> assertEquals(List.of(), drainQueue()));
    assertEquals(List.of("sent"), drainQueue());
  }

  @Test
  void commitsNeitherAFailedBranchNorAnEmptyOne() throws Exception {
    for (Executable completion : List.<Executable>of(() -> resource.prepare(XID), () -> resource.commit(XID, true))) {
      resource.start(XID, TMNOFLAGS);
      send(session, queue, "failed");
      resource.end(XID, TMFAIL);
      assertCode(XA_RBROLLBACK, completion);
    }
    inBranch(XID, () -> assertNull(session.createConsumer(queue).receiveNoWait()));
    assertEquals(XAResource.XA_RDONLY, resource.prepare(XID));
  }

  @Test
  void refusesASendOutsideABranch() throws Exception {
    JMSException refusal = assertThrows(JMSException.class, () -> send(session, queue, "loose"));
    assertEquals(MQRC_SYNCPOINT_NOT_AVAILABLE, assertInstanceOf(MQException.class, refusal.getCause()).reasonCode);
    assertEquals(0, gateway.depth("WORK"));
  }

  // The client asks for 15 at a time: 30 fill two replies exactly, and 29 do not.
  @Test
  void recoversPreparedBranchesAfterAKill() throws Exception {
    try (Connection connection = super.factory(gateway.port()).createConnection()) {
      Session plain = session(connection);
      for (int i = 0; i < 30; i++) {
        send(plain, queue, "old " + i);
      }
    }
    MessageConsumer consumer = session.createConsumer(queue);
    List<NamedXid> prepared = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      // Every padding, up to the longest XID.
      NamedXid xid = new NamedXid(i, "g".repeat(64 - i), "b".repeat(64 - 2 * i));
      inBranch(xid, () -> send(session, queue, receive(consumer).replace("old", "new")));
      resource.prepare(xid);
      prepared.add(xid);
    }
    inBranch(XID, () -> send(session, queue, "unprepared"));

    killAndReconnect();
    assertEquals(List.of(), drainQueue());
    assertCode(XAER_NOTA, () -> resource.prepare(XID));
    List<String> settled = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      assertEquals(prepared.subList(i, 30), recover());
      if (i % 2 == 0) {
        resource.commit(prepared.get(i), false);
      } else {
        resource.rollback(prepared.get(i));
      }
      settled.add((i % 2 == 0 ? "new " : "old ") + i);
    }
    assertEquals(settled.stream().sorted().toList(), drainQueue().stream().sorted().toList());
    assertEquals(List.of(), recover());
  }

  // XAER_RMERR would tell a coordinator that the branch was rolled back; XAER_RMFAIL has it try again.
  @Test
  void leavesACommitThatMeetsADeadGatewayToRecovery() throws Exception {
    inBranch(XID, () -> send(session, queue, "sent"));
    resource.prepare(XID);
    gateway.kill();
    int code = assertThrows(XAException.class, () -> resource.commit(XID, false)).errorCode;
    killAndReconnect();
    resource.commit(XID, false);
    assertEquals(List.of("sent"), drainQueue());
    assertEquals(XAER_RMFAIL, code);
  }

  @Test
  void reportsAnOperatorsDecisionUntilItIsForgotten() throws Exception {
    for (boolean commits : new boolean[] {true, false}) {
      inBranch(XID, () -> send(session, queue, "decided"));
      resource.prepare(XID);
      Matcher listed = Pattern.compile("TRANS\\((\\w+)\\)").matcher(transactions());
      assertTrue(listed.find());
      transactions(commits ? "--commit" : "--backout", listed.group(1));

      killAndReconnect();
      assertEquals(commits ? List.of("decided") : List.of(), drainQueue());
      assertCode(commits ? XA_HEURCOM : XA_HEURRB, () -> resource.commit(XID, false));
      assertCode(commits ? XA_HEURCOM : XA_HEURRB, () -> resource.rollback(XID));
      assertEquals(List.of(XID), recover());
      resource.forget(XID);
      assertEquals(List.of(), recover());
    }
  }

  // IBM's client refuses xa_start while a listener runs, and so this one lives within the branch.
  @Test
  void deliversToAListenerWithinTheBranch() throws Exception {
    XAConnection connection = xaConnections.get(0);
    send(plainSession(null), queue, "heard");
    for (Ending ending : List.of(Ending.ROLL_BACK_PREPARED, Ending.COMMIT_IN_TWO_PHASES)) {
      BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
      inBranch(XID, () -> {
        try (MessageConsumer consumer = session.createConsumer(queue)) {
          consumer.setMessageListener(heard::add);
          connection.start();
          Message message = heard.poll(WAIT, MILLISECONDS);
          connection.stop(); // In migration mode the client hangs if it is stopped after its last listener has gone.
          assertEquals("heard", ((TextMessage) message).getText());
          assertEquals(ending.commits(), message.getJMSRedelivered());
        }
      });
      finish(ending, () -> assertEquals(List.of(), drainQueue()));
    }
    assertEquals(0, gateway.depth("WORK"));
  }
}
