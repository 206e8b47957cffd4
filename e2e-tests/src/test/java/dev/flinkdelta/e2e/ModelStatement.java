package dev.flinkdelta.e2e;

import dev.flinkdelta.e2e.ChangeScript.Entry;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A random statement on the table of a {@link ChangeScript}, and what it does to the model. */
record ModelStatement(String sql, Consumer<Map<Long, Entry>> effect) {
  static ModelStatement of(String operation, String table, Random random) {
    int remainder = random.nextInt(5);
    String chosen = "t.id >= 0 AND MOD(t.id, 5) = " + remainder;
    return switch (operation) {
      case "DELETE" ->
          new ModelStatement(
              "DELETE FROM %s t WHERE %s".formatted(table, chosen),
              model -> model.keySet().removeIf(id -> id >= 0 && id % 5 == remainder));
      case "UPDATE" ->
          new ModelStatement(
              "UPDATE %s t SET amount = -amount WHERE %s".formatted(table, chosen),
              model ->
                  model.replaceAll(
                      (id, old) ->
                          id >= 0 && id % 5 == remainder
                              ? new Entry(old.region(), id, -old.amount())
                              : old));
      default -> merge(table, chosen, remainder, random);
    };
  }

  private static ModelStatement merge(String table, String chosen, int remainder, Random random) {
    Map<Long, Entry> source = new TreeMap<>();
    random
        .longs(60, 0, ChangeScript.KEYS)
        .boxed()
        .toList()
        .forEach(
            id ->
                source.put(
                    id, new Entry(random.nextBoolean() ? "us" : "eu", id, random.nextInt(9))));
    String rows =
        source.values().stream()
            .map(row -> "('%s', %d, %d)".formatted(row.region(), row.id(), row.amount()))
            .collect(Collectors.joining(", "));
    return new ModelStatement(
        """
        MERGE INTO %s t USING (VALUES %s) s (region, id, amount) ON t.id = s.id
        WHEN MATCHED AND s.amount < 3 THEN DELETE
        WHEN MATCHED THEN UPDATE SET *
        WHEN NOT MATCHED THEN INSERT *
        WHEN NOT MATCHED BY SOURCE AND %s THEN DELETE"""
            .formatted(table, rows, chosen),
        model -> {
          model.keySet().removeIf(id -> id >= 0 && id % 5 == remainder && !source.containsKey(id));
          source.forEach(
              (id, row) ->
                  model.compute(id, (same, old) -> old != null && row.amount() < 3 ? null : row));
        });
  }
}
