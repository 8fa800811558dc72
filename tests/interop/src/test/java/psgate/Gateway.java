package psgate;

import static com.ibm.mq.constants.CMQC.*;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import com.ibm.mq.MQException;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The built binary, serving on a loopback port that it keeps through a restart. */
final class Gateway implements AutoCloseable {
  static final String HOST = "127.0.0.1";
  static final String CHANNEL = "SYSTEM.DEF.SVRCONN";
  static final boolean OLDEST_CLIENT = System.getProperty("mq.version", "").startsWith("9.0");
  private static final Pattern LISTENING = Pattern.compile("listening on 127\\.0\\.0\\.1:(\\d+)\\s");

  private final Path folder;
  private final List<String> options;
  private String server = System.getProperty("psgate.binary");
  private Process process;
  private int port;

  Gateway(Path folder, String mqsc, String... options) throws Exception {
    this(folder, mqsc, List.of(options));
    start();
  }

  /** Not yet started. */
  Gateway(Path folder, String mqsc, List<String> options) throws IOException {
    this.options = options;
    this.folder = Files.createDirectories(folder);
    Files.writeString(folder.resolve("setup.mqsc"), mqsc);
  }

  /** One that answers xa_prepare without storing the branch. Not yet started. */
  static Gateway forgetful(Path folder, String mqsc) throws IOException {
    Path notes = Files.createDirectories(folder.resolve("notes"));
    Gateway gateway = new Gateway(folder, mqsc, List.of("--notes", notes.toString(), "--store", "forgetful"));
    gateway.server = System.getProperty("psgate.faulty");
    return gateway;
  }

  void start() throws Exception {
    launch(port == 0 ? Ports.claim() : port, folder.resolve("data"));
    awaitListening();
  }

  Process launch(int wantedPort, Path data) throws IOException {
    List<String> command = new ArrayList<>(List.of(server, "serve",
        "--listen", HOST + ":" + wantedPort, "--data", data.toString(),
        "--mqsc", folder.resolve("setup.mqsc").toString()));
    command.addAll(options);
    process = new ProcessBuilder(command)
        .redirectErrorStream(true).redirectOutput(folder.resolve("log").toFile()).start();
    return process;
  }

  void awaitListening() throws Exception {
    await("the gateway listens", () -> !process.isAlive() || LISTENING.matcher(log()).find());
    Matcher listening = LISTENING.matcher(log());
    if (!listening.find()) {
      fail(log());
    }
    port = Integer.parseInt(listening.group(1));
  }

  /** As kill -9. */
  void kill() throws InterruptedException {
    process.destroyForcibly().waitFor();
  }

  /** Sends SIGTERM, and returns once the gateway has seen it. */
  void beginToStop() throws Exception {
    process.destroy();
    awaitLog("quiescing");
  }

  /** Fails unless it stops cleanly. */
  void awaitStop() throws Exception {
    assertEquals(0, process.waitFor(), log());
  }

  int port() {
    return port;
  }

  /** The log is written behind the calls that it tells of. */
  void awaitLog(String text) throws Exception {
    await("the log has: " + text, () -> {
      boolean ended = !process.isAlive(); // Asked first, so that the log of one that has ended is whole.
      String log = log();
      if (ended && !log.contains(text)) {
        fail("the gateway ended before '" + text + "'. Its log:\n" + log);
      }
      return log.contains(text);
    });
  }

  String log() throws IOException {
    return new String(Files.readAllBytes(folder.resolve("log")), UTF_8);
  }

  MQQueueManager connect() throws MQException {
    return connect(port, "QM1", CHANNEL);
  }

  static MQQueueManager connect(int port, String name, String channel) throws MQException {
    return new MQQueueManager(name,
        new Hashtable<>(Map.of(HOST_NAME_PROPERTY, HOST, PORT_PROPERTY, port, CHANNEL_PROPERTY, channel)));
  }

  /** What `psgate mqsc` prints for commands that must succeed. */
  String mqsc(String commands) throws Exception {
    return run(commands, List.of("mqsc", "--connect", HOST + ":" + port));
  }

  /** Runs psgate with that input, and gives all that it prints. It must succeed. */
  static String run(String input, List<String> arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(System.getProperty("psgate.binary")));
    command.addAll(arguments);
    Process program = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (OutputStream stream = program.getOutputStream()) {
      stream.write(input.getBytes(UTF_8));
    }
    String output = new String(program.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, program.waitFor(), output);
    return output;
  }

  int depth(String queue) throws MQException {
    MQQueueManager connection = connect();
    try {
      MQQueue opened = connection.accessQueue(queue, MQOO_INQUIRE);
      return opened.getCurrentDepth();
    } finally {
      connection.disconnect();
    }
  }

  static void await(String what, Callable<Boolean> condition) throws Exception {
    for (long deadline = System.nanoTime() + 30_000_000_000L; !condition.call(); Thread.sleep(10)) {
      if (System.nanoTime() > deadline) {
        fail("gave up waiting until " + what);
      }
    }
  }

  /** Fails if the gateway has died, or does not stop cleanly. */
  @Override
  public void close() throws Exception {
    process.destroy();
    awaitStop();
  }
}
