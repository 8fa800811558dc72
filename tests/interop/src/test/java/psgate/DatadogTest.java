package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.pcf.PCFMessage;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The requests of the ibm_mq check in DataDog/integrations-core, and the fields that it makes metrics of. */
class DatadogTest extends MonitorFixture {
  private List<String> discovered(int type) throws Exception {
    return Arrays.stream(agent.send(PcfAdminTest.command(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "APP.*", MQIA_Q_TYPE, type)))
        .map(queue -> text(queue, MQCA_Q_NAME)).toList();
  }

  @Test
  void queueManager() throws Exception {
    assertEquals("09000000",
        text(one(MQCMD_INQUIRE_Q_MGR, MQIACF_Q_MGR_ATTRS, new int[] {MQCA_VERSION}), MQCA_VERSION));
    int[] numbers = new int[2];
    connection.inquire(new int[] {MQIA_DIST_LISTS, MQIA_MAX_MSG_LENGTH}, numbers, new byte[0]);
    assertEquals(List.of(MQDL_SUPPORTED, 4 << 20), List.of(numbers[0], numbers[1]));
  }

  @Test
  void queues() throws Exception {
    work();
    assertEquals(List.of("APP.IDLE", "APP.WORK"), discovered(MQQT_LOCAL));
    assertEquals(List.of("APP.MODEL"), discovered(MQQT_MODEL));
    PCFMessage queue = one(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "APP.WORK", MQIA_Q_TYPE, MQQT_ALL);
    assertEquals(List.of(3, 50, 1, 1, 80, 20, MQQT_LOCAL), values(queue, MQIA_CURRENT_Q_DEPTH, MQIA_MAX_Q_DEPTH,
        MQIA_OPEN_INPUT_COUNT, MQIA_OPEN_OUTPUT_COUNT, MQIA_Q_DEPTH_HIGH_LIMIT, MQIA_Q_DEPTH_LOW_LIMIT, MQIA_Q_TYPE));
    assertTrue(values(queue, MQIA_Q_SERVICE_INTERVAL, MQIA_INHIBIT_PUT, MQIA_INHIBIT_GET, MQIA_HARDEN_GET_BACKOUT,
        MQIA_Q_SERVICE_INTERVAL_EVENT, MQIA_TRIGGER_CONTROL, MQIA_USAGE, MQIA_SCOPE, MQIA_BACKOUT_THRESHOLD,
        MQIA_Q_DEPTH_HIGH_EVENT, MQIA_Q_DEPTH_LOW_EVENT, MQIA_TRIGGER_MSG_PRIORITY, MQIA_Q_DEPTH_MAX_EVENT,
        MQIA_DEF_PERSISTENCE, MQIA_TRIGGER_DEPTH, MQIA_MAX_MSG_LENGTH, MQIA_DEF_PRIORITY, MQIA_DEF_INPUT_OPEN_OPTION,
        MQIA_MSG_DELIVERY_SEQUENCE, MQIA_RETENTION_INTERVAL, MQIA_TRIGGER_TYPE)
        .stream().allMatch(Integer.class::isInstance));

    // With a queue type, and with one integer where a list belongs.
    PCFMessage status = one(MQCMD_INQUIRE_Q_STATUS, MQCA_Q_NAME, "APP.WORK", MQIA_Q_TYPE, MQQT_ALL,
        MQIACF_Q_STATUS_ATTRS, MQIACF_ALL);
    assertEquals(0, status.getIntParameterValue(MQIACF_UNCOMMITTED_MSGS));
    assertTrue(status.getIntParameterValue(MQIACF_OLDEST_MSG_AGE) >= 0);
    assertRecent(text(status, MQCACF_LAST_GET_DATE), text(status, MQCACF_LAST_GET_TIME));
    assertRecent(text(status, MQCACF_LAST_PUT_DATE), text(status, MQCACF_LAST_PUT_TIME));
  }

  @Test
  void resetQueueStatistics() throws Exception {
    work();
    int[] read = {MQIA_HIGH_Q_DEPTH, MQIA_MSG_ENQ_COUNT, MQIA_MSG_DEQ_COUNT};
    PCFMessage first = one(MQCMD_RESET_Q_STATS, MQCA_Q_NAME, "APP.WORK");
    assertEquals(List.of(5, 5, 2), values(first, read));
    assertTrue(first.getIntParameterValue(MQIA_TIME_SINCE_RESET) < 120);
    assertEquals(List.of(3, 0, 0), values(one(MQCMD_RESET_Q_STATS, MQCA_Q_NAME, "APP.WORK"), read));
    assertEquals(MQRCCF_Q_WRONG_TYPE, refusal(MQCMD_RESET_Q_STATS, MQCA_Q_NAME, "APP.MODEL"));
    assertEquals(MQRC_UNKNOWN_OBJECT_NAME, refusal(MQCMD_RESET_Q_STATS, MQCA_Q_NAME, "NONE"));
  }

