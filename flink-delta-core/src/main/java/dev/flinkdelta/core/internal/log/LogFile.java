package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file of {@code _delta_log}, understood by its name.
 *
 * @param version the first version that it covers
 * @param lastVersion differs from the version only in a compacted file
 * @param parts how many files make up the checkpoint that this one belongs to
 */
record LogFile(FileInfo info, Kind kind, long version, long lastVersion, int parts) {
  private static final int DIGITS = 20;
  private static final Pattern CHECKPOINT =
      Pattern.compile(
          "checkpoint(?:\\.parquet|\\.\\d{10}\\.0(\\d{9})\\.parquet|\\.[^.]+\\.(?:json|parquet))");
  private static final Pattern COMPACTED = Pattern.compile("(00\\d{18})\\.compacted\\.json");

  enum Kind {
    COMMIT,
    CHECKPOINT,
    COMPACTED,
    CHECKSUM
  }

  static Optional<LogFile> parse(FileInfo info) {
    String name = info.name();
    if (info.directory()
        || name.indexOf('.') != DIGITS
        || !name.startsWith("00")
        || !name.chars().limit(DIGITS).allMatch(c -> c >= '0' && c <= '9')) {
      return Optional.empty();
    }
    long version = Long.parseLong(name, 0, DIGITS, 10);
    String rest = name.substring(DIGITS + 1);
    if (rest.equals("json") || rest.equals("crc")) {
      return Optional.of(
          new LogFile(
              info, rest.equals("json") ? Kind.COMMIT : Kind.CHECKSUM, version, version, 1));
    }
    Matcher checkpoint = CHECKPOINT.matcher(rest);
    if (checkpoint.matches()) {
      int parts = checkpoint.group(1) == null ? 1 : Integer.parseInt(checkpoint.group(1));
      return Optional.of(new LogFile(info, Kind.CHECKPOINT, version, version, parts));
    }
    Matcher compacted = COMPACTED.matcher(rest);
    return compacted.matches()
        ? Optional.of(
            new LogFile(info, Kind.COMPACTED, version, Long.parseLong(compacted.group(1)), 1))
        : Optional.empty();
  }

  static List<FileInfo> infos(List<LogFile> files) {
    return files.stream().map(LogFile::info).toList();
  }

  static long bytes(List<LogFile> files) {
    return files.stream().mapToLong(file -> file.info().size()).sum();
  }

  static String prefix(long version) {
    String digits = Long.toString(version);
    return "0".repeat(DIGITS - digits.length()) + digits;
  }

  Location location() {
    return info.location();
  }
}
