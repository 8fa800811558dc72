package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WiresharkTest {
  // tshark misreads every version 1 MQRFH, IBM's own included.
  private static final String MALFORMED = "_ws.malformed && !(frame contains \"MQPSCom\")";

  @TempDir Path folder;

  private String run(String... command) throws Exception {
    Path errors = folder.resolve("errors");
    Process process = new ProcessBuilder(command).directory(folder.toFile()).redirectError(errors.toFile()).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), Files.readString(errors));
    return output;
  }

  private String tshark(List<Relay.Chunk> chunks, String filter) throws Exception {
    StringBuilder dump = new StringBuilder();
    for (Relay.Chunk chunk : chunks) {
      dump.append(chunk.fromClient() ? "I" : "O").append(" 000000 ")
          .append(HexFormat.ofDelimiter(" ").formatHex(chunk.bytes())).append('\n');
    }
    Files.writeString(folder.resolve("dump"), dump);
    run("text2pcap", "-D", "-T", "50000,1414", "dump", "capture");
    return run("tshark", "-r", "capture", "-d", "tcp.port==1414,mq", "-Y", filter);
  }

  private static void converse(Application application) throws Exception {
    for (Dialect dialect : Dialect.values()) {
      assertEquals(0, application.command(dialect, "RegSub", "Sport", ""));
      assertEquals(0, application.command(dialect, "Publish", "Sport", "Ippon!"));
      assertEquals("Ippon!", Dialect.read(application.get()).text());
      assertEquals(0, application.command(dialect, "DeregSub", "Sport", ""));
    }
    MQPutMessageOptions syncpoint = new MQPutMessageOptions();
    syncpoint.options = MQPMO_SYNCPOINT;
    application.queue.put(Application.text("large ".repeat(20_000)), syncpoint);
    application.connection.commit();
    application.get(new MQMessage(), MQGMO_SYNCPOINT);
    application.connection.backout();
    application.queue.setInhibitPut(MQQA_PUT_INHIBITED);
    assertEquals(1, application.queue.getCurrentDepth());
    application.queue.close();
  }

  @Test
  void findsNothingMalformedOnASharedChannel() throws Exception {
    try (Gateway gateway = new Gateway(folder, ""); Relay relay = new Relay(gateway)) {
      try (Application application =
          new Application(Gateway.connect(relay.port(), "QM1", Gateway.CHANNEL), "SYSTEM.DEFAULT.MODEL.QUEUE")) {
        MQTopic topic = application.connection.accessTopic("Sport", "", MQTOPIC_OPEN_AS_SUBSCRIPTION,
            MQSO_CREATE | MQSO_MANAGED);
        converse(application);
        topic.get(new MQMessage());
        application.connection.getAsyncStatus();
      }
      String decoded = tshark(relay.chunks, "mq");
      for (String segment : "MQSUB_REPLY MQSTAT_REPLY SPI_REPLY ASYNC_MESSAGE NOTIFICATION".split(" ")) {
        assertTrue(decoded.contains(segment), segment + " is missing from\n" + decoded);
      }
      assertEquals("", tshark(relay.chunks, MALFORMED));
    }
  }

  @Test
  void findsNothingMalformedAtV6() throws Exception {
    try (Gateway gateway = new Gateway(folder, ""); Relay relay = Relay.toV6(gateway)) {
      try (Application application =
          new Application(Gateway.connect(relay.port(), "QM1", Gateway.CHANNEL), "SYSTEM.DEFAULT.MODEL.QUEUE")) {
        converse(application);
      }
      String decoded = tshark(relay.chunks, "mq");
      for (String call : "CONN OPEN PUT PUT1 GET INQ SET CMIT BACK CLOSE DISC".split(" ")) {
        assertTrue(decoded.contains("MQ" + call + "_REPLY"), call + " is missing from\n" + decoded);
      }
      assertEquals("", tshark(relay.chunks, MALFORMED));

      // The check can fail: here one MQGET reply claims a version of MQGMO that is longer than what follows.
      for (Relay.Chunk chunk : relay.chunks) {
        int gmo = new String(chunk.bytes(), ISO_8859_1).indexOf("GMO ");
        if (gmo >= 0) {
          chunk.bytes()[gmo + 7] = 4;
        }
      }
      assertNotEquals("", tshark(relay.chunks, MALFORMED));
    }
  }
}
