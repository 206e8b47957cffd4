package dev.flinkdelta.sharing.internal.server.view;

import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.sharing.internal.server.files.AllowedFolders;
import dev.flinkdelta.table.internal.session.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** Copies many files in a Flink job, and a few in the calling thread, where no job need start. */
final class CopyJob {
  private static final int FEW_FILES = 64;
  private static final long FEW_BYTES = 64 << 20;
  private static final int FILES_PER_JOB = 10_000;
  private static final int MAX_PARALLELISM = 4;

  private CopyJob() {}

  /** Returns the new files. After a failure, it deletes the new files that it knows of. */
  static List<FileAction> run(
      FileCopier copier, AllowedFolders roots, Iterator<? extends FileAction> files)
      throws IOException {
    List<FileAction> written = new ArrayList<>();
    List<FileAction> due = new ArrayList<>();
    FileFilter pruner = copier.pruner();
    try {
      while (files.hasNext()) {
        FileAction file = files.next();
        if (pruner.mightMatch(file)) {
          roots.checkInside(copier.source().root().resolve(file.path()));
          due.add(file instanceof AddFile add ? add.withStats(null) : file);
        }
        if (due.size() == FILES_PER_JOB || !files.hasNext()) {
          copy(copier, due, written);
          due.clear();
        }
      }
      return written;
    } catch (IOException | RuntimeException e) {
      for (FileAction file : written) {
        copier.target().storage().delete(copier.target().root().resolve(file.path()));
      }
      throw e;
    }
  }

  private static void copy(FileCopier copier, List<FileAction> files, List<FileAction> written)
      throws IOException {
    if (files.size() <= FEW_FILES
        && files.stream().mapToLong(FileAction::size).sum() <= FEW_BYTES) {
      for (FileAction file : files) {
        written.addAll(copier.copy(file));
      }
      return;
    }
    Configuration settings = new Configuration();
    for (String key :
        List.of(
            "rest.address", "rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")) {
      settings.setString(key, "127.0.0.1");
    }
    settings.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(settings);
    env.setRuntimeMode(RuntimeExecutionMode.BATCH);
    env.setParallelism(Math.min(MAX_PARALLELISM, Runtime.getRuntime().availableProcessors()));
    Session.collect(
            env.fromData(
                    files.stream().map(ActionJson::write).toList(), BasicTypeInfo.STRING_TYPE_INFO)
                .setParallelism(1)
                .rebalance()
                .flatMap(new Task(copier), BasicTypeInfo.STRING_TYPE_INFO),
            "Copy " + copier.source() + " to a view")
        .forEach(line -> written.add(ActionJson.parse(line, FileAction.class)));
  }

  private static final class Task implements FlatMapFunction<String, String> {
    private static final long serialVersionUID = 1L;

    private final FileCopier copier;

    Task(FileCopier copier) {
      this.copier = copier;
    }

    @Override
    public void flatMap(String file, Collector<String> out) throws IOException {
      copier
          .copy(ActionJson.parse(file, FileAction.class))
          .forEach(copy -> out.collect(ActionJson.write(copy)));
    }
  }
}
