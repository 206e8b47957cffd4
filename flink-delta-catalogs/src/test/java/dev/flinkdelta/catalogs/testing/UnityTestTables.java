package dev.flinkdelta.catalogs.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Database;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.metastore.Reservation;
import dev.flinkdelta.core.testing.Logs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Creates tables in a Unity server through our metastore, with the schema of {@link Logs}. */
public final class UnityTestTables {
  public static final ObjectName NAME = new ObjectName("db", "t");

  private UnityTestTables() {}

  /** Creates the managed table {@link #NAME}, and returns its version 0 as a reader finds it. */
  public static Snapshot managed(Map<String, String> options, String... properties) {
    Metastore metastore = open(options);
    Reservation reservation = metastore.reserve(NAME);
    List<String> all = new ArrayList<>(List.of(properties));
    reservation.properties().forEach((key, value) -> all.addAll(List.of(key, value)));
    Logs.create(reservation.table(), all.toArray(String[]::new));
    assertThat(metastore.register(NAME, new Entry.Managed(reservation.table()))).isTrue();
    return find(options);
  }

  public static Snapshot external(
      Map<String, String> options, Object folder, String... properties) {
    Metastore metastore = open(options);
    TableRef table = metastore.prepareExternal(NAME, TableRef.of(folder.toString(), options));
    Logs.create(table, properties);
    assertThat(metastore.register(NAME, new Entry.External(table, Map.of()))).isTrue();
    return find(options);
  }

  public static Snapshot find(Map<String, String> options) {
    return ((Entry.Table) Metastores.open(options).find(NAME).orElseThrow()).table().log().latest();
  }

  private static Metastore open(Map<String, String> options) {
    Metastore metastore = Metastores.open(options);
    metastore.createDatabase(NAME.database(), new Database(null, Map.of()));
    return metastore;
  }
}
