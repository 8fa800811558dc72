package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.MQRFH;
import java.io.BufferedWriter;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The cut-over of docs/migrating.md, with its own commands, between two gateways of one name. */
class CutOverTest {
  // The oldest client meets the sanitized build, which is many times slower.
  private static final int ORDERS = Integer.getInteger("cutover.orders", Gateway.OLDEST_CLIENT ? 3000 : 100_000);
  private static final int LEFT_FOR_THE_WAY_BACK = 100;

  @TempDir Path folder;
  private final List<Process> processes = new ArrayList<>();
  private final int newPort = Ports.claim();
  private List<String> blocks;

  @AfterEach
  void endProcesses() {
    processes.forEach(Process::destroyForcibly);
  }

  @Test
  @Timeout(900)
  void losesAndDoublesNothingThoughItIsKilled() throws Exception {
    String page = Files.readString(Path.of(System.getProperty("psgate.root"), "docs/migrating.md"));
    blocks = Pattern.compile("```bash\n(.*?)```", Pattern.DOTALL)
        .matcher(page.substring(page.indexOf("## The cut-over"), page.indexOf("## Moving gradually")))
        .results().map(block -> block.group(1)).toList();
    assertEquals(7, blocks.size(), "each block of the cut-over is run below");

    // The units of work are small enough for both kills to come after some commits.
    try (Gateway old = new Gateway(folder.resolve("old"), """
        ALTER QMGR MAXUMSGS(%d)
        DEFINE CHANNEL(APPS) CHLTYPE(SVRCONN)
        DEFINE QLOCAL(ORDERS) MAXDEPTH(999999)
        DEFINE QLOCAL(RFH1.IN)
        DEFINE QLOCAL(RFH2.IN)
        DEFINE QLOCAL(PLAIN.IN)
        DEFINE SUB(PLAIN) TOPICSTR('Prices/#') DEST(PLAIN.IN)
        """.formatted(ORDERS / 10))) {
      publish(old.port(), "Rates/Euro", "1.1", true);
      command(old.port(), "RegSub");
      jms(old.port(), "receive");
      publish(old.port(), "Prices/Apple", "before", false);
      Gateway.run("", List.of("put", "ORDERS", orders().toString(), "--connect", Gateway.HOST + ":" + old.port()));

      String dynamicQueue;
      try (Application requester = application(old.port(), "SYSTEM.JMS.MODEL.QUEUE")) {
        dynamicQueue = requester.queue.getName();
        MQMessage reply = Application.text("reply");
        reply.persistence = MQPER_PERSISTENT;
        requester.queue.put(reply);
      }

      succeed(1, old.port());
      Process gateway = serve();
      try (Application busy = application(old.port(), "ORDERS")) {
        busy.get(new MQMessage(), MQGMO_SYNCPOINT);
        assertEquals(1, start(3, old.port()).waitFor());
        assertTrue(output(3).contains("ORDERS: not copied: it has uncommitted or in-doubt work"), output(3));
        busy.connection.backout();
      }
      assertTrue(succeed(3, old.port()).contains("ORDERS: " + ORDERS + " to copy"));

      interruptCopy(old, 40, copy -> assertEquals(137, copy.destroyForcibly().waitFor()));
      Process killed = gateway;
      String cut = interruptCopy(old, 80, copy -> killed.destroyForcibly().waitFor());
      assertTrue(cut.contains("run the same command again"), cut);
      gateway = serve();
      int kept = depth(newPort);
      assertTrue(kept > ORDERS / 2 && kept < ORDERS, "the kills left " + kept);
      String copied = succeed(4, old.port());
      assertTrue(copied.contains("ORDERS: " + (ORDERS - kept) + " copied, " + kept + " there already"), copied);
      assertEquals(ORDERS, old.depth("ORDERS"));

      succeed(5, old.port());
      try (Application requester = application(newPort, dynamicQueue)) {
        assertEquals(MQQDT_PERMANENT_DYNAMIC, requester.queue.getDefinitionType());
        assertEquals("reply", Application.textOf(requester.get()));
      }
      takeOrders(newPort, 0, ORDERS - LEFT_FOR_THE_WAY_BACK);
      publish(newPort, "Prices/Apple", "after", false);
      receive(newPort, "before", "after");
      expectRate(newPort, "1.1");
      publish(newPort, "Prices/Apple", "late", false);
      publish(newPort, "Rates/Euro", "1.2", true);

      succeed(6, old.port());
      gateway.destroy();
      assertEquals(0, gateway.waitFor());
      takeOrders(old.port(), ORDERS - LEFT_FOR_THE_WAY_BACK, ORDERS);
      assertEquals(0, old.depth("ORDERS"));
      publish(old.port(), "Prices/Apple", "back", false);
      receive(old.port(), "late", "back");
      expectRate(old.port(), "1.2");
      command(old.port(), "DeregSub");
      jms(old.port(), "unsubscribe");
      assertEquals(0, old.depth("SYSTEM.DEAD.LETTER.QUEUE"));
    }
  }

