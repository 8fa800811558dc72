package psgate;

import static com.ibm.mq.constants.CMQC.*;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.ibm.mq.MQException;
import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.CCSID;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Every character of every CCSID that IBM's client has, written and read by the client and by the gateway. */
class CodePagesTest {
  private static final int UNICODE = 1208;
  private static final int PIECES_IN_A_MESSAGE = 200_000;
  private static final HexFormat HEX = HexFormat.of().withUpperCase();
  // The two differences that the manual gives as rules: EBCDIC's newline, and three controls of the PC pages.
  private static final Pattern BY_RULE = Pattern.compile(" (U\\+000A>15/25|U\\+0085>25/15|[12]5>U\\+0085/U\\+000A"
      + "|U\\+001A>1A/7F|U\\+001C>1C/1A|U\\+007F>7F/1C"
      + "|1A>U\\+001A/U\\+001C|1C>U\\+001C/U\\+007F|7F>U\\+007F/U\\+001A)\\b");

  private MQQueue queue;

  @Test
  @Timeout(600)
  void theOnlyDifferencesAreThoseThatTheManualLists(@TempDir Path folder) throws Exception {
    assumeFalse(Gateway.OLDEST_CLIENT, "the list is of the newest client's differences");
    Map<Charset, List<Integer>> pages = pagesOfTheClient();
    assertTrue(pages.size() > 100, "the client has " + pages.keySet());
    StringBuilder found = new StringBuilder();
    try (Gateway gateway = new Gateway(folder, "DEFINE QLOCAL(TEXT)")) {
      MQQueueManager connection = gateway.connect();
      queue = connection.accessQueue("TEXT", MQOO_OUTPUT | MQOO_INPUT_SHARED);
      for (Map.Entry<Charset, List<Integer>> page : pages.entrySet()) {
        List<String> characters = charactersOf(page.getKey());
        List<byte[]> codes = shortCodesOf(page.getKey());
        Map<String, StringJoiner> alike = new LinkedHashMap<>();
        for (int ccsid : page.getValue()) {
          alike.computeIfAbsent(differences(ccsid, characters, codes), any -> new StringJoiner(" ")).add("" + ccsid);
        }
        alike.remove("");
        alike.forEach((differences, ccsids) -> found.append(ccsids).append(':').append(differences).append('\n'));
      }
      connection.disconnect();
    }
    Files.writeString(Path.of("code-page-differences.txt"), found);
    Path listed = Path.of(System.getProperty("psgate.root"), "docs/code-page-differences.txt");
    assertEquals(Files.readString(listed).replaceAll("(?m)^(#.*)?\n", ""), found.toString());
  }

  private static Map<Charset, List<Integer>> pagesOfTheClient() {
    Map<Charset, List<Integer>> pages = new LinkedHashMap<>();
    for (int ccsid = 1; ccsid <= 0xFFFF; ++ccsid) {
      try {
        pages.computeIfAbsent(Charset.forName(CCSID.getCodepage(ccsid)), any -> new ArrayList<>()).add(ccsid);
      } catch (IOException | IllegalArgumentException notOneOfItsOwn) {
        continue;
      }
    }
    pages.keySet().removeIf(page -> !page.newEncoder().canEncode('\0')); // Double-byte halves of mixed pages.
    return pages;
  }

  /** All but NUL, which keeps them apart. */
  private static List<String> charactersOf(Charset page) {
    CharsetEncoder encoder = page.newEncoder();
    List<String> characters = new ArrayList<>();
    int last = encoder.maxBytesPerChar() == 1 || !encoder.canEncode("\uD840\uDC0B") ? 0xFFFF : Character.MAX_CODE_POINT;
    for (int code = 1; code <= last; ++code) {
      if (code > 0xFFFF || !Character.isSurrogate((char) code) && encoder.canEncode((char) code)) {
        characters.add(Character.toString(code));
      }
    }
    if (page.name().contains("2022")) {
      characters.removeAll(List.of("\016", "\017", "\033")); // These would change its state.
    }
    return characters;
  }

  /** The codes of one byte or two that the client can read, since some of them it never writes. */
  private static List<byte[]> shortCodesOf(Charset page) {
    List<byte[]> codes = new ArrayList<>();
    if (page.encode("A").remaining() > 1 || page.name().contains("ISCII") || page.name().contains("2022")) {
      return codes; // In these a code means nothing by itself.
    }
    boolean isSingleByte = page.newEncoder().maxBytesPerChar() == 1;
    boolean shifts = !isSingleByte && page.encode("A").get() != 'A';
    CharsetDecoder decoder = page.newDecoder();
    for (int code = 1; code <= (isSingleByte ? 0xFF : 0xFFFF); ++code) {
      byte[] bytes = code <= 0xFF ? new byte[] {(byte) code}
          : shifts ? new byte[] {0x0E, (byte) (code >> 8), (byte) code, 0x0F}
          : new byte[] {(byte) (code >> 8), (byte) code};
      CharBuffer read = CharBuffer.allocate(4);
      if (!decoder.reset().decode(ByteBuffer.wrap(bytes), read, true).isError() && read.position() == 1
          && (code <= 0xFF || code >= 0x4040 && (byte) code != 0)) {
        codes.add(bytes);
      }
    }
    return codes;
  }

