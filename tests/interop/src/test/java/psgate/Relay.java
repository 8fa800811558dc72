package psgate;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Stands between a client and the gateway, to record what passes or to cut the connections. */
final class Relay implements AutoCloseable {
  record Chunk(int connection, boolean fromClient, byte[] bytes) {}

  final List<Chunk> chunks = new CopyOnWriteArrayList<>();
  volatile Consumer<Chunk> beforePassing = chunk -> {};
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final ServerSocket listener = new ServerSocket(Ports.claim(), 50, InetAddress.getByName(Gateway.HOST));

  private final List<Socket> leftOpen = new CopyOnWriteArrayList<>();
  private volatile boolean lowersLevel;
  private volatile boolean hidesLists;

  private interface Work {
    void run() throws IOException;
  }

  /** Makes each client seem to offer no more than V6's channel level. */
  static Relay toV6(Gateway gateway) throws IOException {
    Relay relay = new Relay(gateway);
    relay.lowersLevel = true;
    return relay;
  }

  Relay(Gateway gateway) throws IOException {
    inBackground(() -> {
      for (int count = 0; true; count++) {
        Socket client = listener.accept();
        try {
          Socket server = new Socket(Gateway.HOST, gateway.port());
          sockets.addAll(List.of(client, server));
          copy(count, true, client, server);
          copy(count, false, server, client);
        } catch (IOException gatewayIsDown) {
          client.close();
        }
      }
    });
  }

  /** Makes each client seem not to offer distribution lists, for whose sake IBM's sends longer structures. */
  void hideLists() {
    hidesLists = true;
  }

  int port() {
    return listener.getLocalPort();
  }

  /** How many connections it has taken. They are numbered from 0. */
  int connections() {
    return sockets.size() / 2;
  }

  /** Breaks a range of connections for the client only, as a firewall can. The gateway sees no more than silence. */
  void cutClientSide(int first, int end) throws IOException {
    for (int connection = first; connection < end; connection++) {
      leftOpen.add(sockets.get(2 * connection + 1));
    }
    for (int connection = first; connection < end; connection++) {
      sockets.get(2 * connection).close();
    }
  }

  private void copy(int connection, boolean fromClient, Socket from, Socket to) {
    inBackground(() -> {
      try {
        to.setTcpNoDelay(true);
        byte[] buffer = new byte[16 * 1024];
        for (int size; (size = from.getInputStream().read(buffer)) > 0; to.getOutputStream().write(buffer, 0, size)) {
          boolean isInitialData = buffer[0] == 'T' && buffer[9] == 1 && buffer[28] == 'I' && buffer[29] == 'D';
          if (lowersLevel && isInitialData && fromClient) {
            buffer[32] = 8;
          }
          if (hidesLists && isInitialData && fromClient) {
            buffer[72] &= ~1;
          }
          Chunk chunk = new Chunk(connection, fromClient, Arrays.copyOf(buffer, size));
          chunks.add(chunk);
          beforePassing.accept(chunk);
        }
      } finally {
        if (!leftOpen.contains(to)) {
          to.close();
        }
      }
    });
  }

  private static void inBackground(Work work) {
    Thread thread = new Thread(() -> {
      try {
        work.run();
      } catch (IOException closed) {
        // That is how each of these threads ends.
      }
    });
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
