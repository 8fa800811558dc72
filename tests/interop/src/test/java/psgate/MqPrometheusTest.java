package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQTopic;
import com.ibm.mq.headers.pcf.MQCFGR;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFParameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The requests of mqmetric in ibm-messaging/mq-golang, on which mq_prometheus is built, and what it reads of each. */
class MqPrometheusTest extends MonitorFixture {
  private static final int SUBSCRIBE = MQSO_CREATE | MQSO_NON_DURABLE | MQSO_FAIL_IF_QUIESCING;
  // The oldest client takes the properties off a PCF message, but leaves its Format as MQHRF2.
  private static final int GET = MQGMO_WAIT | MQGMO_CONVERT | (Gateway.OLDEST_CLIENT ? MQGMO_NO_PROPERTIES : 0);

  private record Type(int ofClass, int id, String topic, Map<Integer, String> elements) {}

  private Application monitor;

  @BeforeEach
  void connectMonitor() throws Exception {
    monitor = new Application(gateway);
  }

  @AfterEach
  void disconnectMonitor() throws Exception {
    monitor.close();
  }

  /** As mqmetric sends it: an extended command of version 3, which expires. */
  private List<PCFMessage> ask(int code, Object... parameters) throws Exception {
    PCFMessage command = new PCFMessage(MQCFT_COMMAND_XR, code, 1, true);
    parameters(PcfAdminTest.command(code, parameters).getParameters()).forEach(command::addParameter);
    MQMessage request = new MQMessage();
    request.format = MQFMT_ADMIN;
    request.report = MQRO_PASS_DISCARD_AND_EXPIRY;
    request.expiry = 600;
    command.write(request);
    request.seek(8);
    request.writeInt(MQCFH_VERSION_3);
    List<PCFMessage> responses = new ArrayList<>();
    responses.add(new PCFMessage(monitor.request("SYSTEM.ADMIN.COMMAND.QUEUE", request)));
    while (responses.get(responses.size() - 1).getControl() != MQCFC_LAST) {
      responses.add(new PCFMessage(monitor.get()));
    }
    return responses;
  }

  private PCFMessage askForOne(int code, Object... parameters) throws Exception {
    List<PCFMessage> responses = ask(code, parameters);
    assertEquals(List.of(1, MQRC_NONE), List.of(responses.size(), responses.get(0).getReason()));
    return responses.get(0);
  }

  @Test
  void queueManager() throws Exception {
    int[] numbers = new int[5];
    byte[] texts = new byte[MQ_Q_MGR_NAME_LENGTH + MQ_Q_MGR_DESC_LENGTH + MQ_CUSTOM_LENGTH];
    connection.inquire(new int[] {MQCA_Q_MGR_NAME, MQIA_COMMAND_LEVEL, MQIA_PERFORMANCE_EVENT, MQIA_MAX_HANDLES,
        MQIA_PLATFORM, MQIA_STATISTICS_MQI, MQCA_Q_MGR_DESC, MQCA_CUSTOM}, numbers, texts);
    assertEquals(List.of(900, MQEVR_DISABLED, 256, MQPL_UNIX, MQMON_OFF), Arrays.stream(numbers).boxed().toList());
    assertEquals("QM1", new String(texts, "UTF-8").trim());

    assertEquals(List.of(MQSVC_STATUS_RUNNING, gateway.port()), values(
        askForOne(MQCMD_INQUIRE_LISTENER_STATUS, MQCACH_LISTENER_NAME, "*"), MQIACH_LISTENER_STATUS, MQIACH_PORT));
    // It counts the responses that have not failed.
    assertEquals(List.of(MQRCCF_SERV_STATUS_NOT_FOUND, MQRCCF_COMMAND_FAILED),
        ask(MQCMD_INQUIRE_SERVICE_STATUS, MQCA_SERVICE_NAME, "*").stream().map(PCFMessage::getReason).toList());
    assertEquals(MQRC_UNKNOWN_OBJECT_NAME,
        ask(MQCMD_INQUIRE_CLUSTER_Q_MGR, MQCA_CLUSTER_Q_MGR_NAME, "QM1").get(0).getReason());
    PCFMessage status = askForOne(MQCMD_INQUIRE_Q_MGR_STATUS);
    assertEquals(List.of("QM1", MQQMSTA_RUNNING, 3, MQSVC_STATUS_RUNNING, MQSVC_STATUS_RUNNING), values(status,
        MQCA_Q_MGR_NAME, MQIACF_Q_MGR_STATUS, MQIACF_CONNECTION_COUNT, MQIACF_CHINIT_STATUS, MQIACF_CMD_SERVER_STATUS));
    assertRecent(text(status, MQCACF_Q_MGR_START_DATE), text(status, MQCACF_Q_MGR_START_TIME));
  }

