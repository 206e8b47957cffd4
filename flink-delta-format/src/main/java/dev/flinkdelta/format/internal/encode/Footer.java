package dev.flinkdelta.format.internal.encode;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/** Gathers what ends a Parquet file: the page indexes and the file's metadata. */
final class Footer {
  static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

  // Readers ignore the string statistics of a writer whose name is not of this form.
  private static final String CREATED_BY = "flink-delta version 1.0.0";

  // Without a version of its own here, Spark refuses dates before 1582 and times before 1900 in
  // some settings, because it cannot tell which calendar they are in.
  private static final KeyValue PROLEPTIC_CALENDAR =
      new KeyValue("org.apache.spark.version").setValue("3.5.0");

  private final ParquetSchema schema;
  private final List<RowGroup> rowGroups = new ArrayList<>();

  // Until the end, the chunks' index offsets are relative to these.
  private final ByteSink columnIndexes = new ByteSink();
  private final ByteSink offsetIndexes = new ByteSink();

  Footer(ParquetSchema schema) {
    this.schema = schema;
  }

  /**
   * Records a row group whose columns were written one after another from a position, and then
   * their Bloom filters.
   */
  void add(List<ColumnPages> columns, long rows, long start) throws IOException {
    List<ColumnChunk> chunks = new ArrayList<>();
    long position = start;
    long uncompressed = 0;
    for (ColumnPages column : columns) {
      ColumnChunk chunk = column.describe(schema.columns.get(chunks.size()), position);
      ColumnIndex index = column.columnIndex();
      if (index != null) {
        int from = columnIndexes.size;
        Util.writeColumnIndex(index, columnIndexes);
        chunk.setColumn_index_offset(from).setColumn_index_length(columnIndexes.size - from);
      }
      int from = offsetIndexes.size;
      Util.writeOffsetIndex(column.offsetIndex(position), offsetIndexes);
      chunk.setOffset_index_offset(from).setOffset_index_length(offsetIndexes.size - from);
      chunks.add(chunk);
      position += column.size();
      uncompressed += chunk.getMeta_data().getTotal_uncompressed_size();
    }
    long filterPosition = position;
    for (int i = 0; i < columns.size(); i++) {
      int length = columns.get(i).bloomFilter().length;
      if (length > 0) {
        chunks
            .get(i)
            .getMeta_data()
            .setBloom_filter_offset(filterPosition)
            .setBloom_filter_length(length);
        filterPosition += length;
      }
    }
    rowGroups.add(
        new RowGroup(chunks, uncompressed, rows)
            .setFile_offset(start)
            .setTotal_compressed_size(position - start));
  }

  /** Returns the bytes that follow the last row group, which ends at a position. */
  byte[] toBytes(long position) throws IOException {
    long rows = 0;
    for (RowGroup rowGroup : rowGroups) {
      rows += rowGroup.getNum_rows();
      for (ColumnChunk chunk : rowGroup.getColumns()) {
        if (chunk.isSetColumn_index_offset()) {
          chunk.setColumn_index_offset(position + chunk.getColumn_index_offset());
        }
        chunk.setOffset_index_offset(
            position + columnIndexes.size + chunk.getOffset_index_offset());
      }
    }
    ByteSink out = columnIndexes;
    out.write(offsetIndexes.data, 0, offsetIndexes.size);
    int start = out.size;
    ColumnOrder order = ColumnOrder.TYPE_ORDER(new TypeDefinedOrder());
    Util.writeFileMetaData(
        new FileMetaData(1, schema.elements, rows, rowGroups)
            .setCreated_by(CREATED_BY)
            .setKey_value_metadata(List.of(PROLEPTIC_CALENDAR))
            .setColumn_orders(Collections.nCopies(schema.columns.size(), order)),
        out);
    int end = out.skip(4);
    Bytes.putInt(out.data, end, end - start);
    out.write(MAGIC, 0, MAGIC.length);
    return out.toArray();
  }
}
