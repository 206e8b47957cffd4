package dev.flinkdelta.iceberg.internal;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Gathers Iceberg's commits in memory, to be published as one file or not at all. Iceberg would
 * repeat a commit that lost a race, and so add the files that the winner has converted a second
 * time.
 */
final class StagedOperations implements TableOperations {
  private final MetadataFolder folder;
  private TableMetadata staged;

  StagedOperations(MetadataFolder folder, TableMetadata start) {
    this.folder = folder;
    this.staged = start;
  }

  @Override
  public TableMetadata current() {
    return staged;
  }

  @Override
  public TableMetadata refresh() {
    return staged;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata changed) {
    staged = changed;
  }

  @Override
  public FileIO io() {
    return folder.io();
  }

  @Override
  public String metadataFileLocation(String name) {
    return folder.manifests().child(name).toString();
  }

  @Override
  public LocationProvider locationProvider() {
    throw new UnsupportedOperationException("Only Delta writes this table's data files");
  }
}
