package dev.flinkdelta.table;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.definition.ColumnClause;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.Map;
import org.apache.flink.annotation.Public;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Describes one column for {@link DeltaTableBuilder#addColumn(DeltaColumnBuilder)}. Expressions are
 * in Spark's SQL, as the table stores them for every engine.
 *
 * <pre>{@code
 * DeltaTable.createIfNotExists(tableEnv)
 *     .tableName("events")
 *     .addColumn(DeltaTable.columnBuilder("id").dataType("BIGINT").generatedAlwaysAsIdentity())
 *     .addColumn("ts", "TIMESTAMP_LTZ(6)")
 *     .addColumn(
 *         DeltaTable.columnBuilder("dt").dataType("DATE").generatedAlwaysAs("CAST(ts AS DATE)"))
 *     .partitionedBy("dt")
 *     .execute();
 * }</pre>
 */
@Public
public final class DeltaColumnBuilder {
  private final String name;
  private @Nullable DataType type;
  private boolean nullable = true;
  private @Nullable String comment;
  private @Nullable ColumnClause clause;

  DeltaColumnBuilder(String name) {
    this.name = name;
  }

  /**
   * Sets the type.
   *
   * @param dataType such as {@code DataTypes.BIGINT()}
   * @return this builder
   */
  public DeltaColumnBuilder dataType(DataType dataType) {
    type = dataType;
    return this;
  }

  /**
   * Sets the type in SQL.
   *
   * @param dataType the type as CREATE TABLE spells it, such as {@code DECIMAL(12, 2)}
   * @return this builder
   * @throws DeltaException if the text is not a type
   */
  public DeltaColumnBuilder dataType(String dataType) {
    return dataType(parseType(name, dataType));
  }

  /**
   * Says whether the column may hold NULL. Without this call, its type decides.
   *
   * @param mayBeNull false for NOT NULL
   * @return this builder
   */
  public DeltaColumnBuilder nullable(boolean mayBeNull) {
    nullable = mayBeNull;
    return this;
  }

  /**
   * Sets the column's description.
   *
   * @param text the description, as a COMMENT clause would give it
   * @return this builder
   */
  public DeltaColumnBuilder comment(String text) {
    comment = text;
    return this;
  }

  /**
   * Sets the value of rows that leave the column out.
   *
   * @param expression such as {@code 'new'} or {@code current_timestamp()}
   * @return this builder
   */
  public DeltaColumnBuilder defaultValue(String expression) {
    return fill(ColumnClause.ofDefault(expression));
  }

  /**
   * Computes the column from the other columns of its row.
   *
   * @param expression such as {@code CAST(ts AS DATE)}
   * @return this builder
   */
  public DeltaColumnBuilder generatedAlwaysAs(String expression) {
    return fill(ColumnClause.generated(expression));
  }

  /**
   * Gives each row a unique number from 1 upwards. Rows cannot bring their own.
   *
   * @return this builder
   */
  public DeltaColumnBuilder generatedAlwaysAsIdentity() {
    return generatedAlwaysAsIdentity(1, 1);
  }

  /**
   * Gives each row a unique number. Rows cannot bring their own.
   *
   * @param start the first value
   * @param step what values differ by a multiple of; it may be negative
   * @return this builder
   */
  public DeltaColumnBuilder generatedAlwaysAsIdentity(long start, long step) {
    return fill(ColumnClause.identity(start, step, false));
  }

  /**
   * Gives a unique number, from 1 upwards, to each row that brings none.
   *
   * @return this builder
   */
  public DeltaColumnBuilder generatedByDefaultAsIdentity() {
    return generatedByDefaultAsIdentity(1, 1);
  }

  /**
   * Gives a unique number to each row that brings none.
   *
   * @param start the first value
   * @param step what values differ by a multiple of; it may be negative
   * @return this builder
   */
  public DeltaColumnBuilder generatedByDefaultAsIdentity(long start, long step) {
    return fill(ColumnClause.identity(start, step, true));
  }

  private DeltaColumnBuilder fill(ColumnClause given) {
    if (clause != null) {
      throw new DeltaException(
          "Column `" + name + "` can have only one default, expression or identity.");
    }
    clause = given;
    return this;
  }

  void addTo(Schema.Builder schema, Map<String, String> options) {
    if (type == null) {
      throw new DeltaException("Column `" + name + "` needs a dataType(...).");
    }
    boolean notNull = !nullable || !type.getLogicalType().isNullable();
    schema
        .column(name, notNull && clause == null ? type.notNull() : type.nullable())
        .withComment(comment);
    if (clause != null) {
      options.put(ColumnClause.PREFIX + name, clause.notNull(notNull).toOption());
    }
  }

  static DataType parseType(String column, String type) {
    Tokens tokens = Tokens.of(type);
    DataType parsed = TypeSyntax.readColumn(column, tokens).getDataType();
    tokens.expectEnd();
    return parsed;
  }
}
