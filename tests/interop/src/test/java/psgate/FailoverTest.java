package psgate;

import static com.ibm.msg.client.wmq.WMQConstants.WMQ_CM_CLIENT;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.jms.MQConnectionFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import javax.jms.Connection;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.Session;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application on a queue manager group, while its active gateway fails and the standby takes over. */
class FailoverTest {
  private static final String SETUP =
      "DEFINE QLOCAL(IN) REPLACE MAXDEPTH(999999)\nDEFINE QLOCAL(OUT) REPLACE MAXDEPTH(999999)";

  @TempDir Path folder;
  @TempDir Path database;
  private final int[] ports = {Ports.claim(), Ports.claim()};
  private final int postgresPort = Ports.claim();
  private final Gateway[] gateways = new Gateway[2];
  private final Process[] processes = new Process[2];
  private Process postgres;
  private int active;

  private final List<Integer> acknowledged = new CopyOnWriteArrayList<>();
  private final Set<Integer> inDoubt = ConcurrentHashMap.newKeySet();
  private volatile boolean enough;

  private interface Fault {
    void strike() throws Exception;
  }

  private static void signal(Process process, String name) throws Exception {
    assertEquals(0, new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor());
  }

  private void startPostgres() throws IOException {
    postgres = new ProcessBuilder(System.getProperty("psgate.root") + "/tests/support/postgres", database.toString(),
        String.valueOf(postgresPort))
        .redirectErrorStream(true).redirectOutput(folder.resolve("postgres.log").toFile()).start();
  }

  private void launch(int which) throws IOException {
    List<String> options = postgres == null ? List.of("--standby")
        : List.of("--standby", "--store", "postgresql://test@127.0.0.1:" + postgresPort + "/postgres");
    Path own = folder.resolve("gateway" + which);
    gateways[which] = new Gateway(own, SETUP, options);
    processes[which] = gateways[which].launch(ports[which], (postgres == null ? folder : own).resolve("data"));
  }

  @AfterEach
  void stop() throws Exception {
    enough = true;
    for (Process process : processes) {
      process.destroyForcibly().waitFor();
    }
    if (postgres != null) {
      postgres.destroy();
      postgres.waitFor();
    }
  }

  // IBM's older clients read only binary tables, which only MQ writes; they get a connection name list.
  private MQConnectionFactory factory() throws Exception {
    MQConnectionFactory factory = new MQConnectionFactory();
    factory.setTransportType(WMQ_CM_CLIENT);
    factory.setQueueManager("*GROUP");
    if (Gateway.OLDEST_CLIENT) {
      factory.setChannel(Gateway.CHANNEL);
      factory.setConnectionNameList("127.0.0.1(%d),127.0.0.1(%d)".formatted(ports[0], ports[1]));
    } else {
      factory.setCCDTURL(Files.writeString(folder.resolve("ccdt.json"), """
          {"channel": [{"name": "SYSTEM.DEF.SVRCONN", "type": "clientConnection", "clientConnection": {
            "queueManager": "GROUP",
            "connection": [{"host": "127.0.0.1", "port": %d}, {"host": "127.0.0.1", "port": %d}]}}]}
          """.formatted(ports[0], ports[1])).toUri().toURL());
    }
    return factory;
  }

  // Sends numbers to IN, and moves them to OUT, each in a transaction.
  private Void work(MQConnectionFactory factory) throws InterruptedException {
    for (int next = 0; !enough; Thread.sleep(50)) {
      try (Connection connection = factory.createConnection()) {
        connection.start();
        Session session = connection.createSession(true, Session.SESSION_TRANSACTED);
        MessageProducer producer = session.createProducer(null);
        MessageConsumer consumer = session.createConsumer(session.createQueue("IN"));
        while (!enough) {
          inDoubt.add(++next);
          producer.send(session.createQueue("IN"), session.createTextMessage(String.valueOf(next)));
          session.commit();
          acknowledged.add(next);
          inDoubt.remove(next);
          Message message = consumer.receiveNoWait();
          if (message != null) {
            producer.send(session.createQueue("OUT"), message);
            session.commit();
          }
        }
      } catch (JMSException broken) {
        // It connects again, as such applications do.
      }
    }
    return null;
  }

  private void awaitWork() throws Exception {
    int before = acknowledged.size();
    Gateway.await("the application works", () -> acknowledged.size() > before + 25);
  }

  private void survive(Fault... faults) throws Exception {
    launch(0);
    gateways[0].awaitListening();
    MQConnectionFactory factory = factory();
    FutureTask<Void> application = new FutureTask<>(() -> work(factory));
    new Thread(application).start();
    for (Fault fault : faults) {
      Gateway standby = launchStandby();
      awaitWork();
      long struck = System.nanoTime();
      fault.strike();
      standby.awaitListening();
      System.out.printf("The standby served after %.1f s%n", (System.nanoTime() - struck) / 1e9);
      active = 1 - active;
      awaitWork();
    }
    enough = true;
    application.get();

    List<Integer> found = new ArrayList<>();
    try (Connection connection = factory.createConnection()) {
      connection.start();
      Session session = JmsFixture.session(connection);
      for (String queue : List.of("OUT", "IN")) {
        MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
        for (Message message; (message = consumer.receiveNoWait()) != null;) {
          found.add(Integer.valueOf(message.getBody(String.class)));
        }
      }
    }
    assertEquals(found.stream().distinct().sorted().toList(), found);
    found.removeAll(inDoubt);
    assertEquals(acknowledged, found);
  }

  private Gateway launchStandby() throws Exception {
    launch(1 - active);
    Gateway standby = gateways[1 - active];
    standby.awaitLog("is in use by");
    return standby;
  }

  private void kill() throws InterruptedException {
    gateways[active].kill();
  }

  private void pauseUntilTakenOver() throws Exception {
    signal(processes[active], "STOP");
    gateways[1 - active].awaitListening();
    signal(processes[active], "CONT");
    assertEquals(1, processes[active].waitFor());
  }

  private void restartPostgres() throws Exception {
    signal(postgres, "QUIT");
    postgres.waitFor();
    assertEquals(1, processes[active].waitFor());
    startPostgres();
  }

  @Test
  void onSqlite() throws Exception {
    survive(this::kill, this::kill);
  }

  @Test
  void onPostgres() throws Exception {
    startPostgres();
    survive(this::kill, this::pauseUntilTakenOver, this::restartPostgres);
  }
}
