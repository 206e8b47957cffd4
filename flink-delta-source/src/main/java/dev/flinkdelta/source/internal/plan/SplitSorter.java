package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.format.internal.write.ScratchFiles;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.SplitCodec;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Sorts any number of splits in a bounded heap, by spilling sorted runs to temporary files. */
final class SplitSorter implements Closeable {
  private static final int DEFAULT_RUN_LENGTH = 50_000;

  private interface Run {
    FileSplit next() throws IOException;
  }

  private record Head(FileSplit split, Run run, int following) {}

  private final int runLength;
  private final PriorityQueue<Head> heads =
      new PriorityQueue<>(Comparator.comparing(Head::split, FileSplit.ORDER));
  private final List<FileChannel> spills = new ArrayList<>();
  private List<FileSplit> unsorted = new ArrayList<>();
  private long size;

  SplitSorter() {
    this(DEFAULT_RUN_LENGTH);
  }

  SplitSorter(int runLength) {
    this.runLength = runLength;
  }

  void add(FileSplit split) throws IOException {
    unsorted.add(split);
    size++;
    if (unsorted.size() == runLength) {
      spill();
    }
  }

  /** Removes and returns the first split, or returns null if there is none. */
  @Nullable FileSplit poll() throws IOException {
    if (!unsorted.isEmpty()) {
      List<FileSplit> run = takeSorted();
      Iterator<FileSplit> splits = run.iterator();
      push(splits::next, run.size());
    }
    Head head = heads.poll();
    if (head == null) {
      return null;
    }
    push(head.run(), head.following());
    size--;
    return head.split();
  }

  long size() {
    return size;
  }

  /** Drops all splits. The sorter can then be filled again. */
  @Override
  public void close() throws IOException {
    heads.clear();
    unsorted.clear();
    size = 0;
    while (!spills.isEmpty()) {
      spills.remove(spills.size() - 1).close();
    }
  }

  private void spill() throws IOException {
    FileChannel channel = ScratchFiles.open(ProcessConfiguration.temporaryDirectory(), "splits");
    spills.add(channel);
    List<FileSplit> run = takeSorted();
    DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel)));
    for (FileSplit split : run) {
      SplitCodec.write(split, out);
    }
    out.flush();
    DataInputStream in =
        new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel.position(0))));
    push(() -> SplitCodec.read(in), run.size());
  }

  private List<FileSplit> takeSorted() {
    List<FileSplit> run = unsorted;
    unsorted = new ArrayList<>();
    run.sort(FileSplit.ORDER);
    return run;
  }

  private void push(Run run, int remaining) throws IOException {
    if (remaining > 0) {
      heads.add(new Head(run.next(), run, remaining - 1));
    }
  }
}
