package dev.flinkdelta.sharing.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.read.ReadCounters;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.sharing.internal.server.SharingServer;
import dev.flinkdelta.source.internal.plan.LogPlanner;
import dev.flinkdelta.source.internal.plan.ScanRanges;
import dev.flinkdelta.source.internal.plan.SplitPlanner;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.ScanPosition;
import dev.flinkdelta.source.internal.split.SplitOpener;
import dev.flinkdelta.source.internal.split.SplitRows;
import dev.flinkdelta.table.DeltaSql;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.ExceptionUtils;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A real server behind a proxy, and a profile for it. It shares the folder {@code t} as {@code
 * s.d.t} with its history, and as {@code s.d.now} without.
 */
abstract class SharingTestBase {
  static final String TOKEN = "hush-0123456789-hush";
  static final String COLUMNS = "(id BIGINT, v INT, p STRING)";

  @TempDir Path dir;
  FaultyProxy proxy;
  Path profile;

  private final AtomicReference<Duration> serverAhead = new AtomicReference<>(Duration.ZERO);
  private SharingServer server;

  /** Creates the table, partitioned by {@code p}, and shares it. */
  ModelTable share(String... properties) throws IOException {
    ModelTable table =
        new ModelTable(dir.resolve("t"), ModelTable.SCHEMA, List.of("p"), properties);
    serve(dir.resolve("t"));
    return table;
  }

  void serve(Path table) throws IOException {
    String config =
        """
        port: 0
        auditLog: audit.jsonl
        endpoint: /delta-sharing
        preSignedUrlTimeoutSeconds: 3600
        authorization: {bearerToken: %s}
        shares:
        - name: s
          schemas:
          - name: d
            tables:
            - {name: t, location: "%s", historyShared: true}
            - {name: now, location: "%2$s"}
        """
            .formatted(TOKEN, table);
    InstantSource time = () -> Instant.now().plus(serverAhead.get());
    server =
        SharingServer.start(
            Files.writeString(dir.resolve("server.yaml"), config), time.withZone(ZoneOffset.UTC));
    proxy = new FaultyProxy(server.endpoint());
    profile = dir.resolve("partner.share");
    writeProfile(TOKEN);
  }

  void writeProfile(String token) throws IOException {
    Files.writeString(
        profile,
        "{\"shareCredentialsVersion\":1,\"endpoint\":\"%s/delta-sharing/\",\"bearerToken\":\"%s\"}"
            .formatted(proxy.address(), token));
  }

  void expireUrls() {
    serverAhead.updateAndGet(ahead -> ahead.plusMinutes(61));
  }

  @AfterEach
  void stopServer() throws Exception {
    if (server != null) {
      proxy.close();
      server.close();
    }
  }

  /** Returns the options of a table of the schema {@code s.d}, and more as keys and values. */
  Map<String, String> options(String table, String... more) {
    Map<String, String> options = new HashMap<>();
    options.put("connector", "delta-sharing");
    options.put("profile", profile.toString());
    options.put("table", "s.d." + table);
    options.put("sharing.min-backoff", "1ms");
    options.put("updateCheckIntervalMillis", "20");
    for (int i = 0; i < more.length; i += 2) {
      options.put(more[i], more[i + 1]);
    }
    return options;
  }

  String with(String table, String... more) {
    return options(table, more).entrySet().stream()
        .map(option -> SqlText.string(option.getKey()) + " = " + SqlText.string(option.getValue()))
        .collect(Collectors.joining(", ", " WITH (", ")"));
  }

  /** Plans a scan of all columns, which ends unless its 'mode' says otherwise. */
  ScanSpec plan(String table, String... more) {
    SharingOptions options = SharingOptions.ofTable(options(table, more));
    Connection connection = options.connect();
    TableRef ref = options.table().on(connection.profile());
    ReadOptions read = ReadOptions.ofSql(ref, options.readOptions(), false, ZoneOffset.UTC);
    return SharedTable.open(connection, options.table(), read).select(List.of());
  }

  static List<FileSplit> splits(ScanSpec spec, ScanPosition start) throws IOException {
    List<FileSplit> splits = new ArrayList<>();
    try (SplitPlanner planner = new LogPlanner(spec, start)) {
      SplitPlanner.Page page;
      do {
        page = planner.next(100);
        splits.addAll(page.splits());
      } while (page.status() == SplitPlanner.Status.MORE);
    }
    return splits;
  }

  /** Runs a scan on this thread, with the parts that a job would use. */
  static List<List<Object>> read(ScanSpec spec) throws IOException {
    return read(spec, splits(spec, ScanRanges.start(spec)));
  }

  static List<List<Object>> read(ScanSpec spec, List<FileSplit> splits) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    SplitOpener opener = spec.access().opener(spec, new ReadCounters());
    try {
      for (FileSplit split : splits) {
        try (SplitRows open = opener.open(split)) {
          for (SplitRows.Batch batch = open.next(); batch != null; batch = open.next()) {
            for (int i = 0; i < batch.size(); i++) {
              rows.add(ModelTable.values(batch.row(i), spec.rowType()));
            }
          }
        }
      }
    } finally {
      opener.close();
    }
    return rows;
  }

  /** Returns a session; the settings are keys and values in turn. */
  static TableEnvironment session(String mode, String... settings) {
    Configuration config = config(settings);
    config.setString("execution.runtime-mode", mode);
    config.setString("table.local-time-zone", "UTC");
    return TableEnvironment.create(
        EnvironmentSettings.newInstance().withConfiguration(config).build());
  }

  static Configuration config(String... settings) {
    Configuration config = new Configuration();
    config.setString("parallelism.default", "2");
    config.setString("restart-strategy.type", "none");
    config.setString("execution.checkpointing.interval", "50ms");
    for (int i = 0; i < settings.length; i += 2) {
      config.setString(settings[i], settings[i + 1]);
    }
    return config;
  }

  /** Returns a statement's rows as text such as {@code +I[1, 0, p1]}. */
  static List<String> query(TableEnvironment env, String sql) {
    return Session.drain(DeltaSql.execute(env, sql).collect()).stream().map(Row::toString).toList();
  }

  static List<String> inserts(List<List<Object>> rows) {
    return rows.stream().map(row -> "+I" + row).toList();
  }

  /** Expects a failure that says these things, and has no secret anywhere in its trace. */
  void assertFails(ThrowableAssert.ThrowingCallable call, String... words) {
    Throwable failure = catchThrowable(call);
    assertThat(failure).hasMessageContainingAll(words);
    assertThat(ExceptionUtils.stringifyException(failure)).doesNotContain(secrets());
  }

  /** Returns the token, and the end of each signed URL that was asked for. */
  String[] secrets() {
    return Stream.concat(
            Stream.of(TOKEN),
            proxy.requests.stream()
                .filter(FaultyProxy.Message::isForFile)
                .map(request -> request.target.substring(request.target.length() - 20)))
        .toArray(String[]::new);
  }
}
