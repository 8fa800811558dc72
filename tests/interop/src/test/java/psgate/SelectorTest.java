package psgate;

import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueueManager;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.jms.Connection;
import javax.jms.DeliveryMode;
import javax.jms.InvalidSelectorException;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.QueueBrowser;
import javax.jms.Session;
import javax.jms.Topic;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.filter.MessageEvaluationContext;
import org.apache.activemq.selector.SelectorParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever IBM's JMS client can write, a selector can test. */
class SelectorTest extends JmsFixture {
  @Test
  void randomSelectorsTakeWhatActiveMqsEngineTakes() throws Exception {
    assumeFalse(Gateway.OLDEST_CLIENT, "it cannot read the properties outside the BMP that it writes");
    RandomSelectors random = new RandomSelectors(Long.getLong("seed", 1));
    Session session = session();
    MessageProducer producer = session.createProducer(session.createQueue("WORK"));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    List<Map<String, Object>> sent = Stream.generate(random::properties).limit(12).toList();
    for (int index = 0; index < sent.size(); ++index) {
      Message message = session.createMessage();
      message.setIntProperty("index", index);
      for (Map.Entry<String, Object> property : sent.get(index).entrySet()) {
        message.setObjectProperty(property.getKey(), property.getValue());
      }
      producer.send(message);
    }
    int selectors = Integer.getInteger("selectors", 300);
    int taken = 0;
    for (int count = 0; count < selectors; ++count) {
      RandomSelectors.Selector selector = random.selector(count % 4);
      List<Integer> wanted = new ArrayList<>();
      for (int index = 0; index < sent.size(); ++index) {
        if (judge(selector, sent.get(index))) {
          wanted.add(index);
        }
      }
      List<Integer> got = new ArrayList<>();
      for (Message message : browse(session, selector.text())) {
        got.add(message.getIntProperty("index"));
      }
      assertEquals(wanted, got, selector.text() + " over " + sent);
      taken += got.size();
    }
    assertTrue(taken > selectors && taken < selectors * (sent.size() - 1), "the selectors tell messages apart");
  }

  private static boolean judge(RandomSelectors.Selector selector, Map<String, Object> properties) throws Exception {
    ActiveMQMessage message = new ActiveMQMessage();
    for (Map.Entry<String, Object> property : properties.entrySet()) {
      // Java's numeric promotion, which the engine does in the other direction for a float and a long.
      Object value = property.getValue() instanceof Float narrow ? (Object) narrow.doubleValue() : property.getValue();
      message.setObjectProperty(RandomSelectors.judgesName(property.getKey()), value);
    }
    MessageEvaluationContext context = new MessageEvaluationContext();
    context.setMessageReference(message);
    return SelectorParser.parse(selector.forJudge().apply(properties)).matches(context);
  }

  @Test
  void everythingThatAReceivedMessageShowsCanBeSelectedOn() throws Exception {
    Session session = session();
    MessageProducer producer = session.createProducer(session.createQueue("WORK"));
    producer.send(session.createBytesMessage());
    Message full = session.createTextMessage("text");
    full.setJMSType("mcd://domain/set/type?format=form");
    full.setJMSCorrelationID("order 7");
    Map<String, Object> properties = Map.of("JMSXGroupID", "group", "JMSXGroupSeq", 3,
        "JMS_IBM_Last_Msg_In_Group", true,
        "JMS_IBM_ArmCorrelator", "arm", "JMS_IBM_Character_Set", 819, "JMS_IBM_Feedback", MQFB_APPL_FIRST,
        "JMS_IBM_ConnectionID", "00112233445566778899AABBCCDDEEFF0011223344556677", "x\u0001y", "a\0b<\r\n");
    for (Map.Entry<String, Object> property : properties.entrySet()) {
      full.setObjectProperty(property.getKey(), property.getValue());
    }
    producer.send(full, DeliveryMode.NON_PERSISTENT, 6, 600_000);
    MQMessage plain = new MQMessage();
    plain.format = MQFMT_STRING;
    plain.characterSet = 37;
    plain.encoding = MQENC_S390;
    plain.correlationId = new byte[] {1, (byte) 0xAB};
    plain.replyToQueueName = "POISON";
    plain.messageFlags = MQMF_LAST_MSG_IN_GROUP;
    plain.report = MQRO_PAN | MQRO_NAN | MQRO_EXCEPTION_WITH_DATA | MQRO_EXPIRATION | MQRO_PASS_MSG_ID
        | MQRO_PASS_CORREL_ID | MQRO_DISCARD_MSG | MQRO_COA_WITH_FULL_DATA | MQRO_COD;
    MQQueueManager connection = gateway.connect();
    connection.put("WORK", plain);
    connection.disconnect();

    List<Message> all = browse(session, null);
    assertEquals(3, all.size());
    for (Message message : all) {
      for (Map.Entry<String, Object> shown : shownBy(message).entrySet()) {
        String literal = shown.getValue() instanceof String text ? "'" + text + "'" : String.valueOf(shown.getValue());
        String selector = shown.getKey() + (shown.getValue() == null ? " IS NULL" : " = " + literal);
        assertTrue(idsOf(browse(session, selector)).contains(message.getJMSMessageID()), selector);
        if (!selector.startsWith("JMS_IBM_MsgToken")) { // The client takes that one only by itself.
          assertFalse(idsOf(browse(session, "NOT (" + selector + ")")).contains(message.getJMSMessageID()), selector);
        }
      }
    }
    assertEquals(2, browse(session, "JMS_IBM_Format = 'MQSTR' AND JMS_IBM_Format LIKE 'MQSTR%'").size());
  }

