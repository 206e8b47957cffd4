package dev.flinkdelta.core.internal.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopCodecs;
import org.xerial.snappy.Snappy;

/**
 * parquet-java's codecs, but for snappy, which nearly every checkpoint has. That one goes from
 * array to array here, without the copies of Hadoop's streams or the loading of its configuration.
 */
final class PageCodecs implements CompressionCodecFactory {
  private final CompressionCodecFactory others =
      HadoopCodecs.newFactory(new PlainParquetConfiguration(), 0);

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName codec) {
    return others.getCompressor(codec);
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
    return codec == CompressionCodecName.SNAPPY ? new SnappyPages() : others.getDecompressor(codec);
  }

  @Override
  public void release() {
    others.release();
  }

  private static final class SnappyPages implements BytesInputDecompressor {
    @Override
    public BytesInput decompress(BytesInput page, int size) throws IOException {
      byte[] compressed = new byte[Math.toIntExact(page.size())];
      page.toInputStream().readNBytes(compressed, 0, compressed.length);
      return BytesInput.from(uncompress(compressed, size));
    }

    @Override
    public void decompress(ByteBuffer page, int compressedSize, ByteBuffer target, int size)
        throws IOException {
      byte[] compressed = new byte[compressedSize];
      page.get(compressed);
      target.put(uncompress(compressed, size));
    }

    private static byte[] uncompress(byte[] compressed, int size) throws IOException {
      if (size == 0) {
        return new byte[0];
      } else if (Snappy.uncompressedLength(compressed) != size) {
        throw new IOException("a page does not have the size that its header gives");
      }
      return Snappy.uncompress(compressed);
    }

    @Override
    public void release() {}
  }
}
