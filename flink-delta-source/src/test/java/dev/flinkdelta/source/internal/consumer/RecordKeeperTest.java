package dev.flinkdelta.source.internal.consumer;

import static dev.flinkdelta.core.internal.log.ConsumerPosition.atCommit;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.ConsumerRecord;
import dev.flinkdelta.core.internal.log.Consumers;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.source.internal.plan.LogAccess;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job's last write comes after its end, when its user may already have dropped the consumer. */
class RecordKeeperTest {
  @TempDir Path dir;
  private Consumers consumers;
  private RecordKeeper keeper;

  @BeforeEach
  void createKeeper() {
    ModelTable table = ModelTable.create(dir);
    ReadOptions options =
        ReadOptions.ofBuilder(table.ref(), Map.of("consumer-id", "c"), true, ZoneOffset.UTC);
    ScanSpec spec = LogAccess.open(table.ref(), options).select(List.of());
    consumers = new Consumers(table.ref());
    keeper =
        new RecordKeeper(ScanConsumer.of(spec).orElseThrow(), spec.metadata().id(), failure -> {});
  }

  @Test
  void theLastWriteLeavesADroppedConsumerDropped() {
    keeper.start(atCommit(1));
    assertThat(consumers.drop("c")).isTrue();

    keeper.recordLast(atCommit(2));
    keeper.close();

    assertThat(consumers.ids()).isEmpty();
  }

  @Test
  void theLastWriteCreatesAConsumerThatHadNoRecordYet() {
    keeper.start(null);

    keeper.recordLast(atCommit(2));
    keeper.close();

    assertThat(consumers.find("c").map(ConsumerRecord::next)).contains(atCommit(2));
  }
}
