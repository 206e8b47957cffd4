package dev.flinkdelta.core.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.DirectoryListing;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;

/** Lists a folder from a name on, which the NameNode offers and Hadoop's file system does not. */
final class HdfsListing {
  private HdfsListing() {}

  static Optional<List<FileInfo>> after(FileSystem fs, Location folder, String name, int limit)
      throws IOException {
    if (!(fs instanceof DistributedFileSystem hdfs)) {
      return Optional.empty();
    }
    List<FileInfo> files = new ArrayList<>();
    DirectoryListing page = hdfs.getClient().listPaths(folder.path(), name.getBytes(UTF_8));
    while (page != null) {
      for (HdfsFileStatus entry : page.getPartialListing()) {
        // A file is listed as itself, without a name.
        if (!entry.isDirectory() && !entry.isEmptyLocalName()) {
          files.add(
              new FileInfo(
                  folder.child(entry.getLocalName()),
                  entry.getLen(),
                  entry.getModificationTime(),
                  false));
        }
      }
      page =
          page.hasMore() && files.size() < limit
              ? hdfs.getClient().listPaths(folder.path(), page.getLastName())
              : null;
    }
    return Optional.of(files);
  }
}
