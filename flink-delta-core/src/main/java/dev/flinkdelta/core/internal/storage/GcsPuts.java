package dev.flinkdelta.core.internal.storage;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.fs.FileSystem;

/**
 * Whole-object writes to Google Cloud Storage.
 *
 * <p>Google's connector cannot abort an upload. Closing its stream publishes what was written so
 * far, and so does an interrupt of the writing thread. The content is therefore completed in a
 * local file first, and then uploaded by a thread that nobody interrupts.
 *
 * <p>The connector looks up the object's generation, which is 0 if it is absent, and makes that the
 * upload's precondition. The store answers 412 if another writer came between.
 */
final class GcsPuts {
  private static final int MAX_REPLACE_ATTEMPTS = 10;

  private GcsPuts() {}

  static void put(FileSystem fs, Location file, Storage.Content content, boolean onlyIfAbsent)
      throws IOException {
    Path local = writeLocally(file, content);
    FutureTask<Boolean> upload =
        new FutureTask<>(
            () -> {
              try {
                upload(fs, local, file, onlyIfAbsent);
                return true;
              } finally {
                local.toFile().delete();
              }
            });
    Thread uploader = new Thread(upload, "delta-gcs-upload");
    uploader.setDaemon(true);
    uploader.start();
    try {
      upload.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the task was cancelled while it uploaded " + file);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException failure
          ? failure
          : new IOException("Cannot upload " + file + ": " + e.getCause(), e);
    }
  }

  private static Path writeLocally(Location file, Storage.Content content)
      throws NotWrittenException {
    try {
      Path local = Files.createTempFile("delta-gcs-", ".tmp");
      boolean whole = false;
      try {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(local))) {
          content.writeTo(out);
        }
        if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException("the task was cancelled");
        }
        whole = true;
        return local;
      } finally {
        if (!whole) {
          local.toFile().delete();
        }
      }
    } catch (IOException e) {
      throw new NotWrittenException(file, e);
    }
  }

  private static void upload(FileSystem fs, Path local, Location file, boolean onlyIfAbsent)
      throws IOException {
    for (int attempt = 1; ; attempt++) {
      OutputStream out = open(fs, file, onlyIfAbsent);
      try {
        Files.copy(local, out);
        // This is not in a finally block, because closing would publish a part.
        out.close();
        return;
      } catch (IOException e) {
        if (!GcsConnector.isPreconditionFailure(e)) {
          throw e;
        } else if (onlyIfAbsent) {
          throw new FileAlreadyExistsException(file.toString());
        } else if (attempt == MAX_REPLACE_ATTEMPTS) {
          throw new IOException("Cannot replace " + file + ": others keep replacing it", e);
        }
      }
    }
  }

  private static OutputStream open(FileSystem fs, Location file, boolean onlyIfAbsent)
      throws IOException {
    try {
      return fs.create(HadoopStorage.path(file), !onlyIfAbsent);
    } catch (org.apache.hadoop.fs.FileAlreadyExistsException e) {
      throw new FileAlreadyExistsException(file.toString());
    } catch (IOException e) {
      throw new NotWrittenException(file, e);
    }
  }
}
