package dev.flinkdelta.core.internal.storage;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;

/** Reads and lists one Hadoop file system with fewer requests, where its store has a way to. */
final class HadoopShortcuts {
  private final FileSystem fs;
  private final Optional<S3Requests> s3;
  private final RecentFiles recent = new RecentFiles();

  HadoopShortcuts(FileSystem fs, boolean isS3) throws IOException {
    this.fs = fs;
    this.s3 = isS3 && HadoopRelease.USES_AWS_SDK_V2 ? S3Requests.of(fs) : Optional.empty();
  }

  Optional<List<FileInfo>> listAfter(Location folder, String name, int limit) throws IOException {
    if (s3.isPresent()) {
      return s3.get().listAfter(folder, name, limit);
    }
    return folder.scheme().equals("hdfs")
        ? HdfsListing.after(fs, folder, name, limit)
        : Optional.empty();
  }

  byte[] readAll(Location file, BackgroundCall.Work<byte[]> otherwise) throws IOException {
    return s3.isPresent() ? s3.get().readAll(file, null) : otherwise.run();
  }

  byte[] readAll(FileInfo file, BackgroundCall.Work<byte[]> otherwise) throws IOException {
    return recent.read(
        file, s3.isPresent() ? () -> s3.get().readAll(file.location(), file.etag()) : otherwise);
  }
}
