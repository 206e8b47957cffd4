package dev.flinkdelta.source.internal.spec;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;

/** The columns that say where a row comes from, rather than what the table holds. */
public enum Provenance {
  FILE_PATH,
  ROW_POSITION,
  COMMIT_VERSION,
  COMMIT_TIMESTAMP,
  CHANGE_TYPE;

  /** What SQL offers as metadata columns. */
  public static final List<Provenance> METADATA =
      List.of(FILE_PATH, ROW_POSITION, COMMIT_VERSION, COMMIT_TIMESTAMP);

  /** What a change feed has after the table's columns. */
  public static final List<Provenance> CHANGE_FEED =
      List.of(CHANGE_TYPE, COMMIT_VERSION, COMMIT_TIMESTAMP);

  public static Optional<Provenance> ofChangeFeedColumn(String name) {
    return CHANGE_FEED.stream().filter(p -> p.columnName().equalsIgnoreCase(name)).findFirst();
  }

  public static Provenance ofKey(String key) {
    return valueOf(key.toUpperCase(Locale.ROOT));
  }

  /** Returns the key for {@code METADATA FROM}. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  public String columnName() {
    return "_" + key();
  }

  public DataType type() {
    return switch (this) {
      case FILE_PATH, CHANGE_TYPE -> DataTypes.STRING();
      case ROW_POSITION, COMMIT_VERSION -> DataTypes.BIGINT();
      case COMMIT_TIMESTAMP -> DataTypes.TIMESTAMP_LTZ(3);
    };
  }
}
