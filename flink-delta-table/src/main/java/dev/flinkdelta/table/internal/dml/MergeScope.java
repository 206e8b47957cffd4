package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.core.internal.schema.FilledColumns;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.table.internal.change.ClauseEffect;
import dev.flinkdelta.table.internal.definition.DefaultValues;
import dev.flinkdelta.table.internal.dml.Clause.When;
import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.RowType;

/** Spells a clause out for a join of both tables: its stars, and the table of its bare columns. */
record MergeScope(Merge merge, RowType source, StatementRun run) {
  private static final String[] VOLATILE = {
    "RAND (", "RAND_INTEGER (", "UUID (", "CURRENT_ROW_TIMESTAMP"
  };

  private static final Pattern UNKNOWN_NAME = Pattern.compile("(?:Column|Table) '(.+?)' not found");

  /** Returns the clause with a value for each column that it sets. */
  Clause resolve(Clause clause) {
    List<RowType.RowField> columns = merge.target().spec().physicalType().getFields();
    List<Assignment> given = clause.values();
    List<Assignment> values = new ArrayList<>();
    if (given == null && merge.target().evolves()) {
      for (String name : MergeEvolution.starColumns(merge.target(), source)) {
        values.add(
            new Assignment(List.of(name), merge.sqlSourceAlias() + "." + SqlText.name(name)));
      }
    } else if (given == null) {
      for (RowType.RowField column : columns) {
        if (FlinkTypes.indexOf(source, column.getName()) >= 0 || !isGenerated(column.getName())) {
          values.add(new Assignment(List.of(column.getName()), fromSource(column)));
        }
      }
    } else {
      boolean positional = given.stream().anyMatch(value -> value.column().isEmpty());
      if (positional && given.size() != columns.size()) {
        throw refuse(
            "its INSERT has %d values for %d columns. List the columns."
                .formatted(given.size(), columns.size()));
      } else if (given.isEmpty() && clause.kind() != ClauseEffect.Kind.DELETE) {
        throw refuse("its " + clause.kind() + " sets no column. Name at least one.");
      }
      for (Assignment value : given) {
        List<String> column =
            positional ? List.of(columns.get(values.size()).getName()) : value.column();
        values.add(new Assignment(column, qualify(value.value(), clause.when())));
      }
    }
    String condition = clause.condition();
    if (condition != null && Tokens.of(condition).contains(VOLATILE)) {
      // The condition is evaluated once for each column. If its result varied, one row could get
      // values from different clauses.
      throw refuse(
          "the condition of a %s changes from one evaluation to the next. Compute that value in the source."
              .formatted(clause.when()));
    }
    return new Clause(
        clause.when(),
        condition == null ? null : qualify(condition, clause.when()),
        clause.kind(),
        values);
  }

  /** Returns the tables that a kind of clause sees, for the name of the target's stand-in. */
  String from(When when, String standIn) {
    String rows = "(SELECT * FROM %s\n) AS %s".formatted(merge.source(), merge.sqlSourceAlias());
    return switch (when) {
      case MATCHED -> rows + ", " + merge.target().aliased(standIn);
      case NOT_MATCHED -> rows;
      case NOT_MATCHED_BY_SOURCE -> merge.target().aliased(standIn);
    };
  }

  private boolean isGenerated(String column) {
    return merge
        .target()
        .snapshot()
        .schema()
        .find(column)
        .filter(FilledColumns::isComputed)
        .isPresent();
  }

  private String fromSource(RowType.RowField column) {
    int index = FlinkTypes.indexOf(source, column.getName());
    if (index < 0) {
      throw refuse(
          "`*` needs a source column `%s`, but the source has %s. Add it, or list the columns."
              .formatted(column.getName(), source.getFieldNames()));
    }
    return merge.sqlSourceAlias() + "." + SqlText.name(source.getFieldNames().get(index));
  }

  /**
   * A clause for unmatched rows sees one table, so there a name that both have is not ambiguous.
   */
  private String qualify(String expression, When when) {
    if (when == When.MATCHED || DefaultValues.isKeyword(Tokens.of(expression))) {
      return expression;
    }
    boolean seesSource = when == When.NOT_MATCHED;
    String own = seesSource ? merge.sourceAlias() : merge.target().alias();
    String other = seesSource ? merge.target().alias() : merge.sourceAlias();
    StringBuilder out = new StringBuilder();
    int copied = 0;
    // From a subquery on, names may belong to its own tables.
    for (Tokens sql = Tokens.of(expression); !sql.atEnd() && !sql.sees("SELECT"); sql.next()) {
      Token token = sql.peek();
      if (!token.isName()
          || sql.peek(-1).is(".")
          || (token.value().equals(own) && sql.peek(1).is("."))) {
        continue;
      }
      if (isInBoth(token.value()) && !isKeyword(sql)) {
        out.append(expression, copied, token.start()).append(SqlText.name(own)).append('.');
        copied = token.start();
      } else if (token.value().equals(other) && sql.peek(1).is(".")) {
        throw refuse(
            "%s has no row of `%s` to refer to. Use the columns of `%s`."
                .formatted(when, other, own));
      }
    }
    checkSeesOneTable(expression, when, own, other);
    return out.append(expression, copied, expression.length()).toString();
  }

  /** In the join, a name that only the other table has would quietly be NULL. */
  private void checkSeesOneTable(String expression, When when, String own, String other) {
    List<String> foreign = new ArrayList<>(List.of(other));
    foreign.addAll(
        when == When.NOT_MATCHED
            ? merge.target().spec().schema().getColumnNames()
            : source.getFieldNames());
    if (Lexer.tokenize(expression).stream()
        .noneMatch(t -> t.isName() && foreign.contains(t.value()) && !isInBoth(t.value()))) {
      return;
    }
    // Only Flink knows whether it is a column here, or a keyword or a name of a subquery's.
    try {
      run.describe(table -> "SELECT " + expression + "\n FROM " + from(when, table));
    } catch (ValidationException e) {
      Matcher unknown = UNKNOWN_NAME.matcher(String.valueOf(e.getMessage()));
      if (unknown.find() && foreign.contains(unknown.group(1))) {
        throw refuse(
            "%s has no row of `%s` to take `%s` from. Use the columns of `%s`, spelled in their own case."
                .formatted(when, other, unknown.group(1), own));
      }
    }
  }

  private boolean isInBoth(String name) {
    return source.getFieldNames().contains(name)
        && merge.target().spec().schema().getColumn(name).isPresent();
  }

  /** Tells a function, type or time unit from a column of the same name. */
  private static boolean isKeyword(Tokens sql) {
    return sql.peek().kind() == Token.Kind.WORD
        && (sql.peek(1).is("(")
            || sql.peek(1).kind() == Token.Kind.STRING
            || sql.peek(-1).is("AS")
            || sql.peek(-1).kind() == Token.Kind.STRING
            || sql.peek(-1).is("TO")
            || Stream.of("EXTRACT", "TIMESTAMPADD", "TIMESTAMPDIFF").anyMatch(sql.peek(-2)::is));
  }

  private RuntimeException refuse(String causeAndRemedy) {
    return run.operation().refuse(merge.target().ref(), causeAndRemedy);
  }
}
