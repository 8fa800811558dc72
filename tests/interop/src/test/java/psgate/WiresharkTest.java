package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.MQTopic;
import com.ibm.mq.jms.MQXAConnectionFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.jms.XAConnection;
import javax.jms.XASession;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WiresharkTest {
  // What each client chooses for itself, and what the queue manager does not read.
  private static final String MAY_DIFFER = String.join("|", ".*tsh.ccsid", "MQ(GET|PUT)/mq.api.hobj", ".*pmo.timeout",
      "MQCONN/mq.conn.(appname|apptype|options)", "MQGET/mq.gmo.(version|grpstat|sgmtstat|segmentation)",
      "MQGET/mq.md.(ccsid|expiry|msgtype|origlength|persistence|priority)", "MQPUT1/mq.md.version",
      "MQCONN/mq.fcno.conntag",
      "MQ(CONN|GET|PUT1)/mq.(tsh.seglength|api.replylength)");

  @TempDir Path folder;

  // The fields of the first request of each kind that a link makes, as "MQGET/mq.gmo.version", with their values.
  private Map<String, String> requests(List<Relay.Chunk> chunks) throws Exception {
    Map<String, String> calls = Map.of("81", "MQCONN", "83", "MQOPEN", "85", "MQGET", "86", "MQPUT", "87", "MQPUT1",
        "8a", "MQCMIT");
    Map<String, String> fields = new TreeMap<>();
    for (String segment : Tshark.read(folder, chunks, "mq", "-T", "pdml").split("<proto name=\"mq\"")) {
      Matcher type = Pattern.compile("name=\"mq.tsh.type\".* show=\"0x(..)\"").matcher(segment);
      // IBM's client opens the queue manager and a policy queue unasked.
      boolean isUnasked = segment.contains("\"mq.open.options\"") && !segment.contains("PSGATE.LINK.SYNC");
      String call = type.find() && !isUnasked ? calls.get(type.group(1)) : null;
      Matcher field = Pattern.compile("name=\"(mq\\.\\w+\\.\\w+)\".* show=\"([^\"]*)\"").matcher(segment);
      while (call != null && field.find()) {
        fields.putIfAbsent(call + "/" + field.group(1), field.group(2).strip());
      }
    }
    return fields;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void findsALinksRequestsToBeThoseOfIbmsClient(boolean v7) throws Exception {
    String sync = "PSGATE.LINK.SYNC";
    try (Gateway old = new Gateway(folder, "DEFINE QLOCAL(IN)\nDEFINE QLOCAL(" + sync + ")"
            + "\nALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) SHARECNV(0)");
        Relay ours = v7 ? new Relay(old) : Relay.toV6(old);
        Relay ibms = v7 ? new Relay(old) : Relay.toV6(old);
        Gateway gateway = new Gateway(folder.resolve("new"), """
            DEFINE QLOCAL(QM1) USAGE(XMITQ)
            DEFINE QREMOTE(IN) RNAME(IN) RQMNAME(QM1)
            DEFINE LINK(OLD) CONNAME('127.0.0.1(%d)') RQMNAME(QM1) XMITQ(QM1)
            """.formatted(ours.port()), "--qmgr", "NEW")) {
      MQQueueManager sender = Gateway.connect(gateway.port(), "NEW", Gateway.CHANNEL);
      MQMessage sent = Application.text("across");
      sent.persistence = MQPER_PERSISTENT;
      sender.put("IN", sent);
      sender.disconnect();
      Gateway.await("it has crossed", () -> gateway.mqsc("DISPLAY LINKSTATUS(OLD)").contains(" MSGS(1)"));
      gateway.mqsc("DELETE LINK(OLD)");

      // The same calls, with the same messages.
      MQQueueManager reader = old.connect();
      MQMessage record = new MQMessage();
      MQMessage crossed = new MQMessage();
      reader.accessQueue(sync, MQOO_INPUT_SHARED).get(record);
      reader.accessQueue("IN", MQOO_INPUT_SHARED).get(crossed);
      reader.disconnect();
      ibms.hideLists();
      MQQueueManager ibm = Gateway.connect(ibms.port(), "QM1", Gateway.CHANNEL);
      MQQueue queue = ibm.accessQueue(sync, MQOO_INPUT_SHARED | MQOO_OUTPUT | MQOO_FAIL_IF_QUIESCING);
      String text = record.readStringOfByteLength(record.getMessageLength());
      MQMessage copy = Application.text(text.replaceFirst("\\d+", "0"));
      copy.persistence = MQPER_PERSISTENT;
      copy.correlationId = record.correlationId;
      MQPutMessageOptions put = new MQPutMessageOptions();
      put.options = MQPMO_SYNCPOINT | MQPMO_FAIL_IF_QUIESCING | MQPMO_SYNC_RESPONSE;
      queue.put(copy, put);
      ibm.commit();
      MQGetMessageOptions get = new MQGetMessageOptions();
      get.options = MQGMO_WAIT | MQGMO_SYNCPOINT | MQGMO_FAIL_IF_QUIESCING | (v7 ? MQGMO_PROPERTIES_FORCE_MQRFH2 : 0);
      get.waitInterval = 2000;
      MQMessage wanted = new MQMessage();
      wanted.correlationId = record.correlationId;
      queue.get(wanted, get);
      put.options |= MQPMO_SET_ALL_CONTEXT;
      ibm.put("IN", "QM1", crossed, put);
      ibm.disconnect();

      assertEquals("", Tshark.malformed(folder, ours.chunks));
      Map<String, String> own = requests(ours.chunks);
      Map<String, String> theirs = requests(ibms.chunks);
      assertTrue(own.size() > 150 && own.containsKey("MQCONN/mq.conn.qm"), own.toString());
      own.entrySet().removeIf(field -> field.getValue().equals(theirs.get(field.getKey())));
      own.keySet().removeIf(name -> name.matches(MAY_DIFFER));
      // At V7 IBM's client opens by an SPI call. At V6 it still sends V7's options and FOPA, which a link leaves out,
      // and an MQCONN that tshark cannot read.
      String atV6 = ".*[pg]mo.(options|getmsgopt)|MQCONN/.*|MQOPEN/mq.(tsh.seglength|api.replylength)";
      own.keySet().removeIf(name -> name.matches(v7 ? "MQOPEN/.*" : atV6));
      own.replaceAll((name, value) -> value + " for " + theirs.get(name) + "\n");
      assertEquals(Map.of(), own);
    }
  }

  private static void converse(Application application) throws Exception {
    for (Dialect dialect : Dialect.values()) {
      assertEquals(MQRC_NONE, application.command(dialect, "RegSub", "Sport", ""));
      assertEquals(MQRC_NONE, application.command(dialect, "Publish", "Sport", "Ippon!"));
      assertEquals("Ippon!", Dialect.read(application.get()).text());
      assertEquals(MQRC_NONE, application.command(dialect, "DeregSub", "Sport", ""));
    }
    MQPutMessageOptions syncpoint = new MQPutMessageOptions();
    syncpoint.options = MQPMO_SYNCPOINT;
    application.queue.put(Application.text("large ".repeat(20_000)), syncpoint);
    MQMessage unanswered = Application.text("by MQPUT1");
    unanswered.messageId = new byte[] {1};  // At V6 the client cannot reserve one.
    application.connection.put("SYSTEM.DEFAULT.LOCAL.QUEUE", unanswered, syncpoint);
    application.connection.commit();
    application.get(new MQMessage(), MQGMO_SYNCPOINT);
    application.connection.backout();
    application.queue.setInhibitPut(MQQA_PUT_INHIBITED);
    assertEquals(1, application.queue.getCurrentDepth());
    application.queue.close();
  }

  @Test
  void findsNothingMalformedOnASharedChannel() throws Exception {
    try (Gateway gateway = new Gateway(folder, ""); Relay relay = new Relay(gateway)) {
      try (Application application =
          new Application(Gateway.connect(relay.port(), "QM1", Gateway.CHANNEL), "SYSTEM.DEFAULT.MODEL.QUEUE")) {
        MQTopic topic = application.connection.accessTopic("Sport", "", MQTOPIC_OPEN_AS_SUBSCRIPTION,
            MQSO_CREATE | MQSO_MANAGED);
        converse(application);
        topic.get(new MQMessage());
        application.connection.getAsyncStatus();
      }
      String decoded = Tshark.read(folder, relay.chunks, "mq");
      for (String segment : "MQSUB_REPLY MQSTAT_REPLY SPI_REPLY ASYNC_MESSAGE NOTIFICATION".split(" ")) {
        assertTrue(decoded.contains(segment), segment + " is missing from\n" + decoded);
      }
      assertEquals("", Tshark.malformed(folder, relay.chunks));
    }
  }

  @Test
  void readsTheRepliesToXaCalls() throws Exception {
    try (Gateway gateway = new Gateway(folder, ""); Relay relay = new Relay(gateway)) {
      try (XAConnection connection = JmsFixture.addressed(new MQXAConnectionFactory(), relay.port())
          .createXAConnection()) {
        XASession session = connection.createXASession();
        XAResource resource = session.getXAResource();
        Xid xid = new NamedXid("seen");
        resource.start(xid, XAResource.TMNOFLAGS);
        session.createProducer(session.createQueue("SYSTEM.DEFAULT.LOCAL.QUEUE")).send(session.createMessage());
        resource.end(xid, XAResource.TMSUCCESS);
        resource.prepare(xid);
        resource.recover(XAResource.TMSTARTRSCAN);
        resource.commit(xid, false);
        assertThrows(XAException.class, () -> resource.rollback(xid));
        assertThrows(XAException.class, () -> resource.forget(xid));
      }
      // Open, start, end, prepare, recover with its XID, commit, rollback, forget and close.
      assertEquals(List.of("0xb3 0", "0xb1 0", "0xb2 0", "0xb5 0", "0xb9 1 7365656e", "0xb6 0", "0xb7 -4", "0xb8 -4",
          "0xb4 0"), Tshark.read(folder, relay.chunks, "mq.tsh.type >= 0xb1 && mq.tsh.type <= 0xb9", "-T", "fields",
              "-E", "separator=/s", "-e", "mq.tsh.type", "-e", "mq.xa.returnvalue", "-e", "mq.xa.xid.gxid")
          .lines().map(String::strip).toList());
      assertEquals("", Tshark.malformed(folder, relay.chunks));
    }
  }

  @Test
  void findsNothingMalformedAtV6() throws Exception {
    try (Gateway gateway = new Gateway(folder, ""); Relay relay = Relay.toV6(gateway)) {
      try (Application application =
          new Application(Gateway.connect(relay.port(), "QM1", Gateway.CHANNEL), "SYSTEM.DEFAULT.MODEL.QUEUE")) {
        converse(application);
      }
      String decoded = Tshark.read(folder, relay.chunks, "mq");
      for (String call : "CONN OPEN PUT PUT1 GET INQ SET CMIT BACK CLOSE DISC".split(" ")) {
        assertTrue(decoded.contains("MQ" + call + "_REPLY"), call + " is missing from\n" + decoded);
      }
      assertEquals("", Tshark.malformed(folder, relay.chunks));

      // The check can fail: here one MQGET reply claims a version of MQGMO that is longer than what follows.
      for (Relay.Chunk chunk : relay.chunks) {
        int gmo = new String(chunk.bytes(), ISO_8859_1).indexOf("GMO ");
        if (gmo >= 0) {
          chunk.bytes()[gmo + 7] = 4;
        }
      }
      assertNotEquals("", Tshark.malformed(folder, relay.chunks));
    }
  }
}
