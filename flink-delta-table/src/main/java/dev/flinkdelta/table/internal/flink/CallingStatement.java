package dev.flinkdelta.table.internal.flink;

import java.util.function.Predicate;

/** Tells a catalog which statement calls it. Flink does not say, so only the call stack can. */
public final class CallingStatement {
  private CallingStatement() {}

  public static boolean isCreateTableAs() {
    return isPlanning("CreateTableASOperation");
  }

  public static boolean isReplaceTableAs() {
    return isPlanning("ReplaceTableAsOperation");
  }

  /** Tells whether one of those two statements is asking for the table that its query fills. */
  public static boolean asksForItsTarget() {
    return isCalledBy(frame -> frame.getMethodName().equals("toSinkModifyOperation"));
  }

  /** Tells whether a TableEnvironment runs a statement that only the SQL gateway can complete. */
  public static boolean changesMaterializedTableWithoutGateway() {
    return isCalledBy(frame -> frame.getClassName().contains(".operations.materializedtable."))
        && !isCalledBy(frame -> frame.getClassName().contains(".service.materializedtable."));
  }

  /** Tells whether the planner is making a plan, as opposed to reading a statement. */
  public static boolean isBeingTranslated() {
    return isCalledBy(
        frame -> frame.getClassName().matches(".*\\.(PlannerBase|BatchPlanner|StreamPlanner)"));
  }

  private static boolean isPlanning(String operation) {
    return isCalledBy(
        frame ->
            frame.getMethodName().equals("getModifyOperation")
                && frame.getDescriptor().contains(operation));
  }

  private static boolean isCalledBy(Predicate<StackWalker.StackFrame> caller) {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(frames -> frames.anyMatch(caller));
  }
}
