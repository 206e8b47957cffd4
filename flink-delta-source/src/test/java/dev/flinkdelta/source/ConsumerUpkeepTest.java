package dev.flinkdelta.source;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.CheckpointWriter;
import dev.flinkdelta.core.internal.log.ConsumerPosition;
import dev.flinkdelta.core.internal.log.ConsumerRecord;
import dev.flinkdelta.core.internal.log.Consumers;
import dev.flinkdelta.core.internal.log.LogCleaner;
import dev.flinkdelta.core.internal.vacuum.Vacuum;
import dev.flinkdelta.core.internal.vacuum.VacuumPlan;
import dev.flinkdelta.core.internal.vacuum.VacuumReport;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestCluster.class)
class ConsumerUpkeepTest {
  @TempDir Path dir;

  /** Each seed stops a consumer at a random place in a random history. */
  @Test
  void afterUpkeepAConsumerReadsWhatItWouldHaveReadBefore() throws Exception {
    for (int seed = 0; seed < Integer.getInteger("seeds", 4); seed++) {
      Random random = new Random(seed);
      ModelTable table =
          ModelTable.create(
              dir.resolve("t" + seed),
              "delta.enableDeletionVectors",
              String.valueOf(seed % 2 == 0),
              "delta.enableChangeDataFeed",
              String.valueOf(seed % 4 >= 2));
      table.append(ids(0, 20)).append(ids(20, 40)).compact();
      for (int step = 0; step < 10; step++) {
        change(table, step, random);
        CheckpointWriter.write(table.snapshot());
      }
      ConsumerPosition stop = new ConsumerPosition(5 + random.nextInt(4), seed % 3 == 0);
      put(table, "before", stop, null);
      List<String> expected = changes(table, "before");
      put(table, "stopped", stop, Duration.ofDays(365));
      put(table, "expired", ConsumerPosition.atCommit(0), Duration.ofMillis(1));
      new Consumers(table.ref()).drop("before");

      VacuumReport report =
          Vacuum.sweep(VacuumPlan.of(table.ref().log(), Duration.ZERO, true), false);
      LogCleaner.Result cleaned =
          LogCleaner.clean(table.snapshot(), Instant.now().plus(Duration.ofDays(99)));

      assertThat(report.filesDeleted()).as("seed %d", seed).isPositive();
      assertThat(cleaned.earliestVersion()).as("seed %d", seed).isEqualTo(stop.baseVersion());
      assertThat(changes(table, "stopped")).as("seed %d", seed).isNotEmpty().isEqualTo(expected);
    }
  }

  private static void change(ModelTable table, int step, Random random) {
    int remainder = random.nextInt(7);
    long next = table.snapshot().version() + 1;
    switch (random.nextInt(4)) {
      case 0 -> table.compact();
      case 1 -> table.delete(row -> (Long) row.get(0) % 7 == remainder);
      case 2 -> table.update(row -> (Long) row.get(0) % 7 == remainder, step + 1);
      default -> {}
    }
    if (table.snapshot().version() < next) {
      table.append(ids(next * 100, next * 100 + 10));
    }
  }

  private static void put(
      ModelTable table, String id, ConsumerPosition next, @Nullable Duration expiration) {
    Instant then = Instant.now().minusSeconds(1);
    String tableId = table.snapshot().metadata().id();
    new Consumers(table.ref()).put(new ConsumerRecord(id, tableId, next, then, expiration, null));
  }

  private static List<String> changes(ModelTable table, String consumer) throws Exception {
    DeltaSourceBuilder source =
        DeltaSource.forContinuousRowData(table.path())
            .consumerId(consumer)
            .endingVersion(table.snapshot().version());
    Run run = new Run(source.buildChangelog(Run.environment(1), "t", "id"));
    return run.finish().stream().sorted().toList();
  }
}
