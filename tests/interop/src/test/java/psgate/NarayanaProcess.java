package psgate;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A running NarayanaMain. The next one in the same folder inherits its transaction log. */
final class NarayanaProcess {
  private final Path errors;
  private final Process process;
  private final BufferedReader output;
  private final PrintStream input;
  private int moves;

  NarayanaProcess(Path folder, int gatewayPort, String databaseUrl) throws IOException {
    errors = Files.createDirectories(folder).resolve("errors");
    // Most of a kill's cost is the start of this JVM.
    process = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmn64m",
        "-XX:+DisplayVMOutputToStderr",
        "-cp", System.getProperty("java.class.path"), NarayanaMain.class.getName(),
        folder.resolve("transactions").toString(), String.valueOf(gatewayPort), databaseUrl)
        .directory(folder.toFile()).redirectError(errors.toFile()).start();
    output = process.inputReader();
    input = new PrintStream(process.getOutputStream(), true);
  }

  void tell(String command) {
    input.println(command);
  }

  /** Reads until it has said this so many times. It may say nothing else but "moved". */
  void expect(String wanted, int times) throws IOException {
    for (int heard = 0; heard < times;) {
      String line = output.readLine();
      if ("moved".equals(line)) {
        moves++;
      } else {
        assertEquals(wanted, line, "what the coordinator said");
      }
      heard += wanted.equals(line) ? 1 : 0;
    }
  }

  /** How many commits it has reported since this was last asked. */
  int takeMoves() {
    int taken = moves;
    moves = 0;
    return taken;
  }

  /** As kill -9. */
  void kill() throws InterruptedException, IOException {
    process.toHandle().destroyForcibly(); // Process's own would close the pipe, with its last words unread.
    process.waitFor();
    moves += (int) output.lines().filter("moved"::equals).count();
    input.close();
  }

  /** The end of what Narayana and the movers have complained of, without the stack frames. */
  String complaints() throws IOException {
    String all = Files.readString(errors).replaceAll("(?m)^\\t(at |\\.\\.\\.).*\\n", "");
    return all.substring(Math.max(0, all.length() - 10_000));
  }
}
