package dev.flinkdelta.e2e.engines;

import static dev.flinkdelta.e2e.engines.RowFormat.NODES;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.Scan;
import io.delta.kernel.Snapshot;
import io.delta.kernel.SnapshotBuilder;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import io.delta.kernel.unitycatalog.UCCatalogManagedClient;
import io.delta.kernel.unitycatalog.UCTableIdentifier;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.storage.commit.TableIdentifier;
import io.delta.storage.commit.uccommitcoordinator.UCDeltaTokenBasedRestClient;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.hadoop.conf.Configuration;

/** Delta Kernel with its default engine. */
final class KernelEngine {
  private final Engine engine = DefaultEngine.create(new Configuration());

  /** Reads a version, or the latest if it is negative. */
  List<String> read(String table, long version) throws IOException {
    return read(snapshot(table, version));
  }

  /** Reads a managed table, named in three parts, through Kernel's client for Unity Catalog. */
  List<String> readFromUnity(String uri, String token, String name) throws IOException {
    String[] parts = name.split("\\.", -1);
    Map<String, String> config =
        Map.of(
            "uri",
            uri,
            "auth.type",
            "static",
            "auth.token",
            token,
            "credentialVending.enabled",
            "false");
    try (UCDeltaTokenBasedRestClient unity =
        new UCDeltaTokenBasedRestClient(config, Configuration::new)) {
      var table = unity.loadTable(new TableIdentifier(parts[0], parts[1], parts[2]));
      return read(
          new UCCatalogManagedClient(unity)
              .loadSnapshot(
                  engine,
                  table.getTableId().toString(),
                  table.getLocation(),
                  new UCTableIdentifier(parts[0], parts[1], parts[2]),
                  Optional.empty(),
                  Optional.empty()));
    }
  }

  private List<String> read(Snapshot snapshot) throws IOException {
    Scan scan = snapshot.getScanBuilder().build();
    Row state = scan.getScanState(engine);
    List<String> rows = new ArrayList<>();
    for (Row file : scanFiles(scan)) {
      CloseableIterator<ColumnarBatch> physical =
          engine
              .getParquetHandler()
              .readParquetFiles(
                  Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                  ScanStateRow.getPhysicalDataReadSchema(state),
                  Optional.empty())
              .map(FileReadResult::getData);
      try (var batches = Scan.transformPhysicalData(engine, state, file, physical)) {
        batches.forEachRemaining(batch -> addRows(batch, rows));
      }
    }
    return rows;
  }

  /** Returns the data files that are left after skipping by one comparison. */
  List<String> files(String table, String column, String operator, String value) {
    Snapshot snapshot = snapshot(table, -1);
    Literal literal = literal(value, snapshot.getSchema().get(column).getDataType());
    Predicate filter = new Predicate(operator, new Column(column), literal);
    return scanFiles(snapshot.getScanBuilder().withFilter(filter).build()).stream()
        .map(file -> InternalScanFileUtils.getAddFileStatus(file).getPath())
        .toList();
  }

  private Snapshot snapshot(String table, long version) {
    SnapshotBuilder builder = TableManager.loadSnapshot(table);
    return (version < 0 ? builder : builder.atVersion(version)).build(engine);
  }

  private List<Row> scanFiles(Scan scan) {
    return scan.getScanFiles(engine).toInMemoryList().stream()
        .flatMap(batch -> batch.getRows().toInMemoryList().stream())
        .toList();
  }

  private static Literal literal(String text, DataType type) {
    if (type instanceof StringType) {
      return Literal.ofString(text);
    } else if (type instanceof DateType) {
      return Literal.ofDate((int) LocalDate.parse(text).toEpochDay());
    } else if (type instanceof TimestampType) {
      return Literal.ofTimestamp(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse(text)));
    } else if (type instanceof DecimalType d) {
      return Literal.ofDecimal(new BigDecimal(text), d.getPrecision(), d.getScale());
    } else if (type instanceof DoubleType) {
      return Literal.ofDouble(Double.parseDouble(text));
    }
    return Literal.ofLong(Long.parseLong(text));
  }

  private static void addRows(FilteredColumnarBatch batch, List<String> rows) {
    ColumnarBatch data = batch.getData();
    Optional<ColumnVector> selected = batch.getSelectionVector();
    for (int row = 0; row < data.getSize(); row++) {
      if (selected.isEmpty() || (!selected.get().isNullAt(row) && selected.get().getBoolean(row))) {
        rows.add(struct(data.getSchema(), data::getColumnVector, row).toString());
      }
    }
  }

  private static JsonNode struct(StructType type, IntFunction<ColumnVector> fields, int row) {
    ObjectNode object = NODES.objectNode();
    for (int i = 0; i < type.length(); i++) {
      object.set(type.at(i).getName(), json(fields.apply(i), type.at(i).getDataType(), row));
    }
    return object;
  }

  private static JsonNode json(ColumnVector vector, DataType type, int row) {
    if (vector.isNullAt(row)) {
      return NODES.nullNode();
    } else if (type instanceof StructType struct) {
      return struct(struct, vector::getChild, row);
    } else if (type instanceof ArrayType arrayType) {
      ArrayNode array = NODES.arrayNode();
      ColumnVector elements = vector.getArray(row).getElements();
      for (int i = 0; i < elements.getSize(); i++) {
        array.add(json(elements, arrayType.getElementType(), i));
      }
      return array;
    } else if (type instanceof MapType mapType) {
      MapValue map = vector.getMap(row);
      Map<JsonNode, JsonNode> entries = new HashMap<>();
      for (int i = 0; i < map.getSize(); i++) {
        entries.put(
            json(map.getKeys(), mapType.getKeyType(), i),
            json(map.getValues(), mapType.getValueType(), i));
      }
      return RowFormat.map(entries);
    } else if (type instanceof DateType) {
      return RowFormat.scalar(LocalDate.ofEpochDay(vector.getInt(row)));
    } else if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      Instant time = Instant.EPOCH.plus(vector.getLong(row), ChronoUnit.MICROS);
      return RowFormat.scalar(
          type instanceof TimestampType ? time : LocalDateTime.ofInstant(time, ZoneOffset.UTC));
    }
    return RowFormat.scalar(VectorUtils.getValueAsObject(vector, type, row));
  }
}
