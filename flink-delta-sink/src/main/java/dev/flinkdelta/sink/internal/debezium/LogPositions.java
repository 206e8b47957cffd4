package dev.flinkdelta.sink.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.sink.internal.change.LogPosition;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads an event's place in the log from its {@code source} and {@code transaction} blocks. */
final class LogPositions {
  private static final byte[] BEFORE_THE_LOG = new byte[0];
  private static final Pattern XID_AND_LSN = Pattern.compile("\\d+:\\d+");
  private static final Pattern SQL_SERVER_LSN =
      Pattern.compile("\\p{XDigit}{8}:\\p{XDigit}{8}:\\p{XDigit}{4}");

  private LogPositions() {}

  static LogPosition of(JsonNode event) {
    JsonNode source = event.path("source");
    boolean read = event.path("op").asText().equals("r");
    // The chunks of an incremental snapshot come among other changes, and start nothing anew.
    boolean snapshot = read && !source.path("snapshot").asText().equals("incremental");
    byte[] order = order(source);
    JsonNode transaction = event.path("transaction");
    return new LogPosition(
        order == null && read ? BEFORE_THE_LOG : order,
        snapshot,
        source.path("server_id").asLong(),
        source.path("ts_ms").asLong(),
        transaction.hasNonNull("id") ? transactionId(transaction.get("id").asText()) : null,
        transaction.path("total_order").asLong());
  }

  /** From Debezium 2 on, the ids of one PostgreSQL transaction end in each event's own LSN. */
  static String transactionId(String id) {
    int colon = id.indexOf(':');
    return colon > 0 && XID_AND_LSN.matcher(id).matches() ? id.substring(0, colon) : id;
  }

  private static byte @Nullable [] order(JsonNode source) {
    String file = source.path("file").asText("");
    if (!file.isEmpty()) {
      return ByteBuffer.allocate(14)
          .putInt((int) leadingNumber(file, file.lastIndexOf('.') + 1))
          .put(lowBytes(source.path("pos").asLong(), 6))
          .putInt(source.path("row").asInt())
          .array();
    }
    long lsn = source.path("lsn").asLong();
    if (lsn > 0) {
      // A transaction that was open during the snapshot has LSNs from before it. The last commit
      // before its own is later than the snapshot, and so puts it after the snapshot's rows.
      String sequence = source.path("sequence").asText("");
      long lastCommit = sequence.startsWith("[\"") ? leadingNumber(sequence, 2) : 0;
      return ByteBuffer.allocate(14)
          .putLong(Math.max(lastCommit, lsn))
          .put(lowBytes(lsn, 6))
          .array();
    }
    String commit = source.path("commit_lsn").asText("");
    if (SQL_SERVER_LSN.matcher(commit).matches()) {
      String change = source.path("change_lsn").asText("");
      String both = commit + (SQL_SERVER_LSN.matcher(change).matches() ? change : "");
      return HexFormat.of().parseHex(both.replace(":", ""));
    }
    long scn = source.path("scn").asLong();
    return scn > 0 ? ByteBuffer.allocate(8).putLong(scn).array() : null;
  }

  private static byte[] lowBytes(long number, int count) {
    return Arrays.copyOfRange(ByteBuffer.allocate(8).putLong(number).array(), 8 - count, 8);
  }

  private static long leadingNumber(String text, int from) {
    long number = 0;
    for (int i = from; i < text.length() && text.charAt(i) >= '0' && text.charAt(i) <= '9'; i++) {
      number = 10 * number + (text.charAt(i) - '0');
    }
    return number;
  }
}
