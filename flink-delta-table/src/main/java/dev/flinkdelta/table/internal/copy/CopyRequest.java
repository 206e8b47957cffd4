package dev.flinkdelta.table.internal.copy;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A COPY INTO as the user gave it.
 *
 * @param selected the files' name for each of the table's columns after SELECT, or none for all
 * @param files the names after FILES, or none
 * @param columns the table's columns that a CSV file's fields go to, in their order, or none
 * @param byPosition whether a CSV file's fields go to all columns, in the table's order
 */
public record CopyRequest(
    String source,
    Map<String, String> selected,
    String format,
    List<String> files,
    @Nullable String pattern,
    List<String> columns,
    boolean byPosition,
    Map<String, String> formatOptions,
    Map<String, String> copyOptions) {}
