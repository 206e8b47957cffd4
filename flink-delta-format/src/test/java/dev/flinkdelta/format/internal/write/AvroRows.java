package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.parquet.avro.AvroParquetReader;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.io.LocalInputFile;

/** Reads a file with parquet-avro, checksums verified, into the form of {@code PlainRows}. */
final class AvroRows {
  private AvroRows() {}

  static List<Object> read(Path file, StructType schema) {
    return read(file, schema, FilterCompat.NOOP);
  }

  static List<Object> read(Path file, StructType schema, FilterCompat.Filter filter) {
    List<Object> rows = new ArrayList<>();
    try (ParquetReader<GenericRecord> reader =
        AvroParquetReader.<GenericRecord>builder(
                new LocalInputFile(file), new PlainParquetConfiguration())
            .withDataModel(new GenericData())
            .usePageChecksumVerification()
            .withFilter(filter)
            .build()) {
      for (GenericRecord row = reader.read(); row != null; row = reader.read()) {
        rows.add(plain(row, schema));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  private static Object plain(Object value, DataType type) {
    if (value == null) {
      return null;
    } else if (type instanceof StructType struct) {
      return struct.fields().stream()
          .map(field -> plain(((GenericRecord) value).get(field.physicalName()), field.type()))
          .toList();
    } else if (type instanceof ArrayType array) {
      // parquet-avro wraps each element in a record.
      return ((List<?>) value)
          .stream()
              .map(item -> plain(((GenericRecord) item).get("element"), array.elementType()))
              .toList();
    } else if (type instanceof MapType map) {
      Map<Object, Object> entries = new HashMap<>();
      ((Map<?, ?>) value).forEach((k, v) -> entries.put(k.toString(), plain(v, map.valueType())));
      return entries;
    } else if (type instanceof DecimalType decimal) {
      return value instanceof GenericFixed fixed
          ? new BigDecimal(new BigInteger(fixed.bytes()), decimal.scale())
          : (BigDecimal) value;
    } else if (type == PrimitiveType.VARIANT) {
      return List.of(((GenericRecord) value).get("value"), ((GenericRecord) value).get("metadata"));
    } else if (type == PrimitiveType.STRING) {
      return value.toString();
    }
    return value instanceof Byte || value instanceof Short ? ((Number) value).intValue() : value;
  }
}
