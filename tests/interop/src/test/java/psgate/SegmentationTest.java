package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.*;
import static psgate.Application.assertReason;
import static psgate.Application.text;
import static psgate.Application.textOf;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SegmentationTest {
  private static final String QUEUES = "DEFINE QLOCAL(NARROW) MAXMSGL(4000)\nDEFINE QLOCAL(WIDE)";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void splitsJoinsAndConverts(boolean v7) throws Exception {
    try (Watched watched = new Watched(folder, QUEUES, v7);
        Application application = new Application(watched.connect(), "NARROW")) {
      String text = "x" + "é".repeat(5000);
      MQMessage sent = text(text);
      sent.persistence = MQPER_PERSISTENT;
      assertReason(MQRC_MSG_TOO_BIG_FOR_Q, () -> application.queue.put(sent));
      sent.messageFlags = MQMF_SEGMENTATION_ALLOWED;
      application.queue.put(sent);
      int browse = MQGMO_LOGICAL_ORDER | MQGMO_ALL_SEGMENTS_AVAILABLE;
      for (int offset = 0; offset < 10_001; offset += 4000) {
        MQMessage segment =
            application.get(new MQMessage(), browse | (offset == 0 ? MQGMO_BROWSE_FIRST : MQGMO_BROWSE_NEXT));
        assertEquals(offset, segment.offset);
        assertArrayEquals(sent.groupId, segment.groupId);
      }
      assertEquals(List.of("0 4000", "4000 4000", "8000 2001"),
          watched.fields("mq.tsh.type == 0x95 || mq.tsh.type == 0x0d", "mq.md.offset", "mq.md.origlength"));

      assertEquals(text, textOf(application.get(new MQMessage(), MQGMO_COMPLETE_MSG | MQGMO_SYNCPOINT)));
      application.connection.backout();
      MQMessage whole = new MQMessage();
      whole.characterSet = 500;
      application.get(whole, MQGMO_COMPLETE_MSG | MQGMO_CONVERT);
      assertEquals(List.of(500, 5001, 1), List.of(whole.characterSet, whole.getMessageLength(), whole.backoutCount));
      assertEquals(text, textOf(whole));
      application.assertEmpty();
    }
  }

  @Test
  void joinsWhatAnApplicationHasSplit() throws Exception {
    try (Gateway gateway = new Gateway(folder, QUEUES);
        Application application = new Application(gateway.connect(), "WIDE")) {
      MQPutMessageOptions inOrder = new MQPutMessageOptions();
      inOrder.options = MQPMO_LOGICAL_ORDER;
      for (String part : List.of("one ", "two ", "")) {
        assertReason(MQRC_NO_MSG_AVAILABLE, () -> application.get(new MQMessage(), MQGMO_COMPLETE_MSG));
        MQMessage segment = text(part);
        segment.messageFlags = part.isEmpty() ? MQMF_LAST_SEGMENT : MQMF_SEGMENT;
        application.queue.put(segment, inOrder);
      }
      assertEquals("one two ", textOf(application.get(new MQMessage(), MQGMO_COMPLETE_MSG)));
      application.assertEmpty();
    }
  }

  @Test
  void carriesMoreThanTheQueueManagersLongestMessage() throws Exception {
    try (Gateway gateway = new Gateway(folder, QUEUES);
        Application application = new Application(gateway.connect(), "WIDE")) {
      byte[] sent = new byte[9 << 20];
      new Random(1).nextBytes(sent);
      MQMessage message = new MQMessage();
      message.messageFlags = MQMF_SEGMENTATION_ALLOWED;
      message.write(sent);
      application.queue.put(message);
      assertEquals(3, application.queue.getCurrentDepth());
      MQMessage got = application.get(new MQMessage(), MQGMO_COMPLETE_MSG);
      byte[] received = new byte[got.getMessageLength()];
      got.readFully(received);
      assertArrayEquals(sent, received);
    }
  }
}
