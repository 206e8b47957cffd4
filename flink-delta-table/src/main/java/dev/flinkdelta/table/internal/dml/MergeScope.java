package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.table.internal.change.Effect;
import dev.flinkdelta.table.internal.change.Operation;
import dev.flinkdelta.table.internal.dml.Clause.When;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Spells a clause out for a join of both tables: its stars, and the table of its bare columns. */
record MergeScope(Merge merge, RowType source, Operation operation) {
  /** Returns the clause with a value for each column that it sets. */
  Clause resolve(Clause clause) {
    List<RowType.RowField> columns = merge.target().spec().physicalType().getFields();
    List<Assignment> given = clause.values();
    List<Assignment> values = new ArrayList<>();
    if (given == null) {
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
      } else if (given.isEmpty() && clause.kind() != Effect.Kind.DELETE) {
        throw refuse("its " + clause.kind() + " sets no column. Name at least one.");
      }
      for (Assignment value : given) {
        List<String> column =
            positional ? List.of(columns.get(values.size()).getName()) : value.column();
        values.add(new Assignment(column, qualify(value.value(), clause.when())));
      }
    }
    String condition = clause.condition();
    return new Clause(
        clause.when(),
        condition == null ? null : qualify(condition, clause.when()),
        clause.kind(),
        values);
  }

  private boolean isGenerated(String column) {
    return merge
        .target()
        .snapshot()
        .schema()
        .find(column)
        .filter(f -> f.metadata().containsKey(StructField.GENERATION_EXPRESSION))
        .isPresent();
  }

  private String fromSource(RowType.RowField column) {
    int index = FlinkTypes.indexOf(source, column.getName());
    if (index < 0) {
      throw refuse(
          "`*` needs a source column `%s`, but the source has %s. Add it, or list the columns."
              .formatted(column.getName(), source.getFieldNames()));
    } else if (!sameFields(source.getTypeAt(index), column.getType())) {
      // A CAST would match the fields by position.
      throw refuse(
          "`%s` is %s in the source but %s in the table. Give its fields the same names and order."
              .formatted(column.getName(), source.getTypeAt(index), column.getType()));
    }
    return merge.sqlSourceAlias() + "." + SqlText.name(source.getFieldNames().get(index));
  }

  private static boolean sameFields(LogicalType given, LogicalType wanted) {
    List<LogicalType> parts = given.getChildren();
    for (int i = 0; i < Math.min(parts.size(), wanted.getChildren().size()); i++) {
      // A field that the table lacks, such as one that ROW() left unnamed, goes by position.
      int place =
          given instanceof RowType row && wanted instanceof RowType
              ? FlinkTypes.indexOf(wanted, row.getFieldNames().get(i))
              : -1;
      if ((place >= 0 && place != i) || !sameFields(parts.get(i), wanted.getChildren().get(i))) {
        return false;
      }
    }
    return true;
  }

  /**
   * A clause for unmatched rows sees one table, so there a name that both have is not ambiguous.
   */
  private String qualify(String expression, When when) {
    if (when == When.MATCHED) {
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
    return out.append(expression, copied, expression.length()).toString();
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
            || sql.peek(-2).is("EXTRACT"));
  }

  private RuntimeException refuse(String causeAndRemedy) {
    return operation.refuse(merge.target().ref(), causeAndRemedy);
  }
}