  @Test
  void channels() throws Exception {
    work();
    PCFMessage[] all = agent.send(PcfAdminTest.command(MQCMD_INQUIRE_CHANNEL, MQCACH_CHANNEL_NAME, "*"));
    assertEquals(List.of("APP.SVRCONN", "shop", 100 << 20, 0, 300, 10), values(all[0], MQCACH_CHANNEL_NAME, MQCACH_DESC,
        MQIACH_MAX_MSG_LENGTH, MQIACH_DISC_INTERVAL, MQIACH_HB_INTERVAL, MQIACH_SHARING_CONVERSATIONS));
    PCFMessage status = one(MQCMD_INQUIRE_CHANNEL_STATUS, MQCACH_CHANNEL_NAME, "APP.SVRCONN");
    assertEquals(List.of(MQCHS_RUNNING, MQMCAS_RUNNING, Gateway.HOST),
        values(status, MQIACH_CHANNEL_STATUS, MQIACH_MCA_STATUS, MQCACH_CONNECTION_NAME));
    for (Object count : values(status, MQIACH_BUFFERS_RCVD, MQIACH_BUFFERS_SENT, MQIACH_BYTES_RCVD, MQIACH_BYTES_SENT,
        MQIACH_MSGS)) {
      assertTrue((Integer) count >= 5, status.toString());
    }
    assertEquals(MQRCCF_CHL_STATUS_NOT_FOUND, refusal(MQCMD_INQUIRE_CHANNEL_STATUS, MQCACH_CHANNEL_NAME, "NONE"));
  }

  /** Not Datadog's, but of the same kinds. */
  @Test
  void whatOtherToolsAsk() throws Exception {
    work();
    assertEquals(4, agent.send(PcfAdminTest.command(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "APP.*", MQIACF_CLUSTER_INFO, 1,
        MQIA_QSG_DISP, MQQSGD_ALL)).length);
    PCFMessage depth = one(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "APP.WORK", MQIACF_Q_ATTRS, MQIA_CURRENT_Q_DEPTH);
    assertEquals(List.of(3, 3), List.of(depth.getParameterCount(), depth.getParameterValue(MQIA_CURRENT_Q_DEPTH)));
    assertEquals(List.of(List.of(MQQT_ALIAS, MQQT_LOCAL, MQQT_MODEL, MQQT_LOCAL)),
        values(one(MQCMD_INQUIRE_Q_NAMES, MQCA_Q_NAME, "APP.*"), MQIACF_Q_TYPES));
    assertEquals(List.of(List.of(MQCHT_SVRCONN)),
        values(one(MQCMD_INQUIRE_CHANNEL_NAMES, MQCACH_CHANNEL_NAME, "APP.*"), MQIACH_CHANNEL_TYPES));
    assertEquals(List.of(MQMON_HIGH), values(one(MQCMD_INQUIRE_Q_STATUS, MQCA_Q_NAME, "APP.WORK",
        MQIACF_Q_STATUS_ATTRS, new int[] {MQIACF_MONITORING}), MQIA_MONITORING_Q));
    assertEquals(List.of(900), values(one(MQCMD_INQUIRE_Q_MGR, MQIACF_Q_MGR_ATTRS, new int[] {MQIACF_Q_MGR_SYSTEM}),
        MQIA_COMMAND_LEVEL));
    assertEquals(List.of("APP.SVRCONN"), values(one(MQCMD_INQUIRE_Q_STATUS, MQCA_Q_NAME, "APP.WORK",
        MQIACF_Q_STATUS_TYPE, MQIACF_Q_HANDLE, MQIACF_OPEN_TYPE, MQQSOT_INPUT), MQCACH_CHANNEL_NAME));
    assertEquals(MQRCCF_Q_STATUS_NOT_FOUND,
        refusal(MQCMD_INQUIRE_Q_STATUS, MQCA_Q_NAME, "APP.*", MQIA_Q_TYPE, MQQT_ALIAS));

    MQQueueManager explorer = gateway.connect();
    assertTrue(explorer.accessQueue("SYSTEM.MQEXPLORER.REPLY.MODEL", MQOO_INPUT_EXCLUSIVE, null,
        "AMQ.MQEXPLORER.*", null).getName().startsWith("AMQ.MQEXPLORER."));
    explorer.disconnect();
  }
}
