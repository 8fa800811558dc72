package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.*;
import static psgate.Application.assertReason;
import static psgate.Application.text;
import static psgate.Application.textOf;

import com.ibm.mq.MQException;
import com.ibm.mq.MQManagedObject;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.constants.MQConstants;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rarer options of MQGET and MQPUT, and the selectors of MQINQ. */
class OptionsTest {
  private static final String QUEUES = "DEFINE QLOCAL(WORK) DEFPRTY(3)\nALTER QMGR MARKINT(700)";

  private static final String OF_QUEUE = """
      MQCA_ALTERATION_DATE MQCA_ALTERATION_TIME MQCA_BACKOUT_REQ_Q_NAME MQCA_BASE_Q_NAME MQCA_CF_STRUC_NAME
      MQCA_CLUS_CHL_NAME MQCA_CLUSTER_NAME MQCA_CLUSTER_NAMELIST MQCA_CREATION_DATE MQCA_CREATION_TIME MQCA_CUSTOM
      MQCA_INITIATION_Q_NAME MQCA_PROCESS_NAME MQCA_Q_DESC MQCA_Q_NAME MQCA_REMOTE_Q_MGR_NAME MQCA_REMOTE_Q_NAME
      MQCA_STORAGE_CLASS MQCA_TRIGGER_DATA MQCA_XMIT_Q_NAME MQIA_ACCOUNTING_Q MQIA_BACKOUT_THRESHOLD MQIA_BASE_TYPE
      MQIA_CLWL_Q_PRIORITY MQIA_CLWL_Q_RANK MQIA_CLWL_USEQ MQIA_CURRENT_Q_DEPTH MQIA_DEF_BIND
      MQIA_DEF_INPUT_OPEN_OPTION MQIA_DEF_PERSISTENCE MQIA_DEF_PRIORITY MQIA_DEF_PUT_RESPONSE_TYPE MQIA_DEF_READ_AHEAD
      MQIA_DEFINITION_TYPE MQIA_DIST_LISTS MQIA_HARDEN_GET_BACKOUT MQIA_INDEX_TYPE MQIA_INHIBIT_GET MQIA_INHIBIT_PUT
      MQIA_MAX_MSG_LENGTH MQIA_MAX_Q_DEPTH MQIA_MONITORING_Q MQIA_MSG_DELIVERY_SEQUENCE MQIA_NPM_CLASS
      MQIA_OPEN_INPUT_COUNT MQIA_OPEN_OUTPUT_COUNT MQIA_PROPERTY_CONTROL MQIA_Q_DEPTH_HIGH_EVENT
      MQIA_Q_DEPTH_HIGH_LIMIT MQIA_Q_DEPTH_LOW_EVENT MQIA_Q_DEPTH_LOW_LIMIT MQIA_Q_DEPTH_MAX_EVENT
      MQIA_Q_SERVICE_INTERVAL MQIA_Q_SERVICE_INTERVAL_EVENT MQIA_Q_TYPE MQIA_QSG_DISP MQIA_RETENTION_INTERVAL
      MQIA_SCOPE MQIA_SHAREABILITY MQIA_STATISTICS_Q MQIA_TRIGGER_CONTROL MQIA_TRIGGER_DEPTH
      MQIA_TRIGGER_MSG_PRIORITY MQIA_TRIGGER_TYPE MQIA_USAGE""";
  private static final String OF_PROCESS = """
      MQCA_ALTERATION_DATE MQCA_ALTERATION_TIME MQCA_APPL_ID MQCA_ENV_DATA MQCA_PROCESS_DESC MQCA_PROCESS_NAME
      MQCA_USER_DATA MQIA_APPL_TYPE MQIA_QSG_DISP""";
  private static final String OF_QUEUE_MANAGER = """
      MQCA_ALTERATION_DATE MQCA_ALTERATION_TIME MQCA_CHANNEL_AUTO_DEF_EXIT MQCA_CHINIT_SERVICE_PARM
      MQCA_CLUSTER_WORKLOAD_DATA MQCA_CLUSTER_WORKLOAD_EXIT MQCA_COMMAND_INPUT_Q_NAME MQCA_CUSTOM
      MQCA_DEAD_LETTER_Q_NAME MQCA_DEF_XMIT_Q_NAME MQCA_DNS_GROUP MQCA_IGQ_USER_ID MQCA_INSTALLATION_DESC
      MQCA_INSTALLATION_NAME MQCA_INSTALLATION_PATH MQCA_LU_GROUP_NAME MQCA_LU_NAME MQCA_PARENT
      MQCA_Q_MGR_DESC MQCA_Q_MGR_IDENTIFIER MQCA_Q_MGR_NAME MQCA_QSG_NAME MQCA_REPOSITORY_NAME
      MQCA_REPOSITORY_NAMELIST MQCA_TCP_NAME MQCA_VERSION MQIA_ACCOUNTING_CONN_OVERRIDE MQIA_ACCOUNTING_INTERVAL
      MQIA_ACCOUNTING_MQI MQIA_ACCOUNTING_Q MQIA_ACTIVE_CHANNELS MQIA_ADOPTNEWMCA_CHECK MQIA_ADOPTNEWMCA_INTERVAL
      MQIA_ADOPTNEWMCA_TYPE MQIA_AUTHORITY_EVENT MQIA_BRIDGE_EVENT MQIA_CHANNEL_AUTO_DEF MQIA_CHANNEL_AUTO_DEF_EVENT
      MQIA_CHANNEL_EVENT MQIA_CHINIT_ADAPTERS MQIA_CHINIT_DISPATCHERS MQIA_CHINIT_TRACE_AUTO_START
      MQIA_CHINIT_TRACE_TABLE_SIZE MQIA_CLUSTER_WORKLOAD_LENGTH MQIA_CLWL_MRU_CHANNELS MQIA_CLWL_USEQ
      MQIA_CODED_CHAR_SET_ID MQIA_COMMAND_EVENT MQIA_COMMAND_LEVEL MQIA_CONFIGURATION_EVENT
      MQIA_DEF_CLUSTER_XMIT_Q_TYPE MQIA_DIST_LISTS MQIA_DNS_WLM MQIA_EXPIRY_INTERVAL MQIA_GROUP_UR
      MQIA_IGQ_PUT_AUTHORITY MQIA_INHIBIT_EVENT MQIA_INTRA_GROUP_QUEUING MQIA_LISTENER_TIMER MQIA_LOCAL_EVENT
      MQIA_LOGGER_EVENT MQIA_LU62_CHANNELS MQIA_MAX_CHANNELS MQIA_MAX_HANDLES MQIA_MAX_MSG_LENGTH MQIA_MAX_PRIORITY
      MQIA_MAX_PROPERTIES_LENGTH MQIA_MAX_UNCOMMITTED_MSGS MQIA_MSG_MARK_BROWSE_INTERVAL MQIA_OUTBOUND_PORT_MAX
      MQIA_OUTBOUND_PORT_MIN MQIA_PERFORMANCE_EVENT MQIA_PLATFORM MQIA_PROT_POLICY_CAPABILITY
      MQIA_PUBSUB_MAXMSG_RETRY_COUNT MQIA_PUBSUB_MODE MQIA_PUBSUB_NP_MSG MQIA_PUBSUB_NP_RESP MQIA_PUBSUB_SYNC_PT
      MQIA_QMGR_CFCONLOS MQIA_RECEIVE_TIMEOUT MQIA_RECEIVE_TIMEOUT_MIN MQIA_RECEIVE_TIMEOUT_TYPE MQIA_REMOTE_EVENT
      MQIA_SECURITY_CASE MQIA_SSL_EVENT MQIA_SSL_FIPS_REQUIRED MQIA_SSL_RESET_COUNT MQIA_START_STOP_EVENT
      MQIA_STATISTICS_AUTO_CLUSSDR MQIA_STATISTICS_CHANNEL MQIA_STATISTICS_INTERVAL MQIA_STATISTICS_MQI
      MQIA_STATISTICS_Q MQIA_SYNCPOINT MQIA_TCP_CHANNELS MQIA_TCP_KEEP_ALIVE MQIA_TCP_STACK_TYPE
      MQIA_TRACE_ROUTE_RECORDING MQIA_TREE_LIFE_TIME MQIA_TRIGGER_INTERVAL""";