  @Test
  void queues() throws Exception {
    work();
    String[] names = askForOne(MQCMD_INQUIRE_Q_NAMES, MQCA_Q_NAME, "APP.*", MQIA_Q_TYPE, MQQT_LOCAL)
        .getStringListParameterValue(MQCACF_Q_NAMES);
    assertEquals(List.of("APP.IDLE", "APP.WORK"), Arrays.stream(names).map(String::trim).toList());
    int[] tags = {MQIA_MAX_Q_DEPTH, MQIA_USAGE, MQIA_DEFINITION_TYPE, MQCA_Q_DESC, MQCA_CLUSTER_NAME, MQCA_CUSTOM};
    assertEquals(List.of(50, MQUS_NORMAL, MQQDT_PREDEFINED, "orders", "", ""),
        values(askForOne(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "APP.W*", MQIACF_Q_ATTRS, tags), tags));

    List<PCFMessage> both = ask(MQCMD_INQUIRE_Q_STATUS, MQCA_Q_NAME, "APP.*", MQIACF_Q_STATUS_TYPE, MQIACF_Q_STATUS);
    assertEquals(List.of("APP.IDLE", "", List.of(MQMON_NOT_AVAILABLE, MQMON_NOT_AVAILABLE)),
        values(both.get(0), MQCA_Q_NAME, MQCACF_LAST_GET_TIME, MQIACF_Q_TIME_INDICATOR));
    PCFMessage used = both.get(1);
    assertEquals(List.of(3, 1, 1, 0), values(used, MQIA_CURRENT_Q_DEPTH, MQIA_OPEN_INPUT_COUNT, MQIA_OPEN_OUTPUT_COUNT,
        MQIACF_UNCOMMITTED_MSGS));
    assertEquals(2, Arrays.stream(used.getIntListParameterValue(MQIACF_Q_TIME_INDICATOR))
        .filter(microseconds -> microseconds >= 50_000 && microseconds < 30_000_000).count());
    assertRecent(text(used, MQCACF_LAST_PUT_DATE), text(used, MQCACF_LAST_PUT_TIME));

    // So it finds the queues when it is to read statistics messages.
    gateway.mqsc("ALTER QLOCAL(APP.IDLE) STATQ(OFF)");
    PCFMessage counted = PcfAdminTest.command(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "APP.*", MQIA_Q_TYPE, MQQT_LOCAL,
        MQIACF_Q_ATTRS, new int[] {MQCA_Q_NAME});
    counted.addFilterParameter(MQIA_STATISTICS_Q, MQCFOP_NOT_EQUAL, MQMON_OFF);
    assertEquals(List.of("APP.WORK"), Arrays.stream(agent.send(counted)).map(one -> text(one, MQCA_Q_NAME)).toList());
  }