  /** Runs a block of the page, after its first block and then this test's own values for those variables. */
  private Process start(int block, int oldPort) throws Exception {
    String script = blocks.get(0) + "OLD=%s:%d NEW=%1$s:%d DATA=data\nexec ".formatted(Gateway.HOST, oldPort, newPort)
        + blocks.get(block);
    ProcessBuilder shell = new ProcessBuilder("bash", "-euc", script).directory(folder.toFile())
        .redirectErrorStream(true).redirectOutput(folder.resolve(block + ".log").toFile());
    shell.environment().merge("PATH", Path.of(System.getProperty("psgate.binary")).getParent().toString(),
        (path, first) -> first + ":" + path);
    processes.add(shell.start());
    return processes.get(processes.size() - 1);
  }

  private String output(int block) throws Exception {
    return Files.readString(folder.resolve(block + ".log"));
  }

  private String succeed(int block, int oldPort) throws Exception {
    assertEquals(0, start(block, oldPort).waitFor(), output(block));
    return output(block);
  }

  private Process serve() throws Exception {
    Process gateway = start(2, 0);
    Gateway.await("the new gateway listens", () -> !gateway.isAlive() || output(2).contains("is listening"));
    assertTrue(gateway.isAlive(), output(2));
    return gateway;
  }

  private interface Blow {
    void strike(Process copy) throws Exception;
  }

  /** Holds back the source's orders after so many percent, and strikes once most of those are at the target. */
  private String interruptCopy(Gateway old, int percent, Blow blow) throws Exception {
    Semaphore held = new Semaphore(0);
    Semaphore struck = new Semaphore(0);
    AtomicInteger passed = new AtomicInteger();
    try (Relay relay = new Relay(old)) {
      relay.beforePassing = chunk -> {
        relay.chunks.clear();
        if (new String(chunk.bytes(), ISO_8859_1).contains("order-")
            && passed.incrementAndGet() == ORDERS / 100 * percent) {
          held.release();
          struck.acquireUninterruptibly();
        }
      };
      Process copy = start(4, relay.port());
      copy.onExit().thenRun(held::release);
      held.acquire();
      assertTrue(copy.isAlive(), output(4));
      Gateway.await("the copies arrive", () -> depth(newPort) >= ORDERS / 100 * (percent - 15));
      blow.strike(copy);
      struck.release();
      assertTrue(copy.waitFor() != 0, output(4));
      return output(4);
    }
  }

  private Path orders() throws Exception {
    Path dump = folder.resolve("orders.txt");
    try (BufferedWriter writer = Files.newBufferedWriter(dump)) {
      for (int number = 0; number < ORDERS; number++) {
        writer.write("A FMT MQSTR\nA PER 1\nA MSI %048x\nA USR till\nA PTD 20010203\nA PTT 04050607\nS \"order-%d\"\n"
            .formatted(number + 1, number));
      }
    }
    return dump;
  }

  private static int depth(int port) throws Exception {
    MQQueueManager connection = Gateway.connect(port, "QM1", Gateway.CHANNEL);
    try {
      return connection.accessQueue("ORDERS", MQOO_INQUIRE).getCurrentDepth();
    } finally {
      connection.disconnect();
    }
  }

  // The applications. Each is given a port and nothing else.

  private static Application application(int port, String queue) throws Exception {
    Application application = new Application(new MQQueueManager("QM1", new Hashtable<>(Map.of(HOST_NAME_PROPERTY,
        Gateway.HOST, PORT_PROPERTY, port, CHANNEL_PROPERTY, "APPS", USER_ID_PROPERTY, "legacy"))), queue);
    application.persistence = MQPER_PERSISTENT;
    return application;
  }

