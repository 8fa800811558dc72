package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.*;
import static psgate.Application.assertReason;
import static psgate.Application.text;
import static psgate.Application.textOf;

import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.jms.MQConnectionFactory;
import com.ibm.mq.jms.MQXAConnectionFactory;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Vector;
import javax.jms.Connection;
import javax.jms.Session;
import javax.jms.XAConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a channel agrees to, declines and limits, and that sharing it changes nothing that an application sees. */
class ChannelTest extends JmsFixture {
  private void alterChannel(String attributes) throws Exception {
    gateway.mqsc("ALTER CHANNEL(" + Gateway.CHANNEL + ") CHLTYPE(SVRCONN) " + attributes);
  }

  private static MQGetMessageOptions getting(int options) {
    MQGetMessageOptions gmo = new MQGetMessageOptions();
    gmo.options = options;
    return gmo;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10})
  void aLoopOnGroupStatusGetsTheWholeGroup(int conversations) throws Exception {
    alterChannel("SHARECNV(" + conversations + ")");
    try (Application application = new Application(gateway.connect(), "WORK")) {
      MQPutMessageOptions inOrder = new MQPutMessageOptions();
      inOrder.options = MQPMO_LOGICAL_ORDER;
      for (String body : List.of("one", "two", "last", "alone")) {
        MQMessage message = text(body);
        message.messageFlags = body.equals("alone") ? MQMF_NONE : body.equals("last") ? MQMF_LAST_MSG_IN_GROUP
            : MQMF_MSG_IN_GROUP;
        application.queue.put(message, inOrder);
      }
      List<String> group = new ArrayList<>();
      MQGetMessageOptions gmo = getting(MQGMO_LOGICAL_ORDER);
      do {
        MQMessage message = new MQMessage();
        application.queue.get(message, gmo);
        group.add(textOf(message));
      } while (gmo.groupStatus == MQGS_MSG_IN_GROUP);
      assertEquals(List.of("one", "two", "last"), group);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10})
  void fillsEachOutputFieldOfTheGetOptions(int conversations) throws Exception {
    alterChannel("SHARECNV(" + conversations + ")");
    // The names have each length that the padding tells apart, and the greatest.
    Map<String, Integer> flagsByQueue = Map.of("A", MQMF_NONE, "AB", MQMF_SEGMENTATION_ALLOWED, "ABC", MQMF_SEGMENT,
        "ABCD", MQMF_LAST_SEGMENT | MQMF_MSG_IN_GROUP, "Q".repeat(48), MQMF_LAST_MSG_IN_GROUP);
    Map<String, String> statuses = Map.of("A", "   ", "AB", "  A", "ABC", " S ", "ABCD", "GL ", "Q".repeat(48), "L  ");
    for (String name : flagsByQueue.keySet()) {
      gateway.mqsc("DEFINE QLOCAL(" + name + ")\nDEFINE QALIAS(ALIAS) TARGET(" + name + ") REPLACE");
      try (Application application = new Application(gateway.connect(), "ALIAS")) {
        MQMessage sent = text("x".repeat(50_000));
        sent.messageFlags = flagsByQueue.get(name);
        application.queue.put(sent);
        MQGetMessageOptions browsing = getting(MQGMO_BROWSE_FIRST | MQGMO_ACCEPT_TRUNCATED_MSG);
        assertReason(MQRC_TRUNCATED_MSG_ACCEPTED, () -> application.queue.get(new MQMessage(), browsing, 10));
        MQGetMessageOptions taking = getting(MQGMO_NONE);
        taking.matchOptions = MQMO_MATCH_MSG_TOKEN;
        taking.msgToken = browsing.msgToken.clone();
        application.queue.get(new MQMessage(), taking);
        assertFalse(Arrays.equals(MQMTOK_NONE, browsing.msgToken));
        assertEquals(List.of(10, 50_000), List.of(browsing.returnedLength, taking.returnedLength));
        for (MQGetMessageOptions gmo : List.of(browsing, taking)) {
          assertEquals(name, gmo.resolvedQueueName.trim());
          assertEquals(statuses.get(name), "" + gmo.groupStatus + gmo.segmentStatus + gmo.segmentation);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"MAXINST", "MAXINSTC"})
  void refusesOneInstanceTooMany(String limit) throws Exception {
    gateway.mqsc("DEFINE CHANNEL(FEW) CHLTYPE(SVRCONN) SHARECNV(1) " + limit + "(1)");
    MQQueueManager first = Gateway.connect(gateway.port(), "QM1", "FEW");
    assertReason(MQRC_CHANNEL_NOT_AVAILABLE, () -> Gateway.connect(gateway.port(), "QM1", "FEW"));
    gateway.awaitLog(limit + "(1)");
    first.disconnect();
    Gateway.connect(gateway.port(), "QM1", "FEW").disconnect();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10})
  void aClientThatOffersCompressionDoesWithout(int conversations) throws Exception {
    alterChannel("SHARECNV(" + conversations + ")");
    for (List<Integer> methods : List.of(List.of(MQCOMPRESS_ZLIBFAST, MQCOMPRESS_NONE), List.of(MQCOMPRESS_RLE),
        List.of(MQCOMPRESS_NONE, MQCOMPRESS_ZLIBHIGH))) {
      List<Integer> ofHeaders = methods.get(0) == MQCOMPRESS_NONE ? List.of(MQCOMPRESS_NONE, MQCOMPRESS_SYSTEM)
          : List.of(MQCOMPRESS_SYSTEM);
      MQConnectionFactory factory = factory(gateway.port());
      factory.setMsgCompList(new Vector<>(methods));
      factory.setHdrCompList(new Vector<>(ofHeaders));
      try (Connection connection = factory.createConnection()) {
        connection.start();
        Session session = session(connection);
        session.createProducer(session.createQueue("WORK")).send(session.createTextMessage("x".repeat(100_000)));
        assertEquals("x".repeat(100_000), receive(session.createConsumer(session.createQueue("WORK"))));
      }
    }
  }

  @Test
  void anXaSessionLeavesAnotherOnItsSocketAlone() throws Exception {
    MQXAConnectionFactory factory = addressed(new MQXAConnectionFactory(), gateway.port());
    try (XAConnection connection = factory.createXAConnection()) {
      connection.start();
      Session plain = connection.createSession(true, Session.SESSION_TRANSACTED);
      plain.createProducer(plain.createQueue("WORK")).send(plain.createTextMessage("kept"));
      connection.createXASession().close();
      plain.commit();
      assertEquals("kept", receive(plain.createConsumer(plain.createQueue("WORK"))));
    }
  }

  @Test
  void convertsEachCharacterOfCcsid1381AsJavaDoes() throws Exception {
    Charset page = Charset.forName("x-IBM1381");
    var encoder = page.newEncoder();
    StringBuilder all = new StringBuilder();
    // Java leaves three controls where IBM's table rotates them, and writes a few look-alikes one way only.
    for (char one = ' '; one < Character.MAX_VALUE; one++) {
      String alone = String.valueOf(one);
      if (one != 0x7F && encoder.canEncode(one) && new String(alone.getBytes(page), page).equals(alone)) {
        all.append(one);
      }
    }
    assertTrue(all.length() > 9000);
    try (Application application = new Application(gateway.connect(), "WORK")) {
      application.queue.put(text(all.toString()));
      MQMessage converted = new MQMessage();
      converted.characterSet = 1381;
      byte[] bytes = new byte[application.get(converted, MQGMO_CONVERT).getDataLength()];
      converted.readFully(bytes);
      assertArrayEquals(all.toString().getBytes(page), bytes);
      application.queue.put(converted);
      MQMessage back = new MQMessage();
      back.characterSet = 1208;
      assertEquals(all.toString(), textOf(application.get(back, MQGMO_CONVERT)));
      assertEquals(1208, back.characterSet);
    }
  }
}
