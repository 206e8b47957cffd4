package dev.flinkdelta.cli.internal.command;

import dev.flinkdelta.cli.internal.output.Console;
import dev.flinkdelta.cli.internal.output.HealthReport;
import dev.flinkdelta.cli.internal.output.VerificationReport;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.metastore.TableName;
import dev.flinkdelta.core.internal.verify.Verification;
import dev.flinkdelta.table.internal.maintenance.TableHealth;
import dev.flinkdelta.table.internal.session.NamedTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "inspect",
    description = "Shows a table's health, and the statements that would help.")
final class InspectCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(paramLabel = "TABLE", description = "A path, or a name in the catalog.")
  String table = "";

  @Option(
      names = "--verify",
      description =
          "Looks for missing and damaged files instead. The exit code is 1 if there are any.")
  boolean verify;

  @Mixin CatalogOption catalog = new CatalogOption();

  InspectCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws Exception {
    Map<String, String> options = catalog.options();
    if (catalog.file != null && !table.contains("/")) {
      TableName name = new TableName(options, table, Map.of());
      return show(name.require().table(), name.name());
    }
    // A path needs no Flink, which saves seconds.
    if (!table.contains("`")) {
      DeltaLog log = TableRef.of(table, options).log();
      if (table.contains("/") || log.exists()) {
        return show(log.table(), null);
      }
    }
    List<String> name = NamedTable.parseName(table);
    return Sessions.run(
        options, (session, cluster) -> show(NamedTable.resolve(session.env(), name).ref(), null));
  }

  private int show(TableRef found, @Nullable ObjectName name) throws IOException {
    Verification verification = verify ? Verification.of(found) : null;
    console.print(
        verification == null
            ? HealthReport.of(new TableHealth(found.log().latest(), name))
            : VerificationReport.of(verification, TableHealth.sqlName(found, name)));
    console.checkOutput();
    return verification == null || verification.problems().isEmpty() ? 0 : 1;
  }
}
