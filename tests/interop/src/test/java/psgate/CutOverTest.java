package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static com.ibm.msg.client.wmq.WMQConstants.WMQ_BROKER_V1;
import static com.ibm.msg.client.wmq.WMQConstants.WMQ_BROKER_V2;
import static com.ibm.msg.client.wmq.WMQConstants.WMQ_SUBSTORE_QUEUE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.MQRFH;
import com.ibm.mq.jms.MQConnectionFactory;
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
import javax.jms.Connection;
import javax.jms.MessageConsumer;
import javax.jms.Session;
import javax.jms.TextMessage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The cut-over of docs/migrating.md, with its own commands, between two gateways of one name. */
class CutOverTest {
  // The oldest client meets the sanitized build, which is many times slower.
  private static final int ORDERS = Integer.getInteger("cutover.orders", Gateway.OLDEST_CLIENT ? 3000 : 100_000);
  private static final int LEFT_FOR_THE_WAY_BACK = 100;
  private static final List<String> JMS_MODES = List.of("normal", "v1", "v2");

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
      subscribe(old.port());
      publish(old.port(), "Prices/Apple", "before", false);
      Gateway.run("", List.of("put", "ORDERS", orders().toString(), "--connect", Gateway.HOST + ":" + old.port()));

      succeed(1, old.port());
      Process gateway = serve();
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
      deregister(old.port());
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

  private static Connection jms(int port, String mode) throws Exception {
    MQConnectionFactory factory = JmsFixture.addressed(new MQConnectionFactory(), port);
    factory.setQueueManager("QM1");
    factory.setChannel("APPS");
    if (!mode.equals("normal")) {
      JmsFixture.inMigrationMode(factory).setBrokerVersion(mode.equals("v1") ? WMQ_BROKER_V1 : WMQ_BROKER_V2);
    }
    if (mode.equals("v1")) {
      factory.setSubscriptionStore(WMQ_SUBSTORE_QUEUE);
    }
    Connection connection = factory.createConnection();
    connection.setClientID(mode);
    connection.start();
    return connection;
  }

  private static MessageConsumer durableSubscriber(Session session) throws Exception {
    return session.createDurableSubscriber(session.createTopic("Prices/Apple"), "prices");
  }

  private static void subscribe(int port) throws Exception {
    command(port, "RegSub");
    for (String mode : JMS_MODES) {
      try (Connection connection = jms(port, mode)) {
        durableSubscriber(JmsFixture.session(connection)).close();
      }
    }
  }

  private static void deregister(int port) throws Exception {
    command(port, "DeregSub");
    for (String mode : JMS_MODES) {
      try (Connection connection = jms(port, mode)) {
        JmsFixture.session(connection).unsubscribe("prices");
      }
    }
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
      MQMessage command = new MQMessage();
      command.format = MQFMT_RF_HEADER_1;
      command.characterSet = 1208;
      header.write(command);
      command.writeString(text);
      assertEquals(MQRC_NONE, Dialect.RFH1.reason(publisher.request(Application.STREAM, command)));
    }
  }

  /** Every subscriber gets just these, each in its own form. */
  private static void receive(int port, String... texts) throws Exception {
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
    for (String mode : JMS_MODES) {
      try (Connection connection = jms(port, mode)) {
        MessageConsumer subscriber = durableSubscriber(JmsFixture.session(connection));
        for (String text : texts) {
          TextMessage message = (TextMessage) subscriber.receive(JmsFixture.WAIT);
          assertEquals(text, message == null ? null : message.getText(), mode);
        }
        assertNull(subscriber.receiveNoWait(), mode);
      }
    }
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
