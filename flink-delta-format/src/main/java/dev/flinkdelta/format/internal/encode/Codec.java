package dev.flinkdelta.format.internal.encode;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.lz4.Lz4Compressor;
import java.io.IOException;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.format.CompressionCodec;
import org.xerial.snappy.Snappy;

/** The ways to compress a page. */
public enum Codec {
  UNCOMPRESSED(CompressionCodec.UNCOMPRESSED, ""),
  SNAPPY(CompressionCodec.SNAPPY, ".snappy"),
  GZIP(CompressionCodec.GZIP, ".gz"),
  LZ4_RAW(CompressionCodec.LZ4_RAW, ".lz4raw"),
  ZSTD(CompressionCodec.ZSTD, ".zstd");

  /** How hard zstd works. The other codecs have one level. */
  enum Effort {
    /**
     * For what hardly shrinks. It looks for a few repetitions, and codes no bytes by their
     * frequency.
     */
    LEAST(-20, 1),
    LOW(1, 1.03),
    HIGH(3, 1.06);

    private final int level;

    /** Multiplies the resulting size in a comparison, so that more time must buy fewer bytes. */
    final double handicap;

    Effort(int level, double handicap) {
      this.level = level;
      this.handicap = handicap;
    }
  }

  final CompressionCodec id;
  private final String suffix;

  Codec(CompressionCodec id, String suffix) {
    this.id = id;
    this.suffix = suffix;
  }

  /** Returns the codec for a value of the table property. */
  static Codec named(String name) {
    return switch (name) {
      case "none", "uncompressed" -> UNCOMPRESSED;
      case "snappy" -> SNAPPY;
      case "gzip" -> GZIP;
      // Parquet has deprecated its first LZ4, whose framing readers disagree on.
      case "lz4", "lz4_raw" -> LZ4_RAW;
      case "zstd" -> ZSTD;
      default -> throw new IllegalArgumentException("Unknown codec " + name);
    };
  }

  /** Returns how the names of such files end. */
  public String extension() {
    return suffix + ".parquet";
  }

  boolean hasEfforts() {
    return this == ZSTD;
  }

  /** Replaces the content of one sink by the compressed content of another. */
  void compress(ByteSink in, Effort effort, ByteSink out) throws IOException {
    out.size = 0;
    // This is the most that Snappy can write, which also covers the other codecs.
    byte[] target = out.reserve(in.size + in.size / 6L + 128);
    switch (this) {
      case UNCOMPRESSED -> out.write(in.data, 0, in.size);
      case SNAPPY -> out.size = Snappy.compress(in.data, 0, in.size, target, 0);
      case LZ4_RAW ->
          out.size = new Lz4Compressor().compress(in.data, 0, in.size, target, 0, target.length);
      case ZSTD ->
          out.size =
              (int)
                  Zstd.compressByteArray(
                      target, 0, target.length, in.data, 0, in.size, effort.level);
      case GZIP -> {
        try (GZIPOutputStream gzip = new GZIPOutputStream(out, 16 << 10)) {
          gzip.write(in.data, 0, in.size);
        }
      }
    }
  }
}
