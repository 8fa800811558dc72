package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.pcf.MQCFGR;
import com.ibm.mq.headers.pcf.PCFException;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFMessageAgent;
import com.ibm.mq.headers.pcf.PCFParameter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A gateway for a monitor to look at, and an application that gives it something to see. */
abstract class MonitorFixture {
  Path folder;
  Gateway gateway;
  MQQueueManager connection;
  PCFMessageAgent agent;
  Application worker;

  @BeforeEach
  void start(@TempDir Path temporary) throws Exception {
    folder = temporary;
    gateway = new Gateway(folder, """
        DEFINE QLOCAL(APP.WORK) MAXDEPTH(50) DESCR('orders')
        DEFINE QLOCAL(APP.IDLE)
        DEFINE QALIAS(APP.ALIAS) TARGET(APP.WORK)
        DEFINE QMODEL(APP.MODEL)
        DEFINE CHANNEL(APP.SVRCONN) CHLTYPE(SVRCONN) MAXINST(9) MAXINSTC(8) DESCR('shop')
        """);
    connection = gateway.connect();
    agent = new PCFMessageAgent(connection);
    worker = new Application(Gateway.connect(gateway.port(), "QM1", "APP.SVRCONN"), "APP.WORK");
  }

  @AfterEach
  void stop() throws Exception {
    try (Gateway running = gateway) {
      worker.close();
      agent.disconnect();
      connection.disconnect();
    }
  }

  /** Puts five messages of four bytes, of which the last two are persistent, and gets two, 50 ms or more later. */
  void work() throws Exception {
    for (int count = 0; count < 5; count++) {
      MQMessage message = Application.text("work");
      message.persistence = count < 3 ? MQPER_NOT_PERSISTENT : MQPER_PERSISTENT;
      worker.queue.put(message);
    }
    Thread.sleep(52);
    worker.get();
    worker.get();
  }

  PCFMessage one(int code, Object... parameters) throws Exception {
    PCFMessage[] responses = agent.send(PcfAdminTest.command(code, parameters));
    assertEquals(1, responses.length);
    return responses[0];
  }

  int refusal(int code, Object... parameters) {
    return assertThrows(PCFException.class, () -> agent.send(PcfAdminTest.command(code, parameters))).reasonCode;
  }

  static String text(Object content, int selector) {
    return (String) values(content, selector).get(0);
  }

  /** Of a message or a group. Texts are trimmed, and lists of numbers are lists. Each must be there. */
  static List<Object> values(Object content, int... selectors) {
    List<Object> values = new ArrayList<>();
    for (int selector : selectors) {
      Object value = content instanceof MQCFGR group ? group.getParameterValue(selector)
          : ((PCFMessage) content).getParameterValue(selector);
      assertNotNull(value, "parameter " + selector + " is missing");
      values.add(value instanceof String text ? text.trim()
          : value instanceof int[] numbers ? Arrays.stream(numbers).boxed().toList()
          : value instanceof long[] numbers ? Arrays.stream(numbers).boxed().toList() : value);
    }
    return values;
  }

  static List<PCFParameter> parameters(Enumeration<?> all) {
    return Collections.list(all).stream().map(PCFParameter.class::cast).toList();
  }

  static List<MQCFGR> groups(PCFMessage message) {
    return parameters(message.getParameters()).stream().filter(MQCFGR.class::isInstance).map(MQCFGR.class::cast)
        .toList();
  }

  /** As the monitors read a date and a time. */
  static void assertRecent(String date, String time) {
    LocalDateTime then = LocalDateTime.parse(date + "T" + time.replace('.', ':'));
    long age = Duration.between(then, LocalDateTime.now(ZoneOffset.UTC)).toSeconds();
    assertTrue(age >= 0 && age < 120, date + " " + time);
  }
}
