package dev.flinkdelta.table.internal.guard;

import dev.flinkdelta.table.internal.definition.TypeSyntax;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** A function that takes values of any type. Flink needs it and its subclasses to be public. */
public abstract class GuardFunction extends ScalarFunction {
  private static final long serialVersionUID = 1L;

  private transient @Nullable Map<String, LogicalType> parsed;

  abstract DataType resultType(CallContext call);

  @Override
  public final TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .outputTypeStrategy(call -> Optional.of(resultType(call)))
        .build();
  }

  /** Returns the type that an argument names. */
  final LogicalType type(String text) {
    if (parsed == null) {
      parsed = new HashMap<>();
    }
    return parsed.computeIfAbsent(text, key -> TypeSyntax.parse(key).getLogicalType());
  }

  static DataType argument(CallContext call, int index) {
    return call.getArgumentDataTypes().get(index);
  }

  /** Returns a type that is nullable if one of the arguments is. */
  static DataType nullableAsArguments(CallContext call, DataType type) {
    return call.getArgumentDataTypes().stream().anyMatch(a -> a.getLogicalType().isNullable())
        ? type.nullable()
        : type.notNull();
  }
}
