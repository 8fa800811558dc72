package psgate;

import static com.ibm.mq.constants.CMQC.MQRC_NONE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.*;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.jms.BytesMessage;
import javax.jms.Connection;
import javax.jms.JMSException;
import javax.jms.MapMessage;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.ObjectMessage;
import javax.jms.Session;
import javax.jms.StreamMessage;
import javax.jms.TemporaryTopic;
import javax.jms.TextMessage;
import javax.jms.Topic;
import org.junit.jupiter.api.Test;

/** What JMS publish/subscribe must do in either mode. */
abstract class JmsPubSubBehaviour extends JmsFixture {
  abstract String allOfSport();

  /** How many publications wait for subscribers. */
  abstract int undelivered() throws Exception;

  static void publish(Session session, String topic, String text) throws JMSException {
    session.createProducer(session.createTopic(topic)).send(session.createTextMessage(text));
  }

  /** Returns once the broker has dealt with the publication and all before it. */
  void publishAndWait(String topic) throws Exception {
    try (Application application = new Application(gateway)) {
      assertEquals(MQRC_NONE, application.command(Dialect.RFH1, "Publish", topic, "from an old application"));
    }
  }

  @Test
  void publishesPastTheAcknowledgementIntervalToAWildcard() throws Exception {
    Session session = session();
    MessageConsumer consumer = session.createConsumer(session.createTopic(allOfSport()));
    MessageProducer producer = session.createProducer(session.createTopic("Sport/Judo"));
    for (int i = 0; i < 60; i++) {
      producer.send(session.createTextMessage("柔道 " + i));
    }
    for (int i = 0; i < 60; i++) {
      assertEquals("柔道 " + i, receive(consumer));
    }
    consumer.close();
    publishAndWait("Sport/Judo");
    assertEquals(0, undelivered());
  }

  @Test
  void carriesAllFiveMessageTypesAndTypedProperties() throws Exception {
    Session session = session();
    Topic topic = session.createTopic("Types");
    MessageConsumer consumer = session.createConsumer(topic);
    TextMessage text = session.createTextMessage("a < b & \"c\"");
    text.setLongProperty("large", Long.MAX_VALUE);
    text.setBooleanProperty("flag", true);
    text.setStringProperty("empty", "");
    text.setStringProperty("nothing", null);
    text.setJMSCorrelationID("order 17");
    BytesMessage bytes = session.createBytesMessage();
    bytes.writeInt(0x00FF10EE);
    MapMessage map = session.createMapMessage();
    map.setDouble("price", 1.5);
    StreamMessage stream = session.createStreamMessage();
    stream.writeShort((short) -7);
    ArrayList<String> object = new ArrayList<>(List.of("x"));
    MessageProducer producer = session.createProducer(topic);
    for (Message message : List.of(text, bytes, map, stream, session.createObjectMessage(object))) {
      producer.send(message);
    }

    TextMessage got = (TextMessage) consumer.receive(WAIT);
    assertEquals(text.getText(), got.getText());
    assertEquals(Long.MAX_VALUE, got.getObjectProperty("large"));
    assertEquals(true, got.getObjectProperty("flag"));
    assertEquals("", got.getObjectProperty("empty"));
    assertNull(got.getObjectProperty("nothing"));
    assertEquals("order 17", got.getJMSCorrelationID());
    assertEquals(0x00FF10EE, ((BytesMessage) consumer.receive(WAIT)).readInt());
    assertEquals(1.5, ((MapMessage) consumer.receive(WAIT)).getObject("price"));
    assertEquals((short) -7, ((StreamMessage) consumer.receive(WAIT)).readObject());
    assertEquals(object, ((ObjectMessage) consumer.receive(WAIT)).getObject());
  }

  @Test
  void keepsADurableSubscriptionThroughARestartUntilUnsubscribe() throws Exception {
    Connection first = connect("client");
    Session session = session(first);
    session.createDurableSubscriber(session.createTopic("Orders"), "orders").close();
    publish(session, "Orders", "while away");
    first.close();
    gateway.kill();
    gateway.start();

    session = session(connect("client"));
    MessageConsumer consumer = session.createDurableSubscriber(session.createTopic("Orders"), "orders");
    assertEquals("while away", receive(consumer));
    consumer.close();
    session.unsubscribe("orders");
    publishAndWait("Orders");
    assertEquals(0, undelivered());
  }

