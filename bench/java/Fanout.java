import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.jms.BytesMessage;
import javax.jms.Connection;
import javax.jms.ConnectionFactory;
import javax.jms.DeliveryMode;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.MessageListener;
import javax.jms.MessageProducer;
import javax.jms.Session;
import javax.jms.Topic;

/** One publisher and its subscribers, each on a connection of its own, in nothing but JMS. */
final class Fanout implements AutoCloseable {
  /** What one make of client needs to have set on the topic. */
  interface Tuning {
    void apply(Topic topic) throws JMSException;
  }

  /** The publisher keeps at most so many messages ahead of the subscribers, so that no backlog builds up. */
  private static final int WINDOW = 100;
  private static final String NAME = "prices";
  private static int topics;

  private final boolean persistent;
  private final List<Subscriber> subscribers = new ArrayList<>();
  private final Semaphore room = new Semaphore(0);
  private final Connection connection;
  private final Session session;
  private final MessageProducer producer;
  private final ByteBuffer body = ByteBuffer.allocate(1024);
  private long sent;
  private volatile long firstTimed;
  private volatile long[] latencies;
  private volatile Exception failure;

  /** Subscribers to persistent messages are durable, or a server need not store anything. */
  Fanout(ConnectionFactory factory, Tuning tuning, int count, boolean persistent) throws JMSException {
    this.persistent = persistent;
    connection = factory.createConnection();
    session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    Topic topic = session.createTopic(NAME + topics++);
    tuning.apply(topic);
    producer = session.createProducer(topic);
    producer.setDeliveryMode(persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
    for (int index = 0; index < count; index++) {
      subscribers.add(new Subscriber(factory, topic, index));
    }
    room.release(WINDOW * count);
  }

  /** Returns the number of deliveries, once all have been made. */
  long flatOut(double seconds) throws Exception {
    long before = sent;
    for (long end = System.nanoTime() + (long) (seconds * 1e9); System.nanoTime() < end;) {
      send(0);
    }
    awaitAll();
    return (sent - before) * subscribers.size();
  }

  /** Returns the nanoseconds from when each message was due to be sent until each subscriber had it. */
  long[] paced(double deliveriesPerSecond, double seconds) throws Exception {
    double interval = 1e9 * subscribers.size() / deliveriesPerSecond;
    int count = (int) Math.ceil(seconds * 1e9 / interval);
    firstTimed = sent;
    latencies = new long[count * subscribers.size()];
    long start = System.nanoTime();
    for (int index = 0; index < count; index++) {
      long due = start + (long) (index * interval);
      while (System.nanoTime() < due) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      send(due);
    }
    awaitAll();
    return latencies;
  }

  private void send(long due) throws Exception {
    awaitRoom(1);
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(body.putLong(0, sent++).putLong(Long.BYTES, due).array());
    producer.send(message);
  }

  private void awaitAll() throws Exception {
    awaitRoom(WINDOW);
    room.release(WINDOW * subscribers.size());
  }

  private void awaitRoom(int messages) throws Exception {
    if (!room.tryAcquire(messages * subscribers.size(), 1, TimeUnit.MINUTES) || failure != null) {
      throw new IllegalStateException("a message did not arrive as it should", failure);
    }
  }

  @Override
  public void close() throws JMSException {
    for (Subscriber subscriber : subscribers) {
      subscriber.close();
    }
    connection.close();
  }

  private final class Subscriber implements MessageListener {
    private final int index;
    private final Connection own;
    private final Session listening;
    private final MessageConsumer consumer;
    private final ByteBuffer received = ByteBuffer.allocate(body.capacity());
    private long expected;

    Subscriber(ConnectionFactory factory, Topic topic, int index) throws JMSException {
      this.index = index;
      own = factory.createConnection();
      own.setClientID(NAME + topics + "-" + index);
      listening = own.createSession(false, Session.AUTO_ACKNOWLEDGE);
      consumer = persistent ? listening.createDurableSubscriber(topic, NAME) : listening.createConsumer(topic);
      consumer.setMessageListener(this);
      own.start();
    }

    @Override
    public void onMessage(Message message) {
      try {
        int size = ((BytesMessage) message).readBytes(received.array());
        long number = received.getLong(0);
        if (size != received.capacity() || number != expected++) {
          throw new IllegalStateException("message " + number + " is out of turn, or has " + size + " bytes");
        }
        long due = received.getLong(Long.BYTES);
        if (due != 0) {
          latencies[(int) (number - firstTimed) * subscribers.size() + index] = System.nanoTime() - due;
        }
      } catch (JMSException | RuntimeException cause) {
        failure = cause;
      }
      room.release();
    }

    void close() throws JMSException {
      own.stop();
      consumer.close();
      if (persistent) {
        listening.unsubscribe(NAME);
      }
      own.close();
    }
  }
}
