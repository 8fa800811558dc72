package psgate;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;

/** Seeded properties and selectors, from few enough values that they often meet. */
final class RandomSelectors {
  static final List<String> NAMES = List.of("p", "a$b", "$", "_x", "größe", "€", "色");
  private static final List<String> TEXTS =
      List.of("", " ", "foo", "Foo", "f", "f%o", "f_o", "it's", "a<b&c>\"", "1", "true", "日本", "🚩", "f🚩o", "a\nb");
  private static final List<String> PATTERNS =
      List.of("%", "f%", "%o", "f_o", "%🚩%", "_", "%a%b%", "日_", "f!%o", "f!_%");
  private static final List<String> NUMBERS =
      List.of("0", "1", "2", "-3", "7", "1.5", "2.0", "1.1", "7E0", "0x10", "010", "5000000000");
  private static final List<Object> VALUES = List.of(true, false, (byte) 1, (byte) -3, (short) 7, 0, 2, 16, 8L,
      5_000_000_000L, 1.5f, 1.1f, 1.1, 2.0, -3.0, 1e300);

  /**
   * A selector, and the same for a judge that is given one message. ActiveMQ departs from the JMS specification where
   * an operand is NULL or of an unlike type, and the specification is plain there, so such a part is settled
   * beforehand.
   */
  record Selector(String text, Function<Map<String, Object>, String> forJudge) { }

  private static final String UNKNOWN = "unknown";
  private final Random random;

  RandomSelectors(long seed) {
    random = new Random(seed);
  }

  Map<String, Object> properties() {
    Map<String, Object> properties = new HashMap<>();
    for (String name : NAMES) {
      if (random.nextInt(5) > 0) {
        properties.put(name, random.nextBoolean() ? any(TEXTS) : any(VALUES));
      }
    }
    return properties;
  }

  Selector selector(int depth) {
    if (depth == 0 || random.nextInt(4) == 0) {
      return predicate();
    }
    Selector left = selector(depth - 1);
    if (random.nextInt(3) == 0) {
      return new Selector("NOT (" + left.text + ")", message -> "NOT (" + left.forJudge.apply(message) + ")");
    }
    Selector right = selector(depth - 1);
    String form = any(List.of("(%s AND %s)", "(%s or %s)"));
    return new Selector(form.formatted(left.text, right.text),
        message -> form.formatted(left.forJudge.apply(message), right.forJudge.apply(message)));
  }

  private Selector predicate() {
    String not = any(List.of("", "NOT "));
    String equality = any(List.of("= ", "<> "));
    String ordering = any(List.of("= ", "<> ", "< ", "<= ", "> ", ">= "));
    return switch (random.nextInt(9)) {
      case 0 -> on(String.class, equality + quoted(any(TEXTS)));
      case 1 -> on(String.class, not + "IN (" + quoted(any(TEXTS)) + ", " + quoted(any(TEXTS)) + ")");
      case 2 -> on(String.class, not + "LIKE " + quoted(any(PATTERNS)) + " ESCAPE '!'");
      case 3 -> on(Boolean.class, equality + any(List.of("TRUE", "false")));
      case 4 -> on(Number.class, not + "BETWEEN " + any(NUMBERS) + " AND " + any(NUMBERS));
      case 5 -> on(Number.class, ordering + any(NUMBERS) + any(List.of(" + 1", " * 2", " - 0.5", " / 2.0")));
      case 6 -> on(null, "IS " + not + "NULL");
      default -> on(Number.class, ordering + any(NUMBERS));
    };
  }

  private Selector on(Class<?> type, String test) {
    String name = any(NAMES);
    return new Selector(name + " " + test, message -> {
      Object value = message.get(name);
      if (type != null && !type.isInstance(value)) {
        return value == null ? UNKNOWN : "FALSE";
      }
      return judgesName(name) + " " + test;
    });
  }

  /** Its parser takes only ASCII names. */
  static String judgesName(String name) {
    return "p" + NAMES.indexOf(name);
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
