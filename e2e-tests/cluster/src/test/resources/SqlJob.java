import dev.flinkdelta.table.DeltaSql;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** A user's job. It gives each argument to DeltaSql, and prints the rows or the error. */
public final class SqlJob {
  private SqlJob() {}

  public static void main(String[] statements) {
    TableEnvironment env = TableEnvironment.create(EnvironmentSettings.inBatchMode());
    env.getConfig().set("table.dml-sync", "true").set("parallelism.default", "1");
    for (String statement : statements) {
      StringBuilder answer = new StringBuilder();
      try {
        DeltaSql.execute(env, statement).collect().forEachRemaining(answer::append);
      } catch (RuntimeException e) {
        e.printStackTrace();
        answer.append("Error: ").append(e.getMessage());
      }
      System.out.println("Answer: " + answer.toString().replace('\n', ' '));
    }
  }
}
