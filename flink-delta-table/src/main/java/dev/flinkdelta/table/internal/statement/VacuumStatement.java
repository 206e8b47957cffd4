package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.maintenance.VacuumCommand;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** {@code VACUUM t RETAIN 240 HOURS DRY RUN}. */
final class VacuumStatement implements Statement {
  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.accept("VACUUM TABLE", "VACUUM")) {
      return Optional.empty();
    }
    List<String> name =
        sql.usage("VACUUM t [FULL | LITE] [RETAIN n HOURS] [FORCE] [DRY RUN]").tableName();
    Boolean lite = null;
    Duration retention = null;
    boolean force = false;
    boolean dryRun = false;
    while (!sql.atEnd()) {
      if (retention == null && sql.accept("RETAIN")) {
        retention = hours(sql);
      } else if (lite == null && sql.accept("FULL", "LITE")) {
        lite = sql.peek(-1).is("LITE");
      } else if (sql.sees("USING INVENTORY")) {
        throw new DeltaException(
            "VACUUM takes no inventory: its job lists the table's folder in parallel. Leave out USING INVENTORY.");
      } else if (sql.accept("FORCE")) {
        force = true;
      } else if (sql.accept("DRY RUN")) {
        dryRun = true;
      } else {
        sql.expectEnd();
      }
    }
    VacuumCommand vacuum = new VacuumCommand(retention, force, dryRun, Boolean.TRUE.equals(lite));
    return Optional.of(vacuum.execute(Session.of(env), NamedTable.resolve(env, name).ref()));
  }

  private static Duration hours(Tokens sql) {
    if (sql.peek().kind() != Token.Kind.NUMBER
        || !sql.peek().value().matches("[0-9]+(\\.[0-9]+)?")) {
      throw sql.expected("a number of hours");
    }
    double hours = Double.parseDouble(sql.next().value());
    sql.expect("HOURS", "HOUR");
    return VacuumCommand.hours(hours);
  }
}