  /** In a process of their own, since migration mode keeps a connection and a unit of work until the JVM ends. */
  private void jms(int port, String action, String... texts) throws Exception {
    List<String> command = new ArrayList<>(List.of(ProcessHandle.current().info().command().orElseThrow(), "-cp",
        System.getProperty("java.class.path"), "-XX:TieredStopAtLevel=1", DurableSubscribers.class.getName(),
        String.valueOf(port), action));
    command.addAll(List.of(texts));
    Path log = folder.resolve("jms.log");
    Process process = new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true)
        .redirectOutput(log.toFile()).start();
    processes.add(process);
    assertEquals(0, process.waitFor(), Files.readString(log));
    Gateway.await("the applications have gone", () -> !Gateway.run("DISPLAY CONN(*) CHANNEL",
        List.of("mqsc", "--connect", Gateway.HOST + ":" + port)).contains("CHANNEL(APPS)"));
  }

  private static void command(int port, String verb) throws Exception {
    try (Application rfh1 = application(port, "RFH1.IN"); Application rfh2 = application(port, "RFH2.IN")) {
      assertEquals(MQRC_NONE, rfh1.command(Dialect.RFH1, verb, "Prices/*", ""));
      assertEquals(MQRC_NONE, rfh2.command(Dialect.RFH2, verb, "Prices/#", ""));
    }
  }

  private static void publish(int port, String topic, String text, boolean retain) throws Exception {
    try (Application publisher = application(port, "SYSTEM.DEFAULT.MODEL.QUEUE")) {
      MQRFH header = new MQRFH();
      header.addNameValuePair("MQPSCommand", "Publish");
      header.addNameValuePair("MQPSTopic", topic);
      header.addNameValuePair("MQPSPubOpts", retain ? "RetainPub" : "None");
      header.setFormat(MQFMT_STRING);
      header.setEncoding(MQENC_NATIVE);
      header.setCodedCharSetId(1208);
      MQMessage command = new MQMessage();
      command.format = MQFMT_RF_HEADER_1;
      command.characterSet = 1208;
      header.write(command, MQENC_NATIVE, 1208);
      command.writeString(text);
      assertEquals(MQRC_NONE, Dialect.RFH1.reason(publisher.request(Application.STREAM, command)));
    }
  }

  /** Every subscriber gets just these, each in its own form. */
  private void receive(int port, String... texts) throws Exception {
    for (Dialect dialect : List.of(Dialect.RFH1, Dialect.RFH2)) {
      try (Application subscriber = application(port, dialect + ".IN")) {
        for (String text : texts) {
          assertEquals(new Dialect.Publication(dialect, "Prices/Apple", text), Dialect.read(subscriber.get()));
        }
        subscriber.assertEmpty();
      }
    }
    try (Application plain = application(port, "PLAIN.IN")) {
      for (String text : texts) {
        assertEquals(text, Application.textOf(plain.get(new MQMessage(), MQGMO_PROPERTIES_COMPATIBILITY)));
      }
      plain.assertEmpty();
    }
    jms(port, "receive", texts);
  }

  private static void expectRate(int port, String rate) throws Exception {
    try (Application subscriber = application(port, "SYSTEM.DEFAULT.MODEL.QUEUE")) {
      assertEquals(MQRC_NONE, subscriber.command(Dialect.RFH1, "RegSub", "Rates/*", ""));
      assertEquals(new Dialect.Publication(Dialect.RFH1, "Rates/Euro", rate), Dialect.read(subscriber.get()));
    }
  }

  private static void takeOrders(int port, int first, int end) throws Exception {
    try (Application clerk = application(port, "ORDERS")) {
      for (int number = first; number < end; number++) {
        MQMessage order = clerk.get(new MQMessage(), MQGMO_SYNCPOINT);
        assertEquals("order-" + number, Application.textOf(order));
        assertEquals(number + 1, ByteBuffer.wrap(order.messageId).getInt(20));
        assertEquals("till 981173106070", order.userId.trim() + " " + order.putDateTime.getTimeInMillis());
        if (number % 200 == 0) {
          clerk.connection.commit();
        }
      }
      clerk.connection.commit();
    }
  }
}
