package psgate;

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
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each id in the tables of the source, against the constant of IBM's that ids.txt names for it. */
class ConstantsTest {
  private static final Path ROOT = Path.of(System.getProperty("psgate.root"));
  private static final Pattern TABLE = Pattern.compile("Table (\\w+?)(_table)?\\(.*");
  // A keyword and its id, and then a syntax or nothing. The words of a choice end in a brace instead.
  private static final Pattern COLUMN = Pattern.compile("\"([A-Z]*)\", +([1-9]\\d*)(, +[^ \\d\"]|\\))");
  private static final Pattern COMMAND = Pattern.compile("\\{(\\d+), \"(\\w+)\", \"(\\w+)\"((, \\d+)*)}");
  private static final Pattern ABSENT = Pattern.compile("\\{(\\d+),.*// (MQ\\w+)");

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
  void ofAttributesThatOnlyMqinqShows() throws Exception {
    var rows = ABSENT.matcher(Files.readString(ROOT.resolve("gateway/mqi/absent_attributes.cpp"))).results().toList();
    assertTrue(rows.size() >= 100);
    rows.forEach(row -> assertEquals(constant(row.group(2)), Integer.parseInt(row.group(1)), row.group(2)));
  }
}
