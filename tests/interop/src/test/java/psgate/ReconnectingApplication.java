package psgate;

import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.*;
import static psgate.JmsFixture.WAIT;
import static psgate.JmsFixture.receive;
import static psgate.XaTest.assertCode;

import com.ibm.mq.MQException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.jms.DeliveryMode;
import javax.jms.Destination;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.Session;
import javax.jms.TemporaryQueue;
import javax.jms.Topic;
import javax.jms.TransactionRolledBackException;
import javax.jms.XAConnection;
import javax.jms.XAConnectionFactory;
import javax.jms.XASession;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.function.Executable;

/**
 * A JMS application that is in the middle of everything at once. Each part sets itself up, and gives the check that
 * must hold once the client has reconnected.
 */
final class ReconnectingApplication implements AutoCloseable {
  static final String QUEUES = """
      DEFINE QLOCAL(EXCLUSIVE) REPLACE NOSHARE
      DEFINE QLOCAL(LISTENED) REPLACE
      DEFINE QLOCAL(AWAITED) REPLACE
      """ + String.join("", List.of("LOCAL", "ACTIVE", "IDLE", "PREPARED").stream()
      .map(name -> "DEFINE QLOCAL(%1$s.IN) REPLACE\nDEFINE QLOCAL(%1$s.OUT) REPLACE\n".formatted(name)).toList());

  private interface Recovery {
    void run(XAResource fresh) throws XAException;
  }

  /** Moves messages from NAME.IN to NAME.OUT. */
  private final class Mover {
    private final String name;
    private final MessageConsumer consumer;
    private final MessageProducer producer;

    Mover(Session own, String name) throws JMSException {
      this.name = name;
      consumer = own.createConsumer(queue(name + ".IN"));
      producer = own.createProducer(queue(name + ".OUT"));
    }

    void move() throws JMSException {
      producer.send(session.createTextMessage(receive(consumer)));
    }

    // A gateway that has not restarted knows that this is an XA session, and refuses at once.
    void sendOutsideAnyBranch() {
      try {
        producer.send(session.createTextMessage("stray"));
      } catch (JMSException refusal) {
        assertEquals(MQRC_SYNCPOINT_NOT_AVAILABLE, reasonOf(refusal));
      }
    }

    void expect(List<String> in, List<String> out) throws JMSException {
      assertEquals(List.of(in, out), List.of(drain(name + ".IN"), drain(name + ".OUT")), name);
    }
  }

  private final XAConnection connection;
  private final Session session;
  private final MessageProducer sender;
  private final List<Executable> checks = new ArrayList<>();
  private final List<JMSException> reported = new CopyOnWriteArrayList<>();

  ReconnectingApplication(XAConnectionFactory factory) throws Exception {
    connection = factory.createXAConnection();
    connection.setClientID("reconnecting");
    connection.setExceptionListener(reported::add);
    connection.start();
    session = JmsFixture.session(connection);
    sender = session.createProducer(null);
    Topic news = session.createTopic("news");
    checks.addAll(List.of(consumer(queue("EXCLUSIVE")), consumer(news), consumer(session.createTemporaryTopic()),
        temporaryQueue(), durableSubscriber(), listener(queue("LISTENED")), listener(session.createTopic("heard")),
        waitingReceive(), localTransaction(), activeBranch(), idleBranch(), preparedBranch()));
  }

  void carryOn() {
    assertAll(checks);
    assertEquals(List.of(), reported);
  }

  static int reasonOf(JMSException failure) {
    return assertInstanceOf(MQException.class, failure.getCause(), failure.toString()).getReason();
  }

  /** Returns once the call waits, or has ended. */
  static <T> FutureTask<T> inBackground(Callable<T> call) throws Exception {
    FutureTask<T> task = new FutureTask<>(call);
    Thread thread = new Thread(task);
    thread.start();
    Gateway.await("the call waits", () -> task.isDone() || thread.getState().name().endsWith("WAITING"));
    return task;
  }

  static FutureTask<String> startReceiving(MessageConsumer consumer) throws Exception {
    return inBackground(() -> consumer.receive().getBody(String.class));
  }

  private Destination queue(String name) throws JMSException {
    return session.createQueue(name);
  }

  private void send(Destination destination, String text) throws JMSException {
    sender.send(destination, session.createTextMessage(text));
  }

  private List<String> drain(String name) throws JMSException {
    List<String> texts = new ArrayList<>();
    try (MessageConsumer consumer = session.createConsumer(queue(name))) {
      for (Message message; (message = consumer.receiveNoWait()) != null;) {
        texts.add(message.getBody(String.class));
      }
    }
    return texts;
  }

  private Executable consumer(Destination destination) throws JMSException {
    MessageConsumer consumer = JmsFixture.session(connection).createConsumer(destination);
    return () -> {
      send(destination, "after");
      assertEquals("after", receive(consumer));
      assertNull(consumer.receiveNoWait());
    };
  }

  private Executable temporaryQueue() throws JMSException {
    TemporaryQueue replies = session.createTemporaryQueue();
    MessageConsumer consumer = JmsFixture.session(connection).createConsumer(replies);
    MessageProducer producer = session.createProducer(replies);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    return () -> {
      producer.send(session.createTextMessage("after"));
      assertEquals("after", receive(consumer));
    };
  }

