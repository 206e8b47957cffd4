package dev.flinkdelta.core.internal.log;

import static dev.flinkdelta.core.testing.TableTexts.properties;
import static dev.flinkdelta.core.testing.TableTexts.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.stats.ColumnStats;
import dev.flinkdelta.core.internal.stats.StatsReader;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Logs with things in them that only other engines write. */
class ForeignLogTest {
  @TempDir Path dir;

  private Snapshot create(StructType schema, String properties, String... features)
      throws IOException {
    Metadata metadata = Metadata.create(schema, List.of("p"), properties(properties));
    Protocol protocol = new Protocol(1, 7, Set.of(), Set.of(features));
    Files.writeString(
        Files.createDirectories(dir.resolve("_delta_log")).resolve(LogFile.prefix(0) + ".json"),
        ActionJson.write(protocol) + "\n" + ActionJson.write(metadata) + "\n");
    return TableRef.of(dir.toString()).log().latest();
  }

  @ParameterizedTest
  @CsvSource({"0,20", "15,20", "20,20", "21,0"})
  void protectedVersionsAreCleanedAllAtOnceOrNotAtAll(long before, long earliest)
      throws IOException {
    Snapshot latest =
        Logs.append(
            create(
                Logs.SCHEMA,
                "delta.requireCheckpointProtectionBeforeVersion=" + before,
                "checkpointProtection"),
            21);
    assertThat(LogCleaner.clean(latest, Instant.now().plus(Duration.ofDays(90))).earliestVersion())
        .isEqualTo(earliest);
    assertThat(
            Files.exists(dir.resolve("_delta_log/" + LogFile.prefix(10) + ".checkpoint.parquet")))
        .isEqualTo(earliest == 0);
  }

  @Test
  void aCheckpointWithoutJsonStatisticsHasThemAsAStruct() throws IOException {
    Snapshot latest =
        Logs.append(
            create(
                Logs.SCHEMA,
                "delta.checkpoint.writeStatsAsJson=false, delta.checkpointInterval=often"),
            10);
    Files.delete(dir.resolve("_delta_log/" + LogFile.prefix(9) + ".json"));
    assertThat(latest.log().latest().files().toList())
        .hasSize(10)
        .allSatisfy(file -> assertThat(file.stats()).contains("\"maxValues\":{\"id\":9}"));
  }

  @ParameterizedTest
  @CsvSource({
    "binary,string,false",
    "long,integer,false",
    "geometry,string,false",
    "integer,long,true",
    "char(2),string,true"
  })
  void onlyTheProtocolsTypeChangesAreRead(String from, String to, boolean reads)
      throws IOException {
    StructType schema =
        Logs.SCHEMA.add(
            schema("c " + to)
                .field(0)
                .withMetadataJson(
                    StructField.TYPE_CHANGES,
                    "[{\"fromType\":\"%s\",\"toType\":\"%s\"}]".formatted(from, to)));
    if (reads) {
      assertThat(create(schema, null, "typeWidening").schema()).isEqualTo(schema);
    } else {
      assertThatThrownBy(() -> create(schema, null, "typeWidening"))
          .hasMessageContainingAll("`c`", from, to);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1880-06-01T12:00:00.000+00:19,1880-06-01T11:40:28Z",
    "1880-06-01T12:00:00.000-04:56,1880-06-01T16:56:02Z",
    "1971-06-01T12:00:00.000-00:44,1971-06-01T12:44:30Z",
    "1880-06-01T11:41:00Z,1880-06-01T11:40:28Z"
  })
  void aBoundWhoseOffsetWasCutToMinutesStillEnclosesItsRow(String bound, Instant row) {
    ColumnPath ts = ColumnPath.of("ts");
    ColumnStats stats =
        new StatsReader(schema("ts timestamp"), List.of(ts))
            .read(
                "{\"minValues\":{\"ts\":\"%s\"},\"maxValues\":{\"ts\":\"%s\"}}"
                    .formatted(bound, bound))
            .columns()
            .get(ts);
    assertThat(Timestamps.micros(row)).isBetween((Long) stats.min(), (Long) stats.max());
  }
}
