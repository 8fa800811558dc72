package psgate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.constants.CMQC;
import com.ibm.mq.jms.MQConnectionFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.jms.Connection;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.Queue;
import javax.jms.Session;
import javax.jms.TemporaryQueue;
import javax.jms.TextMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"migration", "normal"})
class JmsQueueTest extends JmsFixture {
  @Parameter String mode;

  @Override
  MQConnectionFactory factory(int port) throws JMSException {
    return mode.equals("normal") ? super.factory(port) : inMigrationMode(super.factory(port));
  }

  @Test
  void browsesAndSelects() throws Exception {
    Session session = session();
    Queue queue = session.createQueue("WORK");
    String padding = " ".repeat(10_000); // More than the client's first buffer.
    for (int i = 1; i <= 3; i++) {
      TextMessage message = session.createTextMessage("job " + i + padding);
      message.setIntProperty("n", i);
      session.createProducer(queue).send(message);
    }
    List<String> browsed = new ArrayList<>();
    for (Object message : Collections.list((Enumeration<?>) session.createBrowser(queue, "n > 1").getEnumeration())) {
      browsed.add(((TextMessage) message).getText().trim());
    }
    assertEquals(List.of("job 2", "job 3"), browsed);
    assertEquals("job 2" + padding, receive(session.createConsumer(queue, "n = 2")));
    assertEquals("job 1" + padding, receive(session.createConsumer(queue)));
    assertEquals(1, gateway.depth("WORK"));
  }

  @Test
  void receivesReportsThatHaveNoData() throws Exception {
    Session session = session();
    Queue queue = session.createQueue("WORK");
    TemporaryQueue replyTo = session.createTemporaryQueue();
    TextMessage message = session.createTextMessage("job");
    message.setJMSReplyTo(replyTo);
    message.setIntProperty("JMS_IBM_Report_COA", CMQC.MQRO_COA);
    message.setIntProperty("JMS_IBM_Report_COD", CMQC.MQRO_COD);
    session.createProducer(queue).send(message);
    assertEquals("job", receive(session.createConsumer(queue)));
    MessageConsumer reports = session.createConsumer(replyTo);
    for (int feedback : List.of(CMQC.MQFB_COA, CMQC.MQFB_COD)) {
      Message report = reports.receive(WAIT);
      assertEquals(feedback, report.getIntProperty("JMS_IBM_Feedback"));
      assertEquals(message.getJMSMessageID(), report.getJMSCorrelationID());
    }
  }

  @Test
  void repliesOnATemporaryQueueFromAListener() throws Exception {
    Session asking = session();
    Session answering = session();
    BlockingQueue<Message> requests = new LinkedBlockingQueue<>();
    answering.createConsumer(answering.createQueue("WORK")).setMessageListener(requests::add);
    TemporaryQueue replyTo = asking.createTemporaryQueue();
    Message request = asking.createMessage();
    request.setJMSReplyTo(replyTo);
    asking.createProducer(asking.createQueue("WORK")).send(request);

    Message heard = requests.poll(WAIT, MILLISECONDS);
    TextMessage reply = asking.createTextMessage("answer");
    reply.setJMSCorrelationID(heard.getJMSMessageID());
    session().createProducer(heard.getJMSReplyTo()).send(reply);
    MessageConsumer replies = asking.createConsumer(replyTo, "JMSCorrelationID = '" + request.getJMSMessageID() + "'");
    assertEquals("answer", receive(replies));
    replies.close();
    replyTo.delete();
  }

  @Test
  void movesAPoisonMessageAtTheBackoutThreshold() throws Exception {
    Session session = connect(null).createSession(true, Session.SESSION_TRANSACTED);
    Queue queue = session.createQueue("WORK");
    session.createProducer(queue).send(session.createTextMessage("poison"));
    session.createProducer(queue).send(session.createTextMessage("sound"));
    session.commit();
    MessageConsumer consumer = session.createConsumer(queue);
    for (int attempt = 0; attempt < 2; attempt++) {
      assertEquals("poison", receive(consumer));
      session.rollback();
    }
    assertEquals("sound", receive(consumer));
    session.commit();
    assertEquals("poison", receive(session.createConsumer(session.createQueue("POISON"))));
  }

  @Test
  void worksOnAChannelThatIsNotSharedAndWithAPassword() throws Exception {
    gateway.mqsc("ALTER CHANNEL(" + Gateway.CHANNEL + ") CHLTYPE(SVRCONN) SHARECNV(0)");
    try (Connection connection = factory(gateway.port()).createConnection("app", "secret")) {
      connection.start();
      Session session = session(connection);
      session.createProducer(session.createQueue("WORK")).send(session.createTextMessage("hello"));
      Message message = session.createConsumer(session.createQueue("WORK")).receive(WAIT);
      assertEquals("app", message.getStringProperty("JMSXUserID").trim());
    }
  }
}
