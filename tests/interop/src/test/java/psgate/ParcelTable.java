package psgate;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A private PostgreSQL server, with the table that movers use. */
final class ParcelTable implements AutoCloseable {
  final String url;
  private final Process server;
  private Connection sql;

  ParcelTable(Path folder) throws Exception {
    int port = Ports.claim();
    url = "jdbc:postgresql://%s:%d/postgres?user=test&sslmode=disable".formatted(Gateway.HOST, port);
    Path log = folder.resolve("log");
    // It is never killed, and so need not sync.
    server = new ProcessBuilder(System.getProperty("psgate.root") + "/tests/support/postgres", folder.toString(),
        String.valueOf(port), "-c", "max_prepared_transactions=16", "-c", "fsync=off")
        .redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      Gateway.await("PostgreSQL is up", () -> !server.isAlive() || Files.readString(log).contains("ready to accept"));
      sql = DriverManager.getConnection(url);
      try (Statement create = sql.createStatement()) {
        // No key on the parcel: a duplicate must be found by the check, and not be refused here.
        create.execute("CREATE TABLE parcels (place bigserial PRIMARY KEY, parcel text NOT NULL)");
      }
    } catch (Exception | AssertionError failure) {
      close();
      throw new AssertionError(Files.readString(log), failure);
    }
  }

  void add(String parcel) throws SQLException {
    Mover.addRow(sql, parcel);
  }

  List<String> parcels() throws SQLException {
    return column("SELECT parcel FROM parcels");
  }

  List<String> preparedBranches() throws SQLException {
    return column("SELECT gid FROM pg_prepared_xacts");
  }

  /** A killed client's last statement may be running until this is false. */
  boolean hasOtherClients() throws SQLException {
    return !column("SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()")
        .isEmpty();
  }

  private List<String> column(String query) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Statement statement = sql.createStatement(); ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        values.add(rows.getString(1));
      }
    }
    return values;
  }

  @Override
  public void close() throws Exception {
    if (sql != null) {
      sql.close();
    }
    server.destroy();
    server.waitFor();
  }
}
