package dev.flinkdelta.sharing.internal.server.view;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a view takes from one version of its source.
 *
 * @param visible the source's columns that the view shows
 * @param read those, and then the ones that only the filter reads
 * @param filter null for every row
 */
record ViewProjection(Metadata source, StructType visible, StructType read, @Nullable String filter)
    implements Serializable {

  private static final List<String> INHERITED =
      Stream.of(
              TableProperties.CHANGE_DATA_FEED,
              TableProperties.LOG_RETENTION,
              TableProperties.DELETED_FILE_RETENTION)
          .map(TableProperty::key)
          .toList();
  private static final Pattern NEEDS_MAPPING = Pattern.compile("[ ,;{}()\n\t=]");

  /** Fails with the config's line if a column is missing or the filter does not compile. */
  static ViewProjection of(TableConfig.View view, Metadata source) {
    StructType schema = source.schema();
    List<StructField> visible = new ArrayList<>();
    for (String name : view.columns().isEmpty() ? schema.names() : view.columns()) {
      visible.add(
          schema
              .find(name)
              .orElseThrow(
                  () ->
                      new DeltaException(
                          "%s: the table has no column `%s`. Choose from %s."
                              .formatted(view.place(), name, schema.names()))));
    }
    // Such a column holds nothing, and cannot be written.
    visible.removeIf(field -> field.type() == PrimitiveType.VOID);
    TableConfig.Filter filter = view.rowFilter();
    List<ColumnPath> tested = filter == null ? List.of() : filter.compile(schema).columns();
    List<StructField> read =
        Stream.concat(
                visible.stream(),
                tested.stream().map(path -> schema.find(path.names().get(0)).orElseThrow()))
            .distinct()
            .toList();
    return new ViewProjection(
        source,
        new StructType(visible),
        new StructType(read),
        filter == null ? null : filter.sql());
  }

  static boolean fits(TableConfig.View view, Metadata source) {
    try {
      of(view, source);
      return true;
    } catch (DeltaException e) {
      return false;
    }
  }

  /**
   * Returns the metadata of the view's own table. It is built from scratch, because the source's
   * description, constraints and generated columns could reveal hidden data.
   */
  Metadata target(String id, @Nullable Metadata previous) {
    Map<String, String> properties = new HashMap<>(source.configuration());
    properties.keySet().retainAll(INHERITED);
    if ((previous != null && previous.columnMappingMode() != ColumnMappingMode.NONE)
        || Types.allFields(visible).anyMatch(field -> NEEDS_MAPPING.matcher(field.name()).find())) {
      properties.put(TableProperties.COLUMN_MAPPING_MODE.key(), "name");
    }
    StructType schema =
        Types.mapFields(
            visible,
            field ->
                new StructField(field.name(), field.type(), true)
                    .withMetadataText(StructField.COMMENT, field.comment().orElse(null)));
    List<String> partitions =
        source.partitionColumns().stream().filter(name -> schema.indexOf(name) >= 0).toList();
    return new Metadata(
        id,
        null,
        null,
        schema,
        partitions.size() == schema.size() ? List.of() : partitions,
        properties,
        null,
        Map.of());
  }

  /** Tells whether the rows copied for an earlier projection are still the right ones. */
  boolean keepsRowsOf(ViewProjection earlier) {
    return source.partitionColumns().equals(earlier.source.partitionColumns())
        && earlier.read.fields().stream().allMatch(field -> isKept(field, read));
  }

  /** Tells whether a field is still there, with the same values and maybe more inside it. */
  private static boolean isKept(StructField old, StructType parent) {
    return parent
        .find(old.name())
        .filter(
            now -> now.name().equals(old.name()) && now.physicalName().equals(old.physicalName()))
        .filter(
            now ->
                (old.type() instanceof StructType before && now.type() instanceof StructType after)
                    ? before.fields().stream().allMatch(field -> isKept(field, after))
                    : now.type().equals(old.type()))
        .isPresent();
  }
}
