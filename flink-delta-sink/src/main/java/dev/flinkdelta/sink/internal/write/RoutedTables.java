package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.options.RecordOptions;
import dev.flinkdelta.sink.internal.plan.SinkCatalog;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.plan.TableRules;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the table that a record is routed to, in the sink's folder or in its catalog. */
final class RoutedTables<T> {
  /** Names come from data, so none may leave the folder or lead into another table. */
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}_.-]{0,79}");

  private final SinkSpec spec;
  private final RoutedInput<T> routing;
  private final int limit;

  /**
   * One table of the sink.
   *
   * @param spec the sink's, with this table's key and partition columns
   * @param name null unless it is in a catalog
   */
  record Target(TableRef table, SinkSpec spec, @Nullable ObjectName name) {}

  RoutedTables(SinkSpec spec, RoutedInput<T> routing) {
    this.spec = spec;
    this.routing = routing;
    this.limit = spec.options().get(RecordOptions.SINK_MAX_TABLES);
  }

  String nameOf(T record) {
    @Nullable String name;
    try {
      name = routing.router().tableOf(record);
    } catch (Exception e) {
      throw new BadRowException("the routing function failed with " + e);
    }
    if (name == null) {
      throw new BadRowException("the routing function named no table");
    }
    // A catalog finds a name in any case, and one table must have one writer.
    return routing.database() == null ? name : name.toLowerCase(Locale.ROOT);
  }

  /** Returns a table beyond those that are open. In a catalog it is created for the record. */
  Target open(String name, T record, int open) {
    if (!NAME.matcher(name).matches()) {
      throw new BadRowException(
          "its table's name must be at most 80 letters, digits and _.- and start with a letter or digit");
    } else if (open >= limit) {
      throw new BadRowException(
          "its table `%s` would be one more than the %d of 'sink.max-tables'"
              .formatted(name, limit));
    }
    SinkSpec own = TableRules.applyTo(spec, name);
    if (routing.database() == null) {
      return new Target(spec.table().at(spec.table().root().child(name)), own, null);
    }
    ObjectName named = new ObjectName(routing.database(), name);
    SinkCatalog.checkName(named);
    SinkCatalog catalog = spec.requireCatalog();
    TableRef table =
        catalog
            .find(named)
            .orElseGet(
                () -> catalog.create(named, routing.input().definition(own, spec.table(), record)));
    return new Target(table, own, named);
  }
}
