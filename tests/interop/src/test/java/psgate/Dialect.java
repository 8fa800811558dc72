package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.mq.MQMessage;
import com.ibm.mq.headers.MQRFH;
import com.ibm.mq.headers.MQRFH2;
import com.ibm.mq.headers.pcf.PCFMessage;
import java.util.HashMap;
import java.util.Map;

/** Commands built, and responses and publications parsed, by IBM's header classes alone. */
enum Dialect {
  RFH1 {
    @Override
    void write(MQMessage message, String verb, String topic, String text) throws Exception {
      MQRFH header = new MQRFH();
      if (topic.chars().allMatch(character -> character < 0x80)) {
        header.addNameValuePair("MQPSCommand", verb);
        header.addNameValuePair("MQPSTopic", topic);
      } else { // There addNameValuePair counts characters for bytes, and cuts the string short.
        header.setNameValueString("MQPSCommand " + verb + " MQPSTopic " + topic);
      }
      header.setEncoding(message.encoding);
      header.setCodedCharSetId(message.characterSet);
      header.setFormat(MQFMT_STRING);
      message.format = MQFMT_RF_HEADER_1;
      header.write(message, message.encoding, message.characterSet);
      // The class reckons StrucLength in UTF-8, which can be more than it has written.
      message.seek(8);
      int missing = message.readInt() - message.getMessageLength();
      message.seek(message.getMessageLength());
      message.writeString(" ".repeat(missing));
      message.writeString(text);
    }

    @Override
    int reason(MQMessage response) throws Exception {
      assertEquals(MQFMT_RF_HEADER_1, response.format);
      return Integer.parseInt(pairs(new MQRFH(response, response.encoding, response.characterSet)).get("MQPSReason"));
    }
  },
  RFH2 {
    @Override
    void write(MQMessage message, String verb, String topic, String text) throws Exception {
      MQRFH2 header = new MQRFH2();
      header.setFieldValue("psc", "Command", verb);
      header.setFieldValue("psc", "Topic", topic);
      header.setEncoding(message.encoding);
      header.setCodedCharSetId(message.characterSet);
      header.setFormat(MQFMT_STRING);
      message.format = MQFMT_RF_HEADER_2;
      header.write(message, message.encoding, message.characterSet);
      message.writeString(text);
    }

    @Override
    int reason(MQMessage response) throws Exception {
      assertEquals(MQFMT_RF_HEADER_2, response.format);
      MQRFH2 header = new MQRFH2(response, response.encoding, response.characterSet);
      if (header.getStringFieldValue("pscr", "Completion").equals("ok")) {
        return MQRC_NONE;
      }
      return Integer.parseInt(header.getFolder("pscr", false).getElement("Response", false)
          .getValue("Reason").toString());
    }
  },
  PCF {
    @Override
    void write(MQMessage message, String verb, String topic, String text) throws Exception {
      PCFMessage command = new PCFMessage(Map.of("Publish", MQCMD_PUBLISH, "RegSub", MQCMD_REGISTER_SUBSCRIBER,
          "DeregSub", MQCMD_DEREGISTER_SUBSCRIBER).get(verb));
      command.addParameter(MQCACF_TOPIC, topic);
      if (!text.isEmpty()) {
        command.addParameter(MQCACF_STRING_DATA, text);
      }
      command.write(message);
      message.format = MQFMT_PCF;
    }

    @Override
    int reason(MQMessage response) throws Exception {
      assertEquals(MQFMT_PCF, response.format);
      return new PCFMessage(response).getReason();
    }
  };

  /** A publication as an application reads it. */
  record Publication(Dialect dialect, String topic, String text) {}

  abstract void write(MQMessage message, String verb, String topic, String text) throws Exception;

  abstract int reason(MQMessage response) throws Exception;

  static Publication read(MQMessage message) throws Exception {
    if (message.format.equals(MQFMT_PCF)) {
      PCFMessage pcf = new PCFMessage(message);
      assertEquals(MQCMD_PUBLISH, pcf.getCommand());
      return new Publication(PCF, pcf.getStringParameterValue(MQCACF_TOPIC),
          pcf.getStringParameterValue(MQCACF_STRING_DATA));
    }
    if (message.format.equals(MQFMT_RF_HEADER_1)) {
      MQRFH header = new MQRFH(message, message.encoding, message.characterSet);
      assertEquals("Publish", pairs(header).get("MQPSCommand"));
      return new Publication(RFH1, pairs(header).get("MQPSTopic"),
          body(message, header.getFormat(), header.getEncoding(), header.getCodedCharSetId()));
    }
    assertEquals(MQFMT_RF_HEADER_2, message.format);
    MQRFH2 header = new MQRFH2(message, message.encoding, message.characterSet);
    assertEquals("Publish", header.getStringFieldValue("psc", "Command"));
    return new Publication(RFH2, header.getStringFieldValue("psc", "Topic"),
        body(message, header.getFormat(), header.getEncoding(), header.getCodedCharSetId()));
  }

  static String body(MQMessage message, String format, int encoding, int ccsid) throws Exception {
    message.encoding = encoding;
    message.characterSet = ccsid;
    if (format.equals(MQFMT_RF_HEADER_2)) { // JMS's folders, behind an RFH1.
      MQRFH2 folders = new MQRFH2(message, encoding, ccsid);
      return body(message, folders.getFormat(), folders.getEncoding(), folders.getCodedCharSetId());
    }
    if (format.equals(MQFMT_PCF)) {
      return new PCFMessage(message).getStringParameterValue(MQCACF_STRING_DATA);
    }
    assertEquals(MQFMT_STRING, format);
    return message.readStringOfByteLength(message.getDataLength());
  }

  private static Map<String, String> pairs(MQRFH header) throws Exception {
    Map<String, String> pairs = new HashMap<>();
    for (Object element : header.getNameValuePairs()) {
      MQRFH.NameValuePair pair = (MQRFH.NameValuePair) element;
      pairs.put(pair.getName(), pair.getValue());
    }
    return pairs;
  }
}
