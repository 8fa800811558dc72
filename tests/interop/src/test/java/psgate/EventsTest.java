package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static psgate.Application.assertReason;
import static psgate.Application.text;

import com.ibm.mq.MQException;
import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.pcf.MQCFGR;
import com.ibm.mq.headers.pcf.PCFContent;
import com.ibm.mq.headers.pcf.PCFException;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFMessageAgent;
import com.ibm.mq.headers.pcf.PCFParameter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each event message, read by IBM's PCF classes and looked into by IBM's constants. */
class EventsTest {
  private static final String QMGR = "SYSTEM.ADMIN.QMGR.EVENT";
  private static final String PERFM = "SYSTEM.ADMIN.PERFM.EVENT";
  private static final String CHANNEL = "SYSTEM.ADMIN.CHANNEL.EVENT";
  private static final String CONFIG = "SYSTEM.ADMIN.CONFIG.EVENT";
  private static final String COMMAND = "SYSTEM.ADMIN.COMMAND.EVENT";
  private static final Map<String, Integer> COMMANDS = Map.of(QMGR, MQCMD_Q_MGR_EVENT, PERFM, MQCMD_PERFM_EVENT,
      CHANNEL, MQCMD_CHANNEL_EVENT, CONFIG, MQCMD_CONFIG_EVENT, COMMAND, MQCMD_COMMAND_EVENT);

  @TempDir Path folder;
  private Gateway gateway;
  private MQQueueManager connection;
  private MQMessage last;

  @BeforeEach
  void start() throws Exception {
    gateway = new Gateway(folder, """
        DEFINE QLOCAL(WORK) MAXDEPTH(10)
        DEFINE CHANNEL(GUEST) CHLTYPE(SVRCONN) MCAUSER('guest')
        """);
    connection = gateway.connect();
    has(next(QMGR, MQRC_Q_MGR_ACTIVE), MQCA_Q_MGR_NAME, "QM1");
  }

  @AfterEach
  void stop() throws Exception {
    try (Gateway running = gateway) {
      connection.disconnect();
    }
  }

  private PCFMessage next(String name, int reason) throws Exception {
    MQQueue queue = connection.accessQueue(name, MQOO_INPUT_SHARED);
    MQGetMessageOptions options = new MQGetMessageOptions();
    options.options = MQGMO_WAIT;
    options.waitInterval = 30_000;
    last = new MQMessage();
    queue.get(last, options);
    queue.close();
    assertEquals(List.of(MQFMT_EVENT, MQMT_DATAGRAM, MQAT_QMGR, "QM1"),
        List.of(last.format, last.messageType, last.putApplicationType, last.replyToQueueManagerName.trim()));
    PCFMessage event = new PCFMessage(last);
    assertEquals(List.of(MQCFT_EVENT, COMMANDS.get(name), reason),
        List.of(event.getType(), event.getCommand(), event.getReason()));
    return event;
  }

  /** Pairs of an id and the value that it must have. */
  private static void has(PCFContent event, Object... parameters) {
    for (int index = 0; index < parameters.length; index += 2) {
      Object value = event.getParameterValue((Integer) parameters[index]);
      assertEquals(parameters[index + 1], value instanceof String padded ? padded.trim() : value,
          "parameter " + parameters[index] + " of " + event);
    }
  }

  private static MQCFGR group(PCFMessage event, int id) {
    return (MQCFGR) event.getParameter(id);
  }

  private MQQueueManager connect(String channel) throws MQException {
    return Gateway.connect(gateway.port(), "QM1", channel);
  }

