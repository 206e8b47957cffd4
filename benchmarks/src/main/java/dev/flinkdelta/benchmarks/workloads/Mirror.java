package dev.flinkdelta.benchmarks.workloads;

import static dev.flinkdelta.benchmarks.data.Dataset.below;
import static dev.flinkdelta.benchmarks.data.Dataset.hash;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.benchmarks.data.DebeziumEvents;
import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.sink.DeltaSink;
import dev.flinkdelta.sink.internal.change.ChangeDecoder;
import dev.flinkdelta.sink.internal.change.ChangeEvent;
import dev.flinkdelta.sink.internal.change.SourceSchema;
import dev.flinkdelta.sink.internal.change.SourceTable;
import dev.flinkdelta.sink.internal.mirror.MirrorSinks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonParserRowDataDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.Row;

/**
 * One reader's changes to 20 tables, with a writer on each core. We take them in one mirroring
 * sink, and Paimon in 20 of its sinks in one job.
 */
record Mirror(String name, String description, boolean json, long changes) implements Workload {
  static final Mirror ROWS =
      new Mirror(
          "mirror-rows", "5 M changes of random keys in 20 tables, as rows.", false, 5_000_000);
  static final Mirror DEBEZIUM =
      new Mirror("mirror-debezium", "1.5 M such changes, as Debezium's JSON.", true, 1_500_000);

  private static final int TABLES = 20;
  private static final String MERGE_ON_READ = "paimon-merge-on-read";

  @Override
  public List<String> contenders() {
    return List.of(US, "paimon", MERGE_ON_READ);
  }

  /** Each of Paimon's sinks has its own write buffer. */
  @Override
  public int heapMegabytes() {
    return 4096;
  }

  @Override
  public double warmUpScale() {
    return 0.1;
  }

  @Override
  public void run(Trial trial) throws Exception {
    long count = trial.scaled(changes);
    int ids = Math.toIntExact(count * 2 / 5 + TABLES);
    Events.Keys keys = index -> below(hash(index ^ Long.MIN_VALUE), ids);
    Events events = new Events(keys, 0);
    Path warehouse = trial.folder().resolve("warehouse");
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(
            Jobs.streaming(trial, Jobs.CHECKPOINT_INTERVAL)
                .set(CoreOptions.DEFAULT_PARALLELISM, Runtime.getRuntime().availableProcessors()));
    boolean ours = trial.contender().equals(US);
    if (ours && json) {
      records(env, events, count)
          .sinkTo(DeltaSink.forDebezium(warehouse.toString()).primaryKey("id").build());
    } else if (ours) {
      rows(env, events, count)
          .sinkTo(MirrorSinks.create(warehouse.toString(), null, Map.of(), new TypedRows()));
    } else {
      DataStream<RowData> rows =
          json ? parse(records(env, events, count)) : rows(env, events, count);
      addPaimonSinks(rows, warehouse, !trial.contender().equals(MERGE_ON_READ));
    }
    trial.measureRate(count, env::execute);

    TableEnvironment batch = Jobs.batch();
    createCatalog(batch, ours ? "delta" : "paimon", warehouse);
    String all =
        IntStream.range(0, TABLES)
            .mapToObj(table -> "SELECT id, quantity FROM lake.db.t" + table)
            .collect(Collectors.joining(" UNION ALL ", "(", ")"));
    Row found = Jobs.aggregate(batch, events.checksums().subList(0, 3), all);
    Trial.verify("the count and sums", found, Upsert.expected(new Events(), keys, 0, count));
  }

  private static DataStream<RowData> rows(
      StreamExecutionEnvironment env, Events events, long count) {
    return source(
        env, new DataGeneratorSource<>(events, count, InternalTypeInfo.of(events.rowType())));
  }

  private static DataStream<String> records(
      StreamExecutionEnvironment env, Events events, long count) {
    return source(
        env, new DataGeneratorSource<>(new DebeziumEvents(events, TABLES), count, Types.STRING));
  }

  private static <T> DataStream<T> source(
      StreamExecutionEnvironment env, DataGeneratorSource<T> log) {
    return env.fromSource(log, WatermarkStrategy.noWatermarks(), "log").setParallelism(1);
  }

  /** Reads only the new row, with Flink's streaming parser, which is told the columns. */
  private static DataStream<RowData> parse(DataStream<String> records) {
    RowType envelope =
        (RowType)
            LogicalTypeParser.parse(
                "ROW<payload ROW<`after` ROW<" + DebeziumEvents.COLUMNS + ">>>",
                Mirror.class.getClassLoader());
    RowType row = (RowType) envelope.getTypeAt(0).getChildren().get(0);
    return records.map(new NewRow(envelope), InternalTypeInfo.of(row)).setParallelism(1);
  }

  private void addPaimonSinks(DataStream<RowData> rows, Path warehouse, boolean deletionVectors) {
    StreamTableEnvironment sql = StreamTableEnvironment.create(rows.getExecutionEnvironment());
    createCatalog(sql, "paimon", warehouse);
    sql.executeSql("CREATE DATABASE lake.db");
    sql.createTemporaryView("changes", rows);
    StreamStatementSet inserts = sql.createStatementSet();
    for (int table = 0; table < TABLES; table++) {
      sql.executeSql(
          """
          CREATE TABLE lake.db.t%d (%s, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1',
            'deletion-vectors.enabled' = '%b', 'file.format' = 'parquet', 'file.compression' = 'snappy',
            'sink.parallelism' = '1', 'scan.infer-parallelism' = 'false')"""
              .formatted(
                  table, json ? DebeziumEvents.COLUMNS : new Events().columns(), deletionVectors));
      inserts.addInsertSql(
          "INSERT INTO lake.db.t%d SELECT * FROM changes WHERE MOD(id, %d) = %d"
              .formatted(table, TABLES, table));
    }
    inserts.attachAsDataStream();
  }

  private static void createCatalog(TableEnvironment env, String type, Path warehouse) {
    env.executeSql(
        "CREATE CATALOG lake WITH ('type' = '%s', 'warehouse' = %s)"
            .formatted(type, Lake.quote(warehouse)));
  }

  /** Gives each row to its table, as the pipeline sink does with Flink CDC's events. */
  private static final class TypedRows implements ChangeDecoder<RowData> {
    private static final long serialVersionUID = 1L;
    private static final List<SourceSchema> SCHEMAS =
        IntStream.range(0, TABLES)
            .mapToObj(
                table ->
                    new SourceSchema(
                        new SourceTable("db", null, "t" + table),
                        FlinkTypes.toDelta(new Events().rowType()),
                        List.of("id")))
            .toList();

    @Override
    public void decode(RowData row, Consumer<ChangeEvent> events) {
      events.accept(new ChangeEvent.Row(SCHEMAS.get((int) (row.getLong(0) % TABLES)), null, row));
    }

    @Override
    public String describe(RowData row) {
      return "id " + row.getLong(0);
    }
  }

  private static final class NewRow extends RichMapFunction<String, RowData> {
    private static final long serialVersionUID = 1L;

    private final JsonParserRowDataDeserializationSchema parser;

    NewRow(RowType envelope) {
      parser =
          new JsonParserRowDataDeserializationSchema(
              envelope, InternalTypeInfo.of(envelope), false, false, TimestampFormat.SQL);
    }

    @Override
    public void open(OpenContext context) throws Exception {
      parser.open(null);
    }

    @Override
    @SuppressWarnings("deprecation") // The other form only adds a collector.
    public RowData map(String record) throws IOException {
      return parser.deserialize(record.getBytes(UTF_8)).getRow(0, 1).getRow(0, 10);
    }
  }
}