  private String differences(int ccsid, List<String> characters, List<byte[]> shortCodes) throws Exception {
    if (convert(written("A", UNICODE), UNICODE, ccsid) == null) {
      return " unsupported";
    }
    Charset page = Charset.forName(CCSID.getCodepage(ccsid));
    int unit = written("\0\0", ccsid).length - written("\0", ccsid).length;
    Map<String, String> reads = new LinkedHashMap<>();
    StringBuilder writes = new StringBuilder();
    for (int from = 0; from < characters.size(); from += PIECES_IN_A_MESSAGE) {
      List<String> some = characters.subList(from, Math.min(from + PIECES_IN_A_MESSAGE, characters.size()));
      String text = "A\0" + String.join("\0", some);
      List<byte[]> byClient = split(written(text, ccsid), unit);
      List<byte[]> byGateway = split(convert(text.getBytes(UTF_8), UNICODE, ccsid), unit);
      assertEquals(List.of(some.size(), some.size()), List.of(byClient.size(), byGateway.size()), "in " + ccsid);
      for (int at = 0; at < some.size(); ++at) {
        if (!Arrays.equals(byClient.get(at), byGateway.get(at))) {
          writes.append(' ').append(codePoints(some.get(at))).append('>').append(HEX.formatHex(byClient.get(at)))
              .append('/').append(HEX.formatHex(byGateway.get(at)));
        }
      }
      byClient.removeIf(code -> new String(code, page).contains("\uFFFD")); // It writes some that it cannot read.
      compareReading(ccsid, byClient, unit, reads);
    }
    compareReading(ccsid, shortCodes, unit, reads);
    return BY_RULE.matcher(writes + String.join("", reads.values())).replaceAll("");
  }

  private void compareReading(int ccsid, List<byte[]> codes, int unit, Map<String, String> found) throws Exception {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    joined.write(written("A", ccsid));
    for (byte[] code : codes) {
      joined.write(new byte[unit]);
      joined.write(code);
    }
    MQMessage message = message(joined.toByteArray(), ccsid);
    message.seek(0);
    String[] byClient = message.readStringOfByteLength(joined.size()).split("\0", -1);
    String[] byGateway = new String(convert(joined.toByteArray(), ccsid, UNICODE), UTF_8).split("\0", -1);
    assertEquals(List.of(codes.size() + 1, codes.size() + 1), List.of(byClient.length, byGateway.length),
        "in " + ccsid);
    for (int at = 1; at < byClient.length; ++at) {
      if (!byClient[at].equals(byGateway[at])) {
        String code = HEX.formatHex(codes.get(at - 1));
        found.put(code, " " + code + ">" + codePoints(byClient[at]) + "/" + codePoints(byGateway[at]));
      }
    }
  }

  private static String codePoints(String text) {
    return String.join("", text.codePoints().mapToObj(code -> String.format("U+%04X", code)).toList());
  }

  /** What follows each NUL of so many bytes. */
  private static List<byte[]> split(byte[] bytes, int unit) {
    List<byte[]> pieces = new ArrayList<>();
    for (int at = 0, start = -1; at <= bytes.length; at += unit) {
      if (at == bytes.length || bytes[at] == 0 && bytes[at + unit - 1] == 0) {
        if (start >= 0) {
          pieces.add(Arrays.copyOfRange(bytes, start, at));
        }
        start = at + unit;
      }
    }
    return pieces;
  }

  private static MQMessage message(byte[] bytes, int ccsid) throws IOException {
    MQMessage message = new MQMessage();
    message.format = MQFMT_STRING;
    message.characterSet = ccsid;
    message.write(bytes);
    return message;
  }

  private static byte[] bytesOf(MQMessage message) throws IOException {
    message.seek(0);
    byte[] bytes = new byte[message.getMessageLength()];
    message.readFully(bytes);
    return bytes;
  }

  private static byte[] written(String text, int ccsid) throws IOException {
    MQMessage message = message(new byte[0], ccsid);
    message.writeString(text);
    return bytesOf(message);
  }

  /** By the gateway. Null if it lacks one of the two. */
  private byte[] convert(byte[] bytes, int from, int to) throws Exception {
    queue.put(message(bytes, from));
    MQMessage converted = message(new byte[0], to);
    MQGetMessageOptions options = new MQGetMessageOptions();
    options.options = MQGMO_CONVERT;
    try {
      queue.get(converted, options, 4 << 20);
    } catch (MQException warning) {
      assertEquals(MQRC_TARGET_CCSID_ERROR, warning.reasonCode, from + " to " + to);
      return null;
    }
    return bytesOf(converted);
  }
}
