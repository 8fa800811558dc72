package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.mq.MQMessage;
import com.ibm.mq.headers.pcf.MQCFGR;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFParameter;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Statistics messages, read with IBM's PCF classes and compared with one from a real queue manager. */
class StatisticsTest extends MonitorFixture {
  private MQMessage collect() throws Exception {
    one(MQCMD_RESET_Q_MGR, MQIACF_ACTION, MQACT_COLLECT_STATISTICS);
    try (Application reader = new Application(gateway.connect(), "SYSTEM.ADMIN.STATISTICS.QUEUE")) {
      MQMessage message = reader.get();
      reader.assertEmpty();
      assertEquals(List.of(MQFMT_ADMIN, MQMT_DATAGRAM, MQAT_QMGR),
          List.of(message.format, message.messageType, message.putApplicationType));
      return message;
    }
  }

  private static List<String> layout(List<PCFParameter> parameters) {
    return parameters.stream().map(one -> one.getParameter() + " of type " + one.getType() + " and size " + one.size())
        .toList();
  }

  @Test
  void ofAQueue() throws Exception {
    work(); // Before it is asked for, and so left out.
    one(MQCMD_CHANGE_Q, MQCA_Q_NAME, "APP.WORK", MQIA_Q_TYPE, MQQT_LOCAL, MQIA_STATISTICS_Q, MQMON_ON);
    work();
    connection.put("APP.ALIAS", Application.text("one"));
    worker.get(new MQMessage(), MQGMO_BROWSE_FIRST);

    PCFMessage message = new PCFMessage(collect());
    assertEquals(List.of(MQCFT_STATISTICS, MQCMD_STATISTICS_Q, MQCFC_LAST),
        List.of(message.getType(), message.getCommand(), message.getControl()));
    assertEquals(List.of("QM1", 900, 1), values(message, MQCA_Q_MGR_NAME, MQIA_COMMAND_LEVEL, MQIAMO_OBJECT_COUNT));
    assertRecent(text(message, MQCAMO_START_DATE), text(message, MQCAMO_START_TIME));
    MQCFGR queue = groups(message).get(0);
    assertEquals(List.of("APP.WORK", MQQT_LOCAL, MQQDT_PREDEFINED, 3, 8), values(queue, MQCA_Q_NAME, MQIA_Q_TYPE,
        MQIA_DEFINITION_TYPE, MQIAMO_Q_MIN_DEPTH, MQIAMO_Q_MAX_DEPTH));
    assertEquals(List.of(List.of(3, 2), List.of(1, 0), List.of(15L, 8L), List.of(1, 1), List.of(4L, 4L), List.of(0, 1)),
        values(queue, MQIAMO_PUTS, MQIAMO_PUT1S, MQIAMO64_PUT_BYTES, MQIAMO_GETS, MQIAMO64_GET_BYTES, MQIAMO_BROWSES));
    assertTrue(((long[]) queue.getParameterValue(MQIAMO64_AVG_Q_TIME))[1] >= 100_000);
  }

  @Test
  void hasTheLayoutOfARealOne() throws Exception {
    Path sample = Path.of(System.getProperty("psgate.root"), "../shared/samples/pymqi-statistics_q.dat");
    assumeTrue(Files.exists(sample), "skipped: ../shared/samples is absent");
    gateway.mqsc("ALTER QLOCAL(APP.WORK) STATQ(ON)");
    work();
    MQMessage ours = collect();
    byte[] header = new byte[32];
    ours.readFully(header);
    ours.seek(0);
    byte[] bytes = Files.readAllBytes(sample);
    assertEquals(ByteBuffer.wrap(bytes, 0, header.length), ByteBuffer.wrap(header));

    MQMessage theirs = new MQMessage();
    theirs.format = MQFMT_ADMIN;
    theirs.encoding = ours.encoding;
    theirs.characterSet = ours.characterSet;
    theirs.write(bytes);
    theirs.seek(0);
    PCFMessage real = new PCFMessage(theirs);
    PCFMessage own = new PCFMessage(ours);
    assertEquals(layout(parameters(real.getParameters())).subList(0, 8), layout(parameters(own.getParameters())));
    assertEquals(layout(parameters(groups(real).get(0).getParameters())),
        layout(parameters(groups(own).get(0).getParameters())));
  }

  @Test
  void ofMqiCalls() throws Exception {
    one(MQCMD_CHANGE_Q_MGR, MQIA_STATISTICS_MQI, MQMON_ON);
    work();
    worker.connection.backout();
    Application.assertReason(MQRC_UNKNOWN_OBJECT_NAME, () -> worker.connection.accessQueue("NONE", MQOO_OUTPUT));
    Application.assertReason(MQRC_UNKNOWN_OBJECT_NAME, () -> worker.connection.put("NONE", Application.text("x")));
    worker.connection.accessTopic("News", "", MQTOPIC_OPEN_AS_SUBSCRIPTION, MQSO_CREATE | MQSO_MANAGED);
    worker.connection.accessTopic("News", "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT).put(Application.text("hello"));

    PCFMessage message = new PCFMessage(collect());
    assertEquals(MQCMD_STATISTICS_MQI, message.getCommand());
    assertEquals(List.of(2, 1, 1, List.of(1, 0, 0), List.of(1, 0), List.of(5L, 0L), List.of(1, 0)),
        values(message, MQIAMO_CONNS_MAX, MQIAMO_BACKOUTS, MQIAMO_PUT1S_FAILED, MQIAMO_SUBS_NDUR, MQIAMO_TOPIC_PUTS,
            MQIAMO64_TOPIC_PUT_BYTES, MQIAMO_PUBLISH_MSG_COUNT));
    // The agent's own commands and responses are among the non-persistent ones.
    assertEquals(List.of(2, 1, 1), List.of(message.getIntListParameterValue(MQIAMO_PUTS)[1],
        message.getIntListParameterValue(MQIAMO_OPENS_FAILED)[MQOT_Q],
        message.getIntListParameterValue(MQIAMO_OPENS)[MQOT_TOPIC]));
  }
}
