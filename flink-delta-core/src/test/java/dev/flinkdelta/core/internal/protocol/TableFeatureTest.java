package dev.flinkdelta.core.internal.protocol;

import static dev.flinkdelta.core.testing.TableTexts.properties;
import static dev.flinkdelta.core.testing.TableTexts.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableFeatureTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a long          |                                      | 1 | 2 | |
          a long!         | delta.appendOnly=true                | 1 | 2 | |
          a long          | delta.constraints.c=a > 0            | 1 | 3 | |
          a long          | delta.enableChangeDataFeed=true      | 1 | 4 | |
          a long          | delta.enableChangeDataCapture=true   | 1 | 4 | |
          a long          | delta.columnMapping.mode=name        | 2 | 5 | |
          a long          | delta.minWriterVersion=6             | 1 | 6 | |
          a long          | delta.enableDeletionVectors=true     | 3 | 7 | deletionVectors |
          a long          | delta.enableDeletionVectors=false    | 1 | 2 | |
          a long          | delta.enableRowTracking=true         | 1 | 7 | | domainMetadata rowTracking
          a long          | delta.enableInCommitTimestamps=true  | 1 | 7 | | inCommitTimestamp
          a long          | delta.enableTypeWidening=true        | 3 | 7 | typeWidening |
          a long          | delta.checkpointPolicy=v2            | 3 | 7 | v2Checkpoint |
          a timestamp_ntz | delta.columnMapping.mode=id          | 3 | 7 | columnMapping timestampNtz |
          a variant       |                                      | 3 | 7 | variantType |
          a long          | delta.feature.variantShredding=supported | 3 | 7 | variantShredding variantType |
          a long          | delta.feature.clustering=supported   | 1 | 7 | | clustering domainMetadata
          """)
  void aTableGetsTheLowestProtocolThatFits(
      String columns, String properties, int reader, int writer, String ofAll, String ofWriters) {
    Set<String> writers = names(writer < 7 ? null : "appendOnly invariants");
    writers.addAll(names(ofAll));
    writers.addAll(names(ofWriters));
    Metadata metadata = Metadata.create(schema(columns), List.of(), properties(properties));
    assertThat(Protocols.upgrade(Protocols.DEFAULT, Map.of(), metadata))
        .isEqualTo(new Protocol(reader, writer, names(ofAll), writers));
  }

  @ParameterizedTest
  @CsvSource({
    "typeWidening-preview,TYPE_WIDENING",
    "variantType-preview,VARIANT",
    "variantShredding-preview,VARIANT_SHREDDING",
    "checkpointProtection,CHECKPOINT_PROTECTION",
    "inCommitTimestamp-preview,",
    "deletionVectors-preview,",
    "icebergCompatV2,ICEBERG_COMPAT_V2",
    "icebergCompatV1,"
  })
  void aNameStandsForOneFeatureOrIsRefused(String name, TableFeature feature) {
    Protocol protocol = new Protocol(1, 7, Set.of(), Set.of(name));
    assertThat(Stream.of(TableFeature.values()).filter(f -> f.isSupportedBy(protocol)))
        .isEqualTo(Stream.ofNullable(feature).toList());
    if (feature == null) {
      assertThatThrownBy(() -> Protocols.checkWritable(Location.parse("/t"), protocol))
          .hasMessageContaining(name);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1,1,",
    "1,2,appendOnly invariants",
    "1,5,appendOnly invariants checkConstraints changeDataFeed generatedColumns",
    "2,6,appendOnly invariants checkConstraints changeDataFeed generatedColumns columnMapping identityColumns"
  })
  void oldVersionsImplyTheirFeatures(int reader, int writer, String features) {
    assertThat(Protocols.features(new Protocol(reader, writer, Set.of(), Set.of())))
        .isEqualTo(names(features));
  }

  @ParameterizedTest
  @CsvSource({"delta.feature.future=supported", "delta.minWriterVersion=9"})
  void aRequestThatAnotherEngineStoredIsCarriedAlong(String stored) {
    Metadata metadata = Metadata.create(schema("a long"), List.of(), properties(stored));
    assertThat(Protocols.upgrade(Protocols.DEFAULT, properties(stored), metadata))
        .isEqualTo(Protocols.DEFAULT);
    assertThat(Protocols.withoutNewRequests(metadata, properties(stored))).isEqualTo(metadata);
    assertThatThrownBy(() -> Protocols.upgrade(Protocols.DEFAULT, Map.of(), metadata))
        .isInstanceOf(DeltaException.class);
  }

  private static Set<String> names(String text) {
    return new HashSet<>(text == null ? List.of() : List.of(text.split(" ")));
  }
}
