import static com.ibm.msg.client.wmq.WMQConstants.WMQ_CM_CLIENT;
import static com.ibm.msg.client.wmq.WMQConstants.WMQ_PUT_ASYNC_ALLOWED_ENABLED;
import static com.ibm.msg.client.wmq.WMQConstants.WMQ_READ_AHEAD_ALLOWED_ENABLED;

import com.ibm.mq.jms.MQConnectionFactory;
import com.ibm.mq.jms.MQTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.jms.ConnectionFactory;
import javax.jms.JMSException;
import javax.jms.Topic;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/** Lets three servers take turns under the same load: ROUNDS SECONDS PSGATE_PORT PID ARTEMIS_PORT PID IDLE_PORT. */
public final class JmsContest {
  private record Server(String name, ConnectionFactory factory, Fanout.Tuning tuning, ProcessHandle process) {
    Fanout open(int subscribers, boolean persistent) throws Exception {
      return new Fanout(factory, tuning, subscribers, persistent);
    }

    double residentMebibytes() throws Exception {
      String status = Files.readString(Path.of("/proc/" + process.pid() + "/status"));
      return Long.parseLong(status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1")) / 1024.0;
    }
  }

  private static final int WARM_UP_TURNS = 7;

  private JmsContest() { }

  public static void main(String[] arguments) {
    try {
      run(Integer.parseInt(arguments[0]), Double.parseDouble(arguments[1]), arguments);
    } catch (Exception failure) {
      failure.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  private static void run(int rounds, double seconds, String[] arguments) throws Exception {
    for (String mode : List.of("non-persistent", "streaming", "persistent")) {
      boolean persistent = mode.equals("persistent");
      boolean streams = mode.equals("streaming");
      Fanout.Tuning tuning = streams ? JmsContest::stream : topic -> { };
      List<Server> servers = List.of(
          new Server("psgate", ibm(arguments[2]), tuning, process(arguments[3])),
          new Server("Artemis", artemis(arguments[4], persistent, streams), topic -> { }, process(arguments[5])));
      for (Server server : servers) {
        try (Fanout fanout = server.open(4, persistent)) {
          fanout.flatOut(WARM_UP_TURNS * seconds);
        }
      }
      for (int subscribers : new int[] {1, 8, 100}) {
        try (Fanout first = servers.get(0).open(subscribers, persistent);
            Fanout second = servers.get(1).open(subscribers, persistent);
            Fanout idle = new Fanout(ibm(arguments[6]), tuning, subscribers, persistent)) {
          String scenario = mode + " " + subscribers;
          first.flatOut(seconds);
          second.flatOut(seconds);
          for (int round = 0; round < rounds; round++) {
            measure(scenario, servers.get(0), first, seconds);
            measure(scenario, servers.get(1), second, seconds);
            long start = System.nanoTime();
            System.out.println(scenario + " idle rate = " + idle.flatOut(seconds) * 1e9 / (System.nanoTime() - start));
          }
        }
      }
    }
  }

  private static void measure(String scenario, Server server, Fanout fanout, double seconds) throws Exception {
    double serverBefore = cpuMicroseconds(server.process);
    double clientBefore = cpuMicroseconds(ProcessHandle.current());
    long start = System.nanoTime();
    long deliveries = fanout.flatOut(seconds);
    double rate = deliveries * 1e9 / (System.nanoTime() - start);
    double cpu = (cpuMicroseconds(server.process) - serverBefore) / deliveries;
    double client = (cpuMicroseconds(ProcessHandle.current()) - clientBefore) / deliveries;
    double memory = server.residentMebibytes();

    long[] latencies = fanout.paced(rate / 2, seconds);
    Arrays.sort(latencies);
    Map.of("rate", rate, "cpu", cpu, "client", client, "memory", memory, "p50", percentile(latencies, 0.5),
        "p99", percentile(latencies, 0.99), "p99.9", percentile(latencies, 0.999))
        .forEach((name, value) -> System.out.println(scenario + " " + server.name + " " + name + " = " + value));
  }

  private static ConnectionFactory ibm(String port) throws Exception {
    MQConnectionFactory factory = new MQConnectionFactory();
    factory.setTransportType(WMQ_CM_CLIENT);
    factory.setHostName("127.0.0.1");
    factory.setPort(Integer.parseInt(port));
    factory.setChannel("SYSTEM.DEF.SVRCONN");
    return factory;
  }

  private static void stream(Topic topic) throws JMSException {
    ((MQTopic) topic).setReadAheadAllowed(WMQ_READ_AHEAD_ALLOWED_ENABLED);
    ((MQTopic) topic).setPutAsyncAllowed(WMQ_PUT_ASYNC_ALLOWED_ENABLED);
  }

  /** As IBM's client does, it waits for a send unless it streams, and for a persistent message's acknowledgement. */
  private static ConnectionFactory artemis(String port, boolean persistent, boolean streams) {
    return new ActiveMQConnectionFactory("tcp://127.0.0.1:" + port
        + "?blockOnDurableSend=true&blockOnNonDurableSend=" + !streams + "&blockOnAcknowledge=" + persistent);
  }

  private static ProcessHandle process(String pid) {
    return ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
  }

  private static double cpuMicroseconds(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow().toNanos() / 1e3;
  }

  private static double percentile(long[] sortedNanoseconds, double share) {
    return sortedNanoseconds[(int) (sortedNanoseconds.length * share)] / 1e3;
  }
}
