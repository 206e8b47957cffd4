package dev.flinkdelta.table.internal.definition;

import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.table.internal.sql.RepeatedHour;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.time.ZoneId;
import java.util.Optional;

/** Spells what the keyword DEFAULT stands for. */
public final class DefaultValues {
  private DefaultValues() {}

  public static boolean isKeyword(Tokens value) {
    return value.sees("DEFAULT") && value.peek(1).kind() == Token.Kind.END;
  }

  /**
   * Returns a column's default, at this moment, as a constant in Flink's SQL. It is NULL for a
   * column without one, which also has a generated or identity column filled.
   */
  public static String constant(StructField column, ZoneId zone) {
    String type = FlinkTypes.toFlink(column.type(), true).asSerializableString();
    String expression = column.metadataText(StructField.CURRENT_DEFAULT).orElse("NULL");
    SparkExpression typed =
        SparkExpression.compile(expression, StructType.of(), zone).castTo(column.type());
    Object value = typed.evaluate(slot -> null);
    if (value == null) {
      return "CAST(NULL AS " + type + ")";
    } else if (value instanceof byte[] bytes) {
      return "CAST(" + SqlText.bytes(bytes) + " AS " + type + ")";
    }
    Optional<String> repeated =
        column.type() == PrimitiveType.TIMESTAMP && value instanceof Long micros
            ? RepeatedHour.constant(Timestamps.instant(micros), zone)
            : Optional.empty();
    String text = String.valueOf(typed.castTo(PrimitiveType.STRING).evaluate(slot -> null));
    return "CAST(" + repeated.orElse(SqlText.string(text)) + " AS " + type + ")";
  }
}
