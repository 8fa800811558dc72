package psgate;

import static com.ibm.mq.constants.CMQC.*;
import static com.ibm.mq.constants.CMQCFC.*;

import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFMessageAgent;
import com.ibm.mq.jms.MQConnectionFactory;
import com.ibm.mq.jms.MQQueue;
import com.ibm.mq.jms.MQQueueConnectionFactory;
import com.ibm.mq.jms.MQTopic;
import com.ibm.mq.jms.MQTopicConnectionFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.objectweb.jtests.jms.admin.Admin;

/** Gives one test of the JORAM suite its factories and destinations. The suite finds it by provider.properties. */
public final class JoramAdmin implements Admin {
  record Provider(int port, boolean inMigrationMode) {}

  /** The suite makes each instance itself, on the test's thread. */
  static final ThreadLocal<Provider> PROVIDER = new ThreadLocal<>();
  private static final AtomicInteger INSTANCES = new AtomicInteger();

  private final Provider provider = PROVIDER.get();
  // No test sees another's destinations, so none needs to be deleted.
  private final String suffix = "." + INSTANCES.incrementAndGet();
  private final Map<String, Object> bound = new HashMap<>();

  private void bind(String name, Callable<Object> maker) {
    try {
      bound.put(name, maker.call());
    } catch (Exception failure) {
      throw new IllegalStateException("cannot make " + name, failure);
    }
  }

  private void bindFactory(String name, MQConnectionFactory factory) {
    bind(name, () -> JmsFixture.addressed(
        provider.inMigrationMode ? JmsFixture.inMigrationMode(factory) : factory, provider.port));
  }

  private MQQueue defineQueue(String name) throws Exception {
    PCFMessage command = new PCFMessage(MQCMD_CREATE_Q);
    command.addParameter(MQCA_Q_NAME, name);
    command.addParameter(MQIA_Q_TYPE, MQQT_LOCAL);
    MQQueueManager connection = Gateway.connect(provider.port, "QM1", Gateway.CHANNEL);
    try {
      new PCFMessageAgent(connection).send(command);
    } finally {
      connection.disconnect();
    }
    // A JMSReplyTo arrives with its queue manager's name, and the suite compares it with what was sent.
    return new MQQueue("QM1", name);
  }

  @Override
  public String getName() {
    return "psgate";
  }

  @Override
  public Context createContext() throws NamingException {
    return new InitialContext(true) {
      @Override
      public Object lookup(String name) {
        return bound.get(name);
      }
    };
  }

  @Override
  public void createConnectionFactory(String name) {
    bindFactory(name, new MQConnectionFactory());
  }

  @Override
  public void createQueueConnectionFactory(String name) {
    bindFactory(name, new MQQueueConnectionFactory());
  }

  @Override
  public void createTopicConnectionFactory(String name) {
    bindFactory(name, new MQTopicConnectionFactory());
  }

  @Override
  public void createQueue(String name) {
    bind(name, () -> defineQueue(name + suffix));
  }

  @Override
  public void createTopic(String name) {
    bind(name, () -> new MQTopic(name + suffix));
  }

  @Override
  public void deleteConnectionFactory(String name) {}

  @Override
  public void deleteQueueConnectionFactory(String name) {}

  @Override
  public void deleteTopicConnectionFactory(String name) {}

  @Override
  public void deleteQueue(String name) {}

  @Override
  public void deleteTopic(String name) {}

  @Override
  public void startServer() {}

  @Override
  public void stopServer() {}

  @Override
  public void start() {}

  @Override
  public void stop() {}
}
