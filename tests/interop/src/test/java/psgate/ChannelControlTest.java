package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static psgate.Application.assertReason;

import com.ibm.mq.MQException;
import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.pcf.MQCFGR;
import com.ibm.mq.headers.pcf.PCFException;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFMessageAgent;
import com.ibm.mq.jms.MQConnectionFactory;
import java.nio.file.Path;
import java.util.Hashtable;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.jms.Connection;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.Queue;
import javax.jms.Session;
import javax.jms.TextMessage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** CHLAUTH and the commands on channels, by IBM's PCF classes, and what IBM's client is then told; JMS over a link. */
class ChannelControlTest {
  @TempDir Path folder;
  private Gateway gateway;
  private MQQueueManager administrator;
  private PCFMessageAgent agent;

  @BeforeEach
  void start() throws Exception {
    gateway = new Gateway(folder, """
        DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)
        DEFINE QLOCAL(WORK)
        DEFINE QLOCAL(PSGATE.LINK.SYNC)
        DEFINE QLOCAL(PSGATE.LINK.TOPICS)
        SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT,INQ)
        SET AUTHREC PROFILE(WORK) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(ALLMQI)
        """);
    administrator = gateway.connect();
    agent = new PCFMessageAgent(administrator);
  }

  @AfterEach
  void stop() throws Exception {
    try (Gateway running = gateway) {
      agent.disconnect();
      administrator.disconnect();
    }
  }

  /** The parameters after the channel's name are pairs of a selector and a value. */
  private PCFMessage[] send(int code, String channel, Object... parameters) throws Exception {
    PCFMessage command = new PCFMessage(code);
    command.addParameter(MQCACH_CHANNEL_NAME, channel);
    for (int at = 0; at < parameters.length; at += 2) {
      if (parameters[at + 1] instanceof Integer number) {
        command.addParameter((int) parameters[at], number);
      } else if (parameters[at + 1] instanceof String[] texts) {
        command.addParameter((int) parameters[at], texts);
      } else {
        command.addParameter((int) parameters[at], (String) parameters[at + 1]);
      }
    }
    return agent.send(command);
  }

  private int failureOf(int code, String channel, Object... parameters) {
    return assertThrows(PCFException.class, () -> send(code, channel, parameters)).getReason();
  }

  private MQQueueManager connectAs(String user) throws MQException {
    return new MQQueueManager("QM1", new Hashtable<>(Map.of(HOST_NAME_PROPERTY, Gateway.HOST,
        PORT_PROPERTY, gateway.port(), CHANNEL_PROPERTY, "APP", USER_ID_PROPERTY, user)));
  }

