package psgate;

import static com.ibm.msg.client.wmq.WMQConstants.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import com.ibm.mq.jms.MQConnectionFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.jms.Connection;
import javax.jms.JMSException;
import javax.jms.MessageConsumer;
import javax.jms.Session;
import javax.jms.TextMessage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A gateway, and JMS connections to it. */
abstract class JmsFixture {
  static final long WAIT = 20_000;

  Gateway gateway;
  private final List<Connection> connections = new ArrayList<>();

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    gateway = new Gateway(folder, "DEFINE QLOCAL(WORK) BOTHRESH(2) BOQNAME(POISON)\nDEFINE QLOCAL(POISON)");
  }

  @AfterEach
  void stop() throws Exception {
    try (Gateway running = gateway) {
      for (Connection connection : connections) {
        connection.close();
      }
      assertEquals(0, running.depth("SYSTEM.DEAD.LETTER.QUEUE"), running.log());
    }
  }

  MQConnectionFactory factory(int port) throws JMSException {
    return addressed(new MQConnectionFactory(), port);
  }

  /** Points the factory at the gateway's usual channel on that port. */
  static <T extends MQConnectionFactory> T addressed(T factory, int port) throws JMSException {
    factory.setTransportType(WMQ_CM_CLIENT);
    factory.setHostName(Gateway.HOST);
    factory.setPort(port);
    factory.setChannel(Gateway.CHANNEL);
    return factory;
  }

  static MQConnectionFactory inMigrationMode(MQConnectionFactory factory) throws JMSException {
    factory.setProviderVersion("6");
    factory.setPollingInterval(100);
    factory.setRescanInterval(100);
    return factory;
  }

  Connection connect(String clientId) throws JMSException {
    return connect(factory(gateway.port()), clientId);
  }

  Connection connect(MQConnectionFactory factory, String clientId) throws JMSException {
    Connection connection = factory.createConnection();
    connections.add(connection);
    if (clientId != null) {
      connection.setClientID(clientId);
    }
    connection.start();
    return connection;
  }

  Session session() throws JMSException {
    return session(connect(null));
  }

  static Session session(Connection connection) throws JMSException {
    return connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
  }

  static String receive(MessageConsumer consumer) throws JMSException {
    return assertInstanceOf(TextMessage.class, consumer.receive(WAIT)).getText();
  }
}