  @Test
  void channels() throws Exception {
    int[] tags = {MQIACH_MAX_INSTANCES, MQIACH_MAX_INSTS_PER_CLIENT, MQCACH_DESC, MQIACH_CHANNEL_TYPE};
    assertEquals(List.of(9, 8, "shop", MQCHT_SVRCONN),
        values(askForOne(MQCMD_INQUIRE_CHANNEL, MQCACH_CHANNEL_NAME, "APP.*", MQIACF_CHANNEL_ATTRS, tags), tags));
    List<PCFMessage> instances =
        ask(MQCMD_INQUIRE_CHANNEL_STATUS, MQCACH_CHANNEL_NAME, "*", MQIACH_CHANNEL_INSTANCE_TYPE, MQOT_CURRENT_CHANNEL);
    assertTrue(instances.size() >= 2);
    // Instances with the same address and job name would be taken for one.
    assertEquals(instances.size(), instances.stream().map(one -> text(one, MQCACH_MCA_JOB_NAME)).distinct().count());
    PCFMessage first = instances.get(0);
    assertEquals(List.of(MQCHS_RUNNING, MQCHT_SVRCONN, MQOT_CURRENT_CHANNEL, MQSECPROT_NONE, "", Gateway.HOST),
        values(first, MQIACH_CHANNEL_STATUS, MQIACH_CHANNEL_TYPE, MQIACH_CHANNEL_INSTANCE_TYPE,
            MQIACH_SECURITY_PROTOCOL, MQCACH_SSL_CIPHER_SPEC, MQCACH_CONNECTION_NAME));
    assertRecent(text(first, MQCACH_CHANNEL_START_DATE), text(first, MQCACH_CHANNEL_START_TIME));
    assertRecent(text(first, MQCACH_LAST_MSG_DATE), text(first, MQCACH_LAST_MSG_TIME));
  }

