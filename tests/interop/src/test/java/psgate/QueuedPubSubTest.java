package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.mq.MQMessage;
import com.ibm.mq.headers.MQDLH;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import psgate.Dialect.Publication;

class QueuedPubSubTest {
  private Gateway gateway;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    gateway = new Gateway(folder, "DEFINE QLOCAL(SUBSCRIBER)\nDEFINE QLOCAL(PUBLISHER)");
  }

  @AfterEach
  void stop() throws Exception {
    gateway.close();
  }

  static Stream<Arguments> pairs() {
    return Stream.of(Dialect.values())
        .flatMap(publisher -> Stream.of(Dialect.values()).map(subscriber -> Arguments.of(publisher, subscriber)));
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void deliversBetweenDialects(Dialect publishes, Dialect subscribes) throws Exception {
    // COMPAT, which RFH1 and PCF subscribers get, keeps PCF as PCF and makes all else RFH1.
    Dialect arrives = subscribes == Dialect.RFH2 ? Dialect.RFH2 : publishes == Dialect.PCF ? Dialect.PCF : Dialect.RFH1;
    String pattern = subscribes == Dialect.RFH2 ? "Sport/#" : "Sport/*";
    for (int[] coding : new int[][] {{273, 1208}, {546, 819}, {785, 500}}) {
      try (Application publisher = new Application(gateway); Application subscriber = new Application(gateway)) {
        publisher.encoding = coding[0];
        publisher.ccsid = coding[1];
        assertEquals(MQRC_NONE, subscriber.command(subscribes, "RegSub", pattern, ""));
        assertEquals(MQRC_NONE, publisher.command(publishes, "Publish", "Weather/Rain", "not wanted"));
        assertEquals(MQRC_NONE, publisher.command(publishes, "Publish", "Sport/Judo", "Ippon!"));
        assertEquals(new Publication(arrives, "Sport/Judo", "Ippon!"), Dialect.read(subscriber.get()));

        assertEquals(MQRC_NONE, subscriber.command(subscribes, "DeregSub", pattern, ""));
        assertEquals(MQRC_NONE, publisher.command(publishes, "Publish", "Sport/Judo", "too late"));
        subscriber.assertEmpty();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void answersFailuresInTheCommandsDialect(Dialect dialect) throws Exception {
    try (Application application = new Application(gateway)) {
      assertEquals(MQRCCF_NOT_REGISTERED, application.command(dialect, "DeregSub", "Sport", ""));
      assertEquals(MQRC_NONE, application.command(dialect, "RegSub", "Sport", ""));
    }
  }

  @Test
  void deadLettersAnUnknownFormatWhole() throws Exception {
    try (Application reader = new Application(gateway.connect(), "SYSTEM.DEAD.LETTER.QUEUE")) {
      reader.connection.put(Application.CONTROL, Application.text("not a command"));
      MQMessage dead = reader.get();
      MQDLH header = new MQDLH(dead, dead.encoding, dead.characterSet);
      assertEquals(MQRCCF_MD_FORMAT_ERROR, header.getReason());
      assertEquals(Application.CONTROL, header.getDestQName().trim());
      assertEquals(MQFMT_STRING, header.getFormat());
      assertEquals("not a command", Application.textOf(dead));
    }
  }

  @Test
  void convertsJapaneseEbcdicToUtf8() throws Exception {
    try (Application publisher = new Application(gateway); Application subscriber = new Application(gateway)) {
      assertEquals(MQRC_NONE, subscriber.command(Dialect.RFH2, "RegSub", "オリンピック/#", ""));
      publisher.encoding = 785;
      publisher.ccsid = 939;
      assertEquals(MQRC_NONE, publisher.command(Dialect.RFH1, "Publish", "オリンピック/北京/柔道", "金メダル gold"));

      MQMessage message = new MQMessage();
      message.characterSet = 1208;
      subscriber.get(message, MQGMO_WAIT | MQGMO_CONVERT);
      byte[] bytes = new byte[message.getMessageLength()];
      message.readFully(bytes);
      assertTrue(new String(bytes, UTF_8).matches("(?s).*<Topic>オリンピック/北京/柔道</Topic>.*金メダル gold"));
      message.seek(0);
      assertEquals(new Publication(Dialect.RFH2, "オリンピック/北京/柔道", "金メダル gold"), Dialect.read(message));
    }
  }

  @Test
  void deliversTheOutputOfARealQueueManager() throws Exception {
    Path sample = Path.of(System.getProperty("psgate.root"), "../shared/samples/v7-deck-rfh2-publish.txt");
    assumeTrue(Files.exists(sample), "skipped: ../shared/samples is absent");
    MQMessage command = new MQMessage();
    command.format = MQFMT_RF_HEADER_2;
    command.characterSet = 943;
    for (String row : Files.readAllLines(sample)) {
      command.write(HexFormat.of().parseHex(row.substring(row.indexOf(':') + 1, row.indexOf('\'')).replace(" ", "")));
    }
    try (Application application = new Application(gateway)) {
      assertEquals(MQRC_NONE, application.command(Dialect.RFH1, "RegSub", "/olympic/*", ""));
      assertEquals(MQRC_NONE, Dialect.RFH2.reason(application.request(Application.STREAM, command)));
      assertEquals(new Publication(Dialect.RFH1, "/olympic/beijing/judo", "this is the msg of judo."),
          Dialect.read(application.get()));
    }
  }

  @Test
  void deliversAPublicationNearTheSizeLimit() throws Exception {
    String text = "0123456789abcdef".repeat(4 * 1024 * 1024 / 16 - 16);
    try (Application application = new Application(gateway)) {
      assertEquals(MQRC_NONE, application.command(Dialect.RFH1, "RegSub", "Large", ""));
      assertEquals(MQRC_NONE, application.command(Dialect.RFH2, "Publish", "Large", text));
      assertTrue(text.equals(Dialect.read(application.get()).text()));
    }
  }

  @Test
  void keepsAnAcknowledgedPublicationThroughKill9() throws Exception {
    try (Application subscriber = new Application(gateway.connect(), "SUBSCRIBER")) {
      assertEquals(MQRC_NONE, subscriber.command(Dialect.RFH1, "RegSub", "Orders/*", ""));
    }
    MQMessage command = new MQMessage();
    command.characterSet = 1208;
    command.persistence = MQPER_PERSISTENT;
    Dialect.RFH2.write(command, "Publish", "Orders/1", "before");
    gateway.connect().put(Application.STREAM, command);
    gateway.kill();
    gateway.start();

    try (Application subscriber = new Application(gateway.connect(), "SUBSCRIBER")) {
      assertEquals(MQRC_NONE, subscriber.command(Dialect.RFH2, "Publish", "Orders/2", "after"));
      assertEquals(new Publication(Dialect.RFH1, "Orders/1", "before"), Dialect.read(subscriber.get()));
      assertEquals(new Publication(Dialect.RFH1, "Orders/2", "after"), Dialect.read(subscriber.get()));
      subscriber.assertEmpty();
    }
  }
}
