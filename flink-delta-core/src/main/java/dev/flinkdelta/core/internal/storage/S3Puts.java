package dev.flinkdelta.core.internal.storage;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileAlreadyExistsException;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whole-object writes to S3, where an object appears only when its upload completes. */
final class S3Puts {
  private static final Logger LOG = LoggerFactory.getLogger(S3Puts.class);
  private static final String CONDITIONAL = "fs.option.create.conditional.overwrite";

  private static final long MAX_PAUSE_MILLIS = 320;

  private S3Puts() {}

  /** Opens an upload without first asking the store what is there. */
  static FSDataOutputStream open(FileSystem fs, Path file, boolean onlyIfAbsent)
      throws IOException {
    if (!HadoopRelease.HAS_STREAM_BUILDERS && !onlyIfAbsent) {
      return fs.create(file, true);
    }
    FSDataOutputStreamBuilder<?, ?> builder = fs.createFile(file);
    builder.recursive();
    builder.overwrite(true);
    builder.opt("fs.s3a.create.performance", true);
    if (onlyIfAbsent) {
      builder.must(CONDITIONAL, true);
    }
    return builder.build();
  }

  static void put(FileSystem fs, Location file, Storage.Content content, boolean onlyIfAbsent)
      throws IOException {
    FSDataOutputStream out = open(fs, HadoopStorage.path(file), onlyIfAbsent);
    boolean whole = false;
    try {
      content.writeTo(out);
      whole = true;
    } catch (IOException e) {
      throw new NotWrittenException(file, e);
    } finally {
      if (!whole && HadoopRelease.HAS_STREAM_BUILDERS) {
        // Closing would publish the part that was written.
        out.abort();
      }
    }
    try {
      out.close();
    } catch (IOException e) {
      // By name, because hadoop-aws is optional.
      if (e.getClass().getSimpleName().equals("RemoteFileChangedException")) {
        throw new FileAlreadyExistsException(file.toString());
      }
      if (onlyIfAbsent && isConflict(e)) {
        awaitOtherPut(fs, HadoopStorage.path(file));
        throw new FileAlreadyExistsException(file.toString());
      }
      throw e;
    }
  }

  /** Tells whether S3 answered 409, as it does while another put of the same key is under way. */
  private static boolean isConflict(IOException failure) {
    // By text, because the AWS SDK is optional.
    return String.valueOf(failure.getMessage()).contains("Status Code: 409");
  }

  /** Gives the other put a moment to end, since a caller that loses usually reads the winner. */
  private static void awaitOtherPut(FileSystem fs, Path file) throws IOException {
    try {
      for (long pause = 20; pause <= MAX_PAUSE_MILLIS && !fs.exists(file); pause *= 2) {
        Thread.sleep(pause);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the task was cancelled");
    }
  }

  /** Writes one object twice, since some S3 look-alikes accept the condition and ignore it. */
  static boolean honoursConditions(FileSystem fs, Location beside) throws IOException {
    if (!HadoopRelease.USES_AWS_SDK_V2
        || !fs.hasPathCapability(HadoopStorage.path(beside), CONDITIONAL)) {
      return false;
    }
    Location probe = StagedFiles.nameFor(beside);
    Storage.Content content = Storage.Content.of(new byte[] {'?'});
    put(fs, probe, content, false);
    try {
      put(fs, probe, content, true);
      return false;
    } catch (FileAlreadyExistsException refused) {
      return true;
    } finally {
      try {
        fs.delete(HadoopStorage.path(probe), false);
      } catch (IOException e) {
        LOG.debug("Cannot delete {}; log clean-up will.", probe, e);
      }
    }
  }
}
