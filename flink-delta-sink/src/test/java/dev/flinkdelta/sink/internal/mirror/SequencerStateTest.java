package dev.flinkdelta.sink.internal.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.sink.internal.debezium.DebeziumDecoder;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.WriteMode;
import dev.flinkdelta.sink.testing.Binlog;
import dev.flinkdelta.sink.testing.Lake;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SequencerStateTest {
  @TempDir Path folder;
  private final List<byte[]> messages = new ArrayList<>();

  private Sequencer sequencer() {
    SinkSpec spec =
        new SinkSpec(
                TableRef.of(folder.toString()),
                new Configuration(),
                Metadata.create(StructType.of(), List.of(), Map.of()),
                WriteMode.APPEND,
                ZoneOffset.UTC)
            .inWarehouse();
    return new Sequencer(
        spec, TableNaming.of(spec.options(), null, "default"), true, messages::add);
  }

  private static void feed(Sequencer sequencer, List<String> records) {
    DebeziumDecoder<String> decoder =
        new DebeziumDecoder<>(r -> r.split("\t", -1)[0], r -> r.split("\t", -1)[1]);
    EventCodec.Encoder encoder = new EventCodec.Encoder();
    records.forEach(r -> decoder.decode(r, event -> encoder.encode(event, sequencer::accept)));
  }

  @Test
  void stateOfVersion1IsRead() throws IOException {
    Binlog log = new Binlog(true).table("shop.t", "id:int32!,a:string");
    List<String> truncated =
        log.insert("shop.t", "{'id':1,'a':'x'}").ddl("shop", "truncate t").take();
    List<String> beforeRename = log.insert("shop.t", "{'id':2,'a':'x'}").take();
    log.delete("shop.t", "{'id':2}").ddl("shop", "alter table t rename column a to b");
    log.table("shop.t", "id:int32!,b:string").begin().insert("shop.t", "{'id':3,'b':'x'}");
    List<String> rest = log.take();
    Sequencer sequencer = sequencer();
    try (InputStream stored = getClass().getResourceAsStream("/state/sequencer-v1.bin")) {
      byte[] state = stored.readAllBytes();
      sequencer.restore(state);
      assertThat(sequencer.save()).isEqualTo(state);
    }

    feed(sequencer, truncated);
    feed(sequencer, beforeRename);
    feed(sequencer, rest);
    feed(sequencer, log.commit().take());

    // The open transaction's row comes twice: from the state, and from the replay.
    assertThat(messages)
        .map(message -> (int) message[Integer.BYTES])
        .containsExactly(
            WriterMessages.LATE_UPSERT,
            WriterMessages.ORDERED_DELETE,
            WriterMessages.UPSERT,
            WriterMessages.UPSERT);
    assertThat(new Lake(folder).table("shop.t").latest().schema().names())
        .containsExactly("id", "b", "_source_position");
  }

  @Test
  void stateOfALaterReleaseIsRefused() {
    assertThatThrownBy(() -> sequencer().restore(new byte[] {2})).hasMessageContaining("version 2");
  }
}
