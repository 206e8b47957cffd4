package dev.flinkdelta.source.internal;

import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.rows.internal.lineage.TableLineage;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;

/** The table that a scan reads, for Flink's lineage graph. */
record SourceLineage(Location root, Boundedness boundedness) implements SourceLineageVertex {
  @Override
  public List<LineageDataset> datasets() {
    return List.of(TableLineage.of(root));
  }
}
