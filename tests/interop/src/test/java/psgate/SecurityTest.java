package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static psgate.Application.assertReason;

import com.ibm.mq.MQException;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.jms.MQConnectionFactory;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.HexFormat;
import java.util.Map;
import javax.jms.Connection;
import javax.jms.JMSSecurityException;
import javax.jms.MessageConsumer;
import javax.jms.Session;
import javax.jms.TextMessage;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** IBM's client with a password, with TLS and with a certificate of its own. */
class SecurityTest {
  private static final String PASSWORD = "s3cret";
  private static final String LONG_PASSWORD = "longer than twelve characters";
  private static final String TLS12_SUITE = "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256";
  private static final String GRANTS = """
      DEFINE QLOCAL(WORK)
      DEFINE CHANNEL(TLS) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) SSLCAUTH(OPTIONAL)
      DEFINE CHANNEL(MUTUAL) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) SSLCAUTH(REQUIRED)
      DEFINE CHANNEL(TLS13) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS13) SSLCAUTH(REQUIRED)
      DEFINE CHANNEL(ONE.CIPHER) CHLTYPE(SVRCONN) SSLCIPH(ECDHE_ECDSA_AES_128_GCM_SHA256)
      DEFINE CHANNEL(OLD.APP) CHLTYPE(SVRCONN) MCAUSER('bob') CHCKCLNT(NONE)
      DEFINE QLOCAL(PSGATE.LINK.SYNC)
      DEFINE USER('admin') GROUPS('mqm')
      DEFINE USER('carol') GROUPS('apps') SSLPEER('CN=carol,O=Example')
      DEFINE TOPIC(PRICES) TOPICSTR('Prices')
      SET AUTHREC OBJTYPE(QMGR) GROUP('apps') AUTHADD(CONNECT,INQ)
      SET AUTHREC PROFILE(PSGATE.LINK.SYNC) OBJTYPE(QUEUE) GROUP('apps') AUTHADD(ALLMQI)
      SET AUTHREC PROFILE(WORK) OBJTYPE(QUEUE) GROUP('apps') AUTHADD(ALLMQI)
      SET AUTHREC PROFILE('SYSTEM.BROKER.**') OBJTYPE(QUEUE) GROUP('apps') AUTHADD(PUT,INQ)
      SET AUTHREC PROFILE('SYSTEM.JMS.**') OBJTYPE(QUEUE) GROUP('apps') AUTHADD(PUT,GET,BROWSE,INQ)
      SET AUTHREC PROFILE(PRICES) OBJTYPE(TOPIC) GROUP('apps') AUTHADD(PUB,SUB)
      """;

  @TempDir static Path folder;
  private static Gateway gateway;

