package dev.flinkdelta.benchmarks.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.beam.sdk.nexmark.NexmarkConfiguration;
import org.apache.beam.sdk.nexmark.model.Bid;
import org.apache.beam.sdk.nexmark.sources.generator.Generator;
import org.apache.beam.sdk.nexmark.sources.generator.GeneratorConfig;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;

/**
 * Nexmark's bids, replayed in order from a file, because Beam's generator is slower than a sink.
 */
public final class Bids implements Closeable {
  public static final String COLUMNS =
      "auction BIGINT, bidder BIGINT, price BIGINT, date_time TIMESTAMP_LTZ(3), extra STRING";

  private static final int FIELDS = 5;
  private static final int TIME = 3;
  private static final int MAX_ROW_BYTES = 255 * Long.BYTES;

  private final FileChannel file;
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 18).limit(0);
  private final byte[] bytes = new byte[MAX_ROW_BYTES];
  private final MemorySegment segment = MemorySegmentFactory.wrap(bytes);
  private final BinaryRowData row = new BinaryRowData(FIELDS);

  public Bids(Path file) throws IOException {
    this.file = FileChannel.open(file);
  }

  /** Generates the file, with Beam's default settings. People and auctions are left out. */
  public static void save(Path file, long rows) throws IOException {
    Generator events = new Generator(new GeneratorConfig(NexmarkConfiguration.DEFAULT, 0, 0, 0, 0));
    BinaryRowData row = new BinaryRowData(FIELDS);
    BinaryRowWriter writer = new BinaryRowWriter(row);
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 16)) {
      for (long saved = 0; saved < rows; ) {
        Bid bid = events.nextEvent().event.bid;
        if (bid != null) {
          writer.reset();
          writer.writeLong(0, bid.auction);
          writer.writeLong(1, bid.bidder);
          writer.writeLong(2, bid.price);
          writer.writeLong(TIME, 0);
          writer.writeBinary(4, bid.extra.getBytes(UTF_8));
          writer.complete();
          out.write(row.getSizeInBytes() / Long.BYTES);
          out.write(row.getSegments()[0].getArray(), 0, row.getSizeInBytes());
          saved++;
        }
      }
    }
  }

  /** Returns the next bid, made at the given time. The row is reused. */
  public RowData next(long epochMillis) throws IOException {
    if (buffer.remaining() <= MAX_ROW_BYTES) {
      file.read(buffer.compact());
      buffer.flip();
    }
    int size = Byte.toUnsignedInt(buffer.get()) * Long.BYTES;
    buffer.get(bytes, 0, size);
    row.pointTo(segment, 0, size);
    row.setLong(TIME, epochMillis);
    return row;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