  @Test
  void rulesMapAndRefuse() throws Exception {
    send(MQCMD_SET_CHLAUTH_REC, "AP*", MQIACF_CHLAUTH_TYPE, MQCAUT_ADDRESSMAP, MQCACH_CONNECTION_NAME, "127.0.0.1-9",
        MQIACH_USER_SOURCE, MQUSRC_NOACCESS, MQIACH_WARNING, MQWARN_NO, MQIACF_ACTION, MQACT_REPLACE);
    Object[] mapping = {MQIACF_CHLAUTH_TYPE, MQCAUT_USERMAP, MQCACH_CLIENT_USER_ID, "ann", MQCACH_MCA_USER_ID, "app",
        MQIACH_USER_SOURCE, MQUSRC_MAP, MQIA_CHECK_CLIENT_BINDING, MQCHK_REQUIRED_ADMIN, MQIACF_ACTION, MQACT_ADD};
    send(MQCMD_SET_CHLAUTH_REC, "APP", mapping);
    assertEquals(MQRCCF_CHLAUTH_ALREADY_EXISTS, failureOf(MQCMD_SET_CHLAUTH_REC, "APP", mapping));
    try (Application application = new Application(connectAs("ann"), "WORK")) {
      application.queue.put(Application.text("x"));
      assertEquals("app", application.get().userId.trim());
    }
    assertReason(MQRC_NOT_AUTHORIZED, () -> connectAs("eve"));
    gateway.awaitLog("is blocked by CHLAUTH('AP*') TYPE(ADDRESSMAP) ADDRESS('127.0.0.1-9')");

    PCFMessage checked = send(MQCMD_INQUIRE_CHLAUTH_RECS, "APP", MQIACH_MATCH, MQMATCH_RUNCHECK,
        MQCACH_CONNECTION_NAME, "127.0.0.1", MQCACH_CLIENT_USER_ID, "ann")[0];
    assertEquals("app", checked.getStringParameterValue(MQCACH_MCA_USER_ID).trim());
    assertEquals(MQCHK_REQUIRED_ADMIN, checked.getIntParameterValue(MQIA_CHECK_CLIENT_BINDING));
    assertEquals(2, send(MQCMD_INQUIRE_CHLAUTH_RECS, "APP", MQIACH_MATCH, MQMATCH_ALL).length);
    assertEquals(1, send(MQCMD_INQUIRE_CHLAUTH_RECS, "AP*", MQIACH_MATCH, MQMATCH_EXACT,
        MQIACF_CHLAUTH_TYPE, MQCAUT_ALL).length);

    send(MQCMD_SET_CHLAUTH_REC, "*", MQIACF_CHLAUTH_TYPE, MQCAUT_BLOCKUSER,
        MQCACH_MCA_USER_ID_LIST, new String[] {"app", "eve"});
    assertReason(MQRC_NOT_AUTHORIZED, () -> connectAs("ann"));
    send(MQCMD_SET_CHLAUTH_REC, "*", MQIACF_CHLAUTH_TYPE, MQCAUT_BLOCKUSER,
        MQCACH_MCA_USER_ID_LIST, new String[] {"app"}, MQIACF_ACTION, MQACT_REMOVE);
    assertArrayEquals(new String[] {"%-64s".formatted("eve")}, send(MQCMD_INQUIRE_CHLAUTH_RECS, "*",
        MQIACF_CHLAUTH_TYPE, MQCAUT_BLOCKUSER)[0].getStringListParameterValue(MQCACH_MCA_USER_ID_LIST));
    send(MQCMD_SET_CHLAUTH_REC, "*", MQIACF_CHLAUTH_TYPE, MQCAUT_BLOCKADDR,
        MQCACH_CONNECTION_NAME_LIST, new String[] {"127.*"});
    assertReason(MQRC_CHANNEL_NOT_AVAILABLE, () -> connectAs("ann"));
    send(MQCMD_SET_CHLAUTH_REC, "*", MQIACF_CHLAUTH_TYPE, MQCAUT_BLOCKADDR, MQIACF_ACTION, MQACT_REMOVEALL);
    connectAs("ann").disconnect();
    assertEquals(MQRCCF_CHLAUTH_NOT_FOUND, failureOf(MQCMD_INQUIRE_CHLAUTH_RECS, "NONE"));
  }

  @Test
  void aStoppedChannelEndsWaitsAndRefusesNewcomers() throws Exception {
    MQQueueManager waiter = connectAs("ann");
    MQQueue queue = waiter.accessQueue("WORK", MQOO_INPUT_SHARED);
    MQGetMessageOptions options = new MQGetMessageOptions();
    options.options = MQGMO_WAIT | MQGMO_FAIL_IF_QUIESCING;
    options.waitInterval = 60_000;
    var reason = CompletableFuture.supplyAsync(
        () -> assertThrows(MQException.class, () -> queue.get(new MQMessage(), options)).getReason());
    assertEquals(MQRCCF_PING_ERROR, failureOf(MQCMD_PING_CHANNEL, "APP", MQIACH_DATA_COUNT, 64));
    send(MQCMD_STOP_CHANNEL, "APP", MQIACF_MODE, MQMODE_QUIESCE, MQIACH_CHANNEL_STATUS, MQCHS_STOPPED);
    assertEquals(MQRC_CONNECTION_QUIESCING, reason.get(30, TimeUnit.SECONDS));
    assertEquals(MQCHS_STOPPING, status());
    assertReason(MQRC_CHANNEL_NOT_AVAILABLE, () -> connectAs("bob"));
    send(MQCMD_STOP_CHANNEL, "APP", MQIACF_MODE, MQMODE_FORCE);
    assertEquals(MQCHS_STOPPED, status());
    assertEquals(MQRCCF_CHANNEL_NOT_ACTIVE, failureOf(MQCMD_STOP_CHANNEL, "APP", MQIACF_MODE, MQMODE_TERMINATE));
    assertReason(MQRC_CONNECTION_BROKEN, waiter::commit);
    send(MQCMD_START_CHANNEL, "APP");
    connectAs("bob").disconnect();
    assertEquals(MQRCCF_CHANNEL_NOT_FOUND, failureOf(MQCMD_START_CHANNEL, "NONE"));
  }

