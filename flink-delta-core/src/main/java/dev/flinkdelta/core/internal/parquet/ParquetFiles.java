package dev.flinkdelta.core.internal.parquet;

import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.SeekableInputStream;

/** Presents our files to parquet-java. Closing its streams leaves ours open. */
public final class ParquetFiles {
  private ParquetFiles() {}

  public static InputFile input(ReadableFile file) {
    return new InputFile() {
      @Override
      public long getLength() {
        return file.size();
      }

      @Override
      public SeekableInputStream newStream() {
        BufferedInput cursor = new BufferedInput(file);
        return new DelegatingSeekableInputStream(cursor) {
          @Override
          public long getPos() {
            return cursor.position;
          }

          @Override
          public void seek(long position) {
            cursor.position = position;
          }
        };
      }

      @Override
      public String toString() {
        return file.location().toString();
      }
    };
  }

  public static OutputFile output(OutputStream out) {
    return new OutputFile() {
      @Override
      public PositionOutputStream create(long blockSizeHint) {
        return new Counter(out);
      }

      @Override
      public PositionOutputStream createOrOverwrite(long blockSizeHint) {
        return create(blockSizeHint);
      }

      @Override
      public boolean supportsBlockSize() {
        return false;
      }

      @Override
      public long defaultBlockSize() {
        return 0;
      }
    };
  }

  private static final class Counter extends PositionOutputStream {
    private final OutputStream out;
    private long position;

    Counter(OutputStream out) {
      this.out = out;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int b) throws IOException {
      out.write(b);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
      position += length;
    }
  }

  /** Buffers small reads, because Thrift takes page indexes a byte at a time. */
  private static final class BufferedInput extends InputStream {
    private static final int WINDOW = 8192;

    private final ReadableFile file;
    private long position;
    private byte[] window = new byte[0];
    private long windowStart;

    BufferedInput(ReadableFile file) {
      this.file = file;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int offset, int wanted) throws IOException {
      int length = (int) Math.min(wanted, file.size() - position);
      if (length <= 0) {
        return wanted == 0 ? 0 : -1;
      }
      if (length >= WINDOW) {
        file.readFully(position, target, offset, length);
      } else {
        if (position < windowStart || position + length > windowStart + window.length) {
          window = file.read(position, (int) Math.min(WINDOW, file.size() - position));
          windowStart = position;
        }
        System.arraycopy(window, (int) (position - windowStart), target, offset, length);
      }
      position += length;
      return length;
    }
  }
}
