package dev.flinkdelta.benchmarks.data;

import java.util.Arrays;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.apache.flink.table.data.RowData;

/**
 * Events as Debezium's JSON with its schema envelope, from a MySQL in which each id belongs to one
 * of several tables. The time and the amount are plain numbers, which Flink's parser can read too.
 */
public final class DebeziumEvents implements GeneratorFunction<Long, String> {
  /** The columns, as DDL. */
  public static final String COLUMNS =
      "id BIGINT, user_name STRING, event_type STRING, ts BIGINT, score DOUBLE, "
          + "country STRING, url STRING, quantity INT, amount BIGINT, mobile BOOLEAN";

  private static final long serialVersionUID = 1L;
  private static final String ROW =
      fields(
          "id:int64 user_name:string event_type:string ts:int64 score:double country:string url:string quantity:int32 amount:int64 mobile:boolean");
  private static final String SOURCE =
      fields(
          "connector:string ts_ms:int64 snapshot:string db:string table:string server_id:int64 file:string pos:int64 row:int32");
  private static final String HEAD =
      """
      {"schema":{"type":"struct","fields":[\
      {"type":"struct","fields":[%1$s],"optional":true,"name":"mysql.db.t%4$d.Value","field":"before"},\
      {"type":"struct","fields":[%1$s],"optional":true,"name":"mysql.db.t%4$d.Value","field":"after"},\
      {"type":"struct","fields":[%2$s],"optional":false,"name":"io.debezium.connector.mysql.Source","field":"source"},\
      %3$s],"optional":false,"name":"mysql.db.t%4$d.Envelope"},"payload":{"before":null,"after":""";

  private final Events events;
  private final String[] heads;

  public DebeziumEvents(Events events, int tables) {
    this.events = events;
    heads = new String[tables];
    Arrays.setAll(heads, table -> HEAD.formatted(ROW, SOURCE, fields("op:string"), table));
  }

  private static String fields(String namesAndTypes) {
    return namesAndTypes
        .replace(' ', ',')
        .replaceAll("(\\w+):(\\w+)", "{\"type\":\"$2\",\"optional\":true,\"field\":\"$1\"}");
  }

  @Override
  public String map(Long index) {
    RowData row = events.map(index);
    int table = (int) (row.getLong(0) % heads.length);
    return heads[table]
        + ("{\"id\":" + row.getLong(0))
        + (",\"user_name\":\"" + row.getString(1))
        + ("\",\"event_type\":\"" + row.getString(2))
        + ("\",\"ts\":" + row.getTimestamp(3, 6).getMillisecond())
        + (",\"score\":" + row.getDouble(4))
        + (",\"country\":\"" + row.getString(5))
        + ("\",\"url\":\"" + row.getString(6))
        + ("\",\"quantity\":" + row.getInt(7))
        + (",\"amount\":" + row.getLong(8))
        + (",\"mobile\":" + row.getBoolean(9))
        + ("},\"source\":{\"connector\":\"mysql\",\"ts_ms\":" + (Events.START_MILLIS + index))
        + (",\"snapshot\":\"false\",\"db\":\"db\",\"table\":\"t" + table)
        + ("\",\"server_id\":1,\"file\":\"binlog.000001\",\"pos\":" + (index + 4))
        + ",\"row\":0},\"op\":\"u\"}}";
  }
}
