package dev.flinkdelta.table.internal.convert;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.stats.FileStats;
import dev.flinkdelta.core.internal.stats.StatsJson;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.read.FooterSummary;
import dev.flinkdelta.table.internal.session.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.types.Row;

/** Makes a folder of Parquet files a Delta table by writing its log. A job reads the footers. */
public final class ConvertToDelta {
  public static final String RESULT_TYPE =
      "ROW<num_converted_files BIGINT, num_rows BIGINT, size_in_bytes BIGINT>";

  /** A folder of Parquet files, as a Delta log would describe it. */
  public record Contents(Metadata metadata, List<AddFile> files) {}

  private ConvertToDelta() {}

  /** Converts the folder. As in Spark, one that is a table already is left as it is. */
  public static Row run(Session session, TableRef table, StructType partitions) {
    return run(session, table, partitions, true);
  }

  /** Does the same. Without statistics, the log records only each file's number of rows. */
  public static Row run(
      Session session, TableRef table, StructType partitions, boolean statistics) {
    DeltaLog log = table.log();
    if (log.exists()) {
      return Row.of(0L, 0L, 0L);
    }
    Contents contents = read(session, table, partitions, statistics);
    List<AddFile> files = contents.files();
    Transaction.create(log, contents.metadata())
        .add(files)
        .operation(
            "CONVERT",
            Map.of(
                "numFiles",
                String.valueOf(files.size()),
                "partitionedBy",
                Json.write(Json.array(partitions.names())),
                "collectStats",
                String.valueOf(statistics),
                "sourceFormat",
                "parquet"))
        .metrics(Map.of("numConvertedFiles", files.size()))
        .commit();
    return Row.of(
        (long) files.size(),
        files.stream().mapToLong(file -> file.numRecords().orElse(0)).sum(),
        files.stream().mapToLong(AddFile::size).sum());
  }

  /** Lists a folder, and reads its files' footers in a job. */
  public static Contents read(
      Session session, TableRef table, StructType partitions, boolean statistics) {
    List<AddFile> listed = new ParquetFolder(table, partitions, session.zone()).files();
    if (listed.isEmpty()) {
      throw new DeltaException("Cannot convert " + table + ": it has no files. Check the path.");
    }
    List<Tuple2<String, String>> footers =
        Session.collect(
            session
                .batchEnvironment()
                .fromData(listed.stream().map(ActionJson::write).toList(), Types.STRING)
                .map(new ReadFooter(table, statistics)),
            "CONVERT TO DELTA " + table);
    // The order of the columns must not depend on which task was first.
    footers.sort(Comparator.comparing(footer -> footer.f0));
    List<AddFile> files = new ArrayList<>();
    StructType schema = StructType.of();
    for (Tuple2<String, String> footer : footers) {
      AddFile file = ActionJson.parse(footer.f0, AddFile.class);
      files.add(file);
      try {
        schema = union(schema, SchemaJson.parse(footer.f1));
      } catch (DeltaException e) {
        throw new DeltaException(
            "Cannot convert " + table + ": in " + file.path() + ", " + e.getMessage());
      }
    }
    List<StructField> columns = new ArrayList<>(schema.fields());
    columns.removeIf(column -> partitions.indexOf(column.name()) >= 0);
    columns.addAll(partitions.fields());
    return new Contents(metadata(table, new StructType(columns), partitions), files);
  }

  /** Turns column mapping on if a name, such as one with a space, is allowed only with it. */
  private static Metadata metadata(TableRef table, StructType schema, StructType partitions) {
    Metadata plain = Metadata.create(schema, partitions.names(), Map.of());
    if (!MetadataChanges.needsColumnMapping(schema)) {
      return plain;
    }
    // As a change to an existing table, this keeps the names that the files use.
    return MetadataChanges.prepare(
        table.root(), plain, plain.withProperty("delta.columnMapping.mode", "name"));
  }

  /** Files may have different columns, but not different types: Spark could not read those. */
  private static StructType union(StructType known, StructType next) {
    List<StructField> fields = new ArrayList<>(known.fields());
    for (StructField field : next.fields()) {
      int index = known.indexOf(field.name());
      if (index < 0) {
        fields.add(field);
      } else {
        StructField old = fields.get(index);
        fields.set(index, old.withType(union(field.name(), old.type(), field.type())));
      }
    }
    return new StructType(fields);
  }

  private static DataType union(String column, DataType known, DataType next) {
    if (known instanceof StructType a && next instanceof StructType b) {
      return union(a, b);
    } else if (known instanceof ArrayType a && next instanceof ArrayType b) {
      return new ArrayType(union(column, a.elementType(), b.elementType()), true);
    } else if (known instanceof MapType a && next instanceof MapType b) {
      return new MapType(
          union(column, a.keyType(), b.keyType()),
          union(column, a.valueType(), b.valueType()),
          true);
    } else if (!known.equals(next)) {
      throw new DeltaException(
          "`"
              + column
              + "` is "
              + next
              + ", but "
              + known
              + " in other files. Rewrite or move it.");
    }
    return known;
  }

  /** Turns a file into the same file with statistics, and its schema, all as JSON. */
  private record ReadFooter(TableRef table, boolean statistics)
      implements MapFunction<String, Tuple2<String, String>> {
    @Override
    public Tuple2<String, String> map(String json) throws IOException {
      AddFile file = ActionJson.parse(json, AddFile.class);
      FooterSummary footer = FooterSummary.read(table.storage(), table.root().resolve(file.path()));
      String stats =
          new StatsJson(Metadata.create(footer.schema(), List.of(), Map.of()))
              .write(
                  statistics
                      ? footer.stats()
                      : new FileStats(footer.stats().numRecords(), Map.of(), true));
      return Tuple2.of(ActionJson.write(file.withStats(stats)), SchemaJson.write(footer.schema()));
    }
  }
}
