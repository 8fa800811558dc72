package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.*;
import static psgate.Application.assertReason;
import static psgate.Application.text;
import static psgate.Application.textOf;

import com.ibm.mq.MQDistributionList;
import com.ibm.mq.MQDistributionListItem;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQQueueManager;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DistributionListTest {
  private static final String QUEUES =
      "DEFINE QLOCAL(A)\nDEFINE QLOCAL(B) DEFPSIST(YES)\nDEFINE QLOCAL(FULL) MAXDEPTH(0)";

  @TempDir Path folder;

  private static MQDistributionListItem[] items(String... queues) {
    return Arrays.stream(queues).map(queue -> {
      MQDistributionListItem item = new MQDistributionListItem();
      item.queueName = queue;
      item.correlationId = Arrays.copyOf(queue.getBytes(), MQ_CORREL_ID_LENGTH);
      return item;
    }).toArray(MQDistributionListItem[]::new);
  }

  private static List<Integer> reasons(MQDistributionListItem[] items) {
    return Arrays.stream(items).map(item -> item.reasonCode).toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void givesEachCopyItsOwnIds(boolean v7) throws Exception {
    try (Watched watched = new Watched(folder, QUEUES, v7)) {
      MQQueueManager connection = watched.connect();
      assertTrue(connection.getDistributionListCapable());
      MQDistributionListItem[] items = items("A", "B");
      MQDistributionList list = connection.accessDistributionList(items, MQOO_OUTPUT);
      assertEquals(2, list.getValidDestinationCount());
      MQPutMessageOptions options = new MQPutMessageOptions();
      options.options = MQPMO_NEW_MSG_ID | MQPMO_SYNCPOINT;
      options.recordFields = MQPMRF_MSG_ID | MQPMRF_CORREL_ID;
      list.put(text("to all"), options);
      assertEquals(2, options.knownDestCount);
      connection.commit();
      list.close();
      connection.disconnect();

      assertFalse(Arrays.equals(items[0].messageId, items[1].messageId));
      for (MQDistributionListItem item : items) {
        try (Application reader = new Application(watched.gateway.connect(), item.queueName)) {
          MQMessage copy = reader.get();
          assertEquals("to all", textOf(copy));
          assertArrayEquals(item.messageId, copy.messageId);
          assertEquals(item.queueName.trim(), new String(copy.correlationId).trim());
          assertEquals(item == items[1] ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT, copy.persistence);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void saysHowEachQueueHasFared(boolean v7) throws Exception {
    try (Watched watched = new Watched(folder, QUEUES, v7)) {
      MQQueueManager connection = watched.connect();
      assertReason(MQRC_UNKNOWN_OBJECT_NAME, () -> connection.accessDistributionList(items("X", "Y"), MQOO_OUTPUT));
      MQDistributionListItem[] items = items("A", "NONE", "FULL");
      MQDistributionList list = connection.accessDistributionList(items, MQOO_OUTPUT);
      assertEquals(List.of(MQRC_NONE, MQRC_UNKNOWN_OBJECT_NAME, MQRC_NONE), reasons(items));
      assertEquals(1, list.getInvalidDestinationCount());
      assertReason(MQRC_MULTIPLE_REASONS, () -> list.put(text("to some"), new MQPutMessageOptions()));
      assertEquals(List.of(MQRC_NONE, MQRC_OPEN_FAILED, MQRC_Q_FULL), reasons(items));
      connection.disconnect();
      assertEquals(1, watched.gateway.depth("A"));
      assertEquals(List.of("2136 1 2 0,2137,2053"), watched.fields("mq.tsh.type == 0x96", "mq.api.reasoncode",
          "mq.pmo.kdstcount", "mq.pmo.idestcount", "mq.rr.reasoncode"));
    }
  }
}
