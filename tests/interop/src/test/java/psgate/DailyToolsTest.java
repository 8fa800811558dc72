package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static psgate.Application.text;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.MQDLH;
import com.ibm.mq.headers.MQTM;
import com.ibm.mq.headers.MQTMC2;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The dead-letter handler and the trigger monitor, with headers that IBM's classes write and read. */
class DailyToolsTest {
  private static final String DEAD = "SYSTEM.DEAD.LETTER.QUEUE";

  @TempDir Path folder;
  private Gateway gateway;
  private MQQueueManager connection;

  @BeforeEach
  void start() throws Exception {
    gateway = new Gateway(folder, """
        DEFINE QLOCAL(WORK)
        DEFINE QLOCAL(PARKED)
        DEFINE QLOCAL(REPLIES)
        DEFINE QLOCAL(INIT)
        """);
    connection = gateway.connect();
  }

  @AfterEach
  void stop() throws Exception {
    try (Gateway running = gateway) {
      connection.disconnect();
    }
  }

  private String run(String input, String command, String... arguments) throws Exception {
    var all = new ArrayList<>(List.of(command, "--connect", Gateway.HOST + ":" + gateway.port()));
    all.addAll(List.of(arguments));
    return Gateway.run(input, all);
  }

  private MQMessage get(String queue) throws Exception {
    MQMessage message = new MQMessage();
    connection.accessQueue(queue, MQOO_INPUT_SHARED).get(message);
    return message;
  }

  /** In EBCDIC, with the other byte order, and with a context of its own. */
  private MQMessage deadLetter(String queue, int reason, String user) throws Exception {
    MQMessage message = new MQMessage();
    message.format = MQFMT_DEAD_LETTER_HEADER;
    message.characterSet = 500;
    message.encoding = 546;
    message.persistence = MQPER_PERSISTENT;
    message.priority = 7;
    message.replyToQueueName = "REPLIES";
    message.userId = user;
    message.putApplicationName = "billing";
    message.putApplicationType = MQAT_CICS;
    MQDLH header = new MQDLH();
    header.setReason(reason);
    header.setDestQName(queue);
    header.setDestQMgrName("QM1");
    header.setFormat(MQFMT_STRING);
    header.setEncoding(273);
    header.setCodedCharSetId(819);
    header.write(message, 546, 500);
    message.writeBytes("for " + queue);
    MQPutMessageOptions options = new MQPutMessageOptions();
    options.options = MQPMO_SET_ALL_CONTEXT;
    MQQueue dead = connection.accessQueue(DEAD, MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT);
    dead.put(message, options);
    dead.close();
    return message;
  }

  @Test
  void eachActionKeepsTheMessageAndItsContext() throws Exception {
    MQMessage sent = deadLetter("WORK", MQRC_Q_FULL, "alice");
    deadLetter("GONE", MQRC_Q_FULL, "alice");
    deadLetter("OLD.1", MQRC_UNKNOWN_OBJECT_NAME, "alice");
    deadLetter("ASK", MQFB_APPL_CANNOT_BE_STARTED, "bob");
    deadLetter("KEEP", MQRC_PUT_INHIBITED, "alice");
    connection.put(DEAD, text("no header"));
    String said = run("""
        WAIT(NO) RETRYINT(0)
        REASON(MQRC_Q_FULL) FORMAT(MQSTR) APPLTYPE(MQAT_CICS) APPLNAME('bill*') ACTION(RETRY) RETRY(3)
        DESTQ(OLD.?) PERSIST(MQPER_PERSISTENT) ACTION(DISCARD)
        USERID('bob') REASON(MQFB_APPL_CANNOT_BE_STARTED) ACTION(FWD) FWDQ(&REPLYQ) FWDQM(&REPLYQM) HEADER(NO)
        DESTQ(KEEP) ACTION(IGNORE)
        ACTION(FWD) FWDQ(PARKED)
        """, "dead-letters");
    assertTrue(said.contains("1 sent again, 2 forwarded, 1 discarded, 2 left"), said);
    assertTrue(said.contains("attempt 3 of 3"), said);

    MQMessage again = get("WORK");
    assertEquals(List.of(MQFMT_STRING, 819, 273, 7, MQPER_PERSISTENT, "alice", "billing", "for WORK"),
        List.of(again.format, again.characterSet, again.encoding, again.priority, again.persistence,
            again.userId.trim(), again.putApplicationName.trim(),
            again.readStringOfByteLength(again.getDataLength())));
    assertArrayEquals(sent.messageId, again.messageId);
    assertEquals("for ASK", get("REPLIES").readLine());
    MQMessage parked = get("PARKED");
    MQDLH header = new MQDLH(parked, parked.encoding, parked.characterSet);
    assertEquals(List.of(MQRC_Q_FULL, "GONE"), List.of(header.getReason(), header.getDestQName().trim()));
    assertEquals(2, gateway.depth(DEAD));
  }

