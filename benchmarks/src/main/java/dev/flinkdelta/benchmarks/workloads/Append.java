package dev.flinkdelta.benchmarks.workloads;

import static dev.flinkdelta.benchmarks.workloads.Lake.Shape.PARTITIONED;
import static dev.flinkdelta.benchmarks.workloads.Lake.Shape.PLAIN;

import dev.flinkdelta.benchmarks.data.Dataset;
import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.data.LineItems;
import dev.flinkdelta.benchmarks.data.NestedEvents;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.api.TableEnvironment;

/**
 * One streaming INSERT into a new table with a writer on each core. The table is then read back.
 */
record Append(String name, String description, long size, Lake.Shape shape, Input input)
    implements Workload {
  static final Append UNIQUE =
      new Append(
          "append-unique",
          "10 M events with a hex id and a URL that never repeats.",
          10_000_000,
          PLAIN,
          (t, n) -> new Events(Events.Text.UNIQUE));
  static final Append EVENTS =
      new Append(
          "append-events", "10 M events of 10 columns.", 10_000_000, PLAIN, (t, n) -> new Events());
  static final Append LINEITEM =
      new Append(
          "append-lineitem", "4 M rows of TPC-H lineitem.", 4_000_000, PLAIN, Append::lineItems);
  static final Append NESTED =
      new Append(
          "append-nested",
          "3 M events with a struct, a map and two lists, as generic rows.",
          3_000_000,
          PLAIN,
          (t, n) -> new NestedEvents());
  static final Append PARTITIONS =
      new Append(
          "append-partitions",
          "4 M events over 200 partitions in random order, in a 512 MB heap.",
          4_000_000,
          PARTITIONED,
          (t, n) -> new Events());

  private static final int CHEAP_CHECKSUMS = 3;

  interface Input {
    Dataset of(Trial trial, long rows) throws Exception;
  }

  private static Dataset lineItems(Trial trial, long rows) throws Exception {
    Path folder = trial.fixture("lineitem-" + rows, to -> LineItems.save(to.resolve("rows"), rows));
    return new LineItems(folder.resolve("rows"));
  }

  @Override
  public List<String> contenders() {
    return Lake.names(Lake.values());
  }

  @Override
  public int heapMegabytes() {
    return shape == PARTITIONED ? 512 : 1024;
  }

  @Override
  public void run(Trial trial) throws Exception {
    Lake lake = Lake.of(trial.contender());
    long rows = trial.scaled(size);
    Dataset dataset = input.of(trial, rows);
    Path folder = trial.folder().resolve("table");
    TableEnvironment env = Jobs.onEveryCore(Jobs.streaming(trial));
    String table = lake.table(env, folder, dataset.columns(), shape);
    String source = Jobs.input(env, dataset, rows);

    trial.measureRate(rows, () -> Jobs.insert(env, table, source));

    if (lake != Lake.BLACKHOLE) {
      List<Long> sizes = Lake.dataFileSizes(folder);
      trial.report("files", sizes.size());
      trial.report("stored B/row", (double) sizes.stream().mapToLong(size -> size).sum() / rows);
      List<String> checksums =
          trial.isWarmUp() ? dataset.checksums() : dataset.checksums().subList(0, CHEAP_CHECKSUMS);
      TableEnvironment batch = Jobs.onEveryCore(Jobs.batch());
      Trial.verify(
          "the table's checksum",
          Jobs.aggregate(batch, checksums, lake.table(batch, folder, dataset.columns(), shape))
              .toString(),
          Jobs.expected(trial, dataset, rows, checksums, ""));
    }
  }
}
