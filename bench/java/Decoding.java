import static com.ibm.mq.constants.MQConstants.*;

import com.ibm.mq.MQMessage;
import com.ibm.mq.headers.MQRFH;
import com.ibm.mq.headers.MQRFH2;
import com.ibm.mq.headers.pcf.PCFMessage;
import java.util.HexFormat;

/** How often a second IBM's header classes read a command's verb, topic and options: DIALECT HEX TOPIC SECONDS. */
public final class Decoding {
  private static final double WARM_UP_SECONDS = 2;

  private final String dialect;
  private final String topic;
  private final MQMessage message = new MQMessage();

  private Decoding(String dialect, byte[] bytes, String topic) throws Exception {
    this.dialect = dialect;
    this.topic = topic;
    message.characterSet = 1208;
    message.write(bytes);
  }

  public static void main(String[] arguments) throws Exception {
    Decoding decoding = new Decoding(arguments[0], HexFormat.of().parseHex(arguments[1]), arguments[2]);
    decoding.rate(WARM_UP_SECONDS);
    System.out.println("rate = " + decoding.rate(Double.parseDouble(arguments[3])));
  }

  private double rate(double seconds) throws Exception {
    long start = System.nanoTime();
    long count = 0;
    for (; count % 100 != 0 || System.nanoTime() - start < seconds * 1e9; count++) {
      message.seek(0);
      if (!(dialect.equals("RFH1") ? rfh1() : dialect.equals("RFH2") ? rfh2() : pcf())) {
        throw new IllegalStateException("the command was misread");
      }
    }
    return count * 1e9 / (System.nanoTime() - start);
  }

  private boolean rfh1() throws Exception {
    MQRFH header = new MQRFH(message, message.encoding, message.characterSet);
    int right = 0;
    for (Object element : header.getNameValuePairs()) {
      MQRFH.NameValuePair pair = (MQRFH.NameValuePair) element;
      String expected = switch (pair.getName()) {
        case "MQPSCommand" -> "Publish";
        case "MQPSTopic" -> topic;
        default -> "RetainPub";
      };
      right += expected.equals(pair.getValue()) ? 1 : 0;
    }
    return right == 3;
  }

  private boolean rfh2() throws Exception {
    MQRFH2 header = new MQRFH2(message, message.encoding, message.characterSet);
    MQRFH2.Element psc = header.getFolder("psc", false);
    return "Publish".equals(psc.getValue("Command")) && topic.equals(psc.getValue("Topic"))
        && "RetainPub".equals(psc.getValue("PubOpt"));
  }

  private boolean pcf() throws Exception {
    PCFMessage command = new PCFMessage(message);
    return command.getCommand() == MQCMD_PUBLISH && topic.equals(command.getStringParameterValue(MQCACF_TOPIC))
        && command.getIntParameterValue(MQIACF_PUBLICATION_OPTIONS) == MQPUBO_RETAIN_PUBLICATION;
  }
}
