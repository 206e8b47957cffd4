package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.table.internal.dialect.Dialect;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;

/** SHOW CREATE and DESCRIBE CATALOG, without our tokens and keys, which Flink would print. */
final class HiddenSecrets implements Statement {
  private static final String HIDDEN = "******";
  private static final String SECRET_KEY =
      "(?:(?:unitycatalog\\.)?(?:token|oauth\\.client[-_]secret)"
          + "|fs\\.[\\w.-]*(?:secret|password|(?:account|encryption)\\.key|(?:session|fixed|access|refresh)\\.token)[\\w.-]*)";
  private static final Pattern DESCRIBED = Pattern.compile("(?i)option:" + SECRET_KEY);
  private static final Pattern ASSIGNED =
      Pattern.compile("(?im)^(\\s*'" + SECRET_KEY + "' = ')(?:[^']++|'')*+'");

  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.sees(
        "SHOW CREATE CATALOG",
        "SHOW CREATE TABLE",
        "DESCRIBE CATALOG EXTENDED",
        "DESC CATALOG EXTENDED")) {
      return Optional.empty();
    }
    TableResult shown = Dialect.execute(env, sql.rest());
    List<Row> rows = new ArrayList<>();
    shown.collect().forEachRemaining(row -> rows.add(hide(row)));
    return Optional.of(RowsResult.of(shown.getResolvedSchema().toPhysicalRowDataType(), rows));
  }

  private static Row hide(Row row) {
    String first = String.valueOf(row.getField(0));
    if (row.getArity() == 1) {
      return Row.of(ASSIGNED.matcher(ShownClauses.inline(first)).replaceAll("$1" + HIDDEN + "'"));
    }
    return DESCRIBED.matcher(first).matches() ? Row.of(first, HIDDEN) : row;
  }
}
