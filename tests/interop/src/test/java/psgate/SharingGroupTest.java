package psgate;

import static com.ibm.mq.constants.CMQC.*;
import static com.ibm.mq.constants.CMQCFC.*;
import static com.ibm.msg.client.wmq.WMQConstants.WMQ_CM_CLIENT;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFMessageAgent;
import com.ibm.mq.jms.MQXAConnectionFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.jms.Connection;
import javax.jms.Message;
import javax.jms.MessageProducer;
import javax.jms.Session;
import javax.jms.XAConnection;
import javax.jms.XASession;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** IBM's client on a queue sharing group of two members, which it knows only by the group's name. */
class SharingGroupTest {
  @TempDir Path folder;
  @TempDir Path database;
  private final List<Gateway> members = new ArrayList<>();
  private Process postgres;
  private Gateway first;
  private Gateway second;

  // Not before each test, since PostgreSQL ends with the thread that started it.
  private void start() throws Exception {
    int port = Ports.claim();
    postgres = new ProcessBuilder(System.getProperty("psgate.root") + "/tests/support/postgres", database.toString(),
        String.valueOf(port)).redirectErrorStream(true).redirectOutput(folder.resolve("postgres.log").toFile()).start();
    first = member("QM1", port, "DEFINE QLOCAL(ORDERS) QSGDISP(SHARED)");
    second = member("QM2", port, "");
  }

  private Gateway member(String name, int port, String mqsc) throws Exception {
    Gateway member = new Gateway(folder.resolve(name), mqsc, "--standby", "--qsg", "SALE", "--qmgr", name,
        "--store", "postgresql://test@127.0.0.1:" + port + "/postgres");
    members.add(member);
    return member;
  }

  @AfterEach
  void stop() throws Exception {
    for (Gateway member : members) {
      member.kill();
    }
    postgres.destroy();
    postgres.waitFor();
  }

  private static MQXAConnectionFactory factory(Gateway... gateways) throws Exception {
    MQXAConnectionFactory factory = new MQXAConnectionFactory();
    factory.setTransportType(WMQ_CM_CLIENT);
    factory.setQueueManager("SALE");
    factory.setChannel(Gateway.CHANNEL);
    factory.setConnectionNameList(
        String.join(",", Arrays.stream(gateways).map(one -> "127.0.0.1(" + one.port() + ")").toList()));
    return factory;
  }

  @Test
  void servesOneQueueAndOutlivesAMember() throws Exception {
    start();
    MQQueueManager manager = Gateway.connect(second.port(), "SALE", Gateway.CHANNEL);
    assertEquals("SALE", manager.getAttributeString(MQCA_QSG_NAME, MQ_QSG_NAME_LENGTH));
    int[] disposition = new int[1];
    manager.accessQueue("ORDERS", MQOO_INQUIRE).inquire(new int[] {MQIA_QSG_DISP}, disposition, new byte[0]);
    assertEquals(MQQSGD_SHARED, disposition[0]);
    PCFMessage[] listed = new PCFMessageAgent(manager).send(new PCFMessage(MQCMD_INQUIRE_QSG));
    assertEquals("QM1", listed[0].getStringParameterValue(MQCA_Q_MGR_NAME).trim());
    assertEquals(MQQMSTA_RUNNING, listed[1].getIntParameterValue(MQIACF_Q_MGR_STATUS));
    manager.disconnect();

    try (Connection listening = factory(second).createConnection()) {
      BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
      Session session = JmsFixture.session(listening);
      session.createConsumer(session.createQueue("ORDERS"), "wanted = TRUE").setMessageListener(heard::add);
      listening.start();

      XAConnection doomed = factory(first, second).createXAConnection();
      XASession coordinated = doomed.createXASession();
      NamedXid xid = new NamedXid("orders");
      coordinated.getXAResource().start(xid, XAResource.TMNOFLAGS);
      MessageProducer producer = coordinated.createProducer(coordinated.createQueue("ORDERS"));
      for (int number = 0; number < 20; number++) {
        Message message = coordinated.createTextMessage(String.valueOf(number));
        message.setBooleanProperty("wanted", number % 2 == 0);
        producer.send(message);
      }
      coordinated.getXAResource().end(xid, XAResource.TMSUCCESS);
      assertEquals(XAResource.XA_OK, coordinated.getXAResource().prepare(xid));
      first.kill();

      try (XAConnection recovering = factory(first, second).createXAConnection()) {
        XAResource resource = recovering.createXASession().getXAResource();
        assertEquals(List.of(xid), Arrays.stream(resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN))
            .map(NamedXid::of).toList());
        assertTrue(heard.isEmpty());
        resource.commit(xid, false);
      }
      for (int number = 0; number < 20; number += 2) {
        assertEquals(String.valueOf(number), heard.poll(30, TimeUnit.SECONDS).getBody(String.class));
      }
    }
    assertTrue(second.mqsc("DISPLAY QLOCAL(ORDERS) CURDEPTH").contains("CURDEPTH(10)"));
    second.close();
  }
}
