package psgate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The commands of Checkmk's ibm_mq plug-in, through psgate's, and read by the rules of Checkmk's parser. */
class CheckmkTest extends MonitorFixture {
  private static final Pattern ATTRIBUTE = Pattern.compile(" *([A-Z0-9]+)\\((.*)\\) *");

  private String agentOutput(int port) throws Exception {
    Files.writeString(folder.resolve("psgate.cfg"),
        "PSGATE='%s'\nOPTIONS='--connect %s:%d'\n".formatted(System.getProperty("psgate.binary"), Gateway.HOST, port));
    ProcessBuilder plugin =
        new ProcessBuilder(System.getProperty("psgate.root") + "/packaging/monitoring/checkmk_psgate");
    plugin.environment().put("MK_CONFDIR", folder.toString());
    return new String(plugin.start().getInputStream().readAllBytes(), UTF_8);
  }

  /** An AMQ line starts an object, a line is cut after 40 characters, and an object's displays are merged. */
  private static Map<String, String> attributes(String output, String key, String name) {
    Map<String, String> merged = new HashMap<>();
    for (String object : output.split("(?m)^AMQ\\d+\\w?:")) {
      Map<String, String> shown = new HashMap<>();
      object.lines().filter(line -> line.matches(" +[A-Z0-9]+\\(.*"))
          .flatMap(line -> line.matches(".{39,}[A-Z]\\(.*\\)") ? Stream.of(line.substring(0, 40), line.substring(40))
              : Stream.of(line))
          .map(ATTRIBUTE::matcher).filter(Matcher::matches)
          .forEach(one -> shown.put(one.group(1), one.group(2).trim()));
      if (name.equals(shown.get(key))) {
        merged.putAll(shown);
      }
    }
    return merged;
  }

  private static List<String> of(Map<String, String> attributes, String keywords) {
    return Stream.of(keywords.split(" ")).map(attributes::get).toList();
  }

  @Test
  void queuesAndChannels() throws Exception {
    work();
    gateway.mqsc("ALTER QLOCAL(APP.IDLE) MONQ(OFF)");
    String output = agentOutput(gateway.port());
    assertEquals(2, output.lines().filter("All valid MQSC commands were processed."::equals).count(), output);
    assertEquals(2, output.lines().filter("No commands have a syntax error."::equals).count(), output);
    assertTrue(output.startsWith("<<<ibm_mq_channels:sep(10)>>>\nQMNAME(QM1) STATUS(RUNNING) NOW("), output);
    assertEquals(List.of("SVRCONN", "RUNNING"), of(attributes(output, "CHANNEL", "APP.SVRCONN"), "CHLTYPE STATUS"));

    Map<String, String> work = attributes(output, "QUEUE", "APP.WORK");
    assertEquals(List.of("3", "50", "1", "1", "HIGH"), of(work, "CURDEPTH MAXDEPTH IPPROCS OPPROCS MONQ"), output);
    assertTrue(work.get("MSGAGE").matches("\\d+") && work.get("QTIME").matches("\\d{5,}, *\\d{5,}"), output);
    assertRecent(work.get("LGETDATE"), work.get("LGETTIME"));
    assertRecent(work.get("LPUTDATE"), work.get("LPUTTIME"));
    assertEquals(List.of("0", "", ",", ""),
        of(attributes(output, "QUEUE", "APP.IDLE"), "CURDEPTH MSGAGE QTIME LGETDATE"));
  }

  @Test
  void gatewayThatIsDown() throws Exception {
    assertTrue(agentOutput(Ports.claim()).contains("QMNAME(QM1) STATUS(NOT AVAILABLE) NOW("));
  }
}
