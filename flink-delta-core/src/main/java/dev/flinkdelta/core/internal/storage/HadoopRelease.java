package dev.flinkdelta.core.internal.storage;

import java.io.IOException;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FutureDataInputStreamBuilder;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.FutureIO;
import org.jspecify.annotations.Nullable;

/**
 * What depends on the release of Hadoop on the class path. The thin jar runs beside the cluster's
 * own Hadoop, which may be as old as 3.2.
 */
final class HadoopRelease {
  /** Whether Hadoop is 3.3.2 or later, which has ETags, stream builders and abortable uploads. */
  static final boolean HAS_STREAM_BUILDERS = has("org/apache/hadoop/fs/EtagSource.class");

  /** Whether hadoop-aws is 3.4 or later, which uses version 2 of the AWS SDK. */
  static final boolean USES_AWS_SDK_V2 = has("org/apache/hadoop/fs/s3a/S3AInternals.class");

  private HadoopRelease() {}

  private static boolean has(String classFile) {
    return FileSystem.class.getResource("/" + classFile) != null;
  }

  static FSDataInputStream openForRandomReads(FileSystem fs, FileStatus file) throws IOException {
    if (!HAS_STREAM_BUILDERS) {
      return fs.open(file.getPath());
    }
    // The status saves a request.
    return forRandomReads(fs.openFile(file.getPath()).withFileStatus(file));
  }

  static FSDataInputStream openForRandomReads(FileSystem fs, Path file, long size)
      throws IOException {
    if (!HAS_STREAM_BUILDERS) {
      return fs.open(file);
    }
    return forRandomReads(fs.openFile(file).opt("fs.option.openfile.length", Long.toString(size)));
  }

  /** Reads by position want no read-ahead to the file's end. */
  private static FSDataInputStream forRandomReads(FutureDataInputStreamBuilder builder)
      throws IOException {
    return FutureIO.awaitFuture(builder.opt("fs.option.openfile.read.policy", "random").build());
  }

  static @Nullable String etag(FileStatus file) {
    return HAS_STREAM_BUILDERS && file instanceof EtagSource source ? source.getEtag() : null;
  }
}
