package dev.flinkdelta.core.internal.types;

import java.io.Serializable;

/** A type of Delta's schema language. Its {@code toString} is the SQL spelling. */
public sealed interface DataType extends Serializable
    permits PrimitiveType, DecimalType, ArrayType, MapType, StructType {}