  @Test
  void aJmsListenerHearsOfTheStop() throws Exception {
    CompletableFuture<JMSException> told = new CompletableFuture<>();
    try (Connection connection = jms(gateway, "APP")) {
      connection.setExceptionListener(told::complete);
      Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      session.createConsumer(session.createQueue("WORK")).setMessageListener(message -> { });
      send(MQCMD_STOP_CHANNEL, "APP");
      assertEquals(MQRC_CONNECTION_QUIESCING, ((MQException) told.get(30, TimeUnit.SECONDS).getCause()).getReason());
    }
    Gateway.await("the channel has stopped", () -> status() == MQCHS_STOPPED);
  }

  private int status() throws Exception {
    return send(MQCMD_INQUIRE_CHANNEL_STATUS, "APP")[0].getIntParameterValue(MQIACH_CHANNEL_STATUS);
  }

  private static Connection jms(Gateway at, String channel) throws Exception {
    MQConnectionFactory factory = new MQConnectionFactory();
    factory.setTransportType(1);
    factory.setHostName(Gateway.HOST);
    factory.setPort(at.port());
    factory.setChannel(channel);
    Connection connection = factory.createConnection();
    connection.start();
    return connection;
  }

  @Test
  void jmsApplicationsShareATopicOverALinkAndReplyToAFormerName() throws Exception {
    String script = """
        DEFINE QLOCAL(REPLIES)
        DEFINE QREMOTE(FORMER) RQMNAME(QM1)
        DEFINE LINK(OLD) CONNAME('127.0.0.1(%d)') TOPICS('Prices/#')
        """.formatted(gateway.port());
    try (Gateway namesake = new Gateway(folder.resolve("new"), script);
        Connection there = jms(gateway, "APP"); Connection here = jms(namesake, Gateway.CHANNEL)) {
      Gateway.await("the link subscribes", () -> namesake.mqsc("DISPLAY LINKSTATUS(*)").split("RUNNING").length == 3);
      Session atOld = there.createSession(false, Session.AUTO_ACKNOWLEDGE);
      Session atNew = here.createSession(false, Session.AUTO_ACKNOWLEDGE);
      MessageConsumer oldReader = atOld.createConsumer(atOld.createTopic("Prices/#"), "amount > 1");
      MessageConsumer newReader = atNew.createConsumer(atNew.createTopic("Prices/#"), "amount > 1");
      for (Session session : new Session[] {atOld, atNew}) {
        TextMessage sent = session.createTextMessage("Pear €" + (session == atOld));
        sent.setIntProperty("amount", 2);
        sent.setJMSCorrelationID("order 7");
        sent.setJMSReplyTo(session.createQueue("queue://FORMER/REPLIES"));
        session.createProducer(session.createTopic("Prices/Pear")).send(sent);
        Message last = null;
        for (MessageConsumer reader : new MessageConsumer[] {oldReader, newReader}) {
          last = reader.receive(30_000);
          assertEquals(sent.getText(), ((TextMessage) last).getText());
          assertEquals("order 7", last.getJMSCorrelationID());
        }
        atNew.createProducer((Queue) last.getJMSReplyTo()).send(atNew.createTextMessage("noted"));
      }
      assertEquals(2, namesake.depth("REPLIES"));
      assertNull(oldReader.receiveNoWait());
      assertNull(newReader.receiveNoWait());
    }
  }

