package psgate;

import static java.util.concurrent.TimeUnit.DAYS;
import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import psgate.KillTrial.Victim;

/** Narayana as an outside judge of the gateway's XA. scripts/xa-chaos runs the first test for longer. */
class NarayanaTest {
  private static final MovePoint[] POINTS = MovePoint.values();
  private static final int EVERY_POINT = POINTS.length * Victim.values().length;
  private static final int KILLS = Integer.getInteger("xa.kills", EVERY_POINT + 6);
  private static final long SEED = Long.parseLong(System.getProperty("xa.seed", "1"));

  @TempDir Path folder;
  @TempDir Path database;

  @BeforeAll
  static void runsWithTheNewestClientOnly() {
    assumeFalse(Gateway.OLDEST_CLIENT);
  }

  /** First each point for each victim. Of the kills after those, three in four come at a random moment. */
  @Test
  @Timeout(value = 7, unit = DAYS) // Each kill has its own limit.
  void keepsEveryMessageInOnePlace() throws Exception {
    System.out.printf("%d kills with seed %d%n", KILLS, SEED);
    long began = System.nanoTime();
    Random random = new Random(SEED);
    int atRandom = 0;
    try (ParcelTable table = new ParcelTable(database);
        Gateway gateway = new Gateway(folder.resolve("gateway"), KillTrial.SETUP);
        KillTrial trial = new KillTrial(gateway, table, folder.resolve("coordinator"))) {
      for (int kill = 0; kill < KILLS; kill++) {
        Victim victim = Victim.values()[kill % 2];
        int pair = kill / 2;
        String which = "kill %d with seed %d, of the %s".formatted(kill + 1, SEED, victim);
        if (pair < POINTS.length || (pair - POINTS.length) % 4 == 3) {
          MovePoint point = POINTS[pair < POINTS.length ? pair : random.nextInt(POINTS.length)];
          survive(trial, which + " at " + point, () -> trial.killAt(victim, point));
        } else {
          survive(trial, which + " at a random moment", () -> trial.killAtRandom(victim, random));
          atRandom++;
        }
        if ((kill + 1) % 50 == 0 || kill + 1 == KILLS) {
          System.out.printf("%d kills (%d at random moments) in %.0f s, all clean: %s%n", kill + 1, atRandom,
              (System.nanoTime() - began) / 1e9, trial.counts());
        }
      }
    }
  }

  private static void survive(KillTrial trial, String which, Executable kill) throws Exception {
    try {
      assertTimeoutPreemptively(Duration.ofMinutes(2), kill);
    } catch (Exception | AssertionError failure) {
      fail(which + ": " + failure.getMessage() + "\n" + trial.logs(), failure);
    }
  }

  // The table commits its half of each move. So the two parcels that left it are lost, and the two that came are twins.
  @Test
  void catchesAGatewayThatForgetsPreparedBranches() throws Exception {
    Gateway gateway = Gateway.forgetful(folder.resolve("gateway"), KillTrial.SETUP);
    try (ParcelTable table = new ParcelTable(database)) {
      gateway.start();
      try (KillTrial trial = new KillTrial(gateway, table, folder.resolve("coordinator"))) {
        String finding =
            assertThrows(AssertionError.class, () -> trial.killAt(Victim.GATEWAY, MovePoint.DECIDED)).getMessage();
        assertTrue(finding.startsWith("lost: [20, 21], duplicated: [0, 1]"), finding + "\n" + trial.logs());
      } finally {
        gateway.kill(); // It has no orderly stop.
      }
    }
  }
}
