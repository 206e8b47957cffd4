package dev.flinkdelta.core.testing;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds small tables that have a log but no data files. */
public final class Logs {
  public static final StructType SCHEMA =
      StructType.of(
          new StructField("id", PrimitiveType.LONG, true),
          new StructField("p", PrimitiveType.STRING, true));

  private Logs() {}

  /** Creates a table partitioned by {@code p}, with properties given as key, value, key, value. */
  public static Snapshot create(Object path, String... properties) {
    return create(TableRef.of(path.toString()), properties);
  }

  public static Snapshot create(TableRef table, String... properties) {
    Map<String, String> configuration = new HashMap<>();
    for (int i = 0; i < properties.length; i += 2) {
      configuration.put(properties[i], properties[i + 1]);
    }
    return Transaction.create(table.log(), Metadata.create(SCHEMA, List.of("p"), configuration))
        .commit()
        .snapshot();
  }

  /** Describes a file of ten rows, with ids from 0 to 9. */
  public static AddFile file(String name, String partition) {
    return AddFile.of(
        name,
        Collections.singletonMap("p", partition),
        100,
        1,
        "{\"numRecords\":10,\"minValues\":{\"id\":0},\"maxValues\":{\"id\":9},\"nullCount\":{\"id\":0}}");
  }

  public static Snapshot commit(Snapshot base, Action... actions) {
    return Transaction.on(base).add(List.of(actions)).commit().snapshot();
  }

  /** Adds one file in each of some commits, named f1, f2 and so on after their versions. */
  public static Snapshot append(Snapshot base, int commits) {
    Snapshot tip = base;
    for (int i = 0; i < commits; i++) {
      tip = commit(tip, file("f" + (tip.version() + 1), "a"));
    }
    return tip;
  }

  public static List<String> paths(Snapshot snapshot) {
    return snapshot.files().mapNonNull(AddFile::path).toList();
  }
}
