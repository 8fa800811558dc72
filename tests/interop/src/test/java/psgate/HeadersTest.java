package psgate;

import static com.ibm.mq.constants.CMQCFC.MQCFOP_LIKE;
import static com.ibm.mq.constants.CMQCFC.MQCMD_INQUIRE_Q;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.mq.MQMessage;
import com.ibm.mq.headers.MQCIH;
import com.ibm.mq.headers.MQDLH;
import com.ibm.mq.headers.MQHeader;
import com.ibm.mq.headers.MQIIH;
import com.ibm.mq.headers.MQMDE;
import com.ibm.mq.headers.MQRFH2;
import com.ibm.mq.headers.MQTM;
import com.ibm.mq.headers.MQWIH;
import com.ibm.mq.headers.MQXQH;
import com.ibm.mq.headers.pcf.MQCFGR;
import com.ibm.mq.headers.pcf.MQCFH;
import com.ibm.mq.headers.pcf.MQCFIN;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFParameter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.json.JSONArray;
import org.json.JSONObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** IBM's classes write seeded random values for inspect to read, and read what compose makes of the values alone. */
@ParameterizedClass
@CsvSource({"273,1208", "546,819", "785,500", "273,37"})
class HeadersTest {
  private static final int ROUNDS = 3;

  @Parameter(0) int encoding;
  @Parameter(1) int ccsid;
  @TempDir Path folder;
  private final Random random = new Random(1414);

