package psgate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.ibm.mq.MQException;
import com.ibm.mq.constants.CMQC;
import com.ibm.mq.jms.MQDestination;
import java.util.List;
import javax.jms.JMSException;
import javax.jms.MapMessage;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.Session;
import javax.jms.StreamMessage;
import javax.jms.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Filters on content read the bodies that IBM's JMS client writes. */
class ContentFilterTest extends JmsFixture {
  private MessageConsumer subscribe(Session session, String filter) throws Exception {
    gateway.mqsc("DEFINE SUB(F) TOPICSTR('t') DEST(WORK) SELECTOR('" + filter.replace("'", "''") + "')");
    return session.createConsumer(session.createQueue("WORK"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void readsAMapInEitherStyle(boolean newStyle) throws Exception {
    var factory = factory(gateway.port());
    factory.setMapNameStyle(newStyle);
    Session session = session(connect(factory, "id"));
    MessageConsumer consumer = subscribe(session, "Body.map.count > Body.map.price AND Body.map.name = 'a<&>梨'"
        + " AND Body.map.paid AND Body.map.id = X'00FF' AND Body.map.note IS NULL AND Body.map.grade = 'A'");
    MessageProducer producer = session.createProducer(session.createTopic("t"));
    for (int count : new int[] {9, 10}) {
      MapMessage map = session.createMapMessage();
      map.setInt("count", count);
      map.setDouble("price", 9.5);
      map.setString("name", "a<&>梨");
      map.setBoolean("paid", true);
      map.setBytes("id", new byte[] {0, -1});
      map.setString("note", null);
      map.setChar("grade", 'A');
      producer.send(map);
    }
    assertEquals(10, ((MapMessage) consumer.receive(WAIT)).getInt("count"));
  }

  @Test
  void readsAStream() throws Exception {
    Session session = session();
    // That client cannot read its own spelling of a character outside the BMP.
    String flag = Gateway.OLDEST_CLIENT ? "旗" : "🚩";
    MessageConsumer consumer = subscribe(session, "Body.stream.elt[2] = 2 AND Body.stream.elt = '" + flag + "'");
    for (long number : new long[] {1, 2}) {
      StreamMessage stream = session.createStreamMessage();
      stream.writeString(flag);
      stream.writeLong(number);
      stream.setLongProperty("number", number);
      session.createProducer(session.createTopic("t")).send(stream);
    }
    assertEquals(2, consumer.receive(WAIT).getLongProperty("number"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1208, 1200, 500})
  void aSubscribersSelectorReadsXmlAndJsonText(int ccsid) throws Exception {
    Session session = session();
    Topic topic = session.createTopic("t");
    ((MQDestination) topic).setCCSID(ccsid);
    MessageConsumer consumer = session.createConsumer(session.createTopic("t"), "Body.name LIKE 'Mü%'");
    List<String> texts = List.of("<name>Smith</name>", "<name>Müller</name>", "plain", "{\"name\": \"Münch\"}");
    for (String text : texts) {
      session.createProducer(topic).send(session.createTextMessage(text));
    }
    assertEquals(texts.get(1), receive(consumer));
    assertEquals(texts.get(3), receive(consumer));
  }

  @Test
  void aPublisherIsToldOfABodyThatCannotBeJudged() throws Exception {
    Session session = session();
    subscribe(session, "Body.a = 1");
    Message message = session.createTextMessage("<a>1");
    message.setJMSType("mcd://xmlnsc");
    MessageProducer producer = session.createProducer(session.createTopic("t"));
    JMSException refusal = assertThrows(JMSException.class, () -> producer.send(message));
    assertEquals(CMQC.MQRC_CONTENT_ERROR, ((MQException) refusal.getLinkedException()).reasonCode);
  }
}
