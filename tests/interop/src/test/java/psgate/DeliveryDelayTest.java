package psgate;

import static com.ibm.msg.client.wmq.WMQConstants.WMQ_CLIENT_NONJMS_MQ;
import static org.junit.jupiter.api.Assertions.*;
import static psgate.JmsFixture.WAIT;

import com.ibm.mq.MQMessage;
import com.ibm.mq.constants.MQConstants;
import com.ibm.mq.jms.MQConnectionFactory;
import com.ibm.mq.jms.MQQueue;
import com.ibm.mq.jms.MQXAConnectionFactory;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import javax.jms.DeliveryMode;
import javax.jms.Destination;
import javax.jms.JMSConsumer;
import javax.jms.JMSContext;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageProducer;
import javax.jms.XAConnection;
import javax.jms.XASession;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeliveryDelayTest {
  private static final String WAITING = "SYSTEM.DDELAY.LOCAL.QUEUE";
  private static final String QUEUES = "DEFINE QLOCAL(WORK)";

  @TempDir Path folder;

  private static JMSContext connect(int port) throws JMSException {
    return JmsFixture.addressed(new MQConnectionFactory(), port).createContext();
  }

  private static String callApi(Gateway gateway, String method, String path) throws Exception {
    URI uri = URI.create(between(gateway.log(), "console is at ", "\n") + "api/v1/" + path);
    HttpRequest request = HttpRequest.newBuilder(uri).version(HttpClient.Version.HTTP_1_1)
        .header("Content-Type", "application/json").method(method, HttpRequest.BodyPublishers.noBody()).build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body();
  }

  private static String between(String text, String start, String end) {
    assertTrue(text.contains(start), text);
    int from = text.indexOf(start) + start.length();
    return text.substring(from, text.indexOf(end, from));
  }

  @Test
  void holdsBackAMessageToAQueueOrATopic() throws Exception {
    try (Watched watched = new Watched(folder, QUEUES, true); JMSContext context = connect(watched.port())) {
      for (Destination to : new Destination[] {context.createQueue("WORK"), context.createTopic("News")}) {
        JMSConsumer consumer = context.createConsumer(to);
        Message sent = context.createTextMessage("later");
        context.createProducer().setDeliveryDelay(400).setJMSCorrelationID("mine").send(to, sent);
        Message got = consumer.receive(WAIT);
        assertTrue(System.currentTimeMillis() >= sent.getJMSDeliveryTime());
        assertEquals(sent.getJMSDeliveryTime(), got.getJMSDeliveryTime());
        assertEquals("later mine", got.getBody(String.class) + " " + got.getJMSCorrelationID());
      }
    }
  }

  @Test
  void answersADelayedSendThatMayBeAsynchronous() throws Exception {
    try (Gateway gateway = new Gateway(folder, QUEUES); JMSContext context = connect(gateway.port())) {
      Destination to = context.createQueue("queue:///WORK?putAsyncAllowed=1");
      context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT).setDeliveryDelay(50).send(to, "later");
      assertEquals("later", context.createConsumer(to).receiveBody(String.class, WAIT));
    }
  }

  @Test
  void showsAnOperatorWhenAMessageWithNoHeaderIsDue() throws Exception {
    Duration delay = Duration.ofDays(100); // More milliseconds than 32 bits hold.
    try (Gateway gateway = new Gateway(folder, QUEUES); JMSContext context = connect(gateway.port());
        Application operator = new Application(gateway.connect(), WAITING)) {
      MQQueue plain = new MQQueue("WORK");
      plain.setTargetClient(WMQ_CLIENT_NONJMS_MQ);
      Instant earliest = Instant.ofEpochMilli(System.currentTimeMillis()).plus(delay);
      context.createProducer().setDeliveryDelay(delay.toMillis()).send(plain, "much later");
      MQMessage waiting = operator.get(new MQMessage(), MQConstants.MQGMO_BROWSE_FIRST);
      Instant due = Instant.parse(new String(waiting.correlationId));
      assertFalse(due.isBefore(earliest) || due.isAfter(Instant.now().plus(delay)), due.toString());
      assertEquals(0, gateway.depth("WORK"));
    }
  }

  @Test
  void publishesADeadLetterOnItsTopicWhenItIsRetriedAfterAKill() throws Exception {
    String dead = "SYSTEM.DEAD.LETTER.QUEUE";
    String unreadable = "<!DOCTYPE a><a/>";
    try (Gateway gateway = new Gateway(folder, QUEUES, "--http", Gateway.HOST + ":0")) {
      gateway.mqsc("DEFINE SUB(PICKY) TOPICSTR('News') DEST(WORK) SELECTOR('Body.price > 5')");
      try (JMSContext context = connect(gateway.port())) {
        context.createProducer().setDeliveryDelay(50).send(context.createTopic("News"), unreadable);
      }
      Gateway.await("it is dead-lettered", () -> gateway.depth(dead) == 1);
      gateway.mqsc("DEFINE QLOCAL(SYNCED)"); // Answered only once all before it is stored.
      gateway.kill();
      gateway.start();
      String listing = callApi(gateway, "GET", "messages?queue=" + dead);
      assertTrue(listing.contains("published at once"), listing);
      String retry = "retry?queue=" + dead + "&id=" + between(listing, "\"id\":\"", "\"");
      String refusal = callApi(gateway, "POST", retry);
      assertTrue(refusal.contains("\"reason\":" + MQConstants.MQRC_CONTENT_ERROR), refusal);
      assertEquals(1, gateway.depth(dead));

      gateway.mqsc("DELETE SUB(PICKY)");
      try (JMSContext context = connect(gateway.port())) {
        JMSConsumer consumer = context.createConsumer(context.createTopic("News"));
        String answer = callApi(gateway, "POST", retry);
        assertEquals(unreadable, consumer.receiveBody(String.class, WAIT), answer);
      }
      assertEquals(0, gateway.depth(dead));
    }
  }

  @Test
  void keepsAMessageOfAnXaTransactionThroughAKill() throws Exception {
    try (Gateway gateway = new Gateway(folder, QUEUES)) {
      gateway.mqsc("ALTER QLOCAL(" + WAITING + ") GET(DISABLED)");
      try (XAConnection connection = JmsFixture.addressed(new MQXAConnectionFactory(), gateway.port())
          .createXAConnection()) {
        XASession session = connection.createXASession();
        MessageProducer producer = session.createProducer(session.createQueue("WORK"));
        producer.setDeliveryDelay(100);
        XAResource resource = session.getXAResource();
        for (String outcome : new String[] {"undone", "done"}) {
          Xid xid = new NamedXid(outcome);
          resource.start(xid, XAResource.TMNOFLAGS);
          producer.send(session.createTextMessage(outcome));
          resource.end(xid, XAResource.TMSUCCESS);
          resource.prepare(xid);
        }
        resource.rollback(new NamedXid("undone"));
        resource.commit(new NamedXid("done"), false);
      }
      gateway.kill();
      gateway.start();
      assertEquals(1, gateway.depth(WAITING));
      gateway.mqsc("ALTER QLOCAL(" + WAITING + ") GET(ENABLED)");
      try (JMSContext context = connect(gateway.port())) {
        assertEquals("done", context.createConsumer(context.createQueue("WORK")).receiveBody(String.class, WAIT));
      }
    }
  }
}
