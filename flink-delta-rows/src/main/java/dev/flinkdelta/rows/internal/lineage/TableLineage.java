package dev.flinkdelta.rows.internal.lineage;

import dev.flinkdelta.core.internal.storage.Location;
import java.util.Map;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageDatasetFacet;

/** Names a table as OpenLineage names files: the store is the namespace, and the path the name. */
public record TableLineage(String name, String namespace) implements LineageDataset {
  public static LineageDataset of(Location root) {
    return new TableLineage(
        root.path(), root.isLocal() ? "file" : root.scheme() + "://" + root.authority());
  }

  @Override
  public Map<String, LineageDatasetFacet> facets() {
    return Map.of();
  }
}