  @Test
  void replacesADurableSubscriptionWhoseTopicChanges() throws Exception {
    Session session = session(connect("client"));
    session.createDurableSubscriber(session.createTopic("Old"), "news").close();
    publish(session, "Old", "stale");
    publishAndWait("Elsewhere");
    MessageConsumer consumer = session.createDurableSubscriber(session.createTopic("New"), "news");
    publish(session, "Old", "unwanted");
    publish(session, "New", "fresh");
    assertEquals("fresh", receive(consumer));
  }

  @Test
  void refusesASecondUseOfADurableSubscription() throws Exception {
    Connection connection = connect("client");
    Session session = session(connection);
    Topic topic = session.createTopic("Orders");
    MessageConsumer consumer = session.createDurableSubscriber(topic, "orders");
    assertThrows(JMSException.class, () -> session(connection).createDurableSubscriber(topic, "orders"));
    publish(session, "Orders", "undisturbed");
    assertEquals("undisturbed", receive(consumer));
  }

  @Test
  void selects() throws Exception {
    Session session = session(connect("client"));
    Topic topic = session.createTopic("Prices");
    String selector = "price > 10 AND fruit LIKE 'a%' AND JMSPriority = 4";
    List<MessageConsumer> consumers = List.of(session.createConsumer(topic, selector),
        session.createDurableSubscriber(topic, "dear", selector, false));
    for (int price : new int[] {5, 15}) {
      TextMessage message = session.createTextMessage("at " + price);
      message.setIntProperty("price", price);
      message.setStringProperty("fruit", "apple");
      session.createProducer(topic).send(message);
    }
    for (MessageConsumer consumer : consumers) {
      assertEquals("at 15", receive(consumer));
    }
  }

  @Test
  void skipsItsOwnPublicationsWithNoLocal() throws Exception {
    Session session = session();
    MessageConsumer consumer = session.createConsumer(session.createTopic("Chat"), null, true);
    publish(session, "Chat", "mine");
    publish(session(), "Chat", "theirs");
    assertEquals("theirs", receive(consumer));
  }

  @Test
  void callsAListener() throws Exception {
    Session listening = session();
    BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
    listening.createConsumer(listening.createTopic("News")).setMessageListener(heard::add);
    publish(session(), "News", "extra");
    assertEquals("extra", ((TextMessage) heard.poll(WAIT, MILLISECONDS)).getText());
  }

  @Test
  void honoursTransactionsAndClientAcknowledgement() throws Exception {
    Session transacted = connect(null).createSession(true, Session.SESSION_TRANSACTED);
    Session acknowledging = connect(null).createSession(false, Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer inTransaction = transacted.createConsumer(transacted.createTopic("Ledger"));
    MessageConsumer byHand = acknowledging.createConsumer(acknowledging.createTopic("Ledger"));
    publish(transacted, "Ledger", "rolled back");
    transacted.rollback();
    publish(transacted, "Ledger", "committed");
    transacted.commit();

    assertEquals("committed", receive(inTransaction));
    transacted.rollback();
    assertTrue(inTransaction.receive(WAIT).getJMSRedelivered());
    transacted.commit();
    assertEquals("committed", receive(byHand));
    acknowledging.recover();
    Message again = byHand.receive(WAIT);
    assertTrue(again.getJMSRedelivered());
    again.acknowledge();
    assertEquals(0, undelivered());
  }

  @Test
  void repliesOnATemporaryTopic() throws Exception {
    Session asking = session();
    Session answering = session();
    MessageConsumer requests = answering.createConsumer(answering.createTopic("Ask"));
    TemporaryTopic replyTo = asking.createTemporaryTopic();
    MessageConsumer replies = asking.createConsumer(replyTo);
    Message request = asking.createMessage();
    request.setJMSReplyTo(replyTo);
    asking.createProducer(asking.createTopic("Ask")).send(request);
    answering.createProducer(requests.receive(WAIT).getJMSReplyTo()).send(answering.createTextMessage("answer"));
    assertEquals("answer", receive(replies));
    replies.close();
    replyTo.delete();
  }

  @Test
  void exchangesMessagesWithOldApplications() throws Exception {
    Session session = session();
    MessageConsumer consumer = session.createConsumer(session.createTopic("In"));
    try (Application application = new Application(gateway)) {
      for (Dialect dialect : List.of(Dialect.RFH1, Dialect.RFH2)) {
        assertEquals(MQRC_NONE, application.command(dialect, "Publish", "In", "from " + dialect));
        assertEquals("from " + dialect, receive(consumer));
      }
      assertEquals(MQRC_NONE, application.command(Dialect.RFH2, "RegSub", "Out", ""));
      publish(session, "Out", "from JMS");
      assertEquals(new Dialect.Publication(Dialect.RFH2, "Out", "from JMS"), Dialect.read(application.get()));
    }
  }
}
