package dev.flinkdelta.rows.internal.index;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A reusable holder of one row's encoded key, its hash and its encoded ordering value. */
public final class RowKey {
  public final WordBuffer key = new WordBuffer();

  /** Empty, and so older than anything, for NULL and when there is no ordering column. */
  public final WordBuffer order = new WordBuffer();

  public long hash;

  public void writeTo(DataOutput out) throws IOException {
    out.writeInt(key.length());
    out.write(key.array(), 0, key.length());
    out.writeInt(order.length());
    out.write(order.array(), 0, order.length());
  }

  public void readFrom(DataInput in) throws IOException {
    read(in, key);
    read(in, order);
    hash = key.hash();
  }

  private static void read(DataInput in, WordBuffer into) throws IOException {
    into.clear();
    into.extend(in.readInt());
    in.readFully(into.array(), 0, into.length());
  }
}
