package psgate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static psgate.NarayanaMain.MOVERS;

import com.ibm.mq.jms.MQConnectionFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.jms.Connection;
import javax.jms.Session;
import javax.jms.TextMessage;
import psgate.Mover.Parcel;

/** Kills the gateway or the coordinator while parcels move, has Narayana recover, and checks where they all are. */
final class KillTrial implements AutoCloseable {
  static final String SETUP = "DEFINE QLOCAL(" + Mover.QUEUE + ") REPLACE";
  private static final int PARCELS = 40;

  enum Victim { GATEWAY, COORDINATOR }

  private final Gateway gateway;
  private final ParcelTable table;
  private final Path folder;
  private NarayanaProcess coordinator;
  private int queued = PARCELS / 2;
  private int moves;
  private int inDoubtAtGateway;
  private int inDoubtAtDatabase;

  KillTrial(Gateway gateway, ParcelTable table, Path folder) throws Exception {
    this.gateway = gateway;
    this.table = table;
    this.folder = folder;
    try (Connection connection = connect()) {
      Session session = JmsFixture.session(connection);
      for (int id = 0; id < PARCELS; id++) {
        String parcel = new Parcel(id, 0).text();
        if (id < queued) {
          session.createProducer(session.createQueue(Mover.QUEUE)).send(session.createTextMessage(parcel));
        } else {
          table.add(parcel);
        }
      }
    }
    startCoordinator();
  }

  void killAt(Victim victim, MovePoint point) throws Exception {
    coordinator.tell("stop-at " + point);
    coordinator.expect("stopped", MOVERS);
    if (victim == Victim.GATEWAY) {
      gateway.kill();
      coordinator.tell("go-on");
      coordinator.expect("ended", MOVERS);
    } else {
      coordinator.kill();
    }
    coordinator.takeMoves();
    recoverFromDeathOf(victim);
    assertEquals(movesThatSurvive(victim, point), checkParcels(), "moves made");
  }

  // A coordinator that lives commits whatever the gateway has prepared. Half of the movers ask the gateway first.
  private static int movesThatSurvive(Victim victim, MovePoint point) {
    if (point.hasReached(victim == Victim.GATEWAY ? MovePoint.SECOND_PREPARED : MovePoint.DECIDED)) {
      return MOVERS;
    }
    return victim == Victim.GATEWAY && point.hasReached(MovePoint.FIRST_PREPARED) ? MOVERS / 2 : 0;
  }

  /** Nothing is stopped first, so calls are cut in flight. */
  void killAtRandom(Victim victim, Random random) throws Exception {
    coordinator.tell("churn " + (queued > PARCELS / 2)); // From the fuller side, so that neither runs out.
    coordinator.expect("moved", 1 + random.nextInt(12));
    LockSupport.parkNanos(random.nextInt(10_000_000));
    if (victim == Victim.GATEWAY) {
      gateway.kill();
      coordinator.expect("ended", MOVERS);
    } else {
      coordinator.kill();
    }
    int reported = coordinator.takeMoves();
    recoverFromDeathOf(victim);
    int made = checkParcels();
    assertTrue(made >= reported && made <= reported + MOVERS, made + " moves were made, and " + reported + " reported");
  }

  private void recoverFromDeathOf(Victim victim) throws Exception {
    if (victim == Victim.GATEWAY) {
      gateway.start();
    } else {
      startCoordinator();
    }
    Gateway.await("PostgreSQL has seen the movers go", () -> !table.hasOtherClients());
    List<String> states = new ArrayList<>();
    Gateway.await("the gateway has backed out what was not prepared", () -> {
      states.clear();
      states.addAll(branchesAtGateway());
      return states.stream().allMatch("STATE(PREPARED)"::equals);
    });
    inDoubtAtGateway += states.size();
    inDoubtAtDatabase += table.preparedBranches().size();

    coordinator.tell("recover");
    coordinator.expect("recovered", 1);
    assertEquals(List.of(), branchesAtGateway(), "branches left in the gateway");
    assertEquals(List.of(), table.preparedBranches(), "branches left in PostgreSQL");
  }

  private List<String> branchesAtGateway() throws Exception {
    return Stream.of(gateway.mqsc("DISPLAY TRANS(*)").split("\\s+")).filter(word -> word.startsWith("STATE(")).toList();
  }

  /** Fails unless each is in exactly one place. Returns how many moves were made since the last check. */
  private int checkParcels() throws Exception {
    List<String> texts = new ArrayList<>();
    try (Connection connection = connect()) {
      Session session = JmsFixture.session(connection);
      var messages = session.createBrowser(session.createQueue(Mover.QUEUE)).getEnumeration();
      while (messages.hasMoreElements()) {
        texts.add(((TextMessage) messages.nextElement()).getText());
      }
    }
    queued = texts.size();
    texts.addAll(table.parcels());
    List<Parcel> parcels = texts.stream().map(Parcel::parse).toList();
    List<Integer> ids = parcels.stream().map(Parcel::id).toList();
    List<Integer> lost = IntStream.range(0, PARCELS).filter(id -> !ids.contains(id)).boxed().toList();
    List<Integer> doubled = ids.stream().filter(id -> Collections.frequency(ids, id) > 1).distinct().toList();
    assertTrue(lost.isEmpty() && doubled.isEmpty(), "lost: " + lost + ", duplicated: " + doubled);
    assertEquals(queued, gateway.depth(Mover.QUEUE), "the depth, which counts hidden messages too");

    int before = moves;
    moves = parcels.stream().mapToInt(Parcel::moves).sum();
    return moves - before;
  }

  private Connection connect() throws Exception {
    Connection connection = JmsFixture.addressed(new MQConnectionFactory(), gateway.port()).createConnection();
    connection.start();
    return connection;
  }

  private void startCoordinator() throws Exception {
    coordinator = new NarayanaProcess(folder, gateway.port(), table.url);
  }

  String logs() throws Exception {
    return "The coordinator's log:\n" + coordinator.complaints() + "The gateway's log:\n" + gateway.log();
  }

  String counts() {
    return "%d moves; recovery settled %d branches in the gateway and %d in PostgreSQL"
        .formatted(moves, inDoubtAtGateway, inDoubtAtDatabase);
  }

  @Override
  public void close() throws Exception {
    coordinator.kill();
  }
}
