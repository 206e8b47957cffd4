package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.time.ZoneId;

/**
 * What the tasks of a COPY INTO know.
 *
 * @param source a handle whose storage reaches the files
 * @param metadata the table's, with any columns that the files add
 * @param columns those of the rows, which are all that can hold a value, without any rules
 */
record CopyPlan(
    TableRef table,
    TableRef source,
    Metadata metadata,
    StructType columns,
    CopySettings settings,
    ZoneId zone)
    implements Serializable {

  /** Work on a file. */
  @FunctionalInterface
  interface Reading<T> {
    T from(Storage storage) throws IOException;
  }

  static CopyPlan of(
      TableRef table, TableRef source, Metadata metadata, CopySettings settings, ZoneId zone) {
    StructType typed =
        new StructType(
            metadata.schema().fields().stream()
                .filter(column -> column.type() != PrimitiveType.VOID)
                .toList());
    StructType plain =
        Types.mapFields(typed, field -> new StructField(field.name(), field.type(), true));
    return new CopyPlan(table, source, metadata, plain, settings, zone);
  }

  /** Does work on a file, and names the table and the place in whatever goes wrong. */
  <T> T reading(SourceFile file, Reading<T> work) {
    try {
      return work.from(source.storage());
    } catch (BadFileException e) {
      String place = e.number == 0 ? "" : ", " + settings.format().unit() + " " + e.number;
      throw refusal("in " + file.location() + place + ", " + e.getMessage());
    } catch (DeltaException e) {
      throw refusal(String.valueOf(e.getMessage()));
    } catch (IOException | UncheckedIOException e) {
      throw refusal(file.location() + " cannot be read: " + e + ". Check the file and the store.");
    }
  }

  DeltaException refusal(String causeAndRemedy) {
    return new DeltaException(
        "Cannot copy into " + table + ": " + causeAndRemedy + " Nothing was loaded.");
  }
}
