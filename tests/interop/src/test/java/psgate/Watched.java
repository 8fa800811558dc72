package psgate;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.mq.MQException;
import com.ibm.mq.MQQueueManager;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A gateway behind a relay, whose traffic tshark reads. Closing it fails if any of that is malformed. */
final class Watched implements AutoCloseable {
  final Gateway gateway;
  private final Relay relay;
  private final Path folder;

  Watched(Path folder, String mqsc, boolean v7) throws Exception {
    this.folder = folder;
    gateway = new Gateway(folder, mqsc);
    relay = v7 ? new Relay(gateway) : Relay.toV6(gateway);
  }

  int port() {
    return relay.port();
  }

  MQQueueManager connect() throws MQException {
    return Gateway.connect(port(), "QM1", Gateway.CHANNEL);
  }

  /** A line for each frame that passes the filter, with blanks between those fields. */
  List<String> fields(String filter, String... names) throws Exception {
    List<String> options = new ArrayList<>(List.of("-T", "fields", "-E", "separator=/s"));
    for (String name : names) {
      options.addAll(List.of("-e", name));
    }
    String lines = Tshark.read(folder, relay.chunks, filter, options.toArray(String[]::new));
    return lines.lines().map(String::strip).toList();
  }

  @Override
  public void close() throws Exception {
    try (gateway; relay) {
      assertEquals("", Tshark.malformed(folder, relay.chunks));
    }
  }
}
