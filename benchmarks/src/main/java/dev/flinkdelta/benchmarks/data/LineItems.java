package dev.flinkdelta.benchmarks.data;

import static dev.flinkdelta.benchmarks.data.Dataset.endsWith;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.trino.tpch.Distributions;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.TextPool;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.jspecify.annotations.Nullable;

/** TPC-H's lineitem, replayed in order from a file, because its generator is slower than a sink. */
public final class LineItems implements Dataset {
  private static final long serialVersionUID = 1L;
  private static final int ARITY = 16;
  private static final double ROWS_AT_SCALE_FACTOR_ONE = 5_900_000;

  private final String file;
  private final byte[] bytes = new byte[512];
  private transient @Nullable DataInputStream in;
  private transient @Nullable BinaryRowData row;
  private long next;

  public LineItems(Path file) {
    this.file = file.toString();
  }

  /** Generates the file. */
  public static void save(Path file, long rows) throws IOException {
    Distributions distributions = Distributions.getDefaultDistributions();
    double scaleFactor = Math.max(1, rows / ROWS_AT_SCALE_FACTOR_ONE);
    // The standard pool of comments is 300 MB. One of a tenth is as far beyond a codec's window.
    TextPool comments = new TextPool(30 << 20, distributions);
    Iterator<LineItem> items =
        new LineItemGenerator(scaleFactor, 1, 1, distributions, comments).iterator();
    BinaryRowData row = new BinaryRowData(ARITY);
    BinaryRowWriter writer = new BinaryRowWriter(row);
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file), 1 << 16))) {
      for (long i = 0; i < rows; i++) {
        write(items.next(), writer);
        out.writeByte(row.getSizeInBytes() / 8);
        out.write(row.getSegments()[0].getArray(), 0, row.getSizeInBytes());
      }
    }
  }

  private static void write(LineItem item, BinaryRowWriter writer) {
    writer.reset();
    writer.writeLong(0, item.getOrderKey());
    writer.writeLong(1, item.getPartKey());
    writer.writeLong(2, item.getSupplierKey());
    writer.writeInt(3, item.getLineNumber());
    writer.writeLong(4, item.getQuantity() * 100);
    writer.writeLong(5, item.getExtendedPriceInCents());
    writer.writeLong(6, item.getDiscountPercent());
    writer.writeLong(7, item.getTaxPercent());
    writer.writeBinary(8, item.getReturnFlag().getBytes(UTF_8));
    writer.writeBinary(9, item.getStatus().getBytes(UTF_8));
    writer.writeInt(10, item.getShipDate());
    writer.writeInt(11, item.getCommitDate());
    writer.writeInt(12, item.getReceiptDate());
    writer.writeBinary(13, item.getShipInstructions().getBytes(UTF_8));
    writer.writeBinary(14, item.getShipMode().getBytes(UTF_8));
    writer.writeBinary(15, item.getComment().getBytes(UTF_8));
    writer.complete();
  }

  @Override
  public String columns() {
    return "l_orderkey BIGINT, l_partkey BIGINT, l_suppkey BIGINT, l_linenumber INT, "
        + "l_quantity DECIMAL(15, 2), l_extendedprice DECIMAL(15, 2), l_discount DECIMAL(15, 2), "
        + "l_tax DECIMAL(15, 2), l_returnflag STRING, l_linestatus STRING, l_shipdate DATE, "
        + "l_commitdate DATE, l_receiptdate DATE, l_shipinstruct STRING, l_shipmode STRING, "
        + "l_comment STRING";
  }

  @Override
  public List<String> checksums() {
    return List.of(
        "COUNT(*)",
        "SUM(l_orderkey)",
        "SUM(l_partkey)",
        "SUM(l_suppkey + l_linenumber)",
        "SUM(l_quantity + l_extendedprice + l_discount + l_tax)",
        "COUNT(*) FILTER (WHERE l_returnflag = 'R' OR l_linestatus = 'O')",
        "COUNT(*) FILTER (WHERE l_shipdate < l_commitdate AND l_commitdate < l_receiptdate)",
        endsWith("l_shipinstruct", "N"),
        endsWith("l_shipmode", "R"),
        endsWith("l_comment", "s"));
  }

  @Override
  public RowData map(Long index) throws IOException {
    if (in == null || row == null || index < next) {
      close();
      next = 0;
      in =
          new DataInputStream(
              new BufferedInputStream(Files.newInputStream(Path.of(file)), 1 << 16));
      row = new BinaryRowData(ARITY);
      row.pointTo(MemorySegmentFactory.wrap(bytes), 0, 0);
    }
    // Each reader has a range of the rows.
    for (; next < index; next++) {
      in.skipNBytes(8L * in.readUnsignedByte());
    }
    next++;
    row.setTotalSize(8 * in.readUnsignedByte());
    in.readFully(bytes, 0, row.getSizeInBytes());
    return row;
  }

  @Override
  public void close() throws IOException {
    if (in != null) {
      in.close();
    }
  }
}
