package dev.flinkdelta.core.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Database;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.metastore.Reservation;
import dev.flinkdelta.core.internal.txn.Transaction;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every {@link Metastore} must do. Each test has a database of its own. */
public abstract class MetastoreContract {
  private static final Database PLAIN = new Database(null, Map.of());

  @TempDir protected Path warehouse;
  @TempDir protected Path outside;
  protected final String database = "db_" + UUID.randomUUID().toString().replace("-", "");
  protected Metastore metastore;
  private final ObjectName name = new ObjectName(database, "t");

  /** Returns the options of the catalog. Each call must lead to the same names. */
  protected abstract Map<String, String> options();

  protected boolean keepsDefinitions() {
    return true;
  }

  protected boolean renames() {
    return true;
  }

  /** Enters a table of another format as its engine would. Returns false if there can be none. */
  protected boolean addForeignTable(ObjectName table) {
    return false;
  }

  @BeforeEach
  protected void openMetastore() {
    metastore = Metastores.open(options());
    assertThat(metastore.createDatabase(database, PLAIN)).isTrue();
  }

  @AfterEach
  protected void closeMetastore() {
    metastore.close();
  }

  @Test
  protected void aDatabaseIsCreatedOnceAndKeepsItsDescription() {
    assertThat(metastore.createDatabase(database, PLAIN)).isFalse();
    metastore.alterDatabase(database, new Database("money", Map.of("team", "sales")));
    restart();

    Database found = metastore.database(database.toUpperCase(Locale.ROOT)).orElseThrow();
    assertThat(found.comment()).isEqualTo("money");
    assertThat(found.properties()).containsEntry("team", "sales");
    assertThat(metastore.databases()).contains(database);
    assertThat(metastore.databaseExists("absent")).isFalse();
    assertThat(metastore.find(new ObjectName("absent", "t"))).isEmpty();
  }

  @Test
  protected void aDatabaseWithTablesIsDroppedOnlyWithCascade() {
    TableRef external = createExternal(name);
    createManaged(new ObjectName(database, "own"));

    assertThat(metastore.dropDatabase(database, false)).isFalse();
    assertThat(metastore.names(database)).containsExactlyInAnyOrder("t", "own");
    assertThat(metastore.dropDatabase(database, true)).isTrue();
    assertThat(metastore.databaseExists(database)).isFalse();
    assertThat(external.log().exists()).isTrue();
  }

  @Test
  protected void aManagedTableIsFoundInAnyCaseAndItsHandleOutlivesTheMetastore() {
    createManaged(name);
    restart();
    Entry found = metastore.find(new ObjectName(database, "T")).orElseThrow();
    restart();

    assertThat(found).isInstanceOf(Entry.Managed.class);
    Logs.append(((Entry.Table) found).table().log().latest(), 1);
    assertThat(Logs.paths(handle(name).log().latest())).containsExactly("f1");
    assertThat(metastore.views(database)).isEmpty();
  }

  @Test
  protected void aReservationLeavesTheNameFree() {
    metastore.reserve(name);
    restart();

    assertThat(metastore.find(name)).isEmpty();
    assertThat(metastore.names(database)).isEmpty();
    assertThat(createManaged(name).root()).isEqualTo(handle(name).root());
  }

  @Test
  protected void aCrashBeforeOrAfterRegisteringIsFinishedByARetry() {
    commitVersionZero(metastore.reserve(name));
    restart();
    TableRef table = createManaged(name);
    restart();

    assertThat(metastore.register(name, new Entry.Managed(table))).isTrue();
    assertThat(metastore.names(database)).containsExactly("t");
    assertThat(handle(name).log().latest().version()).isZero();
  }

  @Test
  protected void aNameThatIsTakenKeepsItsTable() {
    TableRef first = createManaged(name);
    TableRef second = Logs.create(outside).table();

    assertThat(metastore.register(name, new Entry.External(second, Map.of()))).isFalse();
    assertThat(handle(name).root()).isEqualTo(first.root());
  }

  @Test
  protected void aNameThatIsRegisteredInAdvanceAppearsOnlyWithItsTable() {
    Entry.External table = new Entry.External(TableRef.of(outside.toString()), Map.of());
    boolean inAdvance = metastore.registerInAdvance(name, table);
    assertThat(metastore.find(name)).isEmpty();

    Logs.create(outside);
    assertThat(inAdvance || metastore.register(name, table)).isTrue();
    assertThat(handle(name).root()).isEqualTo(table.table().root());
  }

