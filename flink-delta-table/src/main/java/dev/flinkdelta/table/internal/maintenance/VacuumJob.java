package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.vacuum.FileReference;
import dev.flinkdelta.core.internal.vacuum.VacuumPlan;
import dev.flinkdelta.core.internal.vacuum.VacuumReport;
import dev.flinkdelta.table.internal.session.Session;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.GlobalWindows;
import org.apache.flink.streaming.api.windowing.windows.GlobalWindow;
import org.apache.flink.util.Collector;

/**
 * Lists a table's folder in parallel, joins it with the log by file name, and deletes in parallel.
 * No task holds all the names.
 */
final class VacuumJob {
  /** So many levels of folders are spread over the tasks, each of which walks what lies deeper. */
  private static final int SPREAD_LEVELS = 2;

  private static final byte FILE = 0;
  private static final byte EMPTY_FOLDER = 1;
  private static final byte UNLISTED_FOLDER = 2;
  private static final byte NAME_IN_LOG = 3;

  /** The path, size, modification time and kind of an entry. */
  private static final TypeInformation<Tuple4<String, Long, Long, Byte>> ENTRY =
      Types.TUPLE(Types.STRING, Types.LONG, Types.LONG, Types.BYTE);

  private static final TypeInformation<Tuple2<Tuple4<String, Long, Long, Byte>, FileReference>>
      JUDGED = Types.TUPLE(ENTRY, Types.ENUM(FileReference.class));

  private VacuumJob() {}

  @SuppressWarnings("serial") // Its lambdas travel only in the graph of this job.
  static VacuumReport run(Session session, VacuumPlan plan, boolean dryRun) {
    StreamExecutionEnvironment env = session.batchEnvironment();
    DataStream<Tuple2<String, FileReference>> references =
        env.fromData(plan.version())
            .<Tuple2<String, FileReference>>flatMap(
                (version, out) ->
                    plan.references((name, reference) -> out.collect(Tuple2.of(name, reference))),
                Types.TUPLE(Types.STRING, Types.ENUM(FileReference.class)))
            .setParallelism(1)
            .name("Read the log");

    DataStream<Tuple4<String, Long, Long, Byte>> entries =
        env.fromData(ENTRY, entry(plan.folder().root(), UNLISTED_FOLDER));
    int levels = Math.min(SPREAD_LEVELS, Math.max(1, plan.folder().partitionPrefixes().size()));
    for (int level = 0; level <= levels; level++) {
      boolean deep = level == levels;
      entries =
          entries
              .rebalance()
              .flatMap((entry, out) -> list(plan, entry, deep, out), ENTRY)
              .setParallelism(JobMessages.parallelism(entries))
              .name("List");
    }

    // A union stands in for coGroup, whose signatures differ between Flink 1.20 and 2.
    DataStream<Tuple2<Tuple4<String, Long, Long, Byte>, FileReference>> judged =
        entries
            .map(entry -> Tuple2.of(entry, FileReference.NONE), JUDGED)
            .setParallelism(JobMessages.parallelism(entries))
            .union(
                references
                    .map(
                        named -> Tuple2.of(Tuple4.of(named.f0, 0L, 0L, NAME_IN_LOG), named.f1),
                        JUDGED)
                    .setParallelism(1))
            .keyBy(each -> file(plan, each.f0).name(), Types.STRING)
            .window(GlobalWindows.createWithEndOfStreamTrigger())
            .apply(new Judge(), JUDGED);

    VacuumReport total = new VacuumReport();
    Reports.collect(judged, "VACUUM " + plan.table(), () -> new Sweeper(plan, dryRun))
        .forEach(total::add);
    return total;
  }

  private static void list(
      VacuumPlan plan,
      Tuple4<String, Long, Long, Byte> entry,
      boolean deep,
      Collector<Tuple4<String, Long, Long, Byte>> out)
      throws IOException {
    Consumer<FileInfo> found =
        file -> out.collect(entry(file, file.directory() ? EMPTY_FOLDER : FILE));
    if (entry.f3 != UNLISTED_FOLDER) {
      out.collect(entry);
    } else if (deep) {
      plan.folder().walk(file(plan, entry), found);
    } else {
      plan.folder()
          .list(file(plan, entry), found, folder -> out.collect(entry(folder, UNLISTED_FOLDER)));
    }
  }

  private static Tuple4<String, Long, Long, Byte> entry(FileInfo file, byte kind) {
    return Tuple4.of(file.location().path(), file.size(), file.modificationTime(), kind);
  }

  private static FileInfo file(VacuumPlan plan, Tuple4<String, Long, Long, Byte> entry) {
    Location root = plan.table().root();
    return new FileInfo(
        new Location(root.scheme(), root.authority(), entry.f0),
        entry.f1,
        entry.f2,
        entry.f3 != FILE);
  }

  /** Gives each entry of one file name the strongest of the log's references to that name. */
  private static final class Judge
      implements WindowFunction<
          Tuple2<Tuple4<String, Long, Long, Byte>, FileReference>,
          Tuple2<Tuple4<String, Long, Long, Byte>, FileReference>,
          String,
          GlobalWindow> {
    private static final long serialVersionUID = 1L;

    @Override
    public void apply(
        String name,
        GlobalWindow window,
        Iterable<Tuple2<Tuple4<String, Long, Long, Byte>, FileReference>> all,
        Collector<Tuple2<Tuple4<String, Long, Long, Byte>, FileReference>> out) {
      FileReference strongest = FileReference.NONE;
      for (var each : all) {
        strongest = strongest.max(each.f1);
      }
      for (var each : all) {
        if (each.f0.f3 != NAME_IN_LOG) {
          out.collect(Tuple2.of(each.f0, strongest));
        }
      }
    }
  }

  private record Sweeper(VacuumPlan plan, boolean dryRun, VacuumReport report)
      implements Reports.Worker<
          Tuple2<Tuple4<String, Long, Long, Byte>, FileReference>, VacuumReport> {
    Sweeper(VacuumPlan plan, boolean dryRun) {
      this(plan, dryRun, new VacuumReport());
    }

    @Override
    public void accept(
        Tuple2<Tuple4<String, Long, Long, Byte>, FileReference> judged, Consumer<VacuumReport> out)
        throws IOException {
      report.sweep(plan, file(plan, judged.f0), judged.f1, dryRun);
    }

    @Override
    public void finish(Consumer<VacuumReport> out) {
      out.accept(report);
    }
  }
}
