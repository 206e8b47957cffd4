package dev.flinkdelta.rows.internal.index;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongPredicate;
import org.apache.flink.table.types.logical.BigIntType;

/**
 * A {@link KeyIndex} of hashes alone that is built in bulk and then never changes, so any number of
 * threads may read it. Keys can share a hash, so the caller compares the key of each row it finds.
 */
public final class HashIndex implements Closeable {
  /** To the index, the hash is a key of one word. */
  private static final KeyEncoder ONE_WORD =
      new KeyEncoder(List.of(new KeyEncoder.Column("hash", 0, new BigIntType())), null);

  /** Takes the location of a row, and the hash of its key. */
  public interface Entries {
    void add(RowKey key, long location) throws IOException;
  }

  /** Supplies all that an index is to hold. */
  public interface Content {
    void addTo(Entries entries) throws IOException;
  }

  private final KeyIndex index;
  private long rows;

  private HashIndex(KeyIndex index) {
    this.index = index;
  }

  /** Builds an index. A poor guess at the number of rows only makes that slower. */
  public static HashIndex build(Path directory, long expectedRows, Content content)
      throws IOException {
    HashIndex built = new HashIndex(new KeyIndex(directory, ONE_WORD, location -> true));
    try (KeyLoader loader = new KeyLoader(directory, built.index, expectedRows)) {
      content.addTo(
          (key, location) -> {
            loader.add(key, location);
            built.rows++;
          });
      loader.finish();
    } catch (IOException | RuntimeException e) {
      built.close();
      throw e;
    }
    return built;
  }

  public long rows() {
    return rows;
  }

  public long bytes() {
    return index.bytes();
  }

  /** Returns the first entry with a key's hash, or {@link KeyIndex#NONE}. */
  public long first(RowKey key) {
    return index.first(key);
  }

  public long next(long entry) {
    return index.next(entry);
  }

  public long location(long entry) {
    return index.location(entry);
  }

  /** Passes some of the locations on to an index that is being built. */
  public void copyTo(Entries entries, LongPredicate wanted) throws IOException {
    index.forEach(
        (key, location, first) -> {
          if (wanted.test(location)) {
            entries.add(key, location);
          }
        });
  }

  @Override
  public void close() throws IOException {
    index.close();
  }
}