  @Test
  void aSenderIsDefinedRunAndWatchedByPcf() throws Exception {
    try (Gateway far = new Gateway(folder.resolve("far"), "DEFINE CHANNEL(OUT) CHLTYPE(RCVR)\nDEFINE QLOCAL(IN)",
        "--qmgr", "FAR")) {
      gateway.mqsc("DEFINE QLOCAL(FAR) USAGE(XMITQ)\nDEFINE QREMOTE(THERE) RNAME(IN) RQMNAME(FAR)");
      send(MQCMD_CREATE_CHANNEL, "OUT", MQIACH_CHANNEL_TYPE, MQCHT_SENDER, MQCACH_XMIT_Q_NAME, "FAR",
          MQCACH_CONNECTION_NAME, Gateway.HOST + "(" + far.port() + ")", MQIA_STATISTICS_CHANNEL, MQMON_LOW,
          MQIA_MONITORING_CHANNEL, MQMON_LOW);
      assertEquals(6000, send(MQCMD_INQUIRE_CHANNEL, "OUT")[0].getIntParameterValue(MQIACH_DISC_INTERVAL));
      send(MQCMD_PING_CHANNEL, "OUT", MQIACH_DATA_COUNT, 100);
      send(MQCMD_RESET_CHANNEL, "OUT", MQIACH_MSG_SEQUENCE_NUMBER, 70);
      send(MQCMD_RESOLVE_CHANNEL, "OUT", MQIACH_IN_DOUBT, MQIDO_BACKOUT);
      send(MQCMD_START_CHANNEL, "OUT");
      administrator.put("THERE", new MQMessage());
      Gateway.await("the batch is committed",
          () -> send(MQCMD_INQUIRE_CHANNEL_STATUS, "OUT")[0].getIntParameterValue(MQIACH_LAST_SEQ_NUMBER) == 70);
      PCFMessage status = send(MQCMD_INQUIRE_CHANNEL_STATUS, "OUT")[0];
      assertEquals(MQCHSSTATE_IN_MQGET, status.getIntParameterValue(MQIACH_CHANNEL_SUBSTATE));
      assertEquals("FAR", status.getStringParameterValue(MQCA_REMOTE_Q_MGR_NAME).trim());
      assertArrayEquals(new int[] {1, 1}, status.getIntListParameterValue(MQIACH_BATCH_SIZE_INDICATOR));
      assertEquals(MQRCCF_CHANNEL_IN_USE,
          assertThrows(PCFException.class, () -> send(MQCMD_PING_CHANNEL, "OUT")).getReason());

      send(MQCMD_STOP_CHANNEL, "OUT");
      PCFMessage saved = send(MQCMD_INQUIRE_CHANNEL_STATUS, "OUT", MQIACH_CHANNEL_INSTANCE_TYPE, MQOT_SAVED_CHANNEL)[0];
      assertEquals(MQOT_SAVED_CHANNEL, saved.getIntParameterValue(MQIACH_CHANNEL_INSTANCE_TYPE));
      assertEquals(MQCHS_STOPPED, saved.getIntParameterValue(MQIACH_CHANNEL_STATUS));
      gateway.mqsc("RESET QMGR TYPE(STATISTICS)");
      MQMessage message = new MQMessage();
      administrator.accessQueue("SYSTEM.ADMIN.STATISTICS.QUEUE", MQOO_INPUT_SHARED).get(message);
      PCFMessage statistics = new PCFMessage(message);
      assertEquals(MQCMD_STATISTICS_CHANNEL, statistics.getCommand());
      assertEquals(1, ((MQCFGR) statistics.getParameter(MQGACF_CHL_STATISTICS_DATA)).getIntParameterValue(MQIAMO_MSGS));
    }
  }
}
