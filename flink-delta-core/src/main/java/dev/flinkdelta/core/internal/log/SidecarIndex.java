package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * What one of our sidecars holds: enough to tell whether commits touch it, in 8 bytes for each
 * action.
 *
 * <p>An add is known by its path, since any later action on that path may replace it. A tombstone
 * is known by its path and its deletion vector. Two equal hashes only cost a needless rewrite.
 */
final class SidecarIndex {
  private final long[] hashes;
  private final boolean tombstones;
  private final long medianDeletion;

  private SidecarIndex(long[] hashes, long[] deletions) {
    this.hashes = hashes;
    this.tombstones = deletions.length > 0;
    this.medianDeletion = tombstones ? deletions[deletions.length / 2] : Long.MAX_VALUE;
  }

  int rows() {
    return hashes.length;
  }

  /** Each of our sidecars holds either adds or tombstones. */
  boolean holdsTombstones() {
    return tombstones;
  }

  boolean isHalfExpired(long tombstonesSince) {
    return medianDeletion <= tombstonesSince;
  }

  /** Takes the actions of later commits, as {@link #hashesOf} gives them. */
  boolean isTouchedBy(long[] later) {
    return Arrays.stream(later).anyMatch(hash -> Arrays.binarySearch(hashes, hash) >= 0);
  }

  /** Returns the hashes of the add and of the tombstone that a later action would replace. */
  static LongStream hashesOf(Location root, FileAction later) {
    FileKey key = FileKey.of(root, later);
    return LongStream.of(hash(key, false), hash(key, true));
  }

  /** This is 64-bit FNV-1a over the characters. */
  private static long hash(FileKey key, boolean tombstone) {
    String text = tombstone ? key.path() + "\0" + key.vectorId() : key.path();
    long hash = 0xcbf29ce484222325L;
    for (int i = 0; i < text.length(); i++) {
      hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
    }
    return hash;
  }

  /** Gathers a sidecar's actions. */
  static final class Builder {
    private final Location root;
    private final LongStream.Builder hashes = LongStream.builder();
    private final LongStream.Builder deletions = LongStream.builder();

    Builder(Location root) {
      this.root = root;
    }

    void add(FileAction file) {
      hashes.add(hash(FileKey.of(root, file), file instanceof RemoveFile));
      if (file instanceof RemoveFile tombstone) {
        deletions.add(tombstone.deletionTimestamp());
      }
    }

    SidecarIndex build() {
      return new SidecarIndex(
          hashes.build().sorted().toArray(), deletions.build().sorted().toArray());
    }
  }
}
