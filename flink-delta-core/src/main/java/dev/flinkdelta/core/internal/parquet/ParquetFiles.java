package dev.flinkdelta.core.internal.parquet;

import dev.flinkdelta.core.internal.storage.FileInput;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.io.IOException;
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
        FileInput cursor = new FileInput(file);
        return new DelegatingSeekableInputStream(cursor) {
          @Override
          public long getPos() {
            return cursor.position();
          }

          @Override
          public void seek(long position) {
            cursor.seek(position);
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
}
