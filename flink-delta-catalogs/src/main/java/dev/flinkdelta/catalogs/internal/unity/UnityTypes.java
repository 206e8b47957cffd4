package dev.flinkdelta.catalogs.internal.unity;

import dev.flinkdelta.core.internal.action.Clustering;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import io.unitycatalog.client.delta.model.DeltaArrayType;
import io.unitycatalog.client.delta.model.DeltaClusteringDomainMetadata;
import io.unitycatalog.client.delta.model.DeltaDataType;
import io.unitycatalog.client.delta.model.DeltaDecimalType;
import io.unitycatalog.client.delta.model.DeltaDomainMetadataUpdates;
import io.unitycatalog.client.delta.model.DeltaMapType;
import io.unitycatalog.client.delta.model.DeltaPrimitiveType;
import io.unitycatalog.client.delta.model.DeltaProtocol;
import io.unitycatalog.client.delta.model.DeltaRowTrackingDomainMetadata;
import io.unitycatalog.client.delta.model.DeltaStructField;
import io.unitycatalog.client.delta.model.DeltaStructFieldMetadata;
import io.unitycatalog.client.delta.model.DeltaStructType;
import java.util.List;
import java.util.Optional;

/** Spells a schema, a protocol and domains as Unity's Delta API does. */
final class UnityTypes {
  static final String ROW_TRACKING = "delta.rowTracking";

  private UnityTypes() {}

  static DeltaStructType columns(StructType struct) {
    return new DeltaStructType().fields(struct.fields().stream().map(UnityTypes::field).toList());
  }

  static DeltaProtocol protocol(Protocol protocol) {
    return new DeltaProtocol()
        .minReaderVersion(protocol.minReaderVersion())
        .minWriterVersion(protocol.minWriterVersion())
        .readerFeatures(List.copyOf(protocol.readerFeatures()))
        .writerFeatures(List.copyOf(protocol.writerFeatures()));
  }

  /** The catalog keeps only two domains, and refuses any other. */
  static boolean isKept(DomainMetadata domain) {
    return domain.domain().equals(DomainMetadata.CLUSTERING)
        || domain.domain().equals(ROW_TRACKING);
  }

  /** Returns the live domains that the catalog keeps, if there are any. */
  static Optional<DeltaDomainMetadataUpdates> domains(List<DomainMetadata> domains) {
    List<DomainMetadata> live = domains.stream().filter(d -> isKept(d) && !d.removed()).toList();
    DeltaDomainMetadataUpdates updates = new DeltaDomainMetadataUpdates();
    for (DomainMetadata domain : live) {
      if (domain.domain().equals(ROW_TRACKING)) {
        updates.deltaRowTracking(
            new DeltaRowTrackingDomainMetadata()
                .rowIdHighWaterMark(
                    Json.parse(domain.configuration()).path("rowIdHighWaterMark").asLong()));
      } else {
        updates.deltaClustering(
            new DeltaClusteringDomainMetadata()
                .clusteringColumns(
                    Clustering.parse(domain.configuration()).columns().stream()
                        .map(ColumnPath::names)
                        .toList()));
      }
    }
    return live.isEmpty() ? Optional.empty() : Optional.of(updates);
  }

  private static DeltaStructField field(StructField field) {
    DeltaStructFieldMetadata metadata = new DeltaStructFieldMetadata();
    field
        .metadata()
        .forEach(
            (key, json) ->
                metadata.put(key, Json.MAPPER.convertValue(Json.parse(json), Object.class)));
    return new DeltaStructField()
        .name(field.name())
        .type(type(field.type()))
        .nullable(field.nullable())
        .metadata(metadata);
  }

  private static DeltaDataType type(DataType type) {
    if (type instanceof StructType struct) {
      return columns(struct);
    } else if (type instanceof ArrayType array) {
      return new DeltaArrayType()
          .elementType(type(array.elementType()))
          .containsNull(array.containsNull());
    } else if (type instanceof MapType map) {
      return new DeltaMapType()
          .keyType(type(map.keyType()))
          .valueType(type(map.valueType()))
          .valueContainsNull(map.valueContainsNull());
    } else if (type instanceof DecimalType decimal) {
      return new DeltaDecimalType().precision(decimal.precision()).scale(decimal.scale());
    }
    return new DeltaPrimitiveType().type(SchemaJson.toNode(type).asText());
  }
}
