package dev.flinkdelta.e2e.cluster.harness;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.FileInfo;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;

/** Copies folders byte for byte between stores. */
public final class Folders {
  private Folders() {}

  /** Copies a folder to local disk, the only store that the tests' Spark has libraries for. */
  public static Path download(TableRef from, Path to) throws IOException {
    copy(from, TableRef.of(to.toString()));
    return to;
  }

  public static void copy(TableRef from, TableRef to) throws IOException {
    for (FileInfo entry : from.storage().list(from.root())) {
      if (entry.directory()) {
        copy(from.at(entry.location()), to.at(to.root().child(entry.name())));
      } else {
        try (OutputStream out = to.storage().create(to.root().child(entry.name()))) {
          out.write(from.storage().readAll(entry.location()));
        }
      }
    }
  }
}
