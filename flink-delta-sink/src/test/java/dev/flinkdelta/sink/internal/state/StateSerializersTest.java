package dev.flinkdelta.sink.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.junit.jupiter.api.Test;

class StateSerializersTest {
  private static final Location TABLE = Location.parse("s3://lake/é vents");
  private static final Metadata METADATA =
      new Metadata(
          "table-id",
          null,
          "comment",
          StructType.of(
              new StructField("id", PrimitiveType.LONG, false),
              new StructField("p", PrimitiveType.STRING, true)),
          List.of("p"),
          Map.of("owner", "ops"),
          1L,
          Map.of(),
          null,
          "{\"type\":\"struct\",\"fields\":[{\"name\":\"id\",\"type\":\"long\",\"nullable\":false,\"metadata\":{}},"
              + "{\"name\":\"p\",\"type\":\"string\",\"nullable\":true,\"metadata\":{}}]}");
  private static final AddFile FILE =
      AddFile.of(
          "a%20b.parquet", Collections.singletonMap("p", null), 10, 20, "{\"numRecords\":3}");
  private static final WriteResult RESULT =
      new WriteResult(
          TABLE,
          new WriteBasis(
              4,
              METADATA,
              WriteBasis.SchemaChange.MERGE,
              new WriteMode(WriteMode.Kind.OVERWRITE, Map.of("p", ""), "id > 1")),
          List.of(FILE, FILE.remove(30, true), new ChangeFile("c.parquet", Map.of("p", "x"), 5)),
          List.of(new byte[] {1, 2, 3}));
  private static final StreamPosition POSITION = new StreamPosition(TABLE, "table-id", "app", 6, 7);

  @Test
  void aCommittableOfVersion1IsRead() throws IOException {
    check(
        StateSerializers.committables(),
        "committable-v1.bin",
        new Committable(POSITION, 8, "commit-id", 9, true, List.of(RESULT)));
  }

  @Test
  void aCommittableOfVersion2IsRead() throws IOException {
    check(
        StateSerializers.committables(),
        "committable-v2.bin",
        new Committable(
            POSITION, 8, "commit-id", 9, true, List.of(RESULT), new Progress(10, false, true)));
  }

  @Test
  void aGatherStateOfVersion1IsRead() throws IOException {
    check(
        StateSerializers.gatherStates(),
        "gather-v1.bin",
        new GatherState("app", List.of(POSITION), List.of(RESULT), true));
  }

  @Test
  void routesAndNamesOfVersion3AreRead() throws IOException {
    ObjectName name = new ObjectName("shop", "orders");
    List<SinkTable> tables = List.of(new SinkTable(TABLE, name, true, false));
    List<WriteResult> results =
        Stream.of(
                new Route.Table(name, null),
                new Route.Table(name, new Route.Erasure("s_1.orders", null, false)),
                new Route.Table(name, new Route.Erasure(null, "00ff", true)),
                new Route.Cut(name, tables),
                new Route.Torn())
            .map(route -> new WriteResult(TABLE, RESULT.basis(), List.of(), List.of(), route))
            .toList();
    check(
        StateSerializers.committables(),
        "committable-v3.bin",
        new Committable(POSITION, 8, "commit-id", 9, true, results));
    check(
        StateSerializers.gatherStates(),
        "gather-v3.bin",
        new GatherState("app", List.of(POSITION), List.of(RESULT), true, tables));
  }

  @Test
  void stateOfALaterReleaseIsRefused() {
    assertThatThrownBy(() -> StateSerializers.results().deserialize(4, new byte[0]))
        .hasMessageContaining("format version 4");
  }

  private static <T> void check(SimpleVersionedSerializer<T> serializer, String file, T expected)
      throws IOException {
    assertThat(serializer.deserialize(serializer.getVersion(), serializer.serialize(expected)))
        .usingRecursiveComparison()
        .isEqualTo(expected);
    try (InputStream stored = StateSerializersTest.class.getResourceAsStream("/state/" + file)) {
      int version = Integer.parseInt(file.replaceAll("\\D", ""));
      assertThat(serializer.deserialize(version, stored.readAllBytes()))
          .usingRecursiveComparison()
          .isEqualTo(expected);
    }
  }
}
