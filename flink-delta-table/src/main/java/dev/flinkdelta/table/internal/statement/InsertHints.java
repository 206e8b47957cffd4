package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.format.internal.options.ValidatedOptions;
import dev.flinkdelta.sink.internal.plan.WriteModes;
import dev.flinkdelta.table.internal.session.TableHandle;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Refuses an INSERT INTO whose hint asks to replace rows, as it would add to them instead. Only the
 * text shows this: Flink hands the sink a hint and a table's own options as one.
 */
final class InsertHints {
  private InsertHints() {}

  static void check(TableEnvironment env, Tokens sql) {
    while (!sql.atEnd()) {
      if (!sql.accept("INSERT INTO")) {
        sql.next();
      } else if (sql.peek().isName()) {
        List<String> name = sql.qualifiedName();
        if (sql.peek().kind() == Token.Kind.HINT) {
          check(env, name, sql.next().value());
        }
      }
    }
  }

  private static void check(TableEnvironment env, List<String> name, String hint) {
    Tokens inside = Tokens.of(hint.substring("/*+".length(), hint.length() - "*/".length()));
    inside.until("OPTIONS (");
    if (!inside.accept("OPTIONS") || TableHandle.find(env, name).isEmpty()) {
      return;
    }
    Map<String, String> options = PropertySyntax.read(inside);
    options.keySet().removeIf(key -> ValidatedOptions.find(key).isEmpty());
    List<String> idle = WriteModes.forOverwritesOnly(ValidatedOptions.of(options).config());
    if (!idle.isEmpty()) {
      throw new DeltaException(
          "Cannot write to %s with '%s': INSERT INTO only adds rows. Use INSERT OVERWRITE, or leave the option out."
              .formatted(String.join(".", name), idle.get(0)));
    }
  }
}
