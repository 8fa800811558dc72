package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.*;
import static psgate.Application.assertReason;
import static psgate.Application.text;
import static psgate.Application.textOf;

import com.ibm.mq.MQAsyncStatus;
import com.ibm.mq.MQDestination;
import com.ibm.mq.MQException;
import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.MQTopic;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.Session;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** V7's calls, through IBM's base classes. */
class TopicTest extends JmsFixture {
  private static final int MANAGED = MQSO_CREATE | MQSO_MANAGED;

  private MQQueueManager connection;

  @BeforeEach
  void open() throws Exception {
    connection = gateway.connect();
  }

  @AfterEach
  void disconnect() throws MQException {
    connection.disconnect();
  }

  private MQTopic subscribe(String topic, int options) throws MQException {
    return connection.accessTopic(topic, "", MQTOPIC_OPEN_AS_SUBSCRIPTION, options);
  }

  private void publish(String topic, MQMessage message, int options) throws MQException {
    MQPutMessageOptions pmo = new MQPutMessageOptions();
    pmo.options = options;
    MQTopic opened = connection.accessTopic(topic, "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT);
    opened.put(message, pmo);
    opened.close();
  }

  private static MQMessage get(MQDestination from, int options) throws MQException {
    MQMessage message = new MQMessage();
    MQGetMessageOptions gmo = new MQGetMessageOptions();
    gmo.options = options;
    gmo.waitInterval = (int) WAIT;
    from.get(message, gmo);
    return message;
  }

  private static String next(MQDestination from) throws Exception {
    return textOf(get(from, MQGMO_WAIT));
  }

  private static void assertEmpty(MQDestination destination) {
    assertReason(MQRC_NO_MSG_AVAILABLE, () -> get(destination, MQGMO_NO_WAIT));
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 0})
  void publishesToManagedAndProvidedQueues(int sharing) throws Exception {
    connection.disconnect();
    gateway.mqsc("DEFINE TOPIC(JUDO) TOPICSTR('/olympic/judo')\nALTER CHANNEL(" + Gateway.CHANNEL
        + ") CHLTYPE(SVRCONN) SHARECNV(" + sharing + ")");
    connection = gateway.connect();
    MQTopic managed = connection.accessTopic("#", "JUDO", MQTOPIC_OPEN_AS_SUBSCRIPTION, MANAGED);
    MQQueue queue = connection.accessQueue("WORK", MQOO_INPUT_SHARED);
    connection.accessTopic(queue, "/olympic/*/男子", "", MQSO_CREATE | MQSO_WILDCARD_CHAR);
    MQMessage message = text("Ippon!");
    message.setIntProperty("weight", 60);
    connection.accessTopic("男子", "JUDO", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT).put(message);
    connection.put(MQOT_TOPIC, "", "", "/olympic/judo/women", text("Waza-ari"));

    MQMessage got = get(managed, MQGMO_WAIT);
    assertEquals(60, got.getIntProperty("weight"));
    assertEquals("/olympic/judo/男子", got.getStringProperty("mqps.Top"));
    assertEquals(List.of("Ippon!", "Waza-ari", "Ippon!"), List.of(textOf(got), next(managed), next(queue)));
    assertEmpty(queue);
  }

  @Test
  void resumesADurableSubscriptionAfterACrashAndRemovesIt() throws Exception {
    int durable = MQSO_DURABLE | MQSO_MANAGED;
    MQTopic first = connection.accessTopic("Orders", "", MQSO_CREATE | durable, null, "orders");
    assertReason(MQRC_SUBSCRIPTION_IN_USE, () -> connection.accessTopic("", "", MQSO_RESUME | durable, null, "orders"));
    first.close();
    assertReason(MQRC_SUB_ALREADY_EXISTS, () -> connection.accessTopic("a", "", MQSO_CREATE | durable, null, "orders"));
    assertReason(MQRC_TOPIC_NOT_ALTERABLE, () -> connection.accessTopic("a", "", MQSO_ALTER | durable, null, "orders"));
    MQMessage message = text("while away");
    message.persistence = MQPER_PERSISTENT;
    publish("Orders", message, MQPMO_NONE);
    connection.disconnect();
    gateway.kill();
    gateway.start();

    connection = gateway.connect();
    MQTopic resumed = connection.accessTopic("", "", MQSO_RESUME | durable, null, "orders");
    assertEquals("while away", next(resumed));
    resumed.getSubscriptionReference().setCloseOptions(MQCO_REMOVE_SUB);
    resumed.close();
    assertReason(MQRC_NO_SUBSCRIPTION, () -> connection.accessTopic("", "", MQSO_RESUME | durable, null, "orders"));
  }