  @Test
  void depth() throws Exception {
    gateway.mqsc("ALTER QMGR PERFMEV(ENABLED)\nALTER QLOCAL(WORK) QDPHIEV(ENABLED) QDEPTHHI(80) QDEPTHLO(20)");
    MQQueue work = connection.accessQueue("WORK", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    for (int count = 0; count < 10; count++) {
      work.put(text("m"));
    }
    assertReason(MQRC_Q_FULL, () -> work.put(text("m")));
    assertReason(MQRC_Q_FULL, () -> work.put(text("m")));
    for (int count = 0; count < 10; count++) {
      work.get(new MQMessage());
    }
    PCFMessage high = next(PERFM, MQRC_Q_DEPTH_HIGH);
    has(high, MQCA_Q_MGR_NAME, "QM1", MQCA_BASE_OBJECT_NAME, "WORK", MQIA_HIGH_Q_DEPTH, 8, MQIA_MSG_ENQ_COUNT, 8,
        MQIA_MSG_DEQ_COUNT, 0);
    assertEquals(MQCC_WARNING, high.getCompCode());
    assertTrue(high.getIntParameterValue(MQIA_TIME_SINCE_RESET) < 600);
    has(next(PERFM, MQRC_Q_FULL), MQIA_HIGH_Q_DEPTH, 10, MQIA_MSG_ENQ_COUNT, 2);
    has(next(PERFM, MQRC_Q_DEPTH_LOW), MQIA_HIGH_Q_DEPTH, 10, MQIA_MSG_ENQ_COUNT, 0, MQIA_MSG_DEQ_COUNT, 8);
    assertEquals(0, gateway.depth(PERFM));
  }

  @Test
  void serviceInterval() throws Exception {
    gateway.mqsc("ALTER QMGR PERFMEV(ENABLED)\nALTER QLOCAL(WORK) QSVCIEV(HIGH) QSVCINT(0)");
    MQQueue work = connection.accessQueue("WORK", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    work.put(text("m"));
    gateway.mqsc("PING QMGR"); // Which takes more than a millisecond.
    work.put(text("m"));
    has(next(PERFM, MQRC_Q_SERVICE_INTERVAL_HIGH), MQCA_BASE_OBJECT_NAME, "WORK", MQIA_MSG_ENQ_COUNT, 2);
    gateway.mqsc("ALTER QLOCAL(WORK) QSVCINT(600000)");
    work.get(new MQMessage());
    has(next(PERFM, MQRC_Q_SERVICE_INTERVAL_OK), MQIA_MSG_DEQ_COUNT, 1);
  }

  @Test
  void inhibitLocalAndRemote() throws Exception {
    gateway.mqsc("""
        ALTER QMGR INHIBTEV(ENABLED) LOCALEV(ENABLED) REMOTEEV(ENABLED)
        ALTER QLOCAL(WORK) PUT(DISABLED) GET(DISABLED)
        DEFINE QALIAS(LOST) TARGET(GONE)
        DEFINE QALIAS(TWICE) TARGET(LOST)
        DEFINE QREMOTE(FAR) RNAME(Q) RQMNAME(QM2) XMITQ(NO.XMITQ)
        DEFINE QREMOTE(NAMELESS) RQMNAME(QM2)
        DEFINE QREMOTE(WRONG) RNAME(Q) RQMNAME(WORK)
        """);
    gateway.connect().disconnect(); // What IBM's client looks for as it connects raises nothing.
    MQQueue work = connection.accessQueue("WORK", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    assertReason(MQRC_PUT_INHIBITED, () -> work.put(text("m")));
    has(next(QMGR, MQRC_PUT_INHIBITED), MQCA_Q_NAME, "WORK", MQIA_APPL_TYPE, MQAT_JAVA, MQCACH_CHANNEL_NAME,
        Gateway.CHANNEL, MQCACH_CONNECTION_NAME, Gateway.HOST, MQCACF_OBJECT_Q_MGR_NAME, null);
    assertReason(MQRC_GET_INHIBITED, () -> work.get(new MQMessage()));
    assertFalse(next(QMGR, MQRC_GET_INHIBITED).getStringParameterValue(MQCACF_APPL_NAME).isBlank());

    has(failedOpen("NONE", "", MQRC_UNKNOWN_OBJECT_NAME), MQCA_Q_NAME, "NONE");
    has(failedOpen("LOST", "", MQRC_UNKNOWN_ALIAS_BASE_Q), MQCA_BASE_OBJECT_NAME, "GONE", MQIA_BASE_TYPE, MQOT_Q);
    has(failedOpen("TWICE", "", MQRC_ALIAS_BASE_Q_TYPE_ERROR), MQCA_Q_NAME, "TWICE", MQIA_Q_TYPE, MQQT_ALIAS);
    has(failedOpen("Q", "QM9", MQRC_UNKNOWN_REMOTE_Q_MGR), MQCA_Q_NAME, "Q", MQCACF_OBJECT_Q_MGR_NAME, "QM9");
    has(failedOpen("FAR", "", MQRC_UNKNOWN_XMIT_Q), MQCA_Q_NAME, "FAR", MQCA_XMIT_Q_NAME, "NO.XMITQ");
    has(failedOpen("NAMELESS", "", MQRC_REMOTE_Q_NAME_ERROR), MQCA_Q_NAME, "NAMELESS");
    has(failedOpen("WRONG", "", MQRC_XMIT_Q_USAGE_ERROR), MQCA_XMIT_Q_NAME, "WORK");
    assertReason(MQRC_UNKNOWN_OBJECT_NAME, () -> connection.accessProcess("P", MQOO_INQUIRE));
    has(next(QMGR, MQRC_UNKNOWN_OBJECT_NAME), MQCA_PROCESS_NAME, "P", MQCA_Q_NAME, null);
  }

  private PCFMessage failedOpen(String queue, String queueManager, int reason) throws Exception {
    assertReason(reason, () -> connection.accessQueue(queue, MQOO_OUTPUT, queueManager, null, null));
    return next(QMGR, reason);
  }

  private PCFMessage refusal(int qualifier, String user) throws Exception {
    PCFMessage event = next(QMGR, MQRC_NOT_AUTHORIZED);
    has(event, MQIACF_REASON_QUALIFIER, qualifier, MQCACF_USER_IDENTIFIER, user);
    return event;
  }

  @Test
  void authority() throws Exception {
    gateway.mqsc("ALTER QMGR AUTHOREV(ENABLED)\nDEFINE QMODEL(KEPT) DEFTYPE(PERMDYN)");
    connection.accessQueue("KEPT", MQOO_INQUIRE, null, "MADE", null).close();
    assertReason(MQRC_NOT_AUTHORIZED, () -> connect("GUEST"));
    has(refusal(MQRQ_CONN_NOT_AUTHORIZED, "guest"), MQCACH_CHANNEL_NAME, "GUEST", MQIA_APPL_TYPE, MQAT_JAVA);
    gateway.mqsc("""
        SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('guest') AUTHADD(CONNECT,INQ,DSP)
        SET AUTHREC PROFILE(MADE) OBJTYPE(QUEUE) PRINCIPAL('guest') AUTHADD(INQ)
        SET AUTHREC PROFILE('SYSTEM.**') OBJTYPE(QUEUE) PRINCIPAL('guest') AUTHADD(PUT,GET,INQ,DSP)
        CLEAR QLOCAL(SYSTEM.ADMIN.QMGR.EVENT)
        """);
    MQQueueManager guest = connect("GUEST");
    assertReason(MQRC_NOT_AUTHORIZED, () -> guest.accessQueue("WORK", MQOO_OUTPUT));
    has(refusal(MQRQ_OPEN_NOT_AUTHORIZED, "guest"), MQCA_Q_NAME, "WORK", MQIACF_OPEN_OPTIONS, MQOO_OUTPUT);
    assertReason(MQRC_NOT_AUTHORIZED, () -> guest.accessTopic("A/B", "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT));
    has(refusal(MQRQ_OPEN_NOT_AUTHORIZED, "guest"), MQCA_TOPIC_STRING, "A/B");
    assertReason(MQRC_NOT_AUTHORIZED, () -> guest.accessTopic("A/#", "", MQTOPIC_OPEN_AS_SUBSCRIPTION, MQSO_CREATE));
    PCFMessage subscription = refusal(MQRQ_SUB_NOT_AUTHORIZED, "guest");
    has(subscription, MQCA_TOPIC_STRING, "A/#");
    assertEquals(MQSO_CREATE, subscription.getIntParameterValue(MQIACF_SUB_OPTIONS) & MQSO_CREATE);
    MQQueue made = guest.accessQueue("MADE", MQOO_INQUIRE);
    made.closeOptions = MQCO_DELETE;
    assertReason(MQRC_NOT_AUTHORIZED, made::close);
    has(refusal(MQRQ_CLOSE_NOT_AUTHORIZED, "guest"), MQCA_Q_NAME, "MADE");
    made.closeOptions = MQCO_NONE;

    PCFMessageAgent agent = new PCFMessageAgent(guest);
    PCFMessage clear = new PCFMessage(MQCMD_CLEAR_Q);
    clear.addParameter(MQCA_Q_NAME, "WORK");
    assertThrows(PCFException.class, () -> agent.send(clear));
    has(refusal(MQRQ_CMD_NOT_AUTHORIZED, "guest"), MQIACF_COMMAND, MQCMD_CLEAR_Q);
    PCFMessage publish = new PCFMessage(MQCMD_PUBLISH);
    publish.addParameter(MQCACF_TOPIC, "A/B");
    MQMessage message = new MQMessage();
    publish.write(message);
    message.format = MQFMT_PCF;
    guest.put("SYSTEM.BROKER.DEFAULT.STREAM", message);
    has(refusal(MQRQ_CMD_NOT_AUTHORIZED, "guest"), MQIACF_COMMAND, MQCMD_PUBLISH);
    agent.disconnect();
    guest.disconnect();
  }

  @Test
  void noPasswordReachesAnEvent() throws Exception {
    gateway.mqsc("""
        ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('mqm')
        ALTER QMGR AUTHOREV(ENABLED) CMDEV(NODISPLAY) KEYRPWD('hunter2')
        """);
    connection.disconnect();
    connection = gateway.connect();
    Gateway.run("right", List.of("user", "add", "bob", "--group", "mqm", "--connect", "127.0.0.1:" + gateway.port()));
    assertFalse(next(COMMAND, MQRC_COMMAND_MQSC).toString().contains("hunter2"));
    String defined = next(COMMAND, MQRC_COMMAND_MQSC).toString();
    assertTrue(defined.contains("PWHASH(********)") && !defined.contains("argon2"), defined);

    assertReason(MQRC_NOT_AUTHORIZED, () -> new MQQueueManager("QM1", new Hashtable<>(Map.of(
        HOST_NAME_PROPERTY, Gateway.HOST, PORT_PROPERTY, gateway.port(), CHANNEL_PROPERTY, "GUEST",
        USER_ID_PROPERTY, "bob", PASSWORD_PROPERTY, "hunter2"))));
    has(refusal(MQRQ_CSP_NOT_AUTHORIZED, "bob"), MQCACF_CSP_USER_IDENTIFIER, "bob");
    last.seek(0);
    byte[] bytes = new byte[last.getDataLength()];
    last.readFully(bytes);
    assertFalse(new String(bytes, ISO_8859_1).contains("hunter2"));
  }

  @Test
  void configuration() throws Exception {
    gateway.mqsc("ALTER QMGR CONFIGEV(ENABLED) CMDEV(ENABLED)");
    has(next(CONFIG, MQRC_CONFIG_CHANGE_OBJECT), MQIACF_OBJECT_TYPE, MQOT_Q_MGR, MQIA_CONFIGURATION_EVENT, 0);
    has(next(CONFIG, MQRC_CONFIG_CHANGE_OBJECT), MQCA_Q_MGR_NAME, "QM1", MQIA_CONFIGURATION_EVENT, MQEVR_ENABLED);
    next(COMMAND, MQRC_COMMAND_MQSC);

    gateway.mqsc("DEFINE QLOCAL(NEW) MAXDEPTH(7)\nALTER QLOCAL(NEW) MAXDEPTH(8)");
    has(next(CONFIG, MQRC_CONFIG_CREATE_OBJECT), MQIACF_OBJECT_TYPE, MQOT_Q, MQCA_Q_NAME, "NEW", MQIA_MAX_Q_DEPTH, 7,
        MQCACF_EVENT_USER_ID, System.getProperty("user.name"), MQIACF_EVENT_ORIGIN, MQEVO_MSG,
        MQCACF_EVENT_Q_MGR, "QM1", MQCACF_EVENT_APPL_NAME, "psgate mqsc", MQIACF_EVENT_APPL_TYPE, MQAT_UNIX,
        MQIA_CURRENT_Q_DEPTH, null);
    byte[] ofDefine = last.correlationId;
    has(group(next(COMMAND, MQRC_COMMAND_MQSC), MQGACF_COMMAND_DATA), MQCA_Q_NAME, "NEW", MQIA_MAX_Q_DEPTH, 7,
        MQCACF_COMMAND_MQSC, "DEFINE QLOCAL(NEW) MAXDEPTH(7)");
    assertArrayEquals(ofDefine, last.correlationId);
    PCFMessage before = next(CONFIG, MQRC_CONFIG_CHANGE_OBJECT);
    byte[] ofAlter = last.correlationId;
    PCFMessage after = next(CONFIG, MQRC_CONFIG_CHANGE_OBJECT);
    assertArrayEquals(ofAlter, last.correlationId);
    assertFalse(Arrays.equals(ofDefine, ofAlter));
    assertEquals(List.of(1, MQCFC_NOT_LAST, 2, MQCFC_LAST),
        List.of(before.getMsgSeqNumber(), before.getControl(), after.getMsgSeqNumber(), after.getControl()));
    has(before, MQIA_MAX_Q_DEPTH, 7);
    has(after, MQIA_MAX_Q_DEPTH, 8);

    MQQueue opened = connection.accessQueue("NEW", MQOO_SET);
    opened.setInhibitPut(MQQA_PUT_INHIBITED);
    opened.close();
    has(next(CONFIG, MQRC_CONFIG_CHANGE_OBJECT), MQIACF_EVENT_ORIGIN, MQEVO_MQSET, MQIA_INHIBIT_PUT, MQQA_PUT_ALLOWED);
    has(next(CONFIG, MQRC_CONFIG_CHANGE_OBJECT), MQIA_INHIBIT_PUT, MQQA_PUT_INHIBITED);

    gateway.mqsc("DELETE QLOCAL(NEW)\nSET AUTHREC PROFILE('APP.*') OBJTYPE(QUEUE) GROUP('apps') AUTHADD(GET,PUT)");
    has(next(CONFIG, MQRC_CONFIG_DELETE_OBJECT), MQCA_Q_NAME, "NEW", MQIA_MAX_Q_DEPTH, 8);
    PCFMessage record = next(CONFIG, MQRC_CONFIG_CREATE_OBJECT);
    has(record, MQIACF_OBJECT_TYPE, MQOT_AUTH_REC, MQCACF_AUTH_PROFILE_NAME, "APP.*", MQCACF_ENTITY_NAME, "apps",
        MQIACF_AUTH_REC_TYPE, MQOT_Q, MQIACF_ENTITY_TYPE, MQZAET_GROUP);
    assertArrayEquals(new int[] {MQAUTH_INPUT, MQAUTH_OUTPUT},
        record.getIntListParameterValue(MQIACF_AUTHORIZATION_LIST));
    gateway.mqsc("SET CHLAUTH('APP.*') TYPE(BLOCKUSER) USERLIST('eve')");
    has(next(CONFIG, MQRC_CONFIG_CREATE_OBJECT), MQIACF_OBJECT_TYPE, MQOT_CHLAUTH, MQCACH_CHANNEL_NAME, "APP.*",
        MQIACF_CHLAUTH_TYPE, MQCAUT_BLOCKUSER);
  }

  @Test
  void refreshByPcf() throws Exception {
    gateway.mqsc("ALTER QMGR CONFIGEV(ENABLED) CMDEV(NODISPLAY)\nCLEAR QLOCAL(" + CONFIG + ")");
    next(COMMAND, MQRC_COMMAND_MQSC);
    next(COMMAND, MQRC_COMMAND_MQSC);
    PCFMessageAgent agent = new PCFMessageAgent(connection);
    agent.send(new PCFMessage(MQCMD_INQUIRE_Q_MGR));
    PCFMessage refresh = new PCFMessage(MQCMD_REFRESH_Q_MGR);
    refresh.addParameter(MQIACF_REFRESH_TYPE, MQRT_CONFIGURATION);
    refresh.addParameter(MQIACF_OBJECT_TYPE, MQOT_CHANNEL);
    refresh.addParameter(MQCACF_OBJECT_NAME, "G*");
    agent.send(refresh);
    agent.disconnect();
    has(next(CONFIG, MQRC_CONFIG_REFRESH_OBJECT), MQIACF_OBJECT_TYPE, MQOT_CHANNEL, MQCACH_CHANNEL_NAME, "GUEST",
        MQCACH_MCA_USER_ID, "guest");
    assertEquals(0, gateway.depth(CONFIG));
    PCFMessage event = next(COMMAND, MQRC_COMMAND_PCF);
    has(group(event, MQGACF_COMMAND_CONTEXT), MQIACF_COMMAND, MQCMD_REFRESH_Q_MGR, MQIACF_EVENT_APPL_TYPE, MQAT_JAVA);
    has(group(event, MQGACF_COMMAND_DATA), MQCACF_OBJECT_NAME, "G*", MQIACF_OBJECT_TYPE, MQOT_CHANNEL);
  }

  private static List<String> layoutOf(PCFMessage event) {
    List<String> layout = new ArrayList<>(List.of(event.getCompCode() + " " + event.getReason()));
    for (int id : new int[] {MQGACF_COMMAND_CONTEXT, MQGACF_COMMAND_DATA}) {
      for (Object member : Collections.list(group(event, id).getParameters())) {
        PCFParameter one = (PCFParameter) member;
        boolean differs = List.of(MQCACF_EVENT_USER_ID, MQCACF_EVENT_Q_MGR).contains(one.getParameter());
        if (one.getParameter() != MQCACF_COMMAND_MQSC) {
          layout.add(id + " " + one.getType() + " " + one.getParameter() + " "
              + (differs ? one.getStringValue().length() : one.getStringValue()));
        }
      }
    }
    return layout;
  }

  @Test
  void aCommandEventIsLaidOutAsARealOneIs() throws Exception {
    Path sample = Path.of(System.getProperty("psgate.root"), "../shared/samples/pymqi-pcf_with_cfif.dat");
    assumeTrue(Files.exists(sample), "there is no ../shared/samples");
    MQMessage real = new MQMessage();
    real.encoding = MQENC_INTEGER_REVERSED;
    real.characterSet = 819;
    real.write(Files.readAllBytes(sample));
    real.seek(0);

    gateway.mqsc("ALTER QLOCAL(" + COMMAND + ") DEFPSIST(YES)");
    connection.disconnect();
    gateway.close();
    Gateway.run("ALTER QMGR CMDEV(ENABLED)\nDISPLAY QLOCAL(*) WHERE(CURDEPTH GE 0) CURDEPTH QUEUE",
        List.of("mqsc", "--data", folder.resolve("data").toString()));
    gateway.start();
    connection = gateway.connect();
    next(COMMAND, MQRC_COMMAND_MQSC);
    assertEquals(layoutOf(new PCFMessage(real)), layoutOf(next(COMMAND, MQRC_COMMAND_MQSC)));
    has(group(next(COMMAND, MQRC_COMMAND_MQSC), MQGACF_COMMAND_CONTEXT), MQIACF_EVENT_ORIGIN, MQEVO_INIT);
  }

  @Test
  void stoppingIsToldAfterTheRestartIfTheQueueIsPersistent() throws Exception {
    gateway.mqsc("ALTER QLOCAL(" + QMGR + ") DEFPSIST(YES)");
    connection.disconnect();
    gateway.close();
    gateway.start();
    connection = gateway.connect();
    has(next(QMGR, MQRC_Q_MGR_NOT_ACTIVE), MQIACF_REASON_QUALIFIER, MQRQ_Q_MGR_QUIESCING);
    next(QMGR, MQRC_Q_MGR_ACTIVE);
  }

  @Test
  void clientChannels() throws Exception {
    gateway.mqsc("""
        ALTER QMGR CHLEV(EXCEPTION) SSLEV(ENABLED) CHLAUTH(ENABLED)
        DEFINE CHANNEL(FULL) CHLTYPE(SVRCONN) MAXINST(0)
        DEFINE CHANNEL(TLS) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER)
        DEFINE CHANNEL(SHUT) CHLTYPE(SVRCONN)
        DEFINE CHANNEL(WARNED) CHLTYPE(SVRCONN)
        SET CHLAUTH(SHUT) TYPE(ADDRESSMAP) ADDRESS('127.*') USERSRC(NOACCESS)
        SET CHLAUTH(WARNED) TYPE(ADDRESSMAP) ADDRESS('127.*') USERSRC(NOACCESS) WARN(YES)
        SET CHLAUTH(GUEST) TYPE(BLOCKUSER) USERLIST('guest')
        """);
    assertThrows(MQException.class, () -> connect("FULL"));
    has(next(CHANNEL, MQRC_CHANNEL_NOT_AVAILABLE), MQIACF_REASON_QUALIFIER, MQRQ_SVRCONN_INST_LIMIT,
        MQCACH_CHANNEL_NAME, "FULL", MQIACH_MAX_INSTANCES, 0);
    assertThrows(MQException.class, () -> connect("TLS"));
    has(next(CHANNEL, MQRC_CHANNEL_SSL_ERROR), MQIACF_REASON_QUALIFIER, MQRQ_SSL_CIPHER_SPEC_ERROR,
        MQCACH_CHANNEL_NAME, "TLS", MQCACH_CONNECTION_NAME, Gateway.HOST);
    try (var socket = (SSLSocket) SSLSocketFactory.getDefault().createSocket(Gateway.HOST, gateway.port())) {
      assertThrows(IOException.class, socket::startHandshake);
    }
    PCFMessage handshake = next(CHANNEL, MQRC_CHANNEL_SSL_ERROR);
    has(handshake, MQIACF_REASON_QUALIFIER, MQRQ_SSL_HANDSHAKE_ERROR, MQCACH_CHANNEL_NAME, null,
        MQIACH_SSL_RETURN_CODE, MQRC_SSL_INITIALIZATION_ERROR);
    assertTrue(handshake.getStringParameterValue(MQCACH_SSL_HANDSHAKE_STAGE).contains("--tls-cert"));

    assertReason(MQRC_NOT_AUTHORIZED, () -> connect("SHUT"));
    has(next(CHANNEL, MQRC_CHANNEL_BLOCKED), MQIACF_REASON_QUALIFIER, MQRQ_CHANNEL_BLOCKED_NOACCESS,
        MQCACH_CHANNEL_NAME, "SHUT", MQCACH_CLIENT_USER_ID, System.getProperty("user.name"), MQIA_APPL_TYPE, MQAT_JAVA);
    connect("WARNED").disconnect();
    has(next(CHANNEL, MQRC_CHANNEL_BLOCKED_WARNING), MQCACH_CHANNEL_NAME, "WARNED");
    assertReason(MQRC_NOT_AUTHORIZED, () -> connect("GUEST"));
    has(next(CHANNEL, MQRC_CHANNEL_BLOCKED), MQIACF_REASON_QUALIFIER, MQRQ_CHANNEL_BLOCKED_USERID,
        MQCACF_USER_IDENTIFIER, "guest");

    gateway.mqsc("STOP CHANNEL(GUEST)");
    has(next(CHANNEL, MQRC_CHANNEL_STOPPED_BY_USER), MQIACF_REASON_QUALIFIER, MQRQ_CHANNEL_STOPPED_DISABLED,
        MQCACH_CHANNEL_NAME, "GUEST");
    gateway.mqsc("SET CHLAUTH(*) TYPE(BLOCKADDR) ADDRLIST('127.0.0.1')");
    assertThrows(MQException.class, () -> connect("WARNED"));
    PCFMessage blocked = next(CHANNEL, MQRC_CHANNEL_BLOCKED);
    has(blocked, MQIACF_REASON_QUALIFIER, MQRQ_CHANNEL_BLOCKED_ADDRESS, MQCACH_CONNECTION_NAME, Gateway.HOST);
    assertNull(blocked.getParameter(MQCACH_CHANNEL_NAME));
  }

  @Test
  void aLinkStartsAndStopsAsAMessageChannelDoes() throws Exception {
    try (Gateway other = new Gateway(folder.resolve("other"), "DEFINE QLOCAL(PSGATE.LINK.SYNC)", "--qmgr", "QM2")) {
      gateway.mqsc("ALTER QMGR CHLEV(ENABLED)\nDEFINE QLOCAL(QM2) USAGE(XMITQ)\n"
          + "DEFINE LINK(TO.QM2) XMITQ(QM2) CONNAME('127.0.0.1(" + other.port() + ")')");
      has(next(CHANNEL, MQRC_CHANNEL_STARTED), MQCACH_CHANNEL_NAME, "TO.QM2", MQCACH_XMIT_Q_NAME, "QM2");
      other.kill();
      connection.put("Q", "QM2", text("m"));
      has(next(CHANNEL, MQRC_CHANNEL_STOPPED), MQIACF_REASON_QUALIFIER, MQRQ_CHANNEL_STOPPED_RETRY,
          MQIACF_ERROR_IDENTIFIER, MQRC_CONNECTION_BROKEN, MQIACF_AUX_ERROR_DATA_INT_1, 0);
      other.start();
      next(CHANNEL, MQRC_CHANNEL_STARTED);
      gateway.mqsc("ALTER LINK(TO.QM2) ENABLED(NO)");
      has(next(CHANNEL, MQRC_CHANNEL_STOPPED), MQIACF_REASON_QUALIFIER, MQRQ_CHANNEL_STOPPED_OK);
    }
  }
}