  private byte[] psgate(byte[] input, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(System.getProperty("psgate.binary")));
    command.addAll(List.of(arguments));
    Process process = new ProcessBuilder(command).redirectErrorStream(true)
        .redirectInput(Files.write(folder.resolve("input"), input).toFile()).start();
    byte[] output = process.getInputStream().readAllBytes();
    assertEquals(0, process.waitFor(), new String(output, UTF_8));
    return output;
  }

  private JSONObject inspect(String format, List<? extends MQHeader> structures) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (MQHeader structure : structures) {
      structure.write(new DataOutputStream(bytes), encoding, ccsid);
    }
    return new JSONObject(new String(psgate(bytes.toByteArray(), "inspect", "--json", "--format", format,
        "--encoding", "" + encoding, "--ccsid", "" + ccsid), UTF_8));
  }

  private static JSONObject firstPart(JSONObject message) {
    return message.getJSONArray("parts").getJSONObject(0);
  }

  private DataInputStream compose(JSONObject message) throws Exception {
    firstPart(message).remove("original");
    return new DataInputStream(new ByteArrayInputStream(psgate(message.toString().getBytes(UTF_8), "compose")));
  }

  private String word(int longest) {
    StringBuilder word = new StringBuilder();
    random.ints(1 + random.nextInt(longest), 0, 40)
        .forEach(index -> word.append("ABCXYZabcxyz0123456789._/%!#$@[]<>&'\"=+-".charAt(index)));
    return word.toString();
  }

  /** IBM's classes garble little-endian 64-bit integers as they write them, so there only 0 can be compared. */
  private long wideInteger() {
    return encoding == 546 ? 0 : random.nextLong();
  }

  private byte[] bytes(int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    return bytes;
  }

  private static String comparable(Object value) {
    return value instanceof byte[] bytes ? HexFormat.of().withUpperCase().formatHex(bytes) : value.toString().trim();
  }

  /** A field is an integer, NAME:width for text, or NAME#size for bytes. */
  static Stream<Arguments> headers() {
    return Stream.of(
        Arguments.of(MQDLH.class, "MQDEAD", "Reason DestQName:48 DestQMgrName:48 PutApplType PutApplName:28 PutDate:8"),
        Arguments.of(MQXQH.class, "MQXMIT", "RemoteQName:48 RemoteQMgrName:48"),
        Arguments.of(MQMDE.class, "MQHMDE", "GroupId#24 MsgSeqNumber Offset MsgFlags OriginalLength"),
        Arguments.of(MQCIH.class, "MQCICS", "ReturnCode UOWControl LinkType Facility#8 Function:4 AbendCode:4 "
            + "Authenticator:8 TransactionId:4 NextTransactionId:4 TaskEndStatus"),
        Arguments.of(MQIIH.class, "MQIMS", "Flags LTermOverride:8 MFSMapName:8 Authenticator:8 TranInstanceId#16"),
        Arguments.of(MQWIH.class, "MQHWIH", "ServiceName:32 ServiceStep:8 MsgToken#16"),
        Arguments.of(MQTM.class, "MQTRIG", "QName:48 TriggerData:64 ApplType ApplId:256 EnvData:128 UserData:128"));
  }

  @ParameterizedTest
  @MethodSource("headers")
  void agreeOnFixedFields(Class<? extends MQHeader> type, String format, String fields) throws Exception {
    for (int round = 0; round < ROUNDS; round++) {
      MQHeader written = type.getConstructor().newInstance();
      Map<String, Object> values = new LinkedHashMap<>();
      for (String field : fields.split(" ")) {
        String[] parts = field.split("[:#]");
        values.put(parts[0], parts.length == 1 ? random.nextInt()
            : field.contains("#") ? bytes(Integer.parseInt(parts[1])) : word(Integer.parseInt(parts[1])));
        written.setValue(parts[0], values.get(parts[0]));
      }
      JSONObject message = inspect(format, List.of(written));
      MQHeader read = type.getConstructor().newInstance();
      read.read(compose(message), encoding, ccsid);
      values.forEach((name, value) -> {
        assertEquals(comparable(value), comparable(firstPart(message).getJSONObject("fields").get(name)), name);
        assertEquals(comparable(value), comparable(read.getValue(name)), name);
      });
    }
  }

  @Test
  void agreeOnFolders() throws Exception {
    for (int round = 0; round < ROUNDS; round++) {
      MQRFH2 written = new MQRFH2();
      List<Object> values = List.of(word(40), random.nextInt(), random.nextLong());
      written.setFieldValue("usr", "p0", values.get(0));
      written.setIntFieldValue("usr", "p1", (int) values.get(1));
      written.setLongFieldValue("usr", "p2", (long) values.get(2));
      JSONObject message = inspect("MQHRF2", List.of(written));
      JSONArray elements = firstPart(message).getJSONArray("folders").getJSONObject(0).getJSONArray("elements");
      MQRFH2 read = new MQRFH2(compose(message), encoding, ccsid);
      for (int i = 0; i < values.size(); i++) {
        assertEquals(values.get(i).toString(), elements.getJSONObject(i).getString("value"));
        assertEquals(values.get(i), read.getFieldValue("usr", "p" + i));
      }
    }
  }

  @Test
  void agreeOnPcf() throws Exception {
    for (int round = 0; round < ROUNDS; round++) {
      List<Object> values = List.of(random.nextInt(), word(30), wideInteger(), word(9));
      // IBM's class leaves a list's values big-endian, so little-endian lists get values that read alike both ways.
      int[] list = random.ints(3).map(value -> encoding == 546 ? (value & 0xFF) * 0x01010101 : value).toArray();
      byte[] bytes = bytes(1 + random.nextInt(9));
      PCFMessage pcf = new PCFMessage(MQCMD_INQUIRE_Q);
      pcf.addParameter(1, (int) values.get(0));
      pcf.addParameter(2001, (String) values.get(1));
      pcf.addParameter(2, (long) values.get(2));
      pcf.addFilterParameter(2002, MQCFOP_LIKE, (String) values.get(3));
      pcf.addParameter(3, list);
      pcf.addParameter(7001, bytes);
      pcf.addParameter(2003, new String[] {"same", "size"});
      pcf.addParameter(4, new long[] {wideInteger(), wideInteger()});
      MQCFGR group = new MQCFGR();
      group.setParameter(8001);
      group.addParameter(new MQCFIN(5, list[0]));
      boolean hasGroup = encoding != 546; // 9.0.4 writes a group big-endian whatever it is asked.
      if (hasGroup) {
        pcf.addParameter(group);
      }
      List<MQHeader> structures = new ArrayList<>(List.of(new MQCFH(MQCMD_INQUIRE_Q, pcf.getParameterCount())));
      Map<Integer, String> expected = new LinkedHashMap<>();
      for (Object element : Collections.list((Enumeration<?>) pcf.getParameters())) {
        PCFParameter parameter = (PCFParameter) element;
        structures.add(parameter);
        if (parameter != group) {
          expected.put(parameter.getParameter(), parameter.getStringValue());
        }
      }

      JSONObject message = inspect("MQADMIN", structures);
      JSONArray parameters = firstPart(message).getJSONArray("parameters");
      for (int i = 0; i < values.size(); i++) {
        assertEquals(values.get(i).toString(), parameters.getJSONObject(i).get("value").toString());
      }
      assertEquals(new JSONArray(list).toString(), parameters.getJSONObject(4).get("value").toString());
      assertEquals(comparable(bytes), parameters.getJSONObject(5).get("hex"));

      MQMessage ours = new MQMessage();
      ours.write(compose(message).readAllBytes());
      ours.seek(0);
      ours.encoding = encoding;
      ours.characterSet = ccsid;
      PCFMessage read = new PCFMessage(ours);
      expected.forEach((id, value) -> assertEquals(value, read.getParameter(id).getStringValue()));
      if (hasGroup) {
        assertEquals(list[0], parameters.getJSONObject(8).getJSONArray("parameters").getJSONObject(0).get("value"));
        assertEquals(list[0], ((MQCFGR) read.getParameter(8001)).getIntParameterValue(5));
      }
    }
  }
}
