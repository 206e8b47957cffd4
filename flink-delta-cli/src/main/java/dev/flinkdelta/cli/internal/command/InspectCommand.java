package dev.flinkdelta.cli.internal.command;

import dev.flinkdelta.cli.internal.output.Console;
import dev.flinkdelta.cli.internal.output.HealthReport;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.table.internal.maintenance.TableHealth;
import dev.flinkdelta.table.internal.session.NamedTable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "inspect",
    description = "Shows a table's health, and the statements that would help.")
final class InspectCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(paramLabel = "TABLE", description = "A path, or a name in the warehouse.")
  String table = "";

  @Mixin WarehouseOption warehouse = new WarehouseOption();

  InspectCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws Exception {
    // A path needs no Flink, which saves seconds.
    if (!table.contains("`")) {
      DeltaLog log = TableRef.of(table).log();
      if (table.contains("/") || log.exists()) {
        return show(log.latest());
      }
    }
    List<String> name = NamedTable.parseName(table);
    return Sessions.run(
        warehouse.folder,
        (session, cluster) -> show(NamedTable.resolve(session.env(), name).latest()));
  }

  private int show(Snapshot snapshot) throws IOException {
    console.print(HealthReport.of(new TableHealth(snapshot)));
    console.checkOutput();
    return 0;
  }
}
