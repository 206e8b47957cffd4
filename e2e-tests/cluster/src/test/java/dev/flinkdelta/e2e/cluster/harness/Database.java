package dev.flinkdelta.e2e.cluster.harness;

import dev.flinkdelta.e2e.servers.Ports;
import dev.flinkdelta.e2e.servers.Program;
import dev.flinkdelta.e2e.servers.Server;
import dev.flinkdelta.e2e.servers.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A PostgreSQL or a MySQL on loopback, with one empty database whose changes can be read. */
public final class Database implements AutoCloseable {
  private final Server server;
  private final String scheme;
  private final String user;
  private final int port;
  private final String name;

  private Database(Server server, String scheme, String user, int port, String name) {
    this.server = server;
    this.scheme = scheme;
    this.user = user;
    this.port = port;
    this.name = name;
  }

  /**
   * Starts a PostgreSQL.
   *
   * @param scratch an empty folder for its data, which any user can reach
   */
  public static Database postgres(String name, Path scratch) throws Exception {
    Path bin = Tools.path("postgres/bin").toRealPath();
    String asUser = "/usr/bin/env";
    // PostgreSQL refuses to run as root.
    if (Files.getAttribute(scratch, "unix:uid").equals(0)) {
      Files.setAttribute(scratch, "unix:uid", 65534);
      asUser += " setpriv --reuid=65534 --regid=65534 --clear-groups";
    }
    String init = "-U postgres --auth=trust --no-sync --encoding=UTF8 --no-locale -D";
    Commands.attempt(scratch, Map.of(), command(asUser, bin.resolve("initdb"), init, scratch))
        .success();
    int port = Ports.free();
    String settings =
        "-h 127.0.0.1 -p %d --unix-socket-directories= --wal-level=logical --fsync=off -D"
            .formatted(port);
    List<String> command = command(asUser, bin.resolve("postgres"), settings, scratch);
    return new Database(start("postgres", command, port), "postgresql", "postgres", port, name)
        .create("postgres");
  }

  /** Starts a MySQL. */
  public static Database mysql(String name, Path scratch) throws Exception {
    Path mysqld = Tools.path("mysql/bin/mysqld");
    String common =
        "--no-defaults --user=%s --innodb-redo-log-capacity=16M --innodb-flush-method=nosync --innodb-doublewrite=off --performance-schema=off --character-set-server=utf8mb4 --collation-server=utf8mb4_bin "
            .formatted(System.getProperty("user.name"));
    String init = common + "--initialize-insecure --datadir";
    Commands.attempt(scratch, Map.of(), command("/usr/bin/env", mysqld, init, scratch)).success();
    int port = Ports.free();
    String settings =
        common
            + "--bind-address=127.0.0.1 --port=%d --socket=mysql.sock --mysqlx=off --sync-binlog=0 --gtid-mode=on --enforce-gtid-consistency=on --default-time-zone=+00:00 --datadir"
                .formatted(port);
    List<String> command = command("/usr/bin/env", mysqld, settings, scratch);
    return new Database(start("mysql", command, port), "mysql", "root", port, name).create("");
  }

  /** Paths are kept apart from the words, because they may hold spaces. */
  private static List<String> command(String prefix, Path program, String options, Path data) {
    List<String> command = new ArrayList<>(List.of(prefix.split(" ")));
    command.add(program.toString());
    command.addAll(List.of(options.split(" ")));
    command.add(data.toString());
    return command;
  }

  private static Server start(String name, List<String> command, int port)
      throws IOException, InterruptedException {
    Path log = Checkout.serverFolder(name).resolve(name + ".log");
    return Server.startProcess(new Program("", command, Map.of(), log)).awaitPort(port);
  }

  private Database create(String existing) throws SQLException {
    // A server opens its port before it takes connections.
    try (Connection connection =
            Job.patiently()
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(() -> connect(existing), opened -> true);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE " + name);
    }
    return this;
  }

  public String name() {
    return name;
  }

  public boolean isPostgres() {
    return scheme.equals("postgresql");
  }

  /** Returns the address as the example takes it. */
  public String uri() {
    return "%s://%s@127.0.0.1:%d/%s".formatted(scheme, user, port, name);
  }

  public Connection connect() throws SQLException {
    return connect(name);
  }

  private Connection connect(String database) throws SQLException {
    String url = "jdbc:%s://127.0.0.1:%d/%s".formatted(scheme, port, database);
    return DriverManager.getConnection(url, user, "");
  }

  public void execute(String... statements) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
