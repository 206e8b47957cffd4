package dev.flinkdelta.table;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.copy.CopyInto;
import dev.flinkdelta.table.internal.copy.CopyRequest;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Public;
import org.apache.flink.table.api.TableResult;
import org.jspecify.annotations.Nullable;

/**
 * Loads files into a table, each of them once, as {@code COPY INTO} does. {@link
 * DeltaTable#copyInto} gives one. Each method but {@link #execute} changes and returns this
 * builder.
 *
 * <pre>{@code
 * orders.copyInto("s3://landing/orders", "csv").pattern("*.csv").formatOption("sep", ";").execute();
 * }</pre>
 */
@Public
public final class DeltaCopyBuilder {
  private final Session session;
  private final NamedTable table;
  private final String source;
  private final String format;
  private final Map<String, String> formatOptions = new HashMap<>();
  private final Map<String, String> copyOptions = new HashMap<>();
  private final Map<String, String> selected = new LinkedHashMap<>();
  private List<String> files = List.of();
  private List<String> columns = List.of();
  private @Nullable String pattern;

  DeltaCopyBuilder(Session session, NamedTable table, String source, String format) {
    this.session = session;
    this.table = table;
    this.source = source;
    this.format = format;
  }

  /**
   * Loads only some files.
   *
   * @param names at least one, each relative to the source folder
   * @return this builder
   */
  public DeltaCopyBuilder files(String... names) {
    if (names.length == 0) {
      throw new DeltaException("Cannot copy no files into " + table + ". Name at least one.");
    }
    files = List.of(names);
    return this;
  }

  /**
   * Loads only the files that match a pattern.
   *
   * @param glob such as {@code orders-*.csv}, relative to the source folder
   * @return this builder
   */
  public DeltaCopyBuilder pattern(String glob) {
    pattern = glob;
    return this;
  }

  /**
   * Matches the fields of CSV files by their position, and not by a header.
   *
   * @param names the table's columns, in the order of the fields
   * @return this builder
   */
  public DeltaCopyBuilder columns(String... names) {
    columns = List.of(names);
    return this;
  }

  /**
   * Loads one of the files' columns. Once this has been called, those that are not named are left
   * out.
   *
   * @param inFiles its name in the files
   * @param inTable its name in the table
   * @return this builder
   */
  public DeltaCopyBuilder select(String inFiles, String inTable) {
    selected.put(inTable, inFiles);
    return this;
  }

  /**
   * Says how the files are written.
   *
   * @param key such as {@code sep}, {@code dateFormat} or {@code encoding}
   * @param value its value
   * @return this builder
   */
  public DeltaCopyBuilder formatOption(String key, String value) {
    formatOptions.put(key, value);
    return this;
  }

  /**
   * Says how the files are loaded.
   *
   * @param key {@code force}, to load files again, or {@code mergeSchema}, to add their new columns
   * @param value {@code true} or {@code false}
   * @return this builder
   */
  public DeltaCopyBuilder copyOption(String key, String value) {
    copyOptions.put(key, value);
    return this;
  }

  /**
   * Runs a Flink batch job to its end, which makes one commit.
   *
   * @return one row with the numbers of rows and files loaded, and of files skipped
   * @throws DeltaException if an option is unknown or a file does not fit; nothing is loaded then
   */
  public TableResult execute() {
    return CopyInto.run(
        session,
        table,
        new CopyRequest(
            source, selected, format, files, pattern, columns, false, formatOptions, copyOptions));
  }
}
