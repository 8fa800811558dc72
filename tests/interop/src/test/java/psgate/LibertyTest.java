package psgate;

import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.jms.MQConnectionFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.jms.JMSConsumer;
import javax.jms.JMSContext;
import javax.jms.JMSException;
import javax.jms.Message;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import psgate.shop.ReportingBean;

/** Message-driven beans in Open Liberty, with the very MQSC and XML that the manual shows. */
@EnabledIfSystemProperty(named = "liberty.version", matches = ".+", disabledReason = "it needs -Pliberty")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LibertyTest {
  private static final String PASSWORD = "twelve chars"; // Migration mode sends no more.
  private static final int XA_PREPARE = 0xA5;
  private static final int XA_COMMIT = 0xA6;
  private static final String NO_TRANSACTIONS = "there are no such transactions";
  // The test's own connections use the default channel. Liberty's channel gives nobody an identity.
  private static final String ADMINISTRATOR = """
      DEFINE USER('admin') GROUPS('mqm')
      ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('admin')
      """;

  enum Bean {
    QUEUE("queue:///SHOP.ORDERS"),
    TOPIC("topic://Prices/Fruit"),
    OLD_QUEUE("queue:///SHOP.OLD.ORDERS"),
    OLD_TOPIC("topic://Prices/Fish");

    private final String source;

    Bean(String source) {
      this.source = source;
    }
  }

  @TempDir static Path folder;
  private static Gateway gateway;
  private static Relay relay;
  private static Liberty liberty;

  private static List<String> blocksOfTheManual(String language) throws IOException {
    String page = Files.readString(Path.of(System.getProperty("psgate.root"), "docs/application-servers.md"));
    return Pattern.compile("^```" + language + "\n(.*?)^```", Pattern.DOTALL | Pattern.MULTILINE).matcher(page)
        .results().map(block -> block.group(1)).toList();
  }

  /** Runs a command on the data folder of the stopped gateway. */
  private static String offline(String input, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(arguments));
    command.addAll(List.of("--data", folder.resolve("data").toString()));
    return Gateway.run(input, command);
  }

  @BeforeAll
  static void start() throws Exception {
    offline(ADMINISTRATOR + String.join("", blocksOfTheManual("mqsc")), "mqsc");
    offline(PASSWORD, "user", "add", "liberty", "--group", "shop");
    gateway = new Gateway(folder, "");
    relay = new Relay(gateway);

    List<String> xml = blocksOfTheManual("xml");
    assertEquals(2, xml.size());
    liberty = new Liberty(folder, String.join("", blocksOfTheManual("properties")));
    liberty.write("server.xml", xml.get(0));
    liberty.write("configDropins/overrides/migration.xml", xml.get(1));
    liberty.write("bootstrap.properties", "mq.port=%d\nmq.password=%s\n".formatted(relay.port(), PASSWORD));
    liberty.install("shop.jar", ReportingBean.class);
    liberty.start();
    Gateway.await("both beans have subscribed", () -> gateway.mqsc("DISPLAY SUB(*) TOPICSTR").lines()
        .filter(line -> line.contains("TOPICSTR(Prices/")).count() == 2);
  }

  @AfterAll
  static void stop() throws Exception {
    try (Gateway third = gateway; Relay second = relay; Liberty first = liberty) {
      assertEquals(0, gateway.depth("SYSTEM.DEAD.LETTER.QUEUE"), gateway.log());
    }
  }

  @AfterEach
  void leavesNothingBehind() throws Exception {
    awaitNoTransactions();
    assertEquals(List.of(), take("SHOP.RESULTS", 0));
    assertEquals(List.of(), take("SHOP.BACKOUT", 0));
    assertFalse(gateway.log().contains("2035"), gateway.log());
  }

  private static void awaitNoTransactions() throws Exception {
    Gateway.await("no transaction is left", () -> gateway.mqsc("DISPLAY TRANS(*)").contains(NO_TRANSACTIONS));
  }

  private static List<String> branchesIn(String display) {
    return Pattern.compile("TRANS\\(\\w+\\)").matcher(display).results().map(MatchResult::group).toList();
  }

  private static JMSContext connect(int mode) throws JMSException {
    return JmsFixture.addressed(new MQConnectionFactory(), gateway.port()).createContext(mode);
  }

  /** Sends the texts to each of the beans, all in one transaction, and returns them as sent, sorted. */
  private static List<String> send(List<String> texts, Bean... beans) throws JMSException {
    List<String> sent = new ArrayList<>();
    try (JMSContext context = connect(JMSContext.SESSION_TRANSACTED)) {
      for (Bean bean : beans) {
        var source = bean.source.startsWith("queue") ? context.createQueue(bean.source)
            : context.createTopic(bean.source);
        for (String text : texts) {
          context.createProducer().send(source, bean + " " + text);
          sent.add(bean + " " + text);
        }
      }
      context.commit();
    }
    return sent.stream().sorted().toList();
  }

  /** Waits for that many messages, and returns the sorted texts of all that the queue then has. */
  private static List<String> take(String queue, int awaited) throws JMSException {
    List<String> texts = new ArrayList<>();
    try (JMSContext context = connect(JMSContext.SESSION_TRANSACTED)) {
      JMSConsumer consumer = context.createConsumer(context.createQueue(queue));
      for (Message message;
          (message = texts.size() < awaited ? consumer.receive(JmsFixture.WAIT) : consumer.receiveNoWait()) != null;) {
        texts.add(message.getBody(String.class));
      }
      context.commit();
    }
    return texts.stream().sorted().toList();
  }

  /** What the bean said each time that it was given the text. */
  private static List<String> deliveries(String text) throws IOException {
    String start = "Delivered " + text + ": ";
    return liberty.console().lines().filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length())).toList();
  }

  /** Whether the chunk starts with that call. Only the segment header of a shared socket, TSHM, has 36 bytes. */
  private static boolean isCall(Relay.Chunk chunk, int verb) {
    byte[] bytes = chunk.bytes();
    return chunk.fromClient() && bytes.length > 36 && bytes[0] == 'T' && bytes[1] == 'S' && bytes[2] == 'H'
        && Byte.toUnsignedInt(bytes[bytes[3] == 'M' ? 17 : 9]) == verb;
  }

  private static long calls(int verb) {
    return relay.chunks.stream().filter(chunk -> isCall(chunk, verb)).count();
  }

  @ParameterizedTest
  @EnumSource
  void commitsInTwoPhases(Bean bean) throws Exception {
    long prepares = calls(XA_PREPARE);
    List<String> sent = send(List.of("is sound"), bean);
    assertEquals(sent, take("SHOP.RESULTS", 1));
    assertEquals(List.of("redelivered false, count 1"), deliveries(sent.get(0)));
    assertEquals(2, calls(XA_PREPARE) - prepares);
  }

  @ParameterizedTest
  @EnumSource
  void redeliversAfterARollbackAndUndoesTheSend(Bean bean) throws Exception {
    List<String> sent = send(List.of("fails once"), bean);
    assertEquals(sent, take("SHOP.RESULTS", 1));
    assertEquals(List.of("redelivered false, count 1", "redelivered true, count 2"), deliveries(sent.get(0)));
  }

  @ParameterizedTest
  @EnumSource
  void movesAPoisonMessageAtTheThresholdAndCarriesOn(Bean bean) throws Exception {
    List<String> sent = send(List.of("is poison"), bean);
    assertEquals(sent, take("SHOP.BACKOUT", 1));
    assertEquals(List.of("redelivered false, count 1", "redelivered true, count 2", "redelivered true, count 3"),
        deliveries(sent.get(0)));
    assertEquals(send(List.of("comes next"), bean), take("SHOP.RESULTS", 1));
  }

  @Test
  void keepsMessagesAndPublicationsWhileTheBeansAreStopped() throws Exception {
    liberty.command("pause");
    List<String> sent = send(List.of("waits 1", "waits 2", "waits 3"), Bean.values());
    String waiting = gateway.mqsc("DISPLAY QSTATUS(*) CURDEPTH IPPROCS WHERE(CURDEPTH EQ 3)");
    assertEquals(Bean.values().length, waiting.lines().filter(line -> line.contains("IPPROCS(0)")).count(), waiting);
    liberty.command("resume");
    assertEquals(sent, take("SHOP.RESULTS", sent.size()));
  }

  @Test
  @Order(Integer.MAX_VALUE)
  @Timeout(240)
  void processesEachMessageOnceThoughTheGatewayIsKilledBetweenThePhases() throws Exception {
    AtomicInteger commits = new AtomicInteger();
    CountDownLatch killed = new CountDownLatch(1);
    relay.beforePassing = chunk -> {
      if (isCall(chunk, XA_COMMIT) && commits.incrementAndGet() == 100) {
        assertDoesNotThrow(gateway::kill);
        killed.countDown();
      }
    };
    List<String> sent = send(IntStream.range(0, 50).mapToObj(number -> "load " + number).toList(), Bean.values());
    killed.await();
    List<String> inDoubt = branchesIn(offline("", "transactions"));
    assertFalse(inDoubt.isEmpty());
    gateway.start();
    Gateway.await("Liberty has repeated a commit",
        () -> !branchesIn(gateway.mqsc("DISPLAY TRANS(*)")).containsAll(inDoubt));
    // The adapter often waits three minutes before it connects a bean again.
    liberty.close();
    liberty.start();
    // A bean that is given a broken connection from its pool rolls back, which can make a sound message seem poison.
    Gateway.await("all are processed",
        () -> gateway.depth("SHOP.RESULTS") + gateway.depth("SHOP.BACKOUT") >= sent.size());
    awaitNoTransactions();
    List<String> processed = new ArrayList<>(take("SHOP.RESULTS", 0));
    List<String> setAside = take("SHOP.BACKOUT", 0);
    assertTrue(setAside.size() < sent.size() / 4, setAside.toString());
    processed.addAll(setAside);
    assertEquals(sent, processed.stream().sorted().toList());
  }
}