  @TempDir Path folder;

  private static List<String> refused(MQManagedObject object, String selectors) {
    List<String> refused = new ArrayList<>();
    for (String name : selectors.split("\\s+")) {
      try {
        object.inquire(new int[] {MQConstants.getIntValue(name)}, new int[1], new byte[256]);
      } catch (MQException failure) {
        if (failure.reasonCode != MQRC_SELECTOR_NOT_FOR_TYPE) {
          refused.add(name + " " + failure.reasonCode);
        }
      }
    }
    return refused;
  }

  @Test
  void answersEverySelector() throws Exception {
    try (Watched watched = new Watched(folder, QUEUES, true);
        Application application = new Application(watched.connect(), "WORK")) {
      MQQueueManager connection = application.connection;
      assertEquals(List.of(), refused(application.queue, OF_QUEUE));
      assertEquals(List.of(), refused(connection.accessProcess("SYSTEM.DEFAULT.PROCESS", MQOO_INQUIRE), OF_PROCESS));
      assertEquals(List.of(), refused(connection, OF_QUEUE_MANAGER));
      assertEquals(List.of("MQIA_PLATFORM 2067"), refused(application.queue, "MQIA_PLATFORM"));

      // tshark cannot read a reply with fewer than four characters, so this one does not come alone.
      connection.inquire(new int[] {MQCA_LU62_ARM_SUFFIX, MQCA_LU_NAME}, new int[0], new byte[16]);

      int[] value = new int[1];
      connection.inquire(new int[] {MQIA_MSG_MARK_BROWSE_INTERVAL}, value, new byte[0]);
      assertEquals(700, value[0]);
      application.queue.set(new int[] {MQIA_DIST_LISTS}, new int[] {MQDL_SUPPORTED}, new byte[0]);
      application.queue.inquire(new int[] {MQIA_DIST_LISTS}, value, new byte[0]);
      assertEquals(MQDL_SUPPORTED, value[0]);
    }
  }

  /** On a channel that shares conversations, the client refuses MQGMO_MARK_SKIP_BACKOUT without making a call. */
  @Test
  void backsOutAMarkedMessageAndIgnoresAnOutputOnlyDescriptor() throws Exception {
    try (Watched watched = new Watched(folder, QUEUES, false);
        Application application = new Application(watched.connect(), "WORK")) {
      MQMessage sent = text("plain");
      sent.priority = 8;
      MQPutMessageOptions options = new MQPutMessageOptions();
      options.options = MQPMO_MD_FOR_OUTPUT_ONLY;
      application.queue.put(sent, options);

      assertReason(MQRC_OPTIONS_ERROR,
          () -> application.get(new MQMessage(), MQGMO_MARK_SKIP_BACKOUT | MQGMO_NO_SYNCPOINT));
      application.get(new MQMessage(), MQGMO_MARK_SKIP_BACKOUT | MQGMO_SYNCPOINT);
      application.connection.backout();
      MQMessage got = application.get();
      assertArrayEquals(sent.messageId, got.messageId);
      assertEquals(List.of("plain", 1, 3, MQFMT_NONE),
          List.of(textOf(got), got.backoutCount, got.priority, got.format));
    }
  }
}