  @Test
  protected void anExternalTableKeepsItsOptionsAndSurvivesItsName() {
    TableRef table = createExternal(name);
    assertThat(metastore.register(name, new Entry.External(table, Map.of()))).isTrue();
    Map<String, String> options = Map.of("sink.parallelism", "2");
    metastore.replace(name, new Entry.External(table, options));
    restart();

    assertThat(((Entry.External) metastore.find(name).orElseThrow()).options()).isEqualTo(options);
    metastore.drop(name);
    assertThat(metastore.find(name)).isEmpty();
    assertThat(table.log().exists()).isTrue();
  }

  @Test
  protected void aDroppedManagedTableDoesNotComeBackWithItsName() {
    createManaged(name);
    Logs.append(handle(name).log().latest(), 1);
    metastore.drop(name);

    assertThat(metastore.names(database)).isEmpty();
    createManaged(name);
    assertThat(handle(name).log().latest().version()).isZero();
  }

  @Test
  protected void viewsAndDeclarationsAreKeptOrRefusedByName() {
    Entry.View view = new Entry.View(Map.of("comment", "it's"), "SELECT 1", "SELECT 1 AS `a`");
    Entry.Declared declared = new Entry.Declared(Map.of("connector", "datagen"));
    ObjectName other = new ObjectName(database, "numbers");
    if (!keepsDefinitions()) {
      assertRefused(() -> metastore.define(name, view), "views");
      assertRefused(() -> metastore.define(name, declared), "declarations");
      return;
    }
    assertThat(metastore.define(name, new Entry.View(Map.of(), "SELECT 0", "SELECT 0"))).isTrue();
    assertThat(metastore.define(name, declared)).isFalse();
    assertThat(metastore.define(other, declared)).isTrue();
    metastore.replace(name, view);
    restart();

    assertThat(metastore.find(name)).contains(view);
    assertThat(metastore.find(other)).contains(declared);
    assertThat(metastore.views(database)).containsExactly("t");
    metastore.drop(name);
    assertThat(metastore.names(database)).containsExactly("numbers");
  }

  @Test
  protected void aRenameKeepsTheTableOrIsRefusedByName() {
    createManaged(name);
    String id = handle(name).log().latest().metadata().id();
    if (!renames()) {
      assertRefused(() -> metastore.rename(name, "u"), "rename");
      return;
    }
    createExternal(new ObjectName(database, "taken"));

    assertThat(metastore.rename(name, "taken")).isFalse();
    assertThat(metastore.rename(name, "u")).isTrue();
    assertThat(metastore.names(database)).containsExactlyInAnyOrder("u", "taken");
    assertThat(handle(new ObjectName(database, "u")).log().latest().metadata().id()).isEqualTo(id);
  }

  @Test
  protected void aTableOfAnotherFormatIsListedAndHoldsItsName() {
    assumeTrue(addForeignTable(name));
    TableRef table = Logs.create(outside).table();

    assertThat(metastore.names(database)).containsExactly("t");
    assertThat(metastore.register(name, new Entry.External(table, Map.of()))).isFalse();
    assertThat(metastore.find(name)).containsInstanceOf(Entry.Foreign.class);
    assertThatThrownBy(() -> metastore.dropDatabase(database, true))
        .hasMessageContaining("Drop that with its own engine first");
    assertThat(metastore.names(database)).containsExactly("t");
  }

  private void restart() {
    metastore.close();
    metastore = Metastores.open(options());
  }

  private TableRef handle(ObjectName table) {
    return ((Entry.Table) metastore.find(table).orElseThrow()).table();
  }

  private TableRef createManaged(ObjectName table) {
    Reservation reservation = metastore.reserve(table);
    if (!reservation.table().log().exists()) {
      commitVersionZero(reservation);
    }
    assertThat(metastore.register(table, new Entry.Managed(reservation.table()))).isTrue();
    return reservation.table();
  }

  private TableRef createExternal(ObjectName table) {
    TableRef created = Logs.create(outside).table();
    assertThat(metastore.register(table, new Entry.External(created, Map.of()))).isTrue();
    return created;
  }

  private static void commitVersionZero(Reservation reservation) {
    Metadata metadata = Metadata.create(Logs.SCHEMA, List.of("p"), reservation.properties());
    Transaction.create(reservation.table().log(), metadata).commit();
  }

  private void assertRefused(Runnable call, String what) {
    assertThatThrownBy(call::run)
        .isInstanceOf(DeltaException.class)
        .hasMessageContainingAll(name.toString(), metastore.type(), what);
  }
}
