package psgate;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** TCP ports that stay this process's even while no server has them, as free_port() in tests/support gives. */
final class Ports {
  private static final int LOWEST = 10_000;
  private static final int COUNT = 65_536 - LOWEST;
  private static final int STRIDE = 7919; // A prime, so each is tried.
  // The UDP port of the same number is the claim that other tests see. The collector would close a loose socket.
  private static final List<DatagramSocket> CLAIMS = new ArrayList<>();

  private Ports() {}

  static synchronized int claim() {
    try {
      String[] ephemeral = Files.readAllLines(Path.of("/proc/sys/net/ipv4/ip_local_port_range")).get(0).split("\\s+");
      long start = ProcessHandle.current().pid();
      for (int step = 0; step < COUNT; step++) {
        int port = (int) (LOWEST + (start + step * STRIDE) % COUNT);
        if ((port < Integer.parseInt(ephemeral[0]) || port > Integer.parseInt(ephemeral[1])) && tryToClaim(port)) {
          return port;
        }
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    throw new IllegalStateException("there is no free port outside net.ipv4.ip_local_port_range");
  }

  private static boolean tryToClaim(int port) throws IOException {
    InetAddress loopback = InetAddress.getByName(Gateway.HOST);
    try {
      CLAIMS.add(new DatagramSocket(port, loopback));
      new ServerSocket(port, 1, loopback).close();
      return true;
    } catch (BindException taken) {
      return false;
    }
  }
}
