package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.storage.LocalStorage;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;

/** Writes a table's files in a folder, and reads them back with parquet-java. */
record Scribe(Path folder, Metadata table) {
  static Scribe of(Path folder, String columns, String... partitionColumns) {
    return new Scribe(
        folder,
        Metadata.create(FlinkTypes.toDelta(type(columns)), List.of(partitionColumns), Map.of()));
  }

  static RowType type(String columns) {
    return (RowType) LogicalTypeParser.parse("ROW<" + columns + ">", Scribe.class.getClassLoader());
  }

  Scribe with(String property, String value) {
    return new Scribe(folder, table.withProperty(property, value));
  }

  RowType rowType() {
    return FlinkTypes.toFlink(table.schema());
  }

  TableFileWriter writer(RowType input, WriteOptions options) {
    return new TableFileWriter(new LocalStorage(), Location.of(folder), table, input, options);
  }

  List<AddFile> write(RowData... rows) {
    return write(rowType(), WriteOptions.DEFAULT, List.of(rows));
  }

  List<AddFile> write(RowType input, WriteOptions options, List<? extends RowData> rows) {
    try (TableFileWriter writer = writer(input, options)) {
      rows.forEach(writer::write);
      return writer.finish().addFiles(true);
    }
  }

  Path path(String logPath) {
    return Path.of(Location.of(folder).resolve(logPath).path());
  }

  /** Returns the rows of files, without partition columns. */
  List<Object> read(List<AddFile> files) {
    return files.stream()
        .flatMap(file -> AvroRows.read(path(file.path()), table.dataSchema()).stream())
        .toList();
  }

  ParquetFileReader open(AddFile file) throws IOException {
    return ParquetFileReader.open(new LocalInputFile(path(file.path())));
  }

  List<Path> filesOnDisk() {
    try (Stream<Path> tree = Files.walk(folder)) {
      return tree.filter(Files::isRegularFile).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
