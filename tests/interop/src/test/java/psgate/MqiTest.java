package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.*;
import static psgate.Application.assertReason;
import static psgate.Application.text;
import static psgate.Application.textOf;

import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQQueue;
import com.ibm.mq.headers.MQTM;
import com.ibm.mq.headers.MQXQH;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MqiTest {
  private Gateway gateway;
  private Application application;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    gateway = new Gateway(folder, """
        DEFINE QLOCAL(WORK) DESCR('Work to do') MAXDEPTH(10) BOTHRESH(3) BOQNAME(POISON)
        DEFINE CHANNEL(QUICK) CHLTYPE(SVRCONN) HBINT(1)
        DEFINE QLOCAL(QM2) USAGE(XMITQ)
        DEFINE QREMOTE(FAR) RNAME(THERE) RQMNAME(QM2)
        DEFINE PROCESS(WORKER) APPLICID('/opt/worker')
        DEFINE QLOCAL(TRIGGERED) TRIGGER TRIGTYPE(FIRST) INITQ(WORK) PROCESS(WORKER)
        """);
    application = new Application(gateway.connect(), "WORK");
  }

  @AfterEach
  void stop() throws Exception {
    application.close();
    gateway.close();
  }

  private static MQPutMessageOptions options(int options) {
    MQPutMessageOptions pmo = new MQPutMessageOptions();
    pmo.options = options;
    return pmo;
  }

  @Test
  void refusesWithMqsReasons() {
    assertReason(MQRC_UNKNOWN_CHANNEL_NAME, () -> Gateway.connect(gateway.port(), "QM1", "NO.SUCH.CHANNEL"));
    assertReason(MQRC_Q_MGR_NAME_ERROR, () -> Gateway.connect(gateway.port(), "OTHER", Gateway.CHANNEL));
    assertReason(MQRC_UNKNOWN_OBJECT_NAME, () -> application.connection.accessQueue("NO.SUCH.QUEUE", MQOO_OUTPUT));
    assertReason(MQRC_OBJECT_IN_USE, () -> application.connection.accessQueue("WORK", MQOO_INPUT_EXCLUSIVE));
  }

  @Test
  void carriesFourMebibytesIntactAndRefusesMore() throws Exception {
    byte[] sent = new byte[4 * 1024 * 1024];
    new Random(1).nextBytes(sent);
    MQMessage message = new MQMessage();
    message.persistence = MQPER_PERSISTENT;
    message.write(sent);
    application.queue.put(message);
    MQMessage got = application.get();
    byte[] received = new byte[got.getMessageLength()];
    got.readFully(received);
    assertArrayEquals(sent, received);

    message.write(new byte[100_000]);
    assertReason(MQRC_MSG_TOO_BIG_FOR_Q_MGR, () -> application.queue.put(message));
    application.assertEmpty();
  }

  @Test
  void ordersByPriorityAndMatchesIds() throws Exception {
    MQMessage[] sent = {text("low"), text("high"), text("by id"), text("by correlation")};
    sent[1].priority = 7;
    sent[3].correlationId = "key".getBytes();
    for (MQMessage message : sent) {
      application.queue.put(message);
    }
    assertEquals("high", textOf(application.get(new MQMessage(), MQGMO_BROWSE_FIRST)));
    assertEquals("low", textOf(application.get(new MQMessage(), MQGMO_BROWSE_NEXT)));
    assertEquals("low", textOf(application.get(new MQMessage(), MQGMO_MSG_UNDER_CURSOR)));
    MQMessage wanted = new MQMessage();
    wanted.correlationId = "key".getBytes();
    assertEquals("by correlation", textOf(application.get(wanted, MQGMO_NO_WAIT)));
    wanted = new MQMessage();
    wanted.messageId = sent[2].messageId;
    assertEquals("by id", textOf(application.get(wanted, MQGMO_NO_WAIT)));
    assertEquals(1, application.queue.getCurrentDepth());
  }

  @Test
  void commitsAndBacksOut() throws Exception {
    application.queue.put(text("dropped"), options(MQPMO_SYNCPOINT));
    application.connection.backout();
    application.queue.put(text("kept"), options(MQPMO_SYNCPOINT));
    application.assertEmpty();
    application.connection.commit();
    assertEquals(0, application.get(new MQMessage(), MQGMO_SYNCPOINT).backoutCount);
    application.connection.backout();
    MQMessage again = application.get();
    assertEquals(1, again.backoutCount);
    assertEquals("kept", textOf(again));
    application.assertEmpty();
  }

  @Test
  void truncatesOnlyWhenAsked() throws Exception {
    application.queue.put(text("0123456789"));
    MQGetMessageOptions gmo = new MQGetMessageOptions();
    assertReason(MQRC_TRUNCATED_MSG_FAILED, () -> application.queue.get(new MQMessage(), gmo, 4));
    gmo.options = MQGMO_ACCEPT_TRUNCATED_MSG;
    MQMessage start = new MQMessage();
    assertReason(MQRC_TRUNCATED_MSG_ACCEPTED, () -> application.queue.get(start, gmo, 4));
    assertEquals(10, start.getTotalMessageLength());
    assertEquals("0123", textOf(start));
    application.assertEmpty();
  }

  @Test
  void convertsTextThatOutgrowsTheClientsFirstBuffer() throws Exception {
    String text = "é".repeat(3000);
    MQMessage message = new MQMessage();
    message.format = MQFMT_STRING;
    message.characterSet = 500;
    message.writeString(text);
    application.queue.put(message);
    MQMessage wanted = new MQMessage();
    wanted.characterSet = 1208;
    application.get(wanted, MQGMO_CONVERT);
    assertEquals(1208, wanted.characterSet);
    assertEquals(text, textOf(wanted));
    application.assertEmpty();
  }

  @Test
  void inquiresAndSets() throws Exception {
    assertEquals(MQCMDL_LEVEL_900, application.connection.getCommandLevel());
    assertEquals("Work to do", application.queue.getDescription().trim());
    assertEquals(10, application.queue.getMaximumDepth());
    application.queue.setInhibitPut(MQQA_PUT_INHIBITED);
    assertEquals(MQQA_PUT_INHIBITED, application.queue.getInhibitPut());
    assertReason(MQRC_PUT_INHIBITED, () -> application.queue.put(text("refused")));
  }

  @Test
  void keepsALongWaitAliveWithHeartbeats() throws Exception {
    try (Application waiting = new Application(Gateway.connect(gateway.port(), "QM1", "QUICK"), "WORK")) {
      MQGetMessageOptions gmo = new MQGetMessageOptions();
      gmo.options = MQGMO_WAIT;
      gmo.waitInterval = 4000; // The client gives up after two silent intervals.
      assertReason(MQRC_NO_MSG_AVAILABLE, () -> waiting.queue.get(new MQMessage(), gmo));
      waiting.queue.put(text("still connected"));
      assertEquals("still connected", textOf(waiting.get()));
    }
  }

  @Test
  void getsAGroupInLogicalOrder() throws Exception {
    MQQueue other = application.connection.accessQueue("WORK", MQOO_OUTPUT);
    MQMessage first = text("first");
    first.messageFlags = MQMF_MSG_IN_GROUP;
    application.queue.put(first, options(MQPMO_LOGICAL_ORDER));
    assertReason(MQRC_NO_MSG_AVAILABLE, () -> application.get(new MQMessage(), MQGMO_ALL_MSGS_AVAILABLE));
    other.put(text("between"));
    MQMessage last = text("last");
    last.messageFlags = MQMF_LAST_MSG_IN_GROUP;
    application.queue.put(last, options(MQPMO_LOGICAL_ORDER));
    for (String expected : new String[] {"first", "last", "between"}) {
      assertEquals(expected, textOf(application.get(new MQMessage(), MQGMO_LOGICAL_ORDER)));
    }
  }

  @Test
  void inquiresAttributesOfFeaturesThatAreAbsent() throws Exception {
    int[] numbers = new int[3];
    byte[] text = new byte[MQ_STORAGE_CLASS_LENGTH + MQ_Q_NAME_LENGTH];
    int[] selectors = {MQIA_Q_DEPTH_HIGH_EVENT, MQCA_STORAGE_CLASS, MQIA_CLWL_USEQ, MQCA_Q_NAME, MQIA_DIST_LISTS};
    application.queue.inquire(selectors, numbers, text);
    assertEquals(MQEVR_DISABLED + " " + MQCLWL_USEQ_AS_Q_MGR, numbers[0] + " " + numbers[1]);
    assertEquals("WORK", new String(text, MQ_STORAGE_CLASS_LENGTH, 4, "UTF-8"));
    MQQueue remote = application.connection.accessQueue("FAR", MQOO_INQUIRE);
    for (int selector : new int[] {MQIA_Q_DEPTH_HIGH_EVENT, MQIA_DIST_LISTS}) {
      assertReason(MQRC_SELECTOR_NOT_FOR_TYPE, () -> remote.inquire(new int[] {selector}, numbers, text));
    }
    assertReason(MQRC_SELECTOR_ERROR, () -> remote.inquire(new int[] {MQIA_AUTHORITY_EVENT}, numbers, text));
    application.connection.inquire(new int[] {MQIA_AUTHORITY_EVENT, MQIA_MAX_PROPERTIES_LENGTH, MQCA_VERSION},
        numbers, text);
    assertEquals(MQPROP_UNRESTRICTED_LENGTH, numbers[1]);
    assertEquals("09000000", new String(text, 0, MQ_VERSION_LENGTH, "UTF-8"));
  }

  @Test
  void writesTransmissionAndTriggerMessagesThatIbmsClassesRead() throws Exception {
    application.connection.put("FAR", text("far away"));
    try (Application mover = new Application(gateway.connect(), "QM2")) {
      MQMessage message = mover.get();
      MQXQH header = new MQXQH(message, message.encoding, message.characterSet);
      assertEquals("THERE", header.getRemoteQName().trim());
      assertEquals("QM2", header.getRemoteQMgrName().trim());
      assertEquals("far away", textOf(message));
    }
    application.connection.put("TRIGGERED", text("wake up"));
    MQMessage message = application.get();
    MQTM trigger = new MQTM(message, message.encoding, message.characterSet);
    assertEquals("TRIGGERED", trigger.getQName().trim());
    assertEquals("/opt/worker", trigger.getApplId().trim());
  }
}
