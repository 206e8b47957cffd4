package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.sink.internal.change.SourceTable;
import dev.flinkdelta.sink.internal.plan.TableRules;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/**
 * Says which tables are mirrored, and under which names.
 *
 * @param database the one database of all tables, or null to keep the names of the source's
 */
record TableNaming(
    TableRules include,
    TableRules exclude,
    TableRules rename,
    TableRules merge,
    TableRules keys,
    TableRules partitions,
    @Nullable String database,
    String defaultDatabase)
    implements Serializable {

  static TableNaming of(ReadableConfig options, @Nullable String database, String byDefault) {
    return new TableNaming(
        TableRules.ofPattern(options, MirrorOptions.INCLUDE),
        TableRules.ofPattern(options, MirrorOptions.EXCLUDE),
        TableRules.ofNames(options, MirrorOptions.RENAME),
        TableRules.ofNames(options, MirrorOptions.MERGE),
        TableRules.ofColumns(options, MirrorOptions.PRIMARY_KEY),
        TableRules.ofColumns(options, MirrorOptions.PARTITION_BY),
        database,
        byDefault);
  }

  boolean includes(SourceTable table) {
    List<String> spellings = spellings(table);
    return (include.isEmpty() || include.matches(spellings)) && !exclude.matches(spellings);
  }

  boolean isShard(SourceTable table) {
    return merge.matches(spellings(table));
  }

  ObjectName target(SourceTable table) {
    String home =
        database != null ? database : Objects.requireNonNullElse(table.database(), defaultDatabase);
    List<String> spellings = spellings(table);
    String given = merge.name(spellings).or(() -> rename.name(spellings)).orElse(null);
    if (given == null) {
      return new ObjectName(home, table.name());
    }
    int dot = given.indexOf('.');
    return new ObjectName(dot < 0 ? home : given.substring(0, dot), given.substring(dot + 1));
  }

  Optional<List<String>> keyOf(SourceTable table) {
    return keys.columns(spellings(table));
  }

  Optional<List<String>> partitionsOf(SourceTable table) {
    return partitions.columns(spellings(table));
  }

  /** Returns the names that a pattern may match, the shortest first. */
  private static List<String> spellings(SourceTable table) {
    return Stream.of(
            new SourceTable(null, null, table.name()),
            new SourceTable(table.database(), null, table.name()),
            new SourceTable(null, table.schema(), table.name()),
            table)
        .map(SourceTable::toString)
        .distinct()
        .toList();
  }
}
