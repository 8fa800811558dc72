package psgate;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.ibm.mq.constants.MQConstants;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Each number in the source, against IBM's constant of that name, or the one that ids.txt names for it. */
class ConstantsTest {
  private static final Path ROOT = Path.of(System.getProperty("psgate.root"));
  private static final Pattern TABLE = Pattern.compile("Table (\\w+?)(_table)?\\(.*");
  // A keyword and its id, and then a syntax or nothing. The words of a choice end in a brace instead.
  private static final Pattern COLUMN = Pattern.compile("\"([A-Z]*)\", +([1-9]\\d*)(, +[^ \\d\"]|\\))");
  private static final Pattern COMMAND = Pattern.compile("\\{(\\d+), \"(\\w+)\", \"(\\w+)\"((, \\d+)*)}");
  private static final Pattern ABSENT = Pattern.compile("\\{(\\d+),.*// (MQ\\w+)");
  private static final Pattern NAMED = Pattern.compile("(\\w+) = (0x\\p{XDigit}+|\\d+)\\b");
  private static final Pattern NAMESPACE = Pattern.compile("namespace (\\w+) \\{([^{}]*)}");

  private static final Map<String, String> PREFIXES = Map.ofEntries(
      Map.entry("appl_types", "MQAT_"), Map.entry("close_options", "MQCO_"), Map.entry("common_options", "MQOO_"),
      Map.entry("del_options", "MQDELO_"), Map.entry("get_options", "MQGMO_"), Map.entry("msg_flags", "MQMF_"),
      Map.entry("match_options", "MQMO_MATCH_"), Map.entry("msg_types", "MQMT_"), Map.entry("object_types", "MQOT_"),
      Map.entry("open_options", "MQOO_"), Map.entry("pub_options", "MQPUBO_"), Map.entry("put_options", "MQPMO_"),
      Map.entry("reg_options", "MQREGO_"), Map.entry("report_options", "MQRO_"), Map.entry("sub_options", "MQSO_"));
  // Where psgate's name is not IBM's: the one, and then the other.
  private static final Map<String, String> SPELLINGS = """
      MQAT_QUEUE_MANAGER MQAT_QMGR
      MQAT_UNIX_PROGRAM MQAT_UNIX
      MQCACH_CHANNEL_XMIT_Q_NAME MQCACH_XMIT_Q_NAME
      MQCO_DELETE_IF_EMPTY MQCO_DELETE
      MQGMO_PROPERTIES_FORCE_RFH2 MQGMO_PROPERTIES_FORCE_MQRFH2
      MQMF_IN_GROUP MQMF_MSG_IN_GROUP
      MQMF_LAST_IN_GROUP MQMF_LAST_MSG_IN_GROUP
      MQOT_QUEUE MQOT_Q
      MQOT_QUEUE_MANAGER MQOT_Q_MGR
      MQPMO_SCOPE_Q_MGR MQPMO_SCOPE_QMGR
      MQPMO_SUPPRESS_REPLY_TO MQPMO_SUPPRESS_REPLYTO
      MQPUT_FAILED MQRCCF_MQPUT_FAILED
      MQPUBO_CORREL_AS_ID MQPUBO_CORREL_ID_AS_IDENTITY
      MQPUBO_IS_RETAINED MQPUBO_IS_RETAINED_PUBLICATION
      MQPUBO_RETAIN MQPUBO_RETAIN_PUBLICATION
      MQRCCF_COMMAND_NOT_AUTHORIZED MQRCCF_NOT_AUTHORIZED
      MQRCCF_COMMAND_Q_MGR_NAME_ERROR MQRCCF_Q_MGR_NAME_ERROR
      MQRC_SD_SUB_NAME_ERROR MQRC_SUB_NAME_ERROR
      MQREGO_CORREL_AS_ID MQREGO_CORREL_ID_AS_IDENTITY
      MQREGO_DEREG_ALL MQREGO_DEREGISTER_ALL
      MQREGO_NEW_PUBS_ONLY MQREGO_NEW_PUBLICATIONS_ONLY
      MQREGO_NO_ALTER MQREGO_NO_ALTERATION
      MQREGO_PERSISTENT_AS_QUEUE MQREGO_PERSISTENT_AS_Q
      MQREGO_PUB_ON_REQUEST_ONLY MQREGO_PUBLISH_ON_REQUEST_ONLY
      MQSO_SCOPE_Q_MGR MQSO_SCOPE_QMGR
      """.lines().map(line -> line.split(" ")).collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));

  private static Set<String> right;

  static int constant(String name) {
    try {
      return MQConstants.class.getField(name).getInt(null);
    } catch (ReflectiveOperationException unknown) {
      throw new IllegalArgumentException(name, unknown);
    }
  }

  private static String withNumbers(String line) {
    return Arrays.stream(line.split(" ")).map(word -> word.startsWith("MQ") ? "" + constant(word) : word)
        .collect(Collectors.joining(" "));
  }

  @BeforeAll
  static void readNames() throws Exception {
    assumeFalse(Gateway.OLDEST_CLIENT, "it lacks the later constants");
    right = Files.readAllLines(Path.of(ConstantsTest.class.getResource("/ids.txt").toURI())).stream()
        .filter(line -> !line.startsWith("#")).map(ConstantsTest::withNumbers).collect(Collectors.toSet());
  }

  private static List<String> columnsIn(Path file) throws IOException {
    List<String> columns = new ArrayList<>();
    String table = "status";
    for (String line : Files.readAllLines(file)) {
      Matcher start = TABLE.matcher(line);
      table = start.matches() ? start.group(1) : table;
      for (Matcher column = COLUMN.matcher(line); column.find();) {
        columns.add(table + " " + (column.group(1).isEmpty() ? "-" : column.group(1)) + " " + column.group(2));
      }
    }
    return columns;
  }

  private static void assertRight(List<String> found, int atLeast) {
    assertTrue(found.size() >= atLeast, "only " + found.size() + " were found: has the tables' layout changed?");
    assertEquals(List.of(), found.stream().filter(line -> !right.contains(line)).toList(), "wrong, or not in ids.txt");
  }

  /** A check for each `name = number` in the source. */
  private static List<Executable> checksOf(String source, IntFunction<String> prefixForNumber) {
    return NAMED.matcher(source).results().<Executable>map(named -> () -> {
      int number = Integer.decode(named.group(2));
      String own = named.group(1).toUpperCase(Locale.ROOT);
      String name = own.startsWith("MQ") ? own : prefixForNumber.apply(number) + own;
      assertEquals(constant(SPELLINGS.getOrDefault(name, name)), number, name);
    }).toList();
  }

  private static void assertPass(List<Executable> checks, int atLeast) {
    assertTrue(checks.size() >= atLeast, "only " + checks.size() + " were found: has the layout changed?");
    assertAll(checks);
  }

  @Test
  void ofReasonCodes() throws Exception {
    String source = Files.readString(ROOT.resolve("codec/reason.hpp"));
    int start = source.indexOf("enum class Reason");
    assertPass(checksOf(source.substring(start, source.indexOf('}', start)),
        number -> number < MQConstants.MQRCCF_CFH_TYPE_ERROR ? "MQRC_" : "MQRCCF_"), 240);
  }

  @Test
  void ofOptionsAndTypes() throws Exception {
    List<Executable> checks = new ArrayList<>();
    for (String header : List.of("md.hpp", "channel/mqi.hpp", "channel/subscribe.hpp", "pubsub/command.hpp")) {
      NAMESPACE.matcher(Files.readString(ROOT.resolve("codec").resolve(header))).results()
          .filter(namespace -> PREFIXES.containsKey(namespace.group(1)))
          .forEach(namespace -> checks.addAll(checksOf(namespace.group(2), any -> PREFIXES.get(namespace.group(1)))));
    }
    assertPass(checks, 140);
  }

  @Test
  void ofEventMessages() throws Exception {
    String event = Files.readString(ROOT.resolve("gateway/events/event.hpp"));
    int start = event.indexOf("enum class Qualifier");
    assertPass(checksOf(event.substring(start, event.indexOf('}', start)), any -> "MQRQ_"), 20);
    assertPass(checksOf(Files.readString(ROOT.resolve("gateway/events/ids.hpp")), id -> id <= 1000 ? "MQIA_"
        : id <= 1500 ? "MQIACF_" : id <= 2000 ? "MQIACH_" : id <= 3000 ? "MQCA_" : id <= 3500 ? "MQCACF_"
        : id <= 4000 ? "MQCACH_" : id <= 8000 ? "MQBACF_" : "MQGACF_"), 50);
  }

  @Test
  void ofTheOtherTests() throws Exception {
    assertPass(checksOf(Files.readString(ROOT.resolve("tests/support/mq_constants.hpp")), any -> ""), 100);
  }

  @Test
  void ofAttributes() throws Exception {
    assertRight(columnsIn(ROOT.resolve("broker/objects/attribute_tables.cpp")), 125);
  }

  @Test
  void ofStatusCellsAndParameters() throws Exception {
    List<String> columns = new ArrayList<>();
    try (Stream<Path> files = Files.list(ROOT.resolve("gateway/admin"))) {
      for (Path file : files.toList()) {
        columns.addAll(columnsIn(file));
      }
    }
    assertRight(columns, 100);
  }

  @Test
  void ofPcfCommands() throws Exception {
    assertRight(COMMAND.matcher(Files.readString(ROOT.resolve("gateway/admin/pcf_commands.cpp"))).results()
        .map(row -> "command " + row.group(2) + " " + row.group(3) + " " + row.group(1) + row.group(4).replace(",", ""))
        .toList(), 50);
  }

  @Test
  void ofMonitoringRecords() throws Exception {
    Pattern row = Pattern.compile("[ ({](\\d+)[,;].*// (MQ\\w+)");
    List<Executable> checks = new ArrayList<>();
    for (String file : List.of("monitoring/statistics_records.hpp", "monitoring/statistics_records.cpp",
        "monitoring/resource_topics.cpp", "admin/pcf_commands.cpp")) {
      row.matcher(Files.readString(ROOT.resolve("gateway").resolve(file))).results().forEach(found ->
          checks.add(() -> assertEquals(constant(found.group(2)), Integer.parseInt(found.group(1)), found.group(2))));
    }
    assertPass(checks, 100);
  }

  @Test
  void ofWhatASurveyAsks() throws Exception {
    var rows = Pattern.compile("[ (](\\d+)[,)].*// (MQ\\w+)")
        .matcher(Files.readString(ROOT.resolve("gateway/survey/inquiries.cpp")));
    assertPass(rows.results().<Executable>map(
        row -> () -> assertEquals(constant(row.group(2)), Integer.parseInt(row.group(1)), row.group(2))).toList(), 70);
  }

  @Test
  void ofAttributesThatOnlyMqinqShows() throws Exception {
    var rows = ABSENT.matcher(Files.readString(ROOT.resolve("gateway/mqi/absent_attributes.cpp"))).results().toList();
    assertTrue(rows.size() >= 100);
    rows.forEach(row -> assertEquals(constant(row.group(2)), Integer.parseInt(row.group(1)), row.group(2)));
  }
}
