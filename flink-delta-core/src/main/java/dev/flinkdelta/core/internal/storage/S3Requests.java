package dev.flinkdelta.core.internal.storage;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.Invoker;
import org.apache.hadoop.fs.s3a.RemoteFileChangedException;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.s3a.S3ARetryPolicy;
import org.apache.hadoop.fs.store.audit.AuditSpan;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * The requests that S3 offers and Hadoop's file system does not. They use that file system's
 * client, credentials and retries.
 *
 * <p>Only load this class with hadoop-aws 3.4 or later.
 */
final class S3Requests {
  private static final String DIRECTORY_BUCKET = "fs.s3a.capability.s3express.storage";

  private final S3AFileSystem fs;
  private final S3Client client;
  private final Invoker invoker;
  private final boolean listsInOrder;

  private S3Requests(S3AFileSystem fs) throws IOException {
    this.fs = fs;
    this.client = fs.getS3AInternals().getAmazonS3Client("Reading a Delta log");
    this.invoker = new Invoker(new S3ARetryPolicy(fs.getConf()), Invoker.LOG_EVENT);
    this.listsInOrder =
        !fs.hasPathCapability(new Path("/"), DIRECTORY_BUCKET)
            && !fs.createListObjectsRequest("", "/").isV1();
  }

  /** Returns empty for another file system, and where Hadoop decrypts objects itself. */
  static Optional<S3Requests> of(FileSystem fs) throws IOException {
    return fs instanceof S3AFileSystem s3a && !s3a.isCSEEnabled()
        ? Optional.of(new S3Requests(s3a))
        : Optional.empty();
  }

  Optional<List<FileInfo>> listAfter(Location folder, String name, int limit) throws IOException {
    if (!listsInOrder) {
      return Optional.empty();
    }
    String prefix = key(folder) + "/";
    List<FileInfo> files = new ArrayList<>();
    String token = null;
    do {
      ListObjectsV2Request first = fs.createListObjectsRequest(prefix, "/").getV2();
      ListObjectsV2Request request =
          first.toBuilder()
              .maxKeys(Math.min(first.maxKeys(), limit))
              .startAfter(name.isEmpty() ? null : prefix + name)
              .continuationToken(token)
              .build();
      ListObjectsV2Response page = send("list", folder, () -> client.listObjectsV2(request));
      for (S3Object object : page.contents()) {
        String found = object.key().substring(prefix.length());
        // This also leaves out the folder's own marker.
        if (found.compareTo(name) > 0) {
          String etag = object.eTag() == null ? null : object.eTag().replace("\"", "");
          files.add(
              new FileInfo(
                  folder.child(found),
                  object.size(),
                  object.lastModified().toEpochMilli(),
                  false,
                  etag));
        }
      }
      token = page.nextContinuationToken();
    } while (token != null && files.size() < limit);
    return Optional.of(files);
  }

  /** Reads an object in one request. With an ETag, any other write of it counts as absent. */
  byte[] readAll(Location file, @Nullable String etag) throws IOException {
    GetObjectRequest request =
        fs.getRequestFactory()
            .newGetObjectRequestBuilder(key(file))
            .ifMatch(etag == null ? null : '"' + etag + '"')
            .build();
    try {
      return send("read", file, () -> client.getObjectAsBytes(request)).asByteArrayUnsafe();
    } catch (FileNotFoundException | RemoteFileChangedException e) {
      throw new NoSuchFileException(file.toString());
    }
  }

  private <T> T send(String operation, Location target, Supplier<T> request) throws IOException {
    AuditSpan span = fs.createSpan(operation, key(target), null);
    try (span) {
      return invoker.retry(operation, target.toString(), true, request::get);
    }
  }

  private String key(Location location) {
    return fs.pathToKey(HadoopStorage.path(location));
  }
}
