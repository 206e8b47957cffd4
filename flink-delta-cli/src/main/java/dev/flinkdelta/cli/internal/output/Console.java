package dev.flinkdelta.cli.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.function.IntSupplier;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;

/** The command's streams: results on standard output, all else on standard error. */
public final class Console {
  private static final String CLEAR_LINE = "\r\033[K";

  private static final int USUAL_WIDTH = 80;

  private final InputStream in;
  private final OutputStream out;
  private final PrintStream err;
  private final boolean terminal;
  private IntSupplier columns = Console::askTerminal;
  private boolean statusShown;
  private volatile @Nullable IOException outputFailure;

  /** Wraps streams; {@code terminal} says that a person is at both ends. */
  public Console(InputStream in, OutputStream out, OutputStream err, boolean terminal) {
    this.in = in;
    this.out = out;
    this.err = new PrintStream(err, true, UTF_8);
    this.terminal = terminal;
  }

  @SuppressWarnings("SystemConsoleNull") // The launcher keeps it null off a terminal on any JDK.
  public static Console ofProcess() {
    return new Console(
        System.in, new FileOutputStream(FileDescriptor.out), System.err, System.console() != null);
  }

  public InputStream in() {
    return in;
  }

  public boolean isTerminal() {
    return terminal;
  }

  /** Returns how many characters fit on a line, or 0 if the output is not a terminal. */
  public int screenWidth() {
    if (!terminal) {
      return 0;
    }
    int width = columns.getAsInt();
    return width > 0 ? width : USUAL_WIDTH;
  }

  /** Takes the screen's width from a terminal that is open already, since only one can be. */
  public void measureWith(IntSupplier columns) {
    this.columns = columns;
  }

  private static int askTerminal() {
    try (Terminal screen =
        TerminalBuilder.builder().system(true).dumb(true).nativeSignals(false).build()) {
      return screen.getWidth();
    } catch (IOException e) {
      return USUAL_WIDTH;
    }
  }

  /** False once output fails: the disk is full, or a reader such as {@code head} has left. */
  public boolean isOpen() {
    return outputFailure == null;
  }

  /** Fails if any result could not be written. */
  public void checkOutput() throws IOException {
    IOException failure = outputFailure;
    if (failure != null) {
      throw new IOException("Cannot write to standard output: " + failure.getMessage());
    }
  }

  /** Prints lines of a result. */
  public synchronized void print(String lines) {
    status("");
    try {
      out.write((lines + "\n").getBytes(UTF_8));
      out.flush();
    } catch (IOException e) {
      outputFailure = e;
    }
  }

  /** Prints lines that are not a result. */
  public synchronized void note(String lines) {
    status("");
    err.println(lines);
  }

  /** Shows a line that the next output replaces, on a terminal only. */
  public synchronized void status(String line) {
    if (terminal && (statusShown || !line.isEmpty())) {
      err.print(CLEAR_LINE + line);
      err.flush();
      statusShown = !line.isEmpty();
    }
  }
}
