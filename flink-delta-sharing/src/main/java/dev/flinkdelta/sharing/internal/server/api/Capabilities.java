package dev.flinkdelta.sharing.internal.server.api;

import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import dev.flinkdelta.sharing.internal.server.http.ApiException;
import dev.flinkdelta.sharing.internal.server.http.Exchange;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a client says it can read, and the format that follows from it for a table. */
record Capabilities(boolean parquet, boolean delta, Set<String> features, boolean endAction) {
  static final String HEADER = "delta-sharing-capabilities";

  static Capabilities of(Exchange exchange) {
    Map<String, List<String>> values = new HashMap<>();
    Matcher pair =
        Pattern.compile("(?:^|;)\\s*(\\w+)\\s*=([^;]*)")
            .matcher(exchange.header(HEADER).toLowerCase(Locale.ROOT));
    while (pair.find()) {
      values.put(
          pair.group(1),
          Pattern.compile(",").splitAsStream(pair.group(2)).map(String::strip).toList());
    }
    List<String> formats = values.getOrDefault("responseformat", List.of("parquet"));
    if (!formats.contains("parquet") && !formats.contains("delta")) {
      throw ApiException.invalid("'responseformat' must list parquet or delta.");
    }
    return new Capabilities(
        formats.contains("parquet"),
        formats.contains("delta"),
        values.getOrDefault("readerfeatures", List.of()).stream()
            .map(name -> name.replace("-preview", ""))
            .collect(Collectors.toSet()),
        values.getOrDefault("includeendstreamaction", List.of()).contains("true"));
  }

  /** Returns the features without which a version's files would be read wrongly. */
  static Set<TableFeature> needs(Protocol protocol, Metadata metadata) {
    Set<TableFeature> needed = EnumSet.noneOf(TableFeature.class);
    // The protocol decides, because turning the table property off leaves existing deletion
    // vectors.
    if (TableFeature.DELETION_VECTORS.isSupportedBy(protocol)) {
      needed.add(TableFeature.DELETION_VECTORS);
    }
    if (metadata.columnMappingMode() != ColumnMappingMode.NONE) {
      needed.add(TableFeature.COLUMN_MAPPING);
    }
    if (Types.allTypes(metadata.schema()).anyMatch(PrimitiveType.TIMESTAMP_NTZ::equals)) {
      needed.add(TableFeature.TIMESTAMP_NTZ);
    }
    if (Types.allFields(metadata.schema())
        .anyMatch(field -> field.metadata().containsKey(StructField.TYPE_CHANGES))) {
      needed.add(TableFeature.TYPE_WIDENING);
    }
    if (Types.allTypes(metadata.schema()).anyMatch(PrimitiveType.VARIANT::equals)) {
      needed.add(TableFeature.VARIANT);
      if (TableFeature.VARIANT_SHREDDING.isSupportedBy(protocol)) {
        needed.add(TableFeature.VARIANT_SHREDDING);
      }
    }
    return needed;
  }

  /** Tells whether to answer in the delta format, or refuses a client that would misread. */
  boolean chooseDelta(TableConfig.Name table, Set<TableFeature> needed) {
    if (needed.isEmpty()) {
      return !parquet;
    }
    List<String> names =
        needed.stream()
            .map(feature -> feature.logName().toLowerCase(Locale.ROOT))
            .sorted()
            .toList();
    if (!delta || !features.containsAll(names)) {
      throw ApiException.unsupported(
          "%s has features that this client does not ask for. Use a client that sends '%s: responseformat=delta;readerfeatures=%s'."
              .formatted(table, HEADER, String.join(",", names)));
    }
    return true;
  }
}