  private static Map<String, Object> shownBy(Message message) throws JMSException {
    Map<String, Object> shown = new HashMap<>();
    for (Object name : Collections.list((Enumeration<?>) message.getPropertyNames())) {
      shown.put((String) name, message.getObjectProperty((String) name));
    }
    shown.put("JMSCorrelationID", message.getJMSCorrelationID());
    shown.put("JMSDeliveryMode",
        message.getJMSDeliveryMode() == DeliveryMode.PERSISTENT ? "PERSISTENT" : "NON_PERSISTENT");
    shown.put("JMSDeliveryTime", message.getJMSDeliveryTime());
    shown.put("JMSDestination", message.getJMSDestination() == null ? null : message.getJMSDestination().toString());
    shown.put("JMSExpiration", message.getJMSExpiration());
    shown.put("JMSMessageID", message.getJMSMessageID());
    shown.put("JMSPriority", message.getJMSPriority());
    shown.put("JMSRedelivered", message.getJMSRedelivered());
    shown.put("JMSReplyTo", message.getJMSReplyTo() == null ? null : message.getJMSReplyTo().toString());
    shown.put("JMSTimestamp", message.getJMSTimestamp());
    shown.put("JMSType", message.getJMSType());
    return shown;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDurableSubscriptionKeepsItsTopicAndSelectorOfAnyCharacters(boolean migrationMode) throws Exception {
    Connection connection =
        connect(migrationMode ? inMigrationMode(factory(gateway.port())) : factory(gateway.port()), "id");
    Session session = session(connection);
    // These clients cannot read their own spelling of a character outside the BMP.
    String wanted = migrationMode || Gateway.OLDEST_CLIENT ? "旗" : "🚩";
    Topic topic = session.createTopic(migrationMode ? "flags" : "flags/" + wanted);
    String selector = "flag$ = '" + wanted + "'";
    session.createDurableSubscriber(topic, "watch", selector, false).close();
    for (String flag : List.of("none", wanted)) {
      Message message = session.createTextMessage(flag);
      message.setStringProperty("flag$", flag);
      session.createProducer(topic).send(message);
    }
    MessageConsumer resumed = session.createDurableSubscriber(topic, "watch", selector, false);
    assertEquals(wanted, receive(resumed));
    assertTrue(migrationMode || gateway.mqsc("DISPLAY SUB(*) TOPICSTR").contains("flags/" + wanted));
  }

  @ParameterizedTest
  @ValueSource(strings = {"TRUE = 0", "'1' <> 1", "(a = 1) = 'x'"})
  void literalsOfUnlikeTypesAreNotCompared(String selector) throws Exception {
    Session session = session();
    assertThrows(InvalidSelectorException.class, () -> session.createConsumer(session.createQueue("WORK"), selector));
  }

  private static List<String> idsOf(List<Message> messages) throws JMSException {
    List<String> ids = new ArrayList<>();
    for (Message message : messages) {
      ids.add(message.getJMSMessageID());
    }
    return ids;
  }

  private static List<Message> browse(Session session, String selector) throws JMSException {
    try (QueueBrowser browser = session.createBrowser(session.createQueue("WORK"), selector)) {
      return Collections.list((Enumeration<?>) browser.getEnumeration()).stream().map(Message.class::cast).toList();
    }
  }
}