  @Test
  void sendsRetainedPublicationsAtOnceOrOnRequestOrNever() throws Exception {
    MQTopic asking = subscribe("Prices/+", MANAGED | MQSO_PUBLICATIONS_ON_REQUEST);
    assertReason(MQRC_NO_RETAINED_MSG, () -> asking.getSubscriptionReference().requestPublicationUpdate(MQSRO_NONE));
    publish("Prices/Apple", text("1.00"), MQPMO_RETAIN);
    publish("Prices/Apple", text("1.20"), MQPMO_RETAIN);
    publish("Prices/Pear", text("0.95"), MQPMO_RETAIN);
    assertEmpty(asking);
    assertEmpty(subscribe("Prices/+", MANAGED | MQSO_NEW_PUBLICATIONS_ONLY));
    assertEquals("1.20", next(subscribe("Prices/Apple", MANAGED)));
    assertEquals(2, asking.getSubscriptionReference().requestPublicationUpdate(MQSRO_NONE));
    assertEquals(List.of("1.20", "0.95"), List.of(next(asking), next(asking)));
  }

  @Test
  void honoursThePublishersOptions() throws Exception {
    MQTopic own = subscribe("Chat", MANAGED);
    assertReason(MQRC_NO_SUBS_MATCHED,
        () -> publish("Chat", text("unheard"), MQPMO_NOT_OWN_SUBS | MQPMO_WARN_IF_NO_SUBS_MATCHED));
    MQMessage message = text("heard");
    message.replyToQueueName = "WORK";
    publish("Chat", message, MQPMO_SUPPRESS_REPLYTO);
    MQMessage got = get(own, MQGMO_WAIT);
    assertEquals(List.of("heard", ""), List.of(textOf(got), got.replyToQueueName.trim()));
  }

  @Test
  void countsAsynchronousPutsForMqstat() throws Exception {
    gateway.mqsc("DEFINE QLOCAL(SMALL) MAXDEPTH(2)");
    MQQueue queue = connection.accessQueue("SMALL", MQOO_OUTPUT);
    for (int i = 0; i < 5; i++) {
      MQPutMessageOptions pmo = new MQPutMessageOptions();
      pmo.options = MQPMO_ASYNC_RESPONSE;
      queue.put(text("x"), pmo);
    }
    MQAsyncStatus status = connection.getAsyncStatus();
    assertEquals(List.of(2, 3, MQRC_Q_FULL, "SMALL"),
        List.of(status.putSuccessCount, status.putFailureCount, status.reasonCode, status.objectName.trim()));
    assertEquals(0, connection.getAsyncStatus().putFailureCount);
  }

  @ParameterizedTest
  @ValueSource(strings = {"RFH1", "RFH2", "PCF", "MQI", "JMS"})
  void onePublicationReachesAllFiveKindsOfSubscriber(String publisher) throws Exception {
    Map<Dialect, Application> old = new EnumMap<>(Dialect.class);
    for (Dialect dialect : Dialect.values()) {
      old.put(dialect, new Application(gateway));
      assertEquals(MQRC_NONE, old.get(dialect).command(dialect, "RegSub", "Sport", ""));
      ownForm(old.get(dialect), dialect);
    }
    MQTopic mqi = subscribe("Sport", MANAGED);
    Session session = session();
    MessageConsumer jms = session.createConsumer(session.createTopic("Sport"));

    switch (publisher) {
      case "MQI" -> publish("Sport", text("Ippon!"), MQPMO_NONE);
      case "JMS" -> session.createProducer(session.createTopic("Sport")).send(session.createTextMessage("Ippon!"));
      default -> {
        Dialect dialect = Dialect.valueOf(publisher);
        assertEquals(MQRC_NONE, old.get(dialect).command(dialect, "Publish", "Sport", "Ippon!"));
      }
    }

    for (Dialect dialect : Dialect.values()) {
      assertEquals(new Dialect.Publication(dialect, "Sport", "Ippon!"), Dialect.read(old.get(dialect).get()));
      old.get(dialect).close();
    }
    MQMessage got = get(mqi, MQGMO_WAIT);
    Message heard = jms.receive(WAIT);
    assertEquals("Sport", got.getStringProperty("mqps.Top"));
    if (publisher.equals("PCF")) {
      // The oldest client takes the RFH2 off any PCF message, and leaves its Format.
      assertEquals(Gateway.OLDEST_CLIENT ? MQFMT_RF_HEADER_2 : MQFMT_PCF, got.format);
      assertEquals("Ippon!", Dialect.body(got, MQFMT_PCF, got.encoding, got.characterSet));
      assertEquals(MQFMT_PCF, heard.getStringProperty("JMS_IBM_Format"));
      assertTrue(new String(heard.getBody(byte[].class)).contains("Ippon!"));
    } else {
      assertEquals(List.of("Ippon!", "Ippon!"), List.of(textOf(got), heard.getBody(String.class)));
    }
  }

  /** By default a V6 subscriber gets PCF if that was published, and RFH1 if not. */
  private void ownForm(Application application, Dialect dialect) throws Exception {
    if (dialect != Dialect.RFH2) {
      String shown = gateway.mqsc("DISPLAY SUB(*) WHERE(DEST EQ '" + application.queue.getName().trim() + "')");
      String id = shown.replaceAll("(?s).*SUBID\\((\\w+)\\).*", "$1");
      gateway.mqsc("ALTER SUB SUBID(" + id + ") PSFORMAT(" + dialect + ")");
    }
  }
}
