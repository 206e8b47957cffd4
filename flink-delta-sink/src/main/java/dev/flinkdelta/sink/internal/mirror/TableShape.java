package dev.flinkdelta.sink.internal.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.Clustering;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.sink.internal.change.SourceSchema;
import dev.flinkdelta.sink.internal.evolve.JsonFormat;
import dev.flinkdelta.sink.internal.plan.Revisions;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * One state of a table's metadata, and the rows that the sequencer makes for it.
 *
 * <p>A message to a writer names its shape by a digest. The writer finds the metadata in the log,
 * or if it is not committed yet, in a small file beside the table's data, which VACUUM removes.
 */
final class TableShape {
  static final long UNCOMMITTED = -1;

  /** How rows of each source schema become rows of this shape. */
  final IdentityHashMap<SourceSchema, RowMapping> mappings = new IdentityHashMap<>();

  /** The highest epoch that the table is known to record. */
  int epoch;

  private final TableRef table;
  private final Metadata metadata;
  private final byte[] json;
  private final long digest;
  private final RowDataSerializer serializer;
  private final List<String> key;
  private final @Nullable KeyEncoder keys;
  private final @Nullable Object[] defaults;
  private final int positionColumn;
  private final int sourceColumn;
  private @Nullable Function<JsonNode, RowData> fromJson;
  private byte[] description = new byte[0];
  private boolean published = true;

  TableShape(SinkSpec spec, TableRef table, Metadata metadata) {
    this.table = table;
    this.metadata = metadata;
    this.json = ActionJson.write(metadata).getBytes(UTF_8);
    this.digest = Wire.digest(json);
    RowType rows = ColumnTypes.rowType(metadata.schema());
    this.serializer = new RowDataSerializer(rows);
    this.key = PrimaryKeys.of(metadata);
    this.keys =
        key.isEmpty() ? null : new UpsertKey(key, (String) null).in(metadata).encoder(table, rows);
    RowEnforcer enforcer = RowEnforcer.of(table, metadata, rows, spec.zone());
    this.defaults = metadata.schema().names().stream().map(enforcer::defaultOf).toArray();
    this.positionColumn = metadata.schema().indexOf(Revisions.POSITION_COLUMN);
    this.sourceColumn = metadata.schema().indexOf(Revisions.SOURCE_COLUMN);
  }

  /** What a writer needs to find a shape. */
  record Description(ObjectName name, long version) {
    static Description read(Wire.In in) {
      return new Description(new ObjectName(in.name(), in.name()), in.number());
    }
  }

  /** Notes a version of the table that has this metadata, or that none has. */
  void describe(ObjectName name, long version) {
    published = version != UNCOMMITTED;
    description = new Wire.Out().text(name.database()).text(name.name()).number(version).take();
  }

  /** Writes what names this shape into a message, after making sure that a writer can find it. */
  Wire.Out writeName(Wire.Out message) {
    if (!published) {
      try {
        table.storage().putIfAbsent(fileOf(table, digest), Storage.Content.of(json));
      } catch (FileAlreadyExistsException sameContent) {
        // An earlier checkpoint or attempt wrote it.
      } catch (IOException e) {
        throw new DeltaException(
            "Cannot change the schema of " + table + ": " + e + ". Check the store.", e);
      }
      published = true;
    }
    return message.number(digest).bytes(description);
  }

  /** Finds the metadata of a shape that a message names. */
  static Metadata find(Snapshot latest, long digest, long version) throws IOException {
    if (digest == Wire.digest(ActionJson.write(latest.metadata()).getBytes(UTF_8))) {
      return latest.metadata();
    } else if (version != UNCOMMITTED) {
      return latest.log().snapshotAt(version).metadata();
    }
    byte[] json = latest.table().storage().readAll(fileOf(latest.table(), digest));
    Metadata metadata = ActionJson.parse(new String(json, UTF_8), Metadata.class);
    Clustering clustering = latest.metadata().clustering();
    return clustering == null ? metadata : metadata.withClustering(clustering);
  }

  private static Location fileOf(TableRef table, long digest) {
    return table.root().child("flink-schemas-mirror").child(Long.toHexString(digest) + ".json");
  }

  Metadata metadata() {
    return metadata;
  }

  List<String> key() {
    return key;
  }

  boolean isKeyed() {
    return keys != null;
  }

  boolean isKey(int column) {
    return keys != null && keys.keyColumns().stream().anyMatch(part -> part.index() == column);
  }

  /** Returns a row in which each column has the value that it takes if the source lacks it. */
  GenericRowData newRow() {
    return GenericRowData.of(defaults);
  }

  /** Converts a JSON object, and refuses one that has a value that the table cannot hold. */
  RowData fromJson(JsonNode object) {
    if (fromJson == null) {
      fromJson = new JsonFormat().converter(metadata.schema(), defaults);
    }
    return fromJson.apply(object);
  }

  /** Fills in the sink's own columns. A row of the source's own making has none. */
  void stamp(RowData row, @Nullable StringData shard, byte @Nullable [] position) {
    if (position != null && positionColumn >= 0) {
      ((GenericRowData) row).setField(positionColumn, position);
    }
    if (shard != null) {
      ((GenericRowData) row).setField(sourceColumn, shard);
    }
  }

  /** Encodes a row's key. Returns the name of a key column that is NULL, if there is one. */
  @Nullable String encodeKey(RowData row, RowKey into) {
    KeyEncoder encoder = Objects.requireNonNull(keys);
    return encoder.encode(row, into) ? null : encoder.nullColumn(row);
  }

  BinaryRowData toBinary(RowData row) {
    return serializer.toBinaryRow(row);
  }
}
