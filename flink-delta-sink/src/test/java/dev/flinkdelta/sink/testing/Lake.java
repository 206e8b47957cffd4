package dev.flinkdelta.sink.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.cut.Cut;
import dev.flinkdelta.rows.internal.cut.CutTable;
import dev.flinkdelta.rows.internal.enforce.RowText;
import dev.flinkdelta.sink.DeltaSink;
import dev.flinkdelta.sink.DeltaSinkBuilder;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.types.logical.RowType;

/** A warehouse that the records of a {@link Binlog} are mirrored into. */
public record Lake(Path folder) {
  public static DeltaSinkBuilder<String> sink(String warehouse) {
    return DeltaSink.forDebezium(
        warehouse,
        record -> record.substring(0, record.indexOf('\t')),
        record -> record.substring(record.indexOf('\t') + 1));
  }

  public DeltaSinkBuilder<String> sink() {
    return sink(folder.toString());
  }

  public DeltaSinkBuilder<String> sinkWithDeadLetters() {
    return sink().option("sink.dead-letter-path", deadLetters().path());
  }

  public Table deadLetters() {
    return new Table(folder.resolve("dead").toString());
  }

  public static Feed<String> feed() {
    return new Feed<>(Types.STRING);
  }

  /** Starts a job that takes the records in their order. */
  public static Job start(Configuration config, Feed<String> feed, DeltaSinkBuilder<String> sink)
      throws Exception {
    StreamExecutionEnvironment env = Job.env(config);
    feed.read(env).map(record -> record).setParallelism(1).sinkTo(sink.build()).uid("mirror");
    return new Job(env);
  }

  /** Mirrors records in a job of their own, without checkpoints. */
  public static void run(DeltaSinkBuilder<String> sink, List<String> records) throws Exception {
    StreamExecutionEnvironment env = Job.env(Job.batch());
    env.fromData(records).sinkTo(sink.build()).setParallelism(2);
    env.execute();
  }

  public Table table(String name) {
    return new Table(folder.resolve(name.replace(".", ".db/")).toString());
  }

  /** Returns a table's rows as sorted JSON with single quotes, without their positions. */
  public List<String> rows(String table) {
    return rows(table(table).latest());
  }

  public static List<String> rows(Snapshot snapshot) {
    RowType type = FlinkTypes.toFlink(snapshot.schema());
    return Table.rows(snapshot).stream()
        .map(
            row ->
                ((ObjectNode) Json.parse(RowText.of(row, type)))
                    .<JsonNode>without("_source_position"))
        .map(row -> Json.write(row).replace('"', '\''))
        .sorted()
        .toList();
  }

  public long newestCut(String database) {
    return table(database + "." + CutTable.NAME)
        .log()
        .latestIfExists()
        .map(CutTable::newestId)
        .orElse(0L);
  }

  public Cut cut(String database, long id) {
    return CutTable.read(table(database + "." + CutTable.NAME).latest(), id);
  }

  public List<String> rowsAtCut(String table, long id) {
    String[] name = table.split("\\.", -1);
    Cut.Member member = cut(name[0], id).members().get(name[1]);
    return member == null ? List.of() : rows(table(table).log().snapshotAt(member.version()));
  }
}
