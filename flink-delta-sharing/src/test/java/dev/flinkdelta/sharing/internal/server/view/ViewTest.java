package dev.flinkdelta.sharing.internal.server.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.sharing.internal.server.config.ServerConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A request fails only with an update that began after it, for the version that it wants. */
class ViewTest {
  private final LazyExecutor executor = new LazyExecutor();
  @TempDir Path folder;
  private View view;
  private Snapshot broken;
  private Snapshot mended;

  @BeforeEach
  void dropAColumnOfTheViewAndAddItAgain() throws IOException {
    ModelTable table = ModelTable.create(folder.resolve("t"));
    StructType withoutV = new StructType(ModelTable.SCHEMA.fields().subList(0, 1));
    broken = table.alter(metadata -> metadata.withSchema(withoutV)).snapshot();
    mended = table.alter(metadata -> metadata.withSchema(ModelTable.SCHEMA)).snapshot();
    String yaml =
        "shares: [{name: s, schemas: [{name: d, tables: [{name: t, location: t, view: {columns: [v]}}]}]}]";
    ServerConfig config = ServerConfig.read(Files.writeString(folder.resolve("server.yaml"), yaml));
    view = new View(config.tables().get(0), executor, Clock.systemUTC());
  }

  @Test
  void anUpdateThatWasUnderWayDoesNotFailARequestForALaterVersion() {
    view.follow(broken);

    assertThat(view.await(mended).source().version()).isEqualTo(mended.version());
  }

  @Test
  void anUpdateThatAnOlderRequestStartsMeanwhileDoesNotEither() {
    view.follow(broken);
    executor.afterNextTask = () -> view.follow(broken);

    assertThat(view.await(mended).source().version()).isEqualTo(mended.version());
    assertThat(executor.tasks).isEqualTo(3);
  }

  @Test
  void aLastingFaultFailsTheRequestAfterOneUpdateOfItsOwn() {
    view.follow(broken);

    assertThatThrownBy(() -> view.await(broken))
        .hasMessageContaining("Cannot update the view s.d.t");
    assertThat(executor.tasks).isEqualTo(2);
  }

  /** Runs a task only when someone waits for it, so that it is under way until then. */
  private static final class LazyExecutor extends ThreadPoolExecutor {
    Runnable afterNextTask = () -> {};
    int tasks;

    LazyExecutor() {
      super(0, 1, 0, TimeUnit.SECONDS, new SynchronousQueue<>());
    }

    @Override
    public void execute(Runnable task) {
      tasks++;
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Callable<T> work) {
      return new FutureTask<>(work) {
        @Override
        public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException {
          run();
          afterNextTask.run();
          afterNextTask = () -> {};
          return get();
        }
      };
    }
  }
}
