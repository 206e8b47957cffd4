package dev.flinkdelta.table.internal.guard;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * {@code probe(value, id)} is the value. Flink asks it for its type while it validates a query,
 * which is the only public way to learn the type of an expression in its own scope.
 */
public final class TypeProbe extends GuardFunction {
  private static final long serialVersionUID = 1L;

  private final transient Map<Integer, Set<LogicalType>> seen = new HashMap<>();

  public @Nullable Object eval(@Nullable Object value, Integer id) {
    return value;
  }

  @Override
  DataType resultType(CallContext call) {
    DataType type = argument(call, 0);
    call.getArgumentValue(1, Integer.class)
        .ifPresent(
            id ->
                seen.computeIfAbsent(id, key -> new HashSet<>())
                    .add(type.getLogicalType().copy(true)));
    return type;
  }

  /** Returns null unless there was exactly one type under this id. */
  @Nullable LogicalType typeOf(int id) {
    Set<LogicalType> types = seen.getOrDefault(id, Set.of());
    return types.size() == 1 ? types.iterator().next() : null;
  }
}
