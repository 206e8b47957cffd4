package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.table.internal.command.PointInTime;
import dev.flinkdelta.table.internal.session.FlinkTables;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.PathCatalog;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Respells Delta's ways to name a table as Flink's: time travel clauses, {@code table_changes}, and
 * {@code delta.`/path`} where the current catalog is not a Delta catalog. All other text stays as
 * it was typed.
 */
final class TableReferences {
  private static final Pattern OPTIONS_HINT = Pattern.compile("(?i)OPTIONS\\s*\\(");
  private static final Pattern VERSION_SUFFIX = Pattern.compile("[vV][0-9]{1,18}");
  private static final String SYSTEM_TIME = "FOR SYSTEM_TIME AS OF";

  private final TableEnvironment env;
  private final String text;
  private final Tokens sql;
  private final StringBuilder out = new StringBuilder();
  private int copied;

  private TableReferences(TableEnvironment env, String text) {
    this.env = env;
    this.text = text;
    this.sql = Tokens.of(text);
  }

  static String rewrite(TableEnvironment env, String text) {
    TableReferences rewriter = new TableReferences(env, text);
    while (!rewriter.sql.atEnd()) {
      rewriter.step();
    }
    return rewriter.out.append(text, rewriter.copied, text.length()).toString();
  }

  private void step() {
    int start = sql.peek().start();
    if (!sql.peek().isName()) {
      sql.next();
      return;
    }
    boolean isRead = Stream.of("FROM", "JOIN", "USING", ",").anyMatch(sql.peek(-1)::is);
    boolean isWritten = sql.peek(-1).is("INTO") || sql.peek(-1).is("OVERWRITE");
    if (sql.peek(-1).is("(") && sql.accept("DESCRIBE HISTORY")) {
      replace(start, "SELECT * FROM " + withSuffix(sql.tableName(), "$history"));
      return;
    }
    if (isRead && sql.sees("table_changes (") && sql.peek(2).kind() == Token.Kind.STRING) {
      sql.next();
      replace(start, changes(sql.parenthesized()));
      return;
    }
    // Reserved words that Delta users need as names: of arguments, and of Spark's database.
    boolean needsQuotes =
        sql.sees("TABLE = >", "TIMESTAMP = >", "WHERE = >", "default .")
            || (sql.sees("default") && Stream.of("USE", "FROM", "IN").anyMatch(sql.peek(-1)::is));
    List<String> name = new ArrayList<>(List.of(sql.name()));
    while (sql.sees(".") && sql.peek(1).isName()) {
      sql.next();
      needsQuotes |= sql.sees("default");
      name.add(sql.name());
    }
    if (isRead && travel(start, name)) {
      return;
    }
    if (PathCatalog.isPath(name)) {
      if (isRead || isWritten) {
        PathCatalog.requireTable(env, name.get(1));
      }
      replace(start, SqlText.qualifiedName(PathCatalog.qualify(env, name)));
    } else if (needsQuotes) {
      replace(start, SqlText.qualifiedName(name));
    }
  }

  /** Rewrites the time travel clause that follows a name, if one does. */
  private boolean travel(int start, List<String> name) {
    Tokens ahead = sql.fork();
    hint(ahead);
    boolean hasSuffix = sql.sees("@") && VERSION_SUFFIX.matcher(sql.peek(1).value()).matches();
    if (!hasSuffix
        && !(ahead.sees(SYSTEM_TIME)
            ? isOursToRewrite(name, ahead)
            : TimeTravelSyntax.isNext(ahead))) {
      return false;
    }
    String hint = hint(sql);
    PointInTime point =
        sql.accept("@")
            ? new PointInTime.Version(Long.parseLong(sql.next().value().substring(1)))
            : TimeTravelSyntax.read(sql, Session.of(env));
    hint += hint(sql);
    if (FlinkTables.isShared(env, name)) {
      // Only the server knows which version a time stands for.
      replace(start, SqlText.qualifiedName(name) + " " + withPoint(hint, point));
      return true;
    }
    NamedTable table = NamedTable.resolve(env, name);
    long version = point.versionIn(table.log());
    if (table.followsLog()) {

      String alias = sql.seesAlias() ? "" : " AS " + SqlText.name(name.get(name.size() - 1));
      replace(start, table.sqlName(env, "@v" + version) + " " + hint + alias);
    } else {
      replace(
          start,
          SqlText.qualifiedName(name) + " " + withPoint(hint, new PointInTime.Version(version)));
    }
    return true;
  }

  private static String hint(Tokens sql) {
    return sql.peek().kind() == Token.Kind.HINT ? sql.next().value() : "";
  }

  /**
   * Flink's own time travel can silently read the wrong rows: the latest ones of a temporary table,
   * and those of one time where a query names a table at two. The same clause with a column makes a
   * temporal join, which is not time travel.
   */
  private boolean isOursToRewrite(List<String> name, Tokens time) {
    time.expect(SYSTEM_TIME);
    boolean isConstant =
        time.peek().kind() == Token.Kind.STRING
            || time.sees("TIMESTAMP", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "NOW (", "CAST (")
            || time.sees("TO_TIMESTAMP (", "TO_TIMESTAMP_LTZ (", "TIMESTAMPADD (");
    return isConstant
        && (NamedTable.find(env, name).isPresent() || FlinkTables.isShared(env, name));
  }

  private static String withPoint(String hint, PointInTime point) {
    String option =
        point instanceof PointInTime.Version version
            ? "'versionAsOf' = '" + version.number() + "'"
            : "'timestampAsOf' = '" + ((PointInTime.Time) point).instant() + "'";
    Matcher options = OPTIONS_HINT.matcher(hint);
    return options.find()
        ? options.replaceFirst("OPTIONS(" + option + ", ")
        : "/*+ OPTIONS(" + option + ") */";
  }

  private String changes(Tokens arguments) {
    arguments.usage("table_changes('table', from [, to]), with versions or 'timestamps'");
    List<String> name = NamedTable.parseName(arguments.string());
    Map<String, String> range = new LinkedHashMap<>();
    for (String end : List.of("starting", "ending")) {
      if (range.isEmpty() || !arguments.atEnd()) {
        arguments.expect(",");
        if (arguments.peek().kind() == Token.Kind.NUMBER) {
          range.put(end + "Version", String.valueOf(arguments.integer()));
        } else {
          range.put(end + "Timestamp", arguments.string());
        }
      }
    }
    arguments.expectEnd();
    return withSuffix(name, "$changes") + " /*+ OPTIONS" + PropertySyntax.write(range) + " */";
  }

  private String withSuffix(List<String> name, String suffix) {
    return NamedTable.resolve(env, name).sqlName(env, suffix);
  }

  /** Replaces the text from the offset to the end of the last token read. */
  private void replace(int start, String replacement) {
    out.append(text, copied, start).append(replacement);
    copied = sql.peek(-1).end();
  }
}
