package dev.flinkdelta.core.internal.schema;

import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.math.BigInteger;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a column's metadata says of its identity values, which are {@code start + k * step}.
 *
 * @param byDefault whether rows may bring their own values
 * @param mark the high-water mark: no value beyond it has been handed out. Null before the first.
 * @param series a random name that the first reservation gives the column. Replacing the table
 *     drops it with the mark, which tells a running job that its reserved values are void.
 */
public record IdentityColumn(
    long start, long step, boolean byDefault, @Nullable Long mark, @Nullable String series) {
  private static final String STEP = "delta.identity.step";
  private static final String BY_DEFAULT = "delta.identity.allowExplicitInsert";
  private static final String MARK = "delta.identity.highWaterMark";
  private static final String SERIES = "flink.identity.series";

  /** Returns empty for any other kind of column. */
  public static Optional<IdentityColumn> of(StructField field) {
    Map<String, String> json = field.metadata();
    if (!json.containsKey(StructField.IDENTITY_START)) {
      return Optional.empty();
    }
    return Optional.of(
        new IdentityColumn(
            Json.parse(json.get(StructField.IDENTITY_START)).asLong(),
            Json.parse(json.getOrDefault(STEP, "1")).asLong(),
            Json.parse(json.getOrDefault(BY_DEFAULT, "false")).asBoolean(),
            json.containsKey(MARK) ? Long.valueOf(Json.parse(json.get(MARK)).asLong()) : null,
            field.metadataText(SERIES).orElse(null)));
  }

  /** Finds the identity column that has the same physical name in another schema. */
  public static Optional<IdentityColumn> sameIn(StructType schema, StructField field) {
    return schema.fields().stream()
        .filter(other -> other.physicalName().equalsIgnoreCase(field.physicalName()))
        .findFirst()
        .flatMap(IdentityColumn::of);
  }

  /** Returns the field as this identity column. */
  public StructField applyTo(StructField field) {
    return field
        .withMetadataJson(StructField.IDENTITY_START, String.valueOf(start))
        .withMetadataJson(STEP, String.valueOf(step))
        .withMetadataJson(BY_DEFAULT, String.valueOf(byDefault))
        .withMetadataJson(MARK, mark == null ? null : mark.toString())
        .withMetadataText(SERIES, series);
  }

  /** Returns the column as it was declared, before any value was handed out. */
  public IdentityColumn declared() {
    return new IdentityColumn(start, step, byDefault, null, null);
  }

  public IdentityColumn inSeries(@Nullable String name) {
    return new IdentityColumn(start, step, byDefault, mark, name);
  }

  /** Tells whether this is what the earlier column becomes by handing out values, or none. */
  public boolean continues(IdentityColumn earlier) {
    return declared().equals(earlier.declared())
        && (earlier.series == null || earlier.series.equals(series))
        && used().compareTo(earlier.used()) >= 0;
  }

  /** Returns how many values are left before BIGINT overflows, up to {@code Long.MAX_VALUE}. */
  public long remaining() {
    return countUpTo(step > 0 ? Long.MAX_VALUE : Long.MIN_VALUE)
        .subtract(used())
        .min(BigInteger.valueOf(Long.MAX_VALUE))
        .longValue();
  }

  /**
   * Returns a value beyond the mark. The first has the offset 0, and there are {@link #remaining}.
   */
  public long free(long offset) {
    return valueAt(used().add(BigInteger.valueOf(offset))).longValueExact();
  }

  /**
   * Returns the column with its mark at the value or just beyond. The mark never goes back.
   *
   * @throws ArithmeticException if that mark does not fit BIGINT
   */
  public IdentityColumn covering(@Nullable Long value) {
    if (value == null || countUpTo(value).signum() == 0) {
      return this;
    }
    BigInteger index = countUpTo(value).subtract(BigInteger.ONE);
    if (valueAt(index).longValueExact() != value) {
      index = index.add(BigInteger.ONE);
    }
    return index.compareTo(used()) < 0
        ? this
        : new IdentityColumn(start, step, byDefault, valueAt(index).longValueExact(), series);
  }

  private BigInteger used() {
    return mark == null ? BigInteger.ZERO : countUpTo(mark);
  }

  private BigInteger countUpTo(long value) {
    BigInteger distance = BigInteger.valueOf(value).subtract(BigInteger.valueOf(start));
    return distance.signum() == -Long.signum(step)
        ? BigInteger.ZERO
        : distance.divide(BigInteger.valueOf(step)).add(BigInteger.ONE);
  }

  private BigInteger valueAt(BigInteger index) {
    return index.multiply(BigInteger.valueOf(step)).add(BigInteger.valueOf(start));
  }
}