  private static void run(String input, String... command) throws Exception {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    process.getOutputStream().write(input.getBytes(UTF_8));
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), output);
  }

  @BeforeAll
  static void start() throws Exception {
    String binary = System.getProperty("psgate.binary");
    String data = folder.resolve("data").toString();
    run("", System.getProperty("basedir") + "/../support/make_certificates", folder.toString());
    run(GRANTS, binary, "mqsc", "--data", data);
    try (InputStream file = Files.newInputStream(folder.resolve("carol.crt"))) {
      var carols = (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(file);
      String serial = HexFormat.ofDelimiter(":").withUpperCase().formatHex(carols.getSerialNumber().toByteArray());
      run("DEFINE CHANNEL(SERIAL) LIKE(MUTUAL) SSLPEER('SERIALNUMBER=" + serial + ",CN=carol')\n"
          + "DEFINE CHANNEL(OTHER.SERIAL) LIKE(MUTUAL) SSLPEER('SERIALNUMBER=01:02,CN=carol')",
          binary, "mqsc", "--data", data);
    }
    run(PASSWORD, binary, "user", "add", "bob", "--group", "apps", "--data", data);
    run(LONG_PASSWORD, binary, "user", "add", "a.longer.user.name", "--group", "apps", "--data", data);
    gateway = new Gateway(folder, "", "--tls-cert", folder.resolve("server.pem").toString(),
        "--tls-ca", folder.resolve("ca.crt").toString());
  }

  @AfterAll
  static void stop() throws Exception {
    gateway.close();
  }

  /** The properties for TLS, with that user's certificate unless it is null. */
  private static Map<String, Object> tls(String suite, String user) throws Exception {
    assumeFalse(MQQueueManager.class.getPackage().getImplementationVersion().startsWith("9.0"),
        "its TLS calls a method that Java 17 has withdrawn");
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    try (InputStream authority = Files.newInputStream(folder.resolve("ca.crt"))) {
      trusted.setCertificateEntry("ca", CertificateFactory.getInstance("X.509").generateCertificate(authority));
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(trusted);
    char[] secret = "secret".toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(user == null ? trusted : KeyStore.getInstance(folder.resolve(user + ".p12").toFile(), secret), secret);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return new HashMap<>(
        Map.of(SSL_CIPHER_SUITE_PROPERTY, suite, SSL_SOCKET_FACTORY_PROPERTY, context.getSocketFactory()));
  }

  /** Sends itself a large message, and returns the user that the gateway wrote into it. */
  private static String userOf(String channel, Map<String, Object> properties) throws Exception {
    Hashtable<String, Object> all = new Hashtable<>(properties);
    all.putAll(Map.of(HOST_NAME_PROPERTY, Gateway.HOST, PORT_PROPERTY, gateway.port(), CHANNEL_PROPERTY, channel));
    try (Application application = new Application(new MQQueueManager("QM1", all), "WORK")) {
      application.queue.put(Application.text("x".repeat(200_000)));
      var got = application.get();
      assertEquals(200_000, got.getDataLength());
      return got.userId.trim();
    }
  }

  @Test
  void withAPassword() throws Exception {
    assertEquals("bob", userOf(Gateway.CHANNEL, Map.of(USER_ID_PROPERTY, "bob", PASSWORD_PROPERTY, PASSWORD)));
    assertEquals("a.longer.use", userOf(Gateway.CHANNEL, Map.of(USER_ID_PROPERTY, "a.longer.user.name",
        PASSWORD_PROPERTY, LONG_PASSWORD, USE_MQCSP_AUTHENTICATION_PROPERTY, true)));
    assertReason(MQRC_NOT_AUTHORIZED, () -> userOf(Gateway.CHANNEL, Map.of(USER_ID_PROPERTY, "admin")));
    assertReason(MQRC_NOT_AUTHORIZED,
        () -> userOf(Gateway.CHANNEL, Map.of(USER_ID_PROPERTY, "bob", PASSWORD_PROPERTY, "wrong")));
  }

  @Test
  void withTlsAndAPassword() throws Exception {
    Map<String, Object> password = Map.of(USER_ID_PROPERTY, "bob", PASSWORD_PROPERTY, PASSWORD);
    Map<String, Object> both = tls(TLS12_SUITE, null);
    both.putAll(password);
    assertEquals("bob", userOf("TLS", both));
    assertThrows(MQException.class, () -> userOf("TLS", password));
    gateway.awaitLog("the channel requires TLS");
    assertThrows(MQException.class, () -> userOf("MUTUAL", both));
    gateway.awaitLog("requires a client certificate");
  }

  @Test
  void withACertificate() throws Exception {
    assertEquals("carol", userOf("MUTUAL", tls(TLS12_SUITE, "carol")));
    assertThrows(MQException.class, () -> userOf("MUTUAL", tls(TLS12_SUITE, "stranger")));
    assertThrows(MQException.class, () -> userOf("TLS13", tls(TLS12_SUITE, "carol")));
    assertEquals("carol", userOf("TLS13", tls("TLS_AES_128_GCM_SHA256", "carol")));
  }

  @Test
  void withAStalePasswordOnAChannelThatIgnoresIt() throws Exception {
    assertEquals("bob", userOf("OLD.APP", Map.of(USER_ID_PROPERTY, "admin", PASSWORD_PROPERTY, "stale")));
  }

  @Test
  void withACertificateOfOneSerialNumber() throws Exception {
    Map<String, Object> carol = tls(TLS12_SUITE, "carol");
    assertEquals("carol", userOf("SERIAL", carol));
    assertThrows(MQException.class, () -> userOf("OTHER.SERIAL", carol));
    gateway.awaitLog("does not match the channel's SSLPEER");
  }

  @Test
  void withTheChannelsOneCipher() throws Exception {
    assertEquals("carol", userOf("ONE.CIPHER", tls(TLS12_SUITE, "carol")));
    Map<String, Object> other = tls("TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384", "carol");
    assertThrows(MQException.class, () -> userOf("ONE.CIPHER", other));
    gateway.awaitLog("and the client uses TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384");
  }

  @Test
  void aClientCommandAndALinkCanNameThatCipher() throws Exception {
    String cipher = "ECDHE_ECDSA_AES_128_GCM_SHA256";
    String authority = folder.resolve("ca.crt").toString();
    String certificate = folder.resolve("carol.pem").toString();
    String address = Gateway.HOST + ":" + gateway.port();
    run("", System.getProperty("psgate.binary"), "put", "WORK", "--raw", authority, "--connect", address,
        "--channel", "ONE.CIPHER", "--tls-ca", authority, "--tls-cert", certificate, "--tls-cipher", cipher);
    String link = "DEFINE QLOCAL(WORK)\nDEFINE LINK(L) CONNAME('%s') CHANNEL(ONE.CIPHER) INQUEUES(WORK) TLSCA('%s') "
        + "TLSCERT('%s')";
    try (Gateway near = new Gateway(folder.resolve("near"), link.formatted(address, authority, certificate),
        "--qmgr", "NEAR")) {
      near.awaitLog("the cipher that its SSLCIPH names");
      near.mqsc("ALTER LINK(L) SSLCIPH(" + cipher + ")");
      Gateway.await("the message has crossed", () -> near.mqsc("DISPLAY QLOCAL(WORK)").contains("CURDEPTH(1)"));
    }
  }

  @Test
  void jmsWorksWithTheGrantsThatTheManualLists() throws Exception {
    MQConnectionFactory factory = JmsFixture.addressed(new MQConnectionFactory(), gateway.port());
    factory.setProviderVersion("6");
    assertThrows(JMSSecurityException.class, factory::createConnection);
    try (Connection connection = factory.createConnection("bob", PASSWORD)) {
      Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      MessageConsumer consumer = session.createConsumer(session.createTopic("Prices/Pear"));
      connection.start();
      session.createProducer(session.createTopic("Prices/Pear")).send(session.createTextMessage("ripe"));
      assertEquals("ripe", ((TextMessage) consumer.receive(JmsFixture.WAIT)).getText());
      assertThrows(javax.jms.JMSException.class, () -> session.createConsumer(session.createTopic("Salaries")));
    }
  }
}