  @Test
  void propertiesSurviveARetry() throws Exception {
    gateway.mqsc("""
        DEFINE TOPIC(T) TOPICSTR('T') USEDLQ(YES)
        DEFINE SUB(S) TOPICSTR('T') DEST(WORK) PSPROP(MSGPROP)
        ALTER QLOCAL(WORK) PUT(DISABLED)
        """);
    MQMessage message = text("price");
    message.setIntProperty("amount", 42);
    connection.accessTopic("T", "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT).put(message);
    gateway.mqsc("ALTER QLOCAL(WORK) PUT(ENABLED)");
    run("WAIT(NO)\nACTION(RETRY)", "dead-letters");
    MQMessage got = get("WORK");
    assertEquals(List.of(42, "price"), List.of(got.getIntProperty("amount"), got.readLine()));
  }

  @Test
  void putautChoosesWhoseAuthorityCounts() throws Exception {
    gateway.mqsc("""
        DEFINE CHANNEL(HANDLER) CHLTYPE(SVRCONN) MCAUSER('dlq')
        ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('mqm')
        SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('dlq') AUTHADD(CONNECT,INQ,ALTUSR)
        SET AUTHREC PROFILE(SYSTEM.DEAD.LETTER.QUEUE) OBJTYPE(QUEUE) PRINCIPAL('dlq') AUTHADD(GET,BROWSE)
        SET AUTHREC PROFILE(WORK) OBJTYPE(QUEUE) PRINCIPAL('alice') AUTHADD(PUT,PASSALL)
        """);
    deadLetter("WORK", MQRC_Q_FULL, "alice");
    deadLetter("WORK", MQRC_Q_FULL, "mallory");
    gateway.mqsc("DEFINE USER('admin') GROUPS('mqm')");
    connection.disconnect();
    connection = gateway.connect();
    assertTrue(run("WAIT(NO)\nACTION(RETRY)", "dead-letters", "--channel", "HANDLER").contains("0 sent again"));
    assertTrue(run("WAIT(NO)\nACTION(RETRY) PUTAUT(CTX)", "dead-letters", "--channel", "HANDLER").contains("1 left"));
    assertEquals("alice", get("WORK").userId.trim());
  }

  @Test
  void theProgramGetsAnMqtmc2() throws Exception {
    Path program = Files.writeString(folder.resolve("keep"), "#!/bin/sh\nprintf %s \"$2\" >\"$1\"\n");
    assertTrue(program.toFile().setExecutable(true));
    String command = program + " " + folder.resolve("argument");
    gateway.mqsc("DEFINE PROCESS(KEEP) APPLICID('" + command + "') ENVRDATA('more') USERDATA('\"$(id)\"; `x`')\n"
        + "ALTER QLOCAL(WORK) TRIGGER INITQ(INIT) PROCESS(KEEP) TRIGDATA('it''s')");
    connection.put("WORK", text("m"));
    run("", "trigger-monitor", "INIT", "--count", "1");

    byte[] argument = Files.readAllBytes(folder.resolve("argument"));
    MQTMC2 given = new MQTMC2(new DataInputStream(new ByteArrayInputStream(argument)), 273, 1208);
    assertEquals(given.size(), argument.length);
    assertEquals(List.of(MQTMC_STRUC_ID, MQTMC_VERSION_2), List.of(given.getStrucId(), given.getVersion()));
    assertEquals(List.of("WORK", "KEEP", "it's", "", command, "more", "\"$(id)\"; `x`", "QM1"),
        List.of(given.getQName(), given.getProcessName(), given.getTriggerData(), given.getApplType(),
            given.getApplId(), given.getEnvData(), given.getUserData(), given.getQMgrName())
            .stream().map(String::trim).toList());
  }

  private void trigger(int type, String program) throws Exception {
    MQTM trigger = new MQTM();
    trigger.setQName("WORK");
    trigger.setApplType(type);
    trigger.setApplId(program);
    MQMessage message = new MQMessage();
    message.format = MQFMT_TRIGGER;
    message.characterSet = 500;
    trigger.write(message, message.encoding, 500);
    connection.put("INIT", message);
  }

  @Test
  void whatStartsNothingIsDeadLettered() throws Exception {
    connection.put("INIT", text("no trigger"));
    trigger(MQAT_CICS, "true");
    trigger(MQAT_UNIX, folder.resolve("missing").toString());
    trigger(MQAT_UNIX, "true; true");
    trigger(MQAT_UNIX, "false");
    trigger(MQAT_UNIX, "true");
    run("", "trigger-monitor", "INIT", "--count", "6");
    assertEquals(5, gateway.depth(DEAD));
    for (int reason : List.of(MQFB_TM_ERROR, MQFB_APPL_TYPE_ERROR, MQFB_APPL_CANNOT_BE_STARTED,
        MQFB_APPL_CANNOT_BE_STARTED, MQFB_APPL_CANNOT_BE_STARTED)) {
      MQMessage letter = get(DEAD);
      MQDLH header = new MQDLH(letter, letter.encoding, letter.characterSet);
      assertEquals(List.of(reason, "INIT"), List.of(header.getReason(), header.getDestQName().trim()));
      if (reason != MQFB_TM_ERROR) {
        assertEquals("WORK", new MQTM(letter, header.getEncoding(), header.getCodedCharSetId()).getQName().trim());
      }
    }
  }
}
