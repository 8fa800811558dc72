package psgate;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.arjuna.recovery.RecoveryModule;
import com.arjuna.ats.internal.arjuna.recovery.AtomicActionRecoveryModule;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import jakarta.transaction.TransactionManager;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.List;
import java.util.concurrent.Semaphore;
import javax.transaction.xa.XAResource;

/**
 * The process in which Narayana coordinates movers. It takes its log's folder, the gateway's port and the database's
 * URL, and obeys lines on its input:
 *
 * <pre>
 * stop-at POINT   each mover makes one move, but says "stopped" at the point, and waits
 * go-on           they finish it
 * churn TO_TABLE  each moves to and fro until it fails, starting in that direction
 * recover         one scan of Narayana's recovery; then it says "recovered"
 * </pre>
 *
 * A mover says "moved" after each commit, and "ended" last of all.
 */
final class NarayanaMain {
  /** One for each direction with each resource manager first, so that a kill meets a point in all four ways. */
  static final int MOVERS = 4;

  private interface Job {
    void run(Mover mover, int number) throws Exception;
  }

  private final int gatewayPort;
  private final String databaseUrl;
  private final TransactionManager manager = com.arjuna.ats.jta.TransactionManager.transactionManager();
  private final Semaphore goOn = new Semaphore(0);

  private NarayanaMain(int gatewayPort, String databaseUrl) {
    this.gatewayPort = gatewayPort;
    this.databaseUrl = databaseUrl;
  }

  public static void main(String[] arguments) {
    try {
      configure(arguments[0]);
      NarayanaMain main = new NarayanaMain(Integer.parseInt(arguments[1]), arguments[2]);
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
      for (String line; (line = input.readLine()) != null;) {
        main.obey(line.split(" "));
      }
      System.exit(0);
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }

  private static void configure(String logFolder) {
    arjPropertyManager.getObjectStoreEnvironmentBean().setObjectStoreDir(logFolder);
    for (String store : List.of("communicationStore", "stateStore")) {
      BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, store).setObjectStoreDir(logFolder);
    }
    // Or it would listen on ports, and call those that its dead forerunners had.
    arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
    arjPropertyManager.getCoreEnvironmentBean().setProcessImplementationClassName(UuidProcessId.class.getName());
    arjPropertyManager.getCoordinatorEnvironmentBean().setDefaultTimeout(0);
    recoveryPropertyManager.getRecoveryEnvironmentBean().setExpiryScanInterval(0);
    recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryModuleClassNames(
        List.of(AtomicActionRecoveryModule.class.getName(), XARecoveryModule.class.getName()));
    // Both are safe because recovery runs only while no move does, and both resource managers are up.
    jtaPropertyManager.getJTAEnvironmentBean().setOrphanSafetyInterval(0);
    jtaPropertyManager.getJTAEnvironmentBean().setXaAssumeRecoveryComplete(true);
  }

  private void obey(String[] words) throws Exception {
    switch (words[0]) {
      case "stop-at" -> startMovers((mover, number) -> moveOnce(mover, number, MovePoint.valueOf(words[1])));
      case "go-on" -> goOn.release(MOVERS);
      case "churn" -> startMovers((mover, number) -> churn(mover, number, Boolean.parseBoolean(words[1])));
      case "recover" -> recover();
      default -> throw new IllegalArgumentException(words[0]);
    }
  }

  private void startMovers(Job job) throws Exception {
    Mover[] movers = new Mover[MOVERS];
    for (int i = 0; i < MOVERS; i++) {
      movers[i] = new Mover(gatewayPort, databaseUrl);
    }
    for (int i = 0; i < MOVERS; i++) {
      int number = i;
      new Thread(() -> {
        try (Mover mover = movers[number]) {
          job.run(mover, number);
        } catch (Exception failure) {
          failure.printStackTrace();
        } finally {
          System.out.println("ended");
        }
      }).start();
    }
  }

  private void moveOnce(Mover mover, int number, MovePoint stop) throws Exception {
    mover.move(manager, number % 2 == 0, number < MOVERS / 2, point -> {
      if (point == stop) {
        System.out.println("stopped");
        goOn.acquireUninterruptibly();
      }
    });
    System.out.println("moved");
  }

  private void churn(Mover mover, int number, boolean firstToTable) throws Exception {
    for (boolean toTable = firstToTable; true; toTable = !toTable) {
      mover.move(manager, toTable, number < MOVERS / 2, point -> { });
      System.out.println("moved");
    }
  }

  // RecoveryManager.scan() makes the same two passes, but sleeps for at least a second between them.
  private void recover() throws Exception {
    List<RecoveryModule> modules = RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT).getModules();
    try (Mover connections = new Mover(gatewayPort, databaseUrl)) {
      XAResource[] resources = connections.resources().toArray(XAResource[]::new);
      XAResourceRecoveryHelper helper = new XAResourceRecoveryHelper() {
        @Override
        public boolean initialise(String unused) {
          return true;
        }

        @Override
        public XAResource[] getXAResources() {
          return resources;
        }
      };
      XARecoveryModule.getRegisteredXARecoveryModule().addXAResourceRecoveryHelper(helper);
      modules.forEach(RecoveryModule::periodicWorkFirstPass);
      modules.forEach(RecoveryModule::periodicWorkSecondPass);
      XARecoveryModule.getRegisteredXARecoveryModule().removeXAResourceRecoveryHelper(helper);
    }
    System.out.println("recovered");
  }
}
