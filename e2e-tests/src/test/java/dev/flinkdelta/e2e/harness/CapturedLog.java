package dev.flinkdelta.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.LocationAwareLogger;

/** Collects all that this JVM logs at the level INFO and above, until it is closed. */
public final class CapturedLog implements AutoCloseable {
  private final PrintStream standardError = System.err;
  private final ByteArrayOutputStream text = new ByteArrayOutputStream();
  private final Object loggers = LoggerFactory.getILoggerFactory();
  private final Object settings;
  private final int usualLevel;

  /** The logging library fixes its levels at the start, and has no way to change them. */
  public CapturedLog() throws ReflectiveOperationException {
    Logger any = LoggerFactory.getLogger(CapturedLog.class);
    settings = field(any, "CONFIG_PARAMS").get(null);
    usualLevel = field(settings, "defaultLogLevel").getInt(settings);
    System.setErr(new PrintStream(text, true, UTF_8));
    setLevel(LocationAwareLogger.INFO_INT);
  }

  private void setLevel(int level) throws ReflectiveOperationException {
    field(settings, "defaultLogLevel").setInt(settings, level);
    for (Object logger : ((Map<?, ?>) field(loggers, "loggerMap").get(loggers)).values()) {
      field(logger, "currentLogLevel").setInt(logger, level);
    }
  }

  private static Field field(Object owner, String name) throws NoSuchFieldException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  public String text() {
    return text.toString(UTF_8);
  }

  @Override
  public void close() throws ReflectiveOperationException {
    setLevel(usualLevel);
    System.setErr(standardError);
  }
}
