package psgate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Wireshark's MQ dissector, on what a relay has recorded. */
final class Tshark {
  // tshark misreads every version 1 MQRFH, IBM's own included.
  private static final String MALFORMED = "_ws.malformed && !(frame contains \"MQPSCom\")";

  private Tshark() {}

  private static String run(Path folder, String... command) throws Exception {
    Path errors = folder.resolve("errors");
    Process process = new ProcessBuilder(command).directory(folder.toFile()).redirectError(errors.toFile()).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), Files.readString(errors));
    return output;
  }

  /** What tshark prints for the frames that pass the display filter. Its files go in the folder. */
  static String read(Path folder, List<Relay.Chunk> chunks, String filter, String... options) throws Exception {
    StringBuilder dump = new StringBuilder();
    for (Relay.Chunk chunk : chunks) {
      dump.append(chunk.fromClient() ? "I" : "O").append(" 000000 ")
          .append(HexFormat.ofDelimiter(" ").formatHex(chunk.bytes())).append('\n');
    }
    Files.writeString(folder.resolve("dump"), dump);
    run(folder, "text2pcap", "-D", "-T", "50000,1414", "dump", "capture");
    List<String> command = new ArrayList<>(List.of("tshark", "-r", "capture", "-d", "tcp.port==1414,mq", "-Y", filter));
    command.addAll(List.of(options));
    return run(folder, command.toArray(String[]::new));
  }

  /** The frames that it cannot read, a line each. */
  static String malformed(Path folder, List<Relay.Chunk> chunks) throws Exception {
    return read(folder, chunks, MALFORMED);
  }
}