  private Executable durableSubscriber() throws JMSException {
    Topic topic = session.createTopic("kept");
    MessageConsumer subscriber = JmsFixture.session(connection).createDurableSubscriber(topic, "kept");
    send(topic, "before");
    return () -> {
      send(topic, "after");
      assertEquals(List.of("before", "after"), List.of(receive(subscriber), receive(subscriber)));
      assertNull(subscriber.receiveNoWait());
    };
  }

  private Executable listener(Destination destination) throws JMSException {
    BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
    JmsFixture.session(connection).createConsumer(destination).setMessageListener(heard::add);
    return () -> {
      for (String text : List.of("after", "later")) {
        send(destination, text);
        assertEquals(text, assertInstanceOf(Message.class, heard.poll(WAIT, TimeUnit.MILLISECONDS))
            .getBody(String.class));
      }
    };
  }

  private Executable waitingReceive() throws Exception {
    FutureTask<String> receiving = startReceiving(JmsFixture.session(connection).createConsumer(queue("AWAITED")));
    return () -> {
      send(queue("AWAITED"), "after");
      assertEquals("after", receiving.get(WAIT, TimeUnit.MILLISECONDS));
    };
  }

  private Mover moverOfTwo(Session own, String name) throws JMSException {
    send(queue(name + ".IN"), "first");
    send(queue(name + ".IN"), "second");
    return new Mover(own, name);
  }

  private Executable localTransaction() throws JMSException {
    Session own = connection.createSession(true, Session.SESSION_TRANSACTED);
    Mover mover = moverOfTwo(own, "LOCAL");
    mover.move();
    return () -> {
      mover.move();
      assertEquals(MQRC_BACKED_OUT, reasonOf(assertThrows(TransactionRolledBackException.class, own::commit)));
      mover.move();
      own.commit();
      mover.expect(List.of("second"), List.of("first"));
    };
  }

  private static Xid startAndMove(XAResource resource, Mover mover, String name) throws Exception {
    Xid xid = new NamedXid(mover.name + name);
    resource.start(xid, XAResource.TMNOFLAGS);
    mover.move();
    return xid;
  }

  // Once it has reconnected, IBM's client fails each XA call of the old session by itself, so a coordinator needs a
  // new one.
  private void recoverAndMove(String name, Recovery recovery) throws Exception {
    try (XASession own = connection.createXASession()) {
      XAResource resource = own.getXAResource();
      recovery.run(resource);
      Xid xid = startAndMove(resource, new Mover(own, name), "next");
      resource.end(xid, XAResource.TMSUCCESS);
      assertEquals(XAResource.XA_OK, resource.prepare(xid));
      resource.commit(xid, false);
    }
  }

  private static void assertClosesWithComplaint(XASession broken) {
    assertEquals("JMSWMQ2012", assertThrows(JMSException.class, broken::close).getErrorCode());
  }

  private Executable activeBranch() throws Exception {
    XASession own = connection.createXASession();
    XAResource resource = own.getXAResource();
    Mover mover = moverOfTwo(own, "ACTIVE");
    Xid xid = startAndMove(resource, mover, "broken");
    return () -> {
      mover.sendOutsideAnyBranch();
      assertCode(XAException.XAER_RMFAIL, () -> resource.end(xid, XAResource.TMSUCCESS));
      own.close();
      recoverAndMove("ACTIVE", fresh -> assertCode(XAException.XAER_NOTA, () -> fresh.rollback(xid)));
      mover.expect(List.of("second"), List.of("first"));
    };
  }

  private Executable idleBranch() throws Exception {
    XASession own = connection.createXASession();
    XAResource resource = own.getXAResource();
    Mover mover = moverOfTwo(own, "IDLE");
    Xid xid = startAndMove(resource, mover, "broken");
    resource.end(xid, XAResource.TMSUCCESS);
    return () -> {
      assertCode(XAException.XAER_RMFAIL, () -> resource.prepare(xid));
      mover.sendOutsideAnyBranch();
      assertClosesWithComplaint(own); // With an MQDISC, which must not commit.
      recoverAndMove("IDLE", fresh -> assertCode(XAException.XAER_NOTA, () -> fresh.prepare(xid)));
      mover.expect(List.of("second"), List.of("first"));
    };
  }

  private Executable preparedBranch() throws Exception {
    XASession own = connection.createXASession();
    XAResource resource = own.getXAResource();
    Mover mover = moverOfTwo(own, "PREPARED");
    Xid xid = startAndMove(resource, mover, "broken");
    resource.end(xid, XAResource.TMSUCCESS);
    assertEquals(XAResource.XA_OK, resource.prepare(xid));
    return () -> {
      assertCode(XAException.XAER_RMFAIL, () -> resource.commit(xid, false));
      assertClosesWithComplaint(own);
      assertEquals(List.of(), drain("PREPARED.OUT"));
      recoverAndMove("PREPARED", fresh -> {
        Xid[] inDoubt = fresh.recover(XAResource.TMSTARTRSCAN);
        assertEquals(1, inDoubt.length);
        fresh.commit(inDoubt[0], false);
      });
      mover.expect(List.of(), List.of("first", "second"));
    };
  }

  @Override
  public void close() throws JMSException {
    connection.close();
  }
}
