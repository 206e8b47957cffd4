package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.source.internal.reader.TableSplitOpener;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.SplitOpener;
import dev.flinkdelta.source.internal.split.SplitRows;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import org.eclipse.jetty.io.Content;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Opens the splits of a shared table with the usual reader, over URLs. */
final class SharedOpener implements SplitOpener {
  private final TableSplitOpener reader;
  private final ScanClient.Wanted wanted;
  private final Http http;
  private @Nullable FileUrls links;

  SharedOpener(TableSplitOpener reader, ScanClient.Wanted wanted) {
    this.reader = reader;
    this.wanted = wanted;
    this.http = new Http(wanted.table().connection(), false);
  }

  @Override
  public SplitRows open(FileSplit split) throws IOException {
    return reader.open(split, filesOf(split));
  }

  @Override
  public RoaringBitmap deletedRows(FileSplit split) {
    return reader.deletedRows(split, filesOf(split));
  }

  private Storage filesOf(FileSplit split) {
    if (links == null) {
      links = FileUrls.acquire(wanted);
    }
    return new FilesOf(split, links, http);
  }

  @Override
  public void close() {
    reader.close();
    if (links != null) {
      links.release();
      links = null;
    }
  }

  /** A split's data file and deletion vectors. All that a URL allows is reading. */
  private record FilesOf(FileSplit split, FileUrls links, Http http) implements Storage {
    @Override
    public ReadableFile open(Location file) {
      // The server never gives the size of a deletion vector's file.
      long size = file.name().equals(split.file().path()) ? split.file().size() : Long.MAX_VALUE;
      return new RemoteFile(
          file, size, http, refused -> links.url(split.origin(), file.name(), refused));
    }

    @Override
    public OutputStream create(Location file) throws IOException {
      throw onlyRead(file);
    }

    @Override
    public void putIfAbsent(Location file, Content content) throws IOException {
      throw onlyRead(file);
    }

    @Override
    public void put(Location file, Content content) throws IOException {
      throw onlyRead(file);
    }

    @Override
    public Optional<FileInfo> stat(Location file) throws IOException {
      throw onlyRead(file);
    }

    @Override
    public List<FileInfo> list(Location folder, String fromName) throws IOException {
      throw onlyRead(folder);
    }

    @Override
    public boolean delete(Location file) throws IOException {
      throw onlyRead(file);
    }

    @Override
    public void deleteRecursively(Location folder) throws IOException {
      throw onlyRead(folder);
    }

    @Override
    public void createFolder(Location folder) throws IOException {
      throw onlyRead(folder);
    }

    @Override
    public void rename(Location from, Location to) throws IOException {
      throw onlyRead(from);
    }

    private static IOException onlyRead(Location file) {
      return new IOException(file + " is shared, and can only be read.");
    }
  }
}
