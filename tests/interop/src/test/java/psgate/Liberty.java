package psgate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** An Open Liberty server with IBM's resource adapter, unpacked from what Maven has fetched. */
final class Liberty implements AutoCloseable {
  private final Path script;
  private final Path server;
  private Process process;

  Liberty(Path folder, String jvmOptions) throws IOException {
    unpack(fetched("io/openliberty", "openliberty-runtime", "liberty.version", "zip"), folder);
    script = folder.resolve("wlp/bin/server");
    server = Files.createDirectories(folder.resolve("wlp/usr/servers/defaultServer"));
    Files.copy(fetched("com/ibm/mq", "wmq.jmsra", "adapter.version", "rar"), server.resolve("wmq.jmsra.rar"));
    // With a hosts file of its own, it asks no name server. The other options shorten its start.
    write("hosts", Gateway.HOST + " localhost " + Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).get(0));
    write("jvm.options", "-Djdk.net.hosts.file=%s\n-XX:TieredStopAtLevel=1\n-XX:+UseSerialGC\n%s"
        .formatted(server.resolve("hosts"), jvmOptions));
  }

  private static Path fetched(String group, String name, String versionProperty, String type) {
    String version = System.getProperty(versionProperty);
    return Path.of(System.getProperty("localRepository"), group, name, version, name + "-" + version + "." + type);
  }

  private static void unpack(Path archive, Path folder) throws IOException {
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        Path target = folder.resolve(entry.getName()).normalize();
        assertTrue(target.startsWith(folder), entry.getName());
        if (!entry.isDirectory()) {
          Files.createDirectories(target.getParent());
          try (InputStream content = zip.getInputStream(entry)) {
            Files.copy(content, target);
          }
        }
      }
    }
  }

  /** Writes a file in the server's own folder. */
  void write(String name, String text) throws IOException {
    Files.createDirectories(server.resolve(name).getParent());
    Files.writeString(server.resolve(name), text);
  }

  /** Makes an application of all the classes in that one's package. */
  void install(String jarName, Class<?> member) throws Exception {
    Path classes = Path.of(member.getProtectionDomain().getCodeSource().getLocation().toURI());
    Path jar = Files.createDirectories(server.resolve("apps")).resolve(jarName);
    try (JarOutputStream output = new JarOutputStream(Files.newOutputStream(jar));
        Stream<Path> files = Files.list(classes.resolve(member.getPackageName().replace('.', '/')))) {
      for (Path file : files.toList()) {
        output.putNextEntry(new ZipEntry(classes.relativize(file).toString()));
        Files.copy(file, output);
      }
    }
  }

  private ProcessBuilder script(String... arguments) {
    List<String> command = new ArrayList<>(List.of("sh", script.toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.startsWith("WLP_"));
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return builder;
  }

  void start() throws Exception {
    process = script("run").redirectOutput(server.resolve("console").toFile()).start();
    while (!console().contains("CWWKF0011I")) { // It is ready. The test's own time limit ends this wait.
      assertTrue(process.isAlive(), console());
      Thread.sleep(100);
    }
  }

  /** Runs a command of Liberty's `server` script, which must succeed. */
  void command(String... arguments) throws Exception {
    Process command = script(arguments).start();
    String output = new String(command.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, command.waitFor(), output);
  }

  /** Liberty's warnings and errors, and whatever the application prints. */
  String console() throws IOException {
    return new String(Files.readAllBytes(server.resolve("console")), UTF_8);
  }

  @Override
  public void close() throws InterruptedException {
    if (process != null) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly().waitFor();
    }
  }
}
