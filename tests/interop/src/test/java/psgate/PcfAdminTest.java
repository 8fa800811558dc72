package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.pcf.PCFException;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFMessageAgent;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** IBM's PCFMessageAgent against the command server, with IBM's own constants. */
class PcfAdminTest {
  private Gateway gateway;
  private MQQueueManager connection;
  private PCFMessageAgent agent;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    gateway = new Gateway(folder, "DEFINE QLOCAL(WORK)");
    connection = gateway.connect();
    agent = new PCFMessageAgent(connection);
  }

  @AfterEach
  void stop() throws Exception {
    try (Gateway running = gateway) {
      agent.disconnect();
      connection.disconnect();
    }
  }

  /** The parameters are pairs of a selector and a value. */
  static PCFMessage command(int code, Object... parameters) {
    PCFMessage command = new PCFMessage(code);
    for (int index = 0; index < parameters.length; index += 2) {
      int selector = (Integer) parameters[index];
      Object value = parameters[index + 1];
      if (value instanceof Integer number) {
        command.addParameter(selector, number.intValue());
      } else if (value instanceof int[] numbers) {
        command.addParameter(selector, numbers);
      } else if (value instanceof byte[] bytes) {
        command.addParameter(selector, bytes);
      } else if (value instanceof String[] texts) {
        command.addParameter(selector, texts);
      } else {
        command.addParameter(selector, (String) value);
      }
    }
    return command;
  }

  private PCFMessage one(int code, Object... parameters) throws Exception {
    PCFMessage[] responses = agent.send(command(code, parameters));
    assertEquals(1, responses.length);
    return responses[0];
  }

  private int refusal(int code, Object... parameters) {
    return assertThrows(PCFException.class, () -> agent.send(command(code, parameters))).reasonCode;
  }

  private static String text(PCFMessage response, int selector) throws Exception {
    return response.getStringParameterValue(selector).trim();
  }

  @Test
  void queues() throws Exception {
    one(MQCMD_CREATE_Q, MQCA_Q_NAME, "APP.A", MQIA_Q_TYPE, MQQT_LOCAL, MQIA_MAX_Q_DEPTH, 7, MQCA_Q_DESC, "first");
    one(MQCMD_COPY_Q, MQCACF_FROM_Q_NAME, "APP.A", MQCACF_TO_Q_NAME, "APP.B", MQIA_Q_TYPE, MQQT_LOCAL);
    one(MQCMD_CREATE_Q, MQCA_Q_NAME, "APP.C", MQIA_Q_TYPE, MQQT_ALIAS, MQCA_BASE_Q_NAME, "APP.A");
    one(MQCMD_CHANGE_Q, MQCA_Q_NAME, "APP.B", MQIA_Q_TYPE, MQQT_LOCAL, MQIA_INHIBIT_PUT, MQQA_PUT_INHIBITED);
    assertEquals(MQRCCF_OBJECT_ALREADY_EXISTS, refusal(MQCMD_CREATE_Q, MQCA_Q_NAME, "APP.A", MQIA_Q_TYPE, MQQT_LOCAL));
    connection.put("APP.C", Application.text("a"));

    PCFMessage copy = one(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "APP.B");
    assertEquals(List.of("first", 7, MQQA_PUT_INHIBITED), List.of(text(copy, MQCA_Q_DESC),
        copy.getIntParameterValue(MQIA_MAX_Q_DEPTH), copy.getIntParameterValue(MQIA_INHIBIT_PUT)));
    assertEquals(3, agent.send(command(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "APP.*", MQIA_Q_TYPE, MQQT_ALL)).length);
    PCFMessage filtered = command(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "APP.*", MQIACF_Q_ATTRS, new int[] {MQIA_NPM_CLASS});
    filtered.addFilterParameter(MQIA_CURRENT_Q_DEPTH, MQCFOP_GREATER, 0);
    assertEquals("APP.A", text(agent.send(filtered)[0], MQCA_Q_NAME));
    String[] names = one(MQCMD_INQUIRE_Q_NAMES, MQCA_Q_NAME, "APP.*", MQIA_Q_TYPE, MQQT_LOCAL)
        .getStringListParameterValue(MQCACF_Q_NAMES);
    assertEquals(List.of("APP.A", "APP.B"), Arrays.stream(names).map(String::trim).toList());
    assertEquals(1, one(MQCMD_INQUIRE_Q_STATUS, MQCA_Q_NAME, "APP.A").getIntParameterValue(MQIA_CURRENT_Q_DEPTH));

    assertEquals(MQRC_Q_NOT_EMPTY, refusal(MQCMD_DELETE_Q, MQCA_Q_NAME, "APP.A"));
    one(MQCMD_DELETE_Q, MQCA_Q_NAME, "APP.A", MQIACF_PURGE, MQPO_YES);
    assertEquals(MQRC_UNKNOWN_OBJECT_NAME, refusal(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "APP.A"));
  }

  @Test
  void topicsAndSubscriptions() throws Exception {
    one(MQCMD_CREATE_TOPIC, MQCA_TOPIC_NAME, "FRUIT", MQCA_TOPIC_STRING, "Prices/Fruit", MQIA_DEF_PRIORITY, 4);
    one(MQCMD_CREATE_SUBSCRIPTION, MQCACF_SUB_NAME, "all fruit", MQCA_TOPIC_NAME, "FRUIT", MQCA_TOPIC_STRING, "#",
        MQCACF_DESTINATION, "WORK", MQIACF_PUBSUB_PROPERTIES, MQPSPROP_COMPAT);
    try (Application publisher = new Application(gateway)) {
      assertEquals(MQRC_NONE, publisher.command(Dialect.RFH2, "Publish", "Prices/Fruit/Pear", "ripe"));
    }
    assertEquals("Prices/Fruit", text(one(MQCMD_INQUIRE_TOPIC, MQCA_TOPIC_NAME, "FRU*"), MQCA_TOPIC_STRING));
    PCFMessage status = one(MQCMD_INQUIRE_TOPIC_STATUS, MQCA_TOPIC_STRING, "Prices/Fruit/Pear");
    assertEquals(List.of(4, 1),
        List.of(status.getIntParameterValue(MQIA_DEF_PRIORITY), status.getIntParameterValue(MQIA_SUB_COUNT)));
    PCFMessage subscription = one(MQCMD_INQUIRE_SUBSCRIPTION, MQCACF_SUB_NAME, "all*");
    assertEquals("Prices/Fruit/#", text(subscription, MQCA_TOPIC_STRING));
    byte[] id = subscription.getBytesParameterValue(MQBACF_SUB_ID);
    assertEquals(1, one(MQCMD_INQUIRE_SUB_STATUS, MQBACF_SUB_ID, id).getIntParameterValue(MQIACF_MESSAGE_COUNT));

    one(MQCMD_DELETE_SUBSCRIPTION, MQBACF_SUB_ID, id);
    one(MQCMD_DELETE_TOPIC, MQCA_TOPIC_NAME, "FRUIT");
    assertEquals(MQRC_NO_SUBSCRIPTION, refusal(MQCMD_INQUIRE_SUBSCRIPTION, MQCACF_SUB_NAME, "all fruit"));
    assertEquals(MQRC_UNKNOWN_OBJECT_NAME, refusal(MQCMD_INQUIRE_TOPIC, MQCA_TOPIC_NAME, "FRUIT"));
  }

  @Test
  void connectionsAuthorityAndEscape() throws Exception {
    assertEquals("QM1", text(one(MQCMD_INQUIRE_Q_MGR), MQCA_Q_MGR_NAME));
    assertEquals(MQCHS_RUNNING,
        one(MQCMD_INQUIRE_CHANNEL_STATUS, MQCACH_CHANNEL_NAME, "*").getIntParameterValue(MQIACH_CHANNEL_STATUS));
    PCFMessage own = one(MQCMD_INQUIRE_CONNECTION, MQBACF_GENERIC_CONNECTION_ID, new byte[0],
        MQIACF_CONN_INFO_TYPE, MQIACF_CONN_INFO_CONN);
    assertEquals(24, own.getBytesParameterValue(MQBACF_CONNECTION_ID).length);

    one(MQCMD_SET_AUTH_REC, MQCACF_AUTH_PROFILE_NAME, "APP.**", MQIACF_OBJECT_TYPE, MQOT_Q,
        MQIACF_AUTH_ADD_AUTHS, new int[] {MQAUTH_INPUT, MQAUTH_OUTPUT},
        MQCACF_GROUP_ENTITY_NAMES, new String[] {"apps"});
    PCFMessage record = one(MQCMD_INQUIRE_AUTH_RECS, MQIACF_AUTH_OPTIONS, MQAUTHOPT_NAME_ALL_MATCHING,
        MQCACF_AUTH_PROFILE_NAME, "APP.X", MQIACF_OBJECT_TYPE, MQOT_Q);
    assertArrayEquals(new int[] {MQAUTH_INPUT, MQAUTH_OUTPUT},
        record.getIntListParameterValue(MQIACF_AUTHORIZATION_LIST));

    PCFMessage escaped = one(MQCMD_ESCAPE, MQIACF_ESCAPE_TYPE, MQET_MQSC, MQCACF_ESCAPE_TEXT, "dis ql(work) maxdepth");
    assertTrue(text(escaped, MQCACF_ESCAPE_TEXT).contains("MAXDEPTH(5000)"));
    assertEquals(MQRCCF_CFH_COMMAND_ERROR, refusal(MQCMD_CREATE_LISTENER, MQCACH_LISTENER_NAME, "L"));
    assertEquals(MQRCCF_CFIN_PARM_ID_ERROR,
        refusal(MQCMD_CHANGE_Q, MQCA_Q_NAME, "WORK", MQIA_Q_TYPE, MQQT_LOCAL, MQIA_CLWL_Q_RANK, 1));
    one(MQCMD_CHANGE_Q, MQCA_Q_NAME, "WORK", MQIA_Q_TYPE, MQQT_LOCAL, MQIA_NPM_CLASS, MQNPM_CLASS_HIGH);
    assertEquals(MQNPM_CLASS_HIGH, one(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "WORK").getIntParameterValue(MQIA_NPM_CLASS));
  }

  @Test
  void setsAndInquiresAChannelsLimits() throws Exception {
    one(MQCMD_CREATE_CHANNEL, MQCACH_CHANNEL_NAME, "FEW", MQIACH_CHANNEL_TYPE, MQCHT_SVRCONN,
        MQIACH_SHARING_CONVERSATIONS, 3, MQIACH_MAX_INSTANCES, 4, MQIACH_MAX_INSTS_PER_CLIENT, 5,
        MQIACH_DISC_INTERVAL, 6);
    String shown = gateway.mqsc("DISPLAY CHANNEL(FEW)");
    for (String setting : List.of("SHARECNV(3)", "MAXINST(4)", "MAXINSTC(5)", "DISCINT(6)")) {
      assertTrue(shown.contains(setting), shown);
    }
    assertEquals(3,
        one(MQCMD_INQUIRE_CHANNEL, MQCACH_CHANNEL_NAME, "FEW").getIntParameterValue(MQIACH_SHARING_CONVERSATIONS));
  }
}
