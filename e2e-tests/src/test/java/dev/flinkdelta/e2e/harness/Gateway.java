package dev.flinkdelta.e2e.harness;

import dev.flinkdelta.format.testing.TestCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.gateway.api.SqlGatewayService;
import org.apache.flink.table.gateway.api.endpoint.SqlGatewayEndpoint;
import org.apache.flink.table.gateway.api.endpoint.SqlGatewayEndpointFactoryUtils;
import org.apache.flink.table.gateway.api.operation.OperationHandle;
import org.apache.flink.table.gateway.api.results.ResultSet;
import org.apache.flink.table.gateway.api.session.SessionEnvironment;
import org.apache.flink.table.gateway.api.session.SessionHandle;
import org.apache.flink.table.gateway.rest.util.SqlGatewayRestAPIVersion;
import org.apache.flink.table.gateway.service.SqlGatewayServiceImpl;
import org.apache.flink.table.gateway.service.context.DefaultContext;
import org.apache.flink.table.gateway.service.session.SessionManager;

/**
 * Flink's SQL gateway in this JVM, with its scheduler and a catalog store, in front of the shared
 * cluster. Statements run in one batch session.
 */
public final class Gateway implements AutoCloseable {
  private final SessionManager sessions;
  private final SqlGatewayService service;
  private final SqlGatewayEndpoint endpoint;
  private final SessionHandle session;

  public Gateway(Path folder) throws Exception {
    URI cluster = TestCluster.miniCluster().getRestAddress().get();
    Configuration config = new Configuration();
    config.setString("execution.target", "remote");
    config.setString("rest.address", cluster.getHost());
    config.setString("rest.port", String.valueOf(cluster.getPort()));
    config.setString("sql-gateway.endpoint.rest.address", "127.0.0.1");
    config.setString("sql-gateway.endpoint.rest.bind-address", "127.0.0.1");
    config.setString("sql-gateway.endpoint.rest.port", String.valueOf(freePort()));
    config.setString("workflow-scheduler.type", "embedded");
    config.setString("table.catalog-store.kind", "file");
    config.setString(
        "table.catalog-store.file.path",
        Files.createDirectories(folder.resolve("catalogs")).toString());
    config.setString(
        "execution.checkpointing.savepoint-dir", folder.resolve("savepoints").toUri().toString());
    config.setString("execution.checkpointing.interval", "100 ms");
    config.setString("execution.runtime-mode", "batch");
    config.setString("parallelism.default", "1");
    config.setString("restart-strategy.type", "none");
    config.setString("table.local-time-zone", "UTC");
    sessions = SessionManager.create(new DefaultContext(config, List.of()));
    sessions.start();
    service = new SqlGatewayServiceImpl(sessions);
    endpoint = SqlGatewayEndpointFactoryUtils.createSqlGatewayEndpoint(service, config).get(0);
    endpoint.start();
    session =
        service.openSession(
            SessionEnvironment.newBuilder()
                .setSessionEndpointVersion(SqlGatewayRestAPIVersion.getDefaultVersion())
                .build());
  }

  /** Makes a Delta catalog with these options current. */
  public Gateway useCatalog(String name, Map<String, String> options) {
    String with =
        options.entrySet().stream()
            .filter(option -> !option.getKey().equals("type"))
            .map(option -> ", '%s' = '%s'".formatted(option.getKey(), option.getValue()))
            .collect(Collectors.joining());
    sql("CREATE CATALOG " + name + " WITH ('type' = 'delta'" + with + ")", "USE CATALOG " + name);
    return this;
  }

  /** Runs statements without waiting for jobs that write, and returns the last one's rows. */
  public List<String> sql(String... statements) {
    List<String> rows = new ArrayList<>();
    for (String statement : statements) {
      rows.clear();
      OperationHandle operation =
          service.executeStatement(session, statement, 0, new Configuration());
      for (Long token = 0L; token != null; LockSupport.parkNanos(2_000_000)) {
        ResultSet page = service.fetchResults(session, operation, token, Integer.MAX_VALUE);
        page.getData().forEach(row -> rows.add(text(row, page)));
        token = page.getNextToken();
      }
      service.closeOperation(session, operation);
    }
    return rows;
  }

  /** Runs a statement that answers with a job's id, and waits until that job has succeeded. */
  public void finish(String statement) throws Exception {
    JobID job = JobID.fromHexString(sql(statement).get(0).split(",", -1)[0]);
    var unused =
        TestCluster.miniCluster()
            .requestJobResult(job)
            .get()
            .toJobExecutionResult(getClass().getClassLoader());
  }

  private static String text(RowData row, ResultSet page) {
    List<String> fields = new ArrayList<>();
    for (var type : page.getResultSchema().getColumnDataTypes()) {
      fields.add(
          String.valueOf(
              RowData.createFieldGetter(type.getLogicalType(), fields.size()).getFieldOrNull(row)));
    }
    return String.join(",", fields);
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Override
  public void close() {
    try {
      endpoint.stop();
    } catch (Exception e) {
      throw new IllegalStateException("The gateway did not stop", e);
    }
    sessions.stop();
  }
}
