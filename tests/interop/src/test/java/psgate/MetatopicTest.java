package psgate;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQMessage;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFParameter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Registered publishers, metatopics and streams, with IBM's PCF classes and its constants as the judge. */
class MetatopicTest {
  private static final String ADMIN_STREAM = "SYSTEM.BROKER.ADMIN.STREAM";
  private Gateway gateway;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    gateway = new Gateway(folder, "DEFINE QLOCAL(PUBLISHER)");
  }

  @AfterEach
  void stop() throws Exception {
    gateway.close();
  }

  private static int send(Application sender, int verb, String stream, String topic, int options) throws Exception {
    PCFMessage command = new PCFMessage(verb);
    command.addParameter(MQCACF_TOPIC, topic);
    command.addParameter(MQCACF_STREAM_NAME, stream);
    command.addParameter(MQIACF_REGISTRATION_OPTIONS, options);
    MQMessage message = new MQMessage();
    command.write(message);
    message.format = MQFMT_PCF;
    return Dialect.PCF.reason(sender.request(verb == MQCMD_PUBLISH ? stream : Application.CONTROL, message));
  }

  private static PCFMessage next(Application watcher, String topic) throws Exception {
    PCFMessage publication = new PCFMessage(watcher.get());
    assertEquals(MQCFT_COMMAND, publication.getType());
    assertEquals(MQCMD_PUBLISH, publication.getCommand());
    assertEquals(topic, publication.getStringParameterValue(MQCACF_TOPIC));
    assertTrue(publication.getStringParameterValue(MQCACF_PUBLISH_TIMESTAMP).matches("\\d{16}"));
    return publication;
  }

  private static List<Object> values(PCFMessage message, int id) {
    List<Object> values = new ArrayList<>();
    for (Object element : Collections.list(message.getParameters())) {
      if (element instanceof PCFParameter parameter && parameter.getParameter() == id) {
        values.add(parameter.getValue());
      }
    }
    return values;
  }

  private static String paddedName(Application application) throws Exception {
    return String.format("%-48s", application.connection.getName());
  }

  @Test
  void describesAPublisherThatRegisteredBeforeKill9() throws Exception {
    try (Application publisher = new Application(gateway.connect(), "PUBLISHER")) {
      assertEquals(MQRC_NONE,
          send(publisher, MQCMD_REGISTER_PUBLISHER, Application.STREAM, "Judo", MQREGO_DIRECT_REQUESTS));
    }
    gateway.kill();
    gateway.start();

    try (Application watcher = new Application(gateway);
        Application publisher = new Application(gateway.connect(), "PUBLISHER")) {
      String identities = "MQ/S/" + paddedName(watcher) + "/Publishers/Identities/";
      assertEquals(MQRC_NONE, send(watcher, MQCMD_REGISTER_SUBSCRIBER, Application.STREAM, identities + "*", 0));
      PCFMessage judo = next(watcher, identities + "Judo");
      assertEquals(MQPUBO_RETAIN_PUBLICATION, judo.getIntParameterValue(MQIACF_PUBLICATION_OPTIONS));
      assertEquals(0, judo.getIntParameterValue(MQIACF_BROKER_COUNT));
      assertEquals(1, judo.getIntParameterValue(MQIACF_APPL_COUNT));
      assertEquals(0, judo.getIntParameterValue(MQIACF_ANONYMOUS_COUNT));
      assertEquals(List.of(paddedName(watcher).trim()), values(judo, MQCACF_REG_Q_MGR_NAME));
      assertEquals(List.of("PUBLISHER"), values(judo, MQCACF_REG_Q_NAME));
      assertEquals(List.of("0".repeat(48)), values(judo, MQCACF_REG_CORREL_ID));
      assertEquals(List.of(MQREGO_DIRECT_REQUESTS), values(judo, MQIACF_REG_REG_OPTIONS));
      assertEquals(1, values(judo, MQCACF_REG_USER_ID).size());
      assertTrue(judo.getStringParameterValue(MQCACF_REG_TIME).matches("\\d{16}"));

      assertEquals(MQRC_NONE, publisher.command(Dialect.RFH1, "Publish", "Kendo", "Men!"));
      assertEquals(List.of("PUBLISHER"), values(next(watcher, identities + "Kendo"), MQCACF_REG_Q_NAME));
      assertEquals(MQRC_NONE, send(publisher, MQCMD_DEREGISTER_PUBLISHER, Application.STREAM, "J*", 0));
      assertEquals(0, next(watcher, identities + "Judo").getIntParameterValue(MQIACF_APPL_COUNT));
      assertEquals(MQRCCF_NOT_REGISTERED, send(publisher, MQCMD_DEREGISTER_PUBLISHER, Application.STREAM, "J*", 0));
      watcher.assertEmpty();
    }
  }

  @Test
  void announcesAStreamFromItsFirstUseToItsDeletion() throws Exception {
    try (Application watcher = new Application(gateway); Application user = new Application(gateway)) {
      String broker = "MQ/" + paddedName(watcher) + "/";
      assertEquals(MQRC_NONE, send(watcher, MQCMD_REGISTER_SUBSCRIBER, ADMIN_STREAM, "MQ/*", 0));
      assertEquals(List.of(Application.STREAM, ADMIN_STREAM),
          values(next(watcher, broker + "StreamSupport"), MQCACF_SUPPORTED_STREAM_NAME));

      assertEquals(MQRCCF_UNKNOWN_STREAM, send(user, MQCMD_REGISTER_SUBSCRIBER, "NEWS", "*", 0));
      gateway.mqsc("DEFINE QMODEL(SYSTEM.BROKER.MODEL.STREAM) DEFTYPE(PERMDYN)");
      assertEquals(MQRC_NONE, send(user, MQCMD_REGISTER_SUBSCRIBER, "NEWS", "*", 0));
      assertEquals(List.of(Application.STREAM, ADMIN_STREAM, "NEWS"),
          values(next(watcher, broker + "StreamSupport"), MQCACF_SUPPORTED_STREAM_NAME));
      assertEquals(MQRC_NONE, send(user, MQCMD_PUBLISH, "NEWS", "Today", 0));
      assertEquals("Today", new PCFMessage(user.get()).getStringParameterValue(MQCACF_TOPIC));

      gateway.mqsc("ALTER NAMELIST(SYSTEM.QPUBSUB.QUEUE.NAMELIST) NAMES(" + ADMIN_STREAM + ")");
      next(watcher, broker + "StreamSupport");
      gateway.mqsc("DELETE QLOCAL(NEWS)");
      assertEquals(List.of("NEWS"), values(next(watcher, broker + "Event/StreamDeleted"), MQCACF_REG_STREAM_NAME));
    }
  }
}
