package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.stats.BloomFilterColumns;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.rows.internal.options.MirrorOptions.Policy;
import dev.flinkdelta.sink.internal.change.ChangeEvent;
import dev.flinkdelta.sink.internal.change.ChangeEvent.Statement;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Route;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.jspecify.annotations.Nullable;

/**
 * Follows the renames, drops and truncations that a database states, or refuses them by policy.
 *
 * <p>A refusal fails the job, and is never a dead letter: all later rows would be wrong.
 */
record StatedChanges(SinkSpec spec, WriterMessages writers) {
  /** The properties whose values may name columns. */
  private static final Pattern NAMES_COLUMNS =
      Pattern.compile("delta\\.(constraints\\..*|dataSkippingStatsColumns)|flink\\..*");

  /** Takes a null position for a statement that is simply next, and comes once. */
  void apply(MirroredSource source, Statement statement, byte @Nullable [] position) {
    if (statement instanceof ChangeEvent.RenameColumn rename) {
      changeColumn(source, rename.from(), rename.to(), position);
    } else if (statement instanceof ChangeEvent.DropColumn drop) {
      changeColumn(source, drop.column(), null, position);
    } else {
      erase(source, statement instanceof ChangeEvent.DropTable, position);
    }
  }

  private void erase(MirroredSource source, boolean drops, byte @Nullable [] position) {
    MirroredTable table = source.table;
    ConfigOption<Policy> policy = drops ? MirrorOptions.ON_DROP_TABLE : MirrorOptions.ON_TRUNCATE;
    if (!follows(source, policy, drops ? "was dropped" : "was truncated")
        || (position != null && !source.log.erase(position))
        || !table.exists()) {
      return;
    } else if (TableProperties.APPEND_ONLY.get(table.metadata())) {
      throw refusal(source, "was emptied, but the table is append-only", policy);
    }
    // Rows from after a late DROP show that the table exists again, and must keep their columns.
    boolean gone = drops && !table.merged && (position == null || source.log.isNewest(position));
    table.change(table.metadata());
    table.setDropped(gone || table.isDropped());
    writers.shape(
        table,
        new Route.Erasure(
            table.merged ? source.name.toString() : null,
            // A table that starts anew can keep no row, as they would lose their columns.
            position == null || table.isDropped() ? null : HexFormat.of().formatHex(position),
            table.isDropped()));
  }

  private void changeColumn(
      MirroredSource source, String from, @Nullable String to, byte @Nullable [] position) {
    MirroredTable table = source.table;
    ConfigOption<Policy> policy =
        to == null ? MirrorOptions.ON_DROP_COLUMN : MirrorOptions.ON_RENAME_COLUMN;
    String what =
        to == null ? "lost its column `" + from + "`" : "renamed `%s` to `%s`".formatted(from, to);
    if ((position != null && source.log.hasSeen(position, from, to))
        || !follows(source, policy, what)
        // Other shards may still have the column.
        || (table.merged && to == null)) {
      return;
    }
    boolean first = !table.merged || isFirstShard(source, from, Objects.requireNonNull(to));
    if (first && table.exists() && table.metadata().schema().indexOf(from) >= 0) {
      String obstacle = obstacle(table.metadata(), from, to);
      if (obstacle != null) {
        throw refusal(source, what + ", but " + obstacle, policy);
      }
      table.change(
          BloomFilterColumns.following(table.metadata(), changed(table.metadata(), from, to)));
    } else if (table.exists()) {
      // Rows under the old name are mapped otherwise from now on.
      table.shape().mappings.clear();
    }
    if (position != null) {
      source.log.noteColumnChange(position, from, to);
    }
  }

  /** Notes a shard's rename, and returns false if another shard has made it already. */
  private static boolean isFirstShard(MirroredSource source, String from, String to) {
    String shard = source.name.toString();
    for (MirroredTable.ShardRename rename : source.table.shardRenames) {
      if (rename.from().equalsIgnoreCase(from)
          && rename.to().equalsIgnoreCase(to)
          && rename.statedBy().add(shard)) {
        return false;
      }
    }
    source.table.shardRenames.add(
        new MirroredTable.ShardRename(from, to, new TreeSet<>(Set.of(shard))));
    return true;
  }

  private static Metadata changed(Metadata metadata, String from, @Nullable String to) {
    List<StructField> columns = new ArrayList<>(metadata.schema().fields());
    int index = metadata.schema().indexOf(from);
    if (to == null) {
      columns.remove(index);
      return metadata.withSchema(new StructType(columns));
    }
    columns.set(index, columns.get(index).withName(to));
    UnaryOperator<List<String>> rename =
        names -> names.stream().map(name -> name.equalsIgnoreCase(from) ? to : name).toList();
    return PrimaryKeys.with(
        metadata.withSchema(new StructType(columns), rename.apply(metadata.partitionColumns())),
        rename.apply(PrimaryKeys.of(metadata)));
  }

  private static @Nullable String obstacle(Metadata table, String from, @Nullable String to) {
    if (table.columnMappingMode() == ColumnMappingMode.NONE) {
      return "the table lacks column mapping. Set 'delta.columnMapping.mode' = 'name' on it";
    } else if (to != null && !to.equalsIgnoreCase(from) && table.schema().indexOf(to) >= 0) {
      return "the table has both columns, as when rows overtake their table's schema changes";
    } else if (to == null
        && (table.isPartitionColumn(from)
            || PrimaryKeys.of(table).stream().anyMatch(from::equalsIgnoreCase))) {
      return "the table is keyed or partitioned by it";
    }
    Pattern mention =
        Pattern.compile("(?<!\\w)" + Pattern.quote(from) + "(?!\\w)", Pattern.CASE_INSENSITIVE);
    Stream<String> uses =
        Stream.concat(
            table.configuration().entrySet().stream()
                .filter(property -> NAMES_COLUMNS.matcher(property.getKey()).matches())
                .filter(property -> !property.getKey().equals(PrimaryKeys.PROPERTY))
                .map(Map.Entry::getValue),
            table.schema().fields().stream()
                .flatMap(c -> c.metadataText(StructField.GENERATION_EXPRESSION).stream()));
    return uses.filter(text -> mention.matcher(text).find())
        .findFirst()
        .map(text -> "the table uses it in `" + text + "`")
        .orElse(null);
  }

  private boolean follows(MirroredSource source, ConfigOption<Policy> option, String what) {
    Policy policy = spec.options().get(option);
    if (policy == Policy.FAIL && source.table.exists()) {
      throw new DeltaException(
          "Cannot mirror into %s: %s %s, and '%s' is 'fail'. Set it to 'follow' or 'ignore'."
              .formatted(source.table.handle(), source.name, what, option.key()));
    }
    return policy != Policy.IGNORE;
  }

  private static DeltaException refusal(
      MirroredSource source, String what, ConfigOption<Policy> policy) {
    return new DeltaException(
        "Cannot mirror into %s: %s %s. Change the table, or set '%s' = 'ignore'."
            .formatted(source.table.handle(), source.name, what, policy.key()));
  }
}
