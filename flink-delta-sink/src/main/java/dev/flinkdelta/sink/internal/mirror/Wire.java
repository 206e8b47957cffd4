package dev.flinkdelta.sink.internal.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.jspecify.annotations.Nullable;

/** The fields of the messages between the sink's operators. A length of -1 stands for null. */
final class Wire {
  private Wire() {}

  static long digest(byte[] bytes) {
    return UUID.nameUUIDFromBytes(bytes).getLeastSignificantBits();
  }

  /** Builds one message after another. */
  static final class Out {
    private static final int INITIAL = 512;
    private static final int KEPT = 1 << 20;

    private ByteBuffer buffer = ByteBuffer.allocate(INITIAL);

    Out clear() {
      buffer = buffer.capacity() > KEPT ? ByteBuffer.allocate(INITIAL) : buffer.clear();
      return this;
    }

    Out tag(int tag) {
      room(1).put((byte) tag);
      return this;
    }

    Out count(int count) {
      room(Integer.BYTES).putInt(count);
      return this;
    }

    Out number(long number) {
      room(Long.BYTES).putLong(number);
      return this;
    }

    Out bytes(byte @Nullable [] bytes) {
      if (bytes == null) {
        return count(-1);
      }
      room(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
      return this;
    }

    Out text(@Nullable String text) {
      return bytes(text == null ? null : text.getBytes(UTF_8));
    }

    Out texts(@Nullable List<String> texts) {
      count(texts == null ? -1 : texts.size());
      if (texts != null) {
        texts.forEach(this::text);
      }
      return this;
    }

    Out row(@Nullable BinaryRowData row) {
      if (row == null) {
        return count(-1);
      }
      int size = row.getSizeInBytes();
      int at = room(Integer.BYTES + size).putInt(size).position();
      BinarySegmentUtils.copyToBytes(row.getSegments(), row.getOffset(), buffer.array(), at, size);
      buffer.position(at + size);
      return this;
    }

    /** Returns the message, and starts the next. */
    byte[] take() {
      byte[] message = Arrays.copyOf(buffer.array(), buffer.position());
      clear();
      return message;
    }

    private ByteBuffer room(int bytes) {
      if (buffer.remaining() < bytes) {
        int needed = Math.addExact(buffer.position(), bytes);
        buffer = ByteBuffer.allocate(Math.max(needed, 2 * buffer.capacity())).put(buffer.flip());
      }
      return buffer;
    }
  }

  /** Reads one message. */
  static final class In {
    private final ByteBuffer buffer;

    In(byte[] message) {
      buffer = ByteBuffer.wrap(message);
    }

    boolean hasMore() {
      return buffer.hasRemaining();
    }

    int tag() {
      return buffer.get();
    }

    int count() {
      return buffer.getInt();
    }

    long number() {
      return buffer.getLong();
    }

    byte @Nullable [] bytes() {
      int size = count();
      if (size < 0) {
        return null;
      }
      byte[] bytes = new byte[size];
      buffer.get(bytes);
      return bytes;
    }

    /** Reads bytes that are never null. */
    byte[] present() {
      return Objects.requireNonNull(bytes());
    }

    @Nullable String text() {
      int size = count();
      return size < 0 ? null : new String(buffer.array(), skip(size), size, UTF_8);
    }

    /** Reads a text that is never null. */
    String name() {
      return Objects.requireNonNull(text());
    }

    @Nullable List<String> texts() {
      int size = count();
      return size < 0 ? null : Stream.generate(this::name).limit(size).toList();
    }

    /** Returns a view of the message's own bytes. */
    @Nullable BinaryRowData row(int arity) {
      int size = count();
      if (size < 0) {
        return null;
      }
      BinaryRowData row = new BinaryRowData(arity);
      row.pointTo(MemorySegmentFactory.wrap(buffer.array()), skip(size), size);
      return row;
    }

    /** Passes over bytes, and returns where they start. */
    int skip(int size) {
      int start = buffer.position();
      buffer.position(start + size);
      return start;
    }
  }
}
