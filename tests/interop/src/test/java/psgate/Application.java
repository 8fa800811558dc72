package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.ibm.mq.MQException;
import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import org.junit.jupiter.api.function.Executable;

/** A V6-style application on IBM's base classes, with one queue for its responses and publications. */
final class Application implements AutoCloseable {
  static final String CONTROL = "SYSTEM.BROKER.CONTROL.QUEUE";
  static final String STREAM = "SYSTEM.BROKER.DEFAULT.STREAM";

  final MQQueueManager connection;
  final MQQueue queue;
  int encoding = MQENC_NATIVE;
  int ccsid = 1208;
  int persistence = MQPER_NOT_PERSISTENT;

  Application(MQQueueManager connection, String queueName) throws MQException {
    this.connection = connection;
    queue = connection.accessQueue(queueName, MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_OUTPUT | MQOO_INQUIRE | MQOO_SET);
  }

  Application(Gateway gateway) throws MQException {
    this(gateway.connect(), "SYSTEM.DEFAULT.MODEL.QUEUE");
  }

  /** Returns the reason code of the broker's response. */
  int command(Dialect dialect, String verb, String topic, String text) throws Exception {
    MQMessage command = new MQMessage();
    command.encoding = encoding;
    command.characterSet = ccsid;
    dialect.write(command, verb, topic, text);
    return dialect.reason(request(verb.equals("Publish") ? STREAM : CONTROL, command));
  }

  MQMessage request(String destination, MQMessage command) throws Exception {
    command.messageType = MQMT_REQUEST;
    command.persistence = persistence;
    command.replyToQueueName = queue.getName();
    connection.put(destination, command);
    MQMessage response = new MQMessage();
    response.correlationId = command.messageId;
    return get(response, MQGMO_WAIT);
  }

  MQMessage get() throws MQException {
    return get(new MQMessage(), MQGMO_WAIT);
  }

  MQMessage get(MQMessage message, int options) throws MQException {
    MQGetMessageOptions gmo = new MQGetMessageOptions();
    gmo.options = options;
    gmo.waitInterval = 20_000;
    queue.get(message, gmo);
    return message;
  }

  void assertEmpty() {
    assertReason(MQRC_NO_MSG_AVAILABLE, () -> get(new MQMessage(), MQGMO_NO_WAIT));
  }

  static void assertReason(int reason, Executable call) {
    assertEquals(reason, assertThrows(MQException.class, call).reasonCode);
  }

  static MQMessage text(String text) throws Exception {
    MQMessage message = new MQMessage();
    message.format = MQFMT_STRING;
    message.characterSet = 1208;
    message.writeString(text);
    return message;
  }

  static String textOf(MQMessage message) throws Exception {
    return message.readStringOfByteLength(message.getDataLength());
  }

  @Override
  public void close() throws MQException {
    connection.disconnect();
  }
}
