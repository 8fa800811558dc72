package psgate;

import com.ibm.mq.jms.MQXAConnectionFactory;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import javax.jms.JMSException;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.XAConnection;
import javax.jms.XASession;
import javax.transaction.xa.XAResource;
import org.postgresql.xa.PGXADataSource;

/** An application that moves parcels between a queue and a table, each in one transaction over both. */
final class Mover implements AutoCloseable {
  static final String QUEUE = "PARCELS";

  /** It counts its moves, so that one which was undone or done twice shows. */
  record Parcel(int id, int moves) {
    static Parcel parse(String text) {
      String[] words = text.split(" ");
      return new Parcel(Integer.parseInt(words[0]), Integer.parseInt(words[1]));
    }

    String text() {
      return id + " " + moves;
    }
  }

  private final XAConnection gateway;
  private final XASession session;
  private final MessageConsumer consumer;
  private final MessageProducer producer;
  private final javax.sql.XAConnection database;
  private final Connection sql;

  Mover(int gatewayPort, String databaseUrl) throws JMSException, SQLException {
    gateway = JmsFixture.addressed(new MQXAConnectionFactory(), gatewayPort).createXAConnection();
    session = gateway.createXASession();
    consumer = session.createConsumer(session.createQueue(QUEUE));
    producer = session.createProducer(session.createQueue(QUEUE));
    gateway.start();
    PGXADataSource source = new PGXADataSource();
    source.setUrl(databaseUrl);
    database = source.getXAConnection();
    sql = database.getConnection();
  }

  /** The gateway's, then the database's. */
  List<XAResource> resources() throws SQLException {
    return List.of(session.getXAResource(), database.getXAResource());
  }

  void move(TransactionManager manager, boolean toTable, boolean gatewayFirst, Consumer<MovePoint> watcher)
      throws Exception {
    manager.begin();
    try {
      for (boolean isFirst : new boolean[] {true, false}) {
        XAResource resource = resources().get(isFirst == gatewayFirst ? 0 : 1);
        if (!manager.getTransaction().enlistResource(new WatchedResource(resource, isFirst, watcher))) {
          throw new IllegalStateException("a branch could not be started");
        }
      }
      Parcel taken = Parcel.parse(toTable ? consumer.receiveNoWait().getBody(String.class) : takeRow());
      watcher.accept(MovePoint.TAKEN);
      String moved = new Parcel(taken.id(), taken.moves() + 1).text();
      if (toTable) {
        addRow(sql, moved);
      } else {
        producer.send(session.createTextMessage(moved));
      }
      watcher.accept(MovePoint.GIVEN);
    } catch (Exception failure) {
      manager.rollback();
      throw failure;
    }
    manager.commit();
  }

  private String takeRow() throws SQLException {
    try (PreparedStatement delete = sql.prepareStatement("""
        DELETE FROM parcels WHERE place = (SELECT place FROM parcels ORDER BY place LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING parcel"""); ResultSet row = delete.executeQuery()) {
      row.next();
      return row.getString(1);
    }
  }

  static void addRow(Connection sql, String parcel) throws SQLException {
    try (PreparedStatement insert = sql.prepareStatement("INSERT INTO parcels (parcel) VALUES (?)")) {
      insert.setString(1, parcel);
      insert.executeUpdate();
    }
  }

  @Override
  public void close() throws SQLException {
    database.close();
    try {
      gateway.close();
    } catch (JMSException broken) {
      // The gateway was killed.
    }
  }
}
