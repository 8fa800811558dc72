package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static com.ibm.msg.client.wmq.WMQConstants.WMQ_CLIENT_NONJMS_MQ;
import static org.junit.jupiter.api.Assertions.*;
import static psgate.JmsFixture.WAIT;

import com.ibm.mq.jms.MQConnectionFactory;
import com.ibm.mq.jms.MQQueue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Vector;
import javax.jms.BytesMessage;
import javax.jms.Connection;
import javax.jms.DeliveryMode;
import javax.jms.JMSContext;
import javax.jms.JMSException;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Message data that is compressed on the channel, in both directions. */
class CompressionTest {
  private static final int SEGMENT = 32_748;

  @TempDir Path folder;

  private static String allowing(String methods) {
    return "DEFINE QLOCAL(WORK)\nALTER CHANNEL(" + Gateway.CHANNEL + ") CHLTYPE(SVRCONN) COMPMSG(" + methods + ")";
  }

  private static MQConnectionFactory offering(int port, Integer... methods) throws JMSException {
    MQConnectionFactory factory = JmsFixture.addressed(new MQConnectionFactory(), port);
    factory.setMsgCompList(new Vector<>(List.of(methods)));
    return factory;
  }

  /** Runs of any length, many of them of the bytes that mean something to RLE. */
  private static byte[] runs(Random random, int size) {
    byte[] bytes = new byte[size];
    for (int at = 0; at < size;) {
      int end = Math.min(size, at + 1 + random.nextInt(random.nextBoolean() ? 5 : 600));
      byte[] values = {0, 0, ' ', (byte) random.nextInt(), end - at < 20 ? (byte) 0xAB : 1};
      Arrays.fill(bytes, at, end, values[random.nextInt(values.length)]);
      at = end;
    }
    return bytes;
  }

  /** Noise from one place to another, so that only some segments shrink. */
  private static byte[] withNoise(Random random, int from, int to) {
    byte[] bytes = runs(random, 3 * SEGMENT);
    for (int at = from; at < to; at++) {
      bytes[at] = (byte) random.nextInt();
    }
    return bytes;
  }

  private static void sendAndReceive(MQConnectionFactory factory, List<byte[]> bodies) throws JMSException {
    try (Connection connection = factory.createConnection()) {
      connection.start();
      Session session = JmsFixture.session(connection);
      MQQueue queue = new MQQueue("WORK");
      queue.setTargetClient(WMQ_CLIENT_NONJMS_MQ);
      MessageProducer producer = session.createProducer(queue);
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      MessageConsumer consumer = session.createConsumer(queue);
      for (byte[] body : bodies) {
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(body);
        producer.send(message);
        assertArrayEquals(body, consumer.receive(WAIT).getBody(byte[].class), body.length + " bytes");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "1, 10", "2, 0", "2, 10", "4, 10"})
  void anyDataSurvives(int method, int conversations) throws Exception {
    Random random = new Random(method + conversations);
    List<byte[]> bodies = new ArrayList<>(List.of(runs(random, 1_200_000), new byte[100_000],
        withNoise(random, 0, 3 * SEGMENT), withNoise(random, 0, SEGMENT), withNoise(random, 30_000, 70_000)));
    for (int size = 1; size < 300; size += 7) {
      bodies.add(runs(random, size));
    }
    // Each ending of four bytes that are RLE's mark, a zero or a letter.
    for (int ending = 0; method == MQCOMPRESS_RLE && ending < 81; ending++) {
      byte[] body = new byte[300];
      for (int at = 296, rest = ending; at < body.length; at++, rest /= 3) {
        body[at] = new byte[] {(byte) 0xAB, 0, 's'}[rest % 3];
      }
      bodies.add(body);
    }
    // Each amount of padding, around the sizes at which a put or a message fills its first segment.
    for (int size = SEGMENT - 620; size < SEGMENT - 440; size += 3) {
      bodies.add(runs(random, size));
    }
    try (Gateway gateway = new Gateway(folder, allowing("ANY") + " SHARECNV(" + conversations + ")")) {
      sendAndReceive(offering(gateway.port(), method), bodies);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, true", "4, true", "2, false"})
  void tsharkSeesSmallSegmentsBothWays(int method, boolean v7) throws Exception {
    try (Watched watched = new Watched(folder, allowing("RLE,ZLIBFAST,ZLIBHIGH"), v7)) {
      sendAndReceive(offering(watched.port(), method), List.of(new byte[3000]));
      List<String> compressed = watched.fields("mq.tsh.cflags2 == 6 && mq.tsh.seglength < 700", "mq.tsh.type");
      assertEquals(List.of("0x86", v7 ? "0x0d" : "0x95"), compressed.stream().map(all -> all.split(",")[0]).toList());
    }
  }

  @Test
  void theClientsFirstMethodThatTheChannelAllowsIsUsed() throws Exception {
    try (Gateway gateway = new Gateway(folder, allowing("RLE,ZLIBHIGH"))) {
      MQConnectionFactory factory = offering(gateway.port(), MQCOMPRESS_ZLIBFAST, MQCOMPRESS_ZLIBHIGH, MQCOMPRESS_RLE);
      factory.setHdrCompList(new Vector<>(List.of(MQCOMPRESS_SYSTEM)));
      try (JMSContext context = factory.createContext()) {
        String text = "x".repeat(100_000);
        context.createProducer().send(context.createQueue("WORK"), text);
        assertEquals(text, context.createConsumer(context.createQueue("WORK")).receiveBody(String.class, WAIT));
        String status = gateway.mqsc("DISPLAY CHSTATUS(*) COMPMSG");
        assertTrue(status.contains("COMPMSG(ZLIBHIGH,ZLIBHIGH)"), status);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"1", "2"})
  void delayedAndSelectedMessagesSurviveToo(int method) throws Exception {
    try (Gateway gateway = new Gateway(folder, allowing("ANY"));
        JMSContext context = offering(gateway.port(), method).createContext()) {
      for (int size = 50_000; size < 50_008; size++) {
        String text = "x".repeat(size - 5) + "abcde".substring(size % 5);
        context.createProducer().setDeliveryDelay(1).setProperty("size", size).send(context.createQueue("WORK"), text);
        assertEquals(text,
            context.createConsumer(context.createQueue("WORK"), "size = " + size).receive(WAIT).getBody(String.class));
      }
    }
  }
}
