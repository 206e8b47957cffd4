package dev.flinkdelta.core.internal.types;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Where a column has CHAR or VARCHAR. Spark stores both as strings, and keeps the column's whole
 * declared type, such as {@code struct<a:varchar(3)>}, in its metadata.
 *
 * <p>A place in a column is a list of steps: the physical name of a field, {@code element}, {@code
 * key} or {@code value}. The column itself is the empty list.
 */
public final class StringLimits {
  private static final String KEY = "__CHAR_VARCHAR_TYPE_STRING";
  private static final Pattern STRING_TYPE =
      Pattern.compile(
          "(?i)(?<=^|[:<,]) *(?:string(?: collate \\w+)?|(var)?char\\((\\d{1,9})\\)) *(?=$|[,>])");

  private StringLimits() {}

  /** Returns the limits in a column, by their places. */
  public static Map<List<String>, StringLimit> of(StructField column) {
    Map<List<String>, StringLimit> limits = new HashMap<>();
    collect(column, List.of(), List.<MatchResult>of().iterator(), limits);
    return limits;
  }

  /** Returns the limit of the CHAR at a path through structs, if there is one. */
  public static Optional<StringLimit> charAt(StructType schema, ColumnPath path) {
    List<StructField> chain = schema.along(path).orElse(List.of());
    if (chain.isEmpty()) {
      return Optional.empty();
    }
    List<String> place = chain.stream().skip(1).map(StructField::physicalName).toList();
    return Optional.ofNullable(of(chain.get(0)).get(place)).filter(StringLimit::padded);
  }

  /** Returns the column with these limits and no others. */
  public static StructField with(StructField column, Map<List<String>, StringLimit> limits) {
    StructField bare =
        Types.mapFields(StructType.of(column), f -> f.withMetadataText(KEY, null)).field(0);
    String declared = declare(bare.type(), List.of(), limits);
    boolean limited = !declared.equals(declare(bare.type(), List.of(), Map.of()));
    return limited ? bare.withMetadataText(KEY, declared) : bare;
  }

  /** Keeps the limits in their places when a column's fields have changed. */
  public static StructType carry(StructType before, StructType after) {
    List<StructField> columns = new ArrayList<>(after.fields());
    for (StructField old : before.fields()) {
      if (old.metadata().containsKey(KEY)) {
        columns.replaceAll(
            now ->
                now.physicalName().equals(old.physicalName()) && !now.type().equals(old.type())
                    ? with(now, of(old))
                    : now);
      }
    }
    return new StructType(columns);
  }

  public static List<String> step(List<String> place, String name) {
    List<String> inner = new ArrayList<>(place);
    inner.add(name);
    return inner;
  }

  /** Pairs the strings of a type with those of its declaration, in the order of both. */
  private static void collect(
      StructField field,
      List<String> place,
      Iterator<MatchResult> outer,
      Map<List<String>, StringLimit> limits) {
    collect(field.type(), place, outer, limits);
    field
        .metadataText(KEY)
        .map(text -> STRING_TYPE.matcher(text).results().iterator())
        .ifPresent(own -> collect(field.type(), place, own, limits));
  }

  private static void collect(
      DataType type,
      List<String> place,
      Iterator<MatchResult> declared,
      Map<List<String>, StringLimit> limits) {
    if (type instanceof StructType struct) {
      struct.fields().forEach(f -> collect(f, step(place, f.physicalName()), declared, limits));
    } else if (type instanceof ArrayType array) {
      collect(array.elementType(), step(place, "element"), declared, limits);
    } else if (type instanceof MapType map) {
      collect(map.keyType(), step(place, "key"), declared, limits);
      collect(map.valueType(), step(place, "value"), declared, limits);
    } else if (type == PrimitiveType.STRING && declared.hasNext()) {
      MatchResult string = declared.next();
      if (string.group(2) != null) {
        limits.put(
            place, new StringLimit(Integer.parseInt(string.group(2)), string.group(1) == null));
      }
    }
  }

  private static String declare(
      DataType type, List<String> place, Map<List<String>, StringLimit> limits) {
    if (type instanceof StructType struct) {
      return struct.fields().stream()
          .map(f -> name(f) + ":" + declare(f.type(), step(place, f.physicalName()), limits))
          .collect(Collectors.joining(",", "struct<", ">"));
    } else if (type instanceof ArrayType array) {
      return "array<" + declare(array.elementType(), step(place, "element"), limits) + ">";
    } else if (type instanceof MapType map) {
      return "map<%s,%s>"
          .formatted(
              declare(map.keyType(), step(place, "key"), limits),
              declare(map.valueType(), step(place, "value"), limits));
    }
    StringLimit limit = type == PrimitiveType.STRING ? limits.get(place) : null;
    return limit != null ? limit.toString() : SchemaJson.toNode(type).asText();
  }

  private static String name(StructField field) {
    String name = field.name();
    return name.matches("[A-Za-z_]\\w*") ? name : "`" + name.replace("`", "``") + "`";
  }
}
