package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.sink.internal.change.ChangeDecoder;
import dev.flinkdelta.sink.internal.change.ChangeEvent;
import dev.flinkdelta.sink.internal.change.LogPosition;
import dev.flinkdelta.sink.internal.change.SourceTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.util.Collector;

/** Decodes records where they arrive, in parallel, and drops the tables that are not mirrored. */
final class Decoding<T> extends RichFlatMapFunction<T, byte[]> {
  private static final long serialVersionUID = 1L;
  private static final int CACHED_NAMES = 65_536;

  private final ChangeDecoder<T> decoder;
  private final TableNaming naming;
  private transient EventCodec.Encoder encoder;
  private transient Map<SourceTable, Boolean> included;

  Decoding(ChangeDecoder<T> decoder, TableNaming naming) {
    this.decoder = decoder;
    this.naming = naming;
  }

  @Override
  public void open(OpenContext context) {
    encoder = new EventCodec.Encoder();
    included = new HashMap<>();
  }

  @Override
  public void flatMap(T record, Collector<byte[]> out) {
    // Events are passed on afterwards, so that a fault further down is not blamed on the record.
    List<byte[]> messages = new ArrayList<>(2);
    try {
      decoder.decode(record, event -> encode(event, messages::add));
    } catch (BadRowException e) {
      encode(
          new ChangeEvent.Rejected(null, e.reason(), decoder.describe(record), LogPosition.NONE),
          messages::add);
    }
    messages.forEach(out::collect);
  }

  private void encode(ChangeEvent event, Consumer<byte[]> messages) {
    SourceTable table =
        event instanceof ChangeEvent.OfTable ofTable
            ? ofTable.table()
            : event instanceof ChangeEvent.Rejected rejected ? rejected.table() : null;
    if (table == null
        || includes(table)
        || (event instanceof ChangeEvent.RenameTable rename && includes(rename.to()))) {
      encoder.encode(event, messages);
    } else if (event.position().transaction() != null) {
      messages.accept(encoder.skipped(event));
    }
  }

  private boolean includes(SourceTable table) {
    if (included.size() > CACHED_NAMES) {
      included.clear();
    }
    return included.computeIfAbsent(table, naming::includes);
  }
}
