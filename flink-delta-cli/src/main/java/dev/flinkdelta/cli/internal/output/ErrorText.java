package dev.flinkdelta.cli.internal.output;

import dev.flinkdelta.core.DeltaException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.SerializedThrowable;

/** Boils a failure down to its cause, from under the layers that Flink wraps it in. */
public final class ErrorText {
  private static final int MAX_CHARACTERS = 600;

  /** Messages that only say that something failed, or which thread noticed. */
  private static final Pattern WRAPPER =
      Pattern.compile(
          "Failed to (execute|fetch|wait|submit|convert JobResult)|Fail to wait|Job execution failed"
              + "|Recovery is suppressed|Global failure triggered|One or more fetchers"
              + "|SplitFetcher thread|Could not (forward element|start the JobMaster|execute)"
              + "|SQL validation failed|Error while applying rule|Unable to create a s"
              + "|Cannot discover a connector|Could not perform checkpoint");

  /** What follows is a list of the grammar, the class path or the table's options. */
  private static final Pattern LISTING =
      Pattern.compile("Was expecting|(Table|Catalog) options are:|Supported options:");

  /** Words of Flink's errors that newcomers meet, and what to do about them here. */
  private static final Map<String, String> REMEDIES =
      Map.of(
          "in batch mode is not allowed",
          "SET 'execution.runtime-mode' = 'streaming' first.",
          "not supported for streaming mode",
          "SET 'execution.runtime-mode' = 'batch' first.",
          "Non-query expression encountered",
          "Look for a misspelled or stray keyword.",
          "Could not find any factory",
          "ADD JAR brings other connectors and formats.",
          "Illegal use of 'NULL'",
          "Give it a type, as in CAST(NULL AS STRING).",
          "Literal type TIMESTAMP_WITH_LOCAL_TIME_ZONE",
          "In a join, compare with TIMESTAMP '...', which is in the session's zone.",
          "Object 'delta' not found",
          "There is no Delta table at that path.",
          "\\\"\" at line",
          "Put text in single quotes, and names in backticks.",
          "Row length mismatch",
          "Check the file's delimiter ('csv.field-delimiter'), and that it has no blank lines.",
          "Failed to deserialize CSV row",
          "If that is a header, load the file with COPY INTO; see docs/writing/copy-into.md.");

  private ErrorText() {}

  /** Returns the cause in a line or two, followed by the stack trace if asked for. */
  public static String of(Throwable failure, boolean verbose) {
    return cause(failure) + (verbose ? "\n" + ExceptionUtils.stringifyException(failure) : "");
  }

  private static String cause(Throwable failure) {
    List<String> messages = new ArrayList<>();
    for (Throwable at = failure; at != null; at = at.getCause()) {
      Throwable error = SerializedThrowable.get(at, ErrorText.class.getClassLoader());
      if (error instanceof DeltaException) {
        return String.valueOf(error.getMessage());
      }
      boolean wrapper =
          at.getCause() != null
              && (error.getMessage() == null
                  || error.getMessage().equals(at.getCause().toString())
                  || WRAPPER.matcher(error.getMessage()).lookingAt());
      String message = oneLine(error);
      if (!wrapper && messages.stream().noneMatch(outer -> outer.contains(message))) {
        messages.add(message);
      }
    }
    String cause =
        String.join("\n  ", messages.subList(Math.max(0, messages.size() - 2), messages.size()));
    return REMEDIES.keySet().stream()
        .filter(cause::contains)
        .findFirst()
        .map(known -> cause + (cause.endsWith(".") ? " " : ". ") + REMEDIES.get(known))
        .orElse(cause);
  }

  private static String oneLine(Throwable error) {
    String type = error.getClass().getSimpleName();
    if (error.getMessage() == null) {
      return type;
    }
    String message = LISTING.split(error.getMessage(), 2)[0].strip().replaceAll("\\s*\\R\\s*", " ");
    if (message.length() > MAX_CHARACTERS) {
      message = message.substring(0, MAX_CHARACTERS) + "…";
    }
    // The JDK's messages, such as a bare path or "/ by zero", say little without their type.
    boolean needsType =
        error.getClass().getName().startsWith("java.")
            && !type.matches(
                "(Runtime|IO|IllegalArgument|IllegalState|UnsupportedOperation)?Exception");
    return needsType ? type + ": " + message : message;
  }
}
