package dev.flinkdelta.table.internal.flink;

import dev.flinkdelta.core.DeltaException;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogMaterializedTable;
import org.apache.flink.table.catalog.IntervalFreshness;

/**
 * The parts of Flink's materialized tables that differ between releases. Flink 2.3 also keeps the
 * query as it was typed, and has another class for the unit of a freshness.
 */
public final class MaterializedApi {
  private MaterializedApi() {}

  public static CatalogMaterializedTable.Builder builder(String query, String originalQuery) {
    CatalogMaterializedTable.Builder builder =
        CatalogMaterializedTable.newBuilder().definitionQuery(query);
    var unused = call(builder, "originalQuery", originalQuery);
    return builder;
  }

  public static String originalQuery(CatalogMaterializedTable table) {
    return call(table, "getOriginalQuery").map(Object::toString).orElse(table.getDefinitionQuery());
  }

  public static String count(IntervalFreshness freshness) {
    // Deprecated since Flink 2.2, but earlier releases have nothing else.
    return call(freshness, "getInterval").orElseThrow().toString();
  }

  public static String unit(IntervalFreshness freshness) {
    return ((Enum<?>) call(freshness, "getTimeUnit").orElseThrow()).name();
  }

  public static IntervalFreshness freshness(String count, String unit) {
    return switch (unit) {
      case "SECOND" -> IntervalFreshness.ofSecond(count);
      case "MINUTE" -> IntervalFreshness.ofMinute(count);
      case "HOUR" -> IntervalFreshness.ofHour(count);
      case "DAY" -> IntervalFreshness.ofDay(count);
      default -> throw new DeltaException("A freshness cannot be counted in " + unit + ".");
    };
  }

  /** Returns empty if this release lacks the method. */
  private static Optional<Object> call(Object target, String name, Object... arguments) {
    try {
      Class<?>[] types = Stream.of(arguments).map(Object::getClass).toArray(Class<?>[]::new);
      Method method = target.getClass().getMethod(name, types);
      return Optional.ofNullable(method.invoke(target, arguments));
    } catch (NoSuchMethodException e) {
      return Optional.empty();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Flink's " + name + " failed.", e);
    }
  }
}