  @Test
  void topicsAndSubscriptions() throws Exception {
    gateway.mqsc("DEFINE SUB(MON_NEWS) TOPICSTR('News') DEST(APP.IDLE)");
    worker.connection.accessTopic("News", "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT).put(Application.text("x"));
    assertEquals(List.of("MON_NEWS", "News", 1, MQSUBTYPE_ADMIN),
        values(askForOne(MQCMD_INQUIRE_SUB_STATUS, MQCACF_SUB_NAME, "MON*"), MQCACF_SUB_NAME, MQCA_TOPIC_STRING,
            MQIACF_MESSAGE_COUNT, MQIACF_SUB_TYPE));
    assertEquals(List.of(1, 1), values(askForOne(MQCMD_INQUIRE_TOPIC_STATUS, MQCA_TOPIC_STRING, "News",
        MQIACF_TOPIC_STATUS_TYPE, MQIACF_TOPIC_STATUS), MQIA_PUB_COUNT, MQIA_SUB_COUNT));
    assertEquals(List.of(1), values(askForOne(MQCMD_INQUIRE_TOPIC_STATUS, MQCA_TOPIC_STRING, "News",
        MQIACF_TOPIC_STATUS_TYPE, MQIACF_TOPIC_PUB), MQIACF_PUBLISH_COUNT));
    assertEquals(List.of(1), values(askForOne(MQCMD_INQUIRE_TOPIC_STATUS, MQCA_TOPIC_STRING, "News",
        MQIACF_TOPIC_STATUS_TYPE, MQIACF_TOPIC_SUB), MQIACF_MESSAGE_COUNT));
    // So it clears away the durable subscriptions of its last run.
    assertEquals("MON_NEWS", text(askForOne(MQCMD_INQUIRE_SUBSCRIPTION, MQCACF_SUB_NAME, "MON_*",
        MQIACF_DURABLE_SUBSCRIPTION, MQSUB_DURABLE_YES), MQCACF_SUB_NAME));
    askForOne(MQCMD_DELETE_SUBSCRIPTION, MQCACF_SUB_NAME, "MON_NEWS");
  }

  /** Each group must have exactly these parameters, since discovery fails on any other. */
  private PCFMessage metadata(String topic, Integer... inEachGroup) throws Exception {
    MQTopic subscription =
        monitor.connection.accessTopic(topic, "", MQTOPIC_OPEN_AS_SUBSCRIPTION, SUBSCRIBE | MQSO_MANAGED);
    MQGetMessageOptions options = new MQGetMessageOptions();
    options.options = GET;
    options.waitInterval = 20_000;
    MQMessage message = new MQMessage();
    subscription.get(message, options, 4096); // The buffer of IBM's sample amqsrua.
    subscription.close();
    assertEquals(MQFMT_PCF, message.format);
    PCFMessage pcf = new PCFMessage(message);
    for (MQCFGR group : groups(pcf)) {
      assertEquals(Set.of(inEachGroup),
          parameters(group.getParameters()).stream().map(PCFParameter::getParameter).collect(Collectors.toSet()));
    }
    return pcf;
  }

  private List<Type> discover() throws Exception {
    List<Type> found = new ArrayList<>();
    for (MQCFGR ofClass : groups(metadata("$SYS/MQ/INFO/QMGR/QM1/Monitor/METADATA/CLASSES", MQIAMO_MONITOR_CLASS,
        MQIAMO_MONITOR_FLAGS, MQCAMO_MONITOR_CLASS, MQCAMO_MONITOR_DESC, MQCA_TOPIC_STRING))) {
      for (MQCFGR type : groups(metadata(ofClass.getStringParameterValue(MQCA_TOPIC_STRING), MQIAMO_MONITOR_TYPE,
          MQCAMO_MONITOR_TYPE, MQCAMO_MONITOR_DESC, MQCA_TOPIC_STRING))) {
        PCFMessage elements = metadata(type.getStringParameterValue(MQCA_TOPIC_STRING), MQIAMO_MONITOR_ELEMENT,
            MQIAMO_MONITOR_DATATYPE, MQCAMO_MONITOR_DESC);
        Map<Integer, String> descriptions = new HashMap<>();
        for (MQCFGR element : groups(elements)) {
          assertNull(descriptions.put(element.getIntParameterValue(MQIAMO_MONITOR_ELEMENT),
              element.getStringParameterValue(MQCAMO_MONITOR_DESC)));
        }
        found.add(new Type(ofClass.getIntParameterValue(MQIAMO_MONITOR_CLASS),
            type.getIntParameterValue(MQIAMO_MONITOR_TYPE), elements.getStringParameterValue(MQCA_TOPIC_STRING),
            descriptions));
      }
    }
    return found;
  }

  @Test
  void resourceTopics() throws Exception {
    List<Type> types = discover();
    assertEquals(16, types.size());
    for (Type type : types) {
      monitor.connection.accessTopic(monitor.queue, type.topic().replace("%s", "APP.WORK"), "", SUBSCRIBE);
    }
    work();

    // A slow machine may spread the work over two intervals, whose deltas then add up.
    Map<String, Long> latest = new HashMap<>();
    Map<String, Long> sums = new HashMap<>();
    while (sums.getOrDefault("APP.WORK MQGET count", 0L) < 2) {
      latest.clear();
      for (int count = 0; count < types.size(); count++) {
        PCFMessage data = new PCFMessage(monitor.get(new MQMessage(), GET));
        assertTrue(data.getInt64ParameterValue(MQIAMO64_MONITOR_INTERVAL) > 0);
        List<Object> key = values(data, MQIAMO_MONITOR_CLASS, MQIAMO_MONITOR_TYPE);
        Type type = types.stream().filter(one -> key.equals(List.of(one.ofClass(), one.id()))).findFirst().get();
        String owner = text(data, type.topic().contains("%s") ? MQCA_Q_NAME : MQCA_Q_MGR_NAME);
        for (Map.Entry<Integer, String> element : type.elements().entrySet()) {
          long value = data.getInt64ParameterValue(element.getKey());
          assertNull(latest.put(owner + " " + element.getValue(), value), "two metrics have one name");
          sums.merge(owner + " " + element.getValue(), value, Long::sum);
        }
      }
    }
    Map.of("APP.WORK MQPUT/MQPUT1 count", 5L, "APP.WORK MQPUT byte count", 20L, "APP.WORK MQGET byte count", 8L,
        "APP.WORK MQPUT persistent message count", 2L, "QM1 Interval total MQPUT/MQPUT1 count", 5L,
        "QM1 Persistent message MQPUT count", 2L)
        .forEach((name, value) -> assertEquals(value, sums.get(name), name));
    assertEquals(List.of(3L, 1L, 3L), List.of(latest.get("APP.WORK Queue depth"),
        latest.get("APP.WORK open input count"), latest.get("QM1 Concurrent connections - high water mark")));
    assertTrue(latest.get("APP.WORK average queue time") >= 50_000);
    assertEquals(folder.toFile().getUsableSpace() * 1e4 / folder.toFile().getTotalSpace(),
        latest.get("QM1 Queue Manager file system - free space"), 300);
    long memory = latest.get("QM1 RAM total bytes - estimate for queue manager");
    assertTrue(memory > 0 && memory < latest.get("QM1 RAM total bytes"));
  }
}
