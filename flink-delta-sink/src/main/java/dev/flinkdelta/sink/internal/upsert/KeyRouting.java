package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.index.Encoded;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.OwnedKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends all changes of a key to one writer. */
public final class KeyRouting {
  private static final Logger LOG = LoggerFactory.getLogger(KeyRouting.class);

  private KeyRouting() {}

  /** Returns the stream for the writers to consume. */
  public static DataStream<RowData> route(
      DataStream<RowData> changes,
      TableRef table,
      RowType rowType,
      UpsertKey key,
      Duration tombstoneTtl) {
    KeyEncoder encoder = key.encoder(table, rowType);
    KeyedStream<RowData, Integer> keyed = changes.keyBy(new KeyHash(encoder), Types.INT);
    if (!encoder.isOrdered()) {
      // Writers have no keyed state, and in batch mode a keyed input would be sorted.
      return new DataStream<>(keyed.getExecutionEnvironment(), keyed.getTransformation());
    }
    return keyed.filter(new Tombstones(encoder, tombstoneTtl)).name("Tombstones");
  }

  /**
   * Names the tombstones' state after the sink, if that has a uid. Flink tells the sink's uid only
   * through its writer, and refuses a uid in a sink that has none.
   */
  public static void nameState(UpsertKey key, Transformation<?> writer) {
    if (key.ordering() != null && writer.getUid() != null) {
      writer.getInputs().get(0).setUid(writer.getUid() + ": tombstones");
    }
  }

  /** Only the user can take out the planner's operator that swallows deletes of earlier rows. */
  public static void warnOfMaterializer(DataStream<RowData> changes, TableRef table) {
    List<Transformation<?>> steps = changes.getTransformation().getTransitivePredecessors();
    // After a join it is needed, to put each key's changes in order.
    if (steps.stream().anyMatch(step -> step.getName().startsWith("SinkMaterializer"))
        && steps.stream().allMatch(step -> step.getInputs().size() <= 1)) {
      LOG.warn(
          "Flink will drop each delete of a row that this job did not write to {}, because it cannot derive the key from the query. To mirror a database, declare the PRIMARY KEY on the source table too, or set 'table.exec.sink.upsert-materialize' = 'NONE'.",
          table);
    }
  }

  private static final class KeyHash implements KeySelector<RowData, Integer> {
    private static final long serialVersionUID = 1L;

    private final KeyEncoder encoder;
    private transient @Nullable Encoded key;

    KeyHash(KeyEncoder encoder) {
      this.encoder = encoder;
    }

    @Override
    public Integer getKey(RowData row) {
      if (key == null) {
        key = new Encoded();
      }
      // A NULL key goes to some writer, which treats it as a bad row.
      return encoder.encodeKey(row, key) ? OwnedKeys.streamKey(key.hash()) : 0;
    }
  }
}
