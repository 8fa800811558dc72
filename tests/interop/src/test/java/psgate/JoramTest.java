package psgate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.ibm.mq.jms.MQConnectionFactory;
import com.ibm.mq.jms.MQQueueConnectionFactory;
import com.ibm.mq.jms.MQTopic;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.jms.Connection;
import javax.jms.Destination;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.Session;
import javax.jms.TemporaryQueue;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The JORAM suite of JMS 1.1 conformance tests, and the evidence that those which fail do so in IBM's client. */
@ParameterizedClass(name = "in migration mode: {0}")
@ValueSource(booleans = {false, true})
class JoramTest extends JmsFixture {
  private static final List<String> CLASSES = List.of("connection.ConnectionTest", "connection.TopicConnectionTest",
      "message.MessageBodyTest", "message.MessageDefaultTest", "message.MessageTypeTest",
      "message.headers.MessageHeaderTest", "message.properties.JMSXPropertyTest",
      "message.properties.MessagePropertyConversionTest", "message.properties.MessagePropertyTest",
      "queue.QueueBrowserTest", "queue.TemporaryQueueTest", "selector.SelectorSyntaxTest", "selector.SelectorTest",
      "session.QueueSessionTest", "session.SessionTest", "session.TopicSessionTest", "session.UnifiedSessionTest",
      "topic.TemporaryTopicTest");
  // With a part of each one's complaint. The other tests of this class account for them.
  private static final Map<String, String> CLIENT_FAULTS = Map.of(
      "testJMSReplyTo_2", "should be a TemporaryQueue",
      "testCreateDurableConnectionConsumerOnQueueConnection", "JMSCC1084");

  private final boolean migrationMode;

  JoramTest(boolean migrationMode) {
    this.migrationMode = migrationMode;
  }

  @BeforeAll
  static void runOnlyWithTheNewestClient() {
    assumeFalse(Gateway.OLDEST_CLIENT);
  }

  private Connection connectThrough(Relay relay, MQConnectionFactory factory) throws JMSException {
    return addressed(migrationMode ? inMigrationMode(factory) : factory, relay.port()).createConnection();
  }

  private static String passed(Relay relay, int firstChunk, boolean fromClient) {
    return relay.chunks.stream().skip(firstChunk).filter(chunk -> chunk.fromClient() == fromClient)
        .map(chunk -> new String(chunk.bytes(), ISO_8859_1)).collect(Collectors.joining());
  }

  private static List<String> jmsFolders(String bytes) {
    return Pattern.compile("<jms>.*?</jms>").matcher(bytes).results().map(MatchResult::group).toList();
  }

  @Test
  @Timeout(300)
  void theSuitePassesButForTheClientsFaults() throws Exception {
    JoramAdmin.PROVIDER.set(new JoramAdmin.Provider(gateway.port(), migrationMode));
    Map<String, String> failures = new TreeMap<>();
    int count = 0;
    for (String name : CLASSES) {
      TestSuite suite = new TestSuite(Class.forName("org.objectweb.jtests.jms.conform." + name));
      for (Object test : Collections.list(suite.tests())) {
        count++;
        try {
          ((TestCase) test).runBare();
        } catch (Throwable failure) {
          failures.merge(((TestCase) test).getName(), failure.toString(), String::concat);
        }
      }
    }
    assertEquals(196, count);
    assertEquals(CLIENT_FAULTS.keySet(), failures.keySet(), failures.toString());
    CLIENT_FAULTS.forEach((test, complaint) -> assertTrue(failures.get(test).contains(complaint), failures.get(test)));
  }

  @Test
  void theClientMakesAPlainQueueOfATemporaryOneThatArrivesAsItWasSent() throws Exception {
    try (Relay relay = new Relay(gateway); Connection connection = connectThrough(relay, new MQConnectionFactory())) {
      connection.start();
      Session session = session(connection);
      MessageConsumer consumer = session.createConsumer(session.createQueue("WORK"));
      TemporaryQueue temporary = session.createTemporaryQueue();
      Message request = session.createMessage();
      request.setJMSReplyTo(temporary);
      session.createProducer(session.createQueue("WORK")).send(request);
      List<String> sent = jmsFolders(passed(relay, 0, true));
      int afterSending = relay.chunks.size();

      Destination replyTo = consumer.receive(WAIT).getJMSReplyTo();
      assertFalse(replyTo instanceof TemporaryQueue);
      assertEquals(temporary.toString(), replyTo.toString());
      String name = temporary.getQueueName().replaceAll(".*/", "");
      assertTrue(sent.get(0).contains(name));
      assertEquals(sent, jmsFolders(passed(relay, afterSending, false)));
      assertFalse(passed(relay, afterSending, true).contains(name), "the client asked about the queue");
    }
  }

  @Test
  void theClientRefusesAMissingSessionPoolWithoutACall() throws Exception {
    try (Relay relay = new Relay(gateway);
        Connection connection = connectThrough(relay, new MQQueueConnectionFactory())) {
      int before = relay.chunks.size();
      JMSException refusal = assertThrows(JMSException.class,
          () -> connection.createDurableConnectionConsumer(new MQTopic("topic"), "name", "", null, 1));
      assertEquals("JMSCC1084", refusal.getErrorCode());
      assertEquals("", passed(relay, before, true));
    }
  }
}
