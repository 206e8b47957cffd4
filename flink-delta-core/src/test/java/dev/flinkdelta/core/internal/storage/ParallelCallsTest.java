package dev.flinkdelta.core.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ParallelCallsTest {
  private static final Location REMOTE = Location.parse("faulty:///table");
  private static final List<Integer> ITEMS = IntStream.range(0, 200).boxed().toList();

  @Test
  void resultsComeInTheOrderOfTheItems() throws IOException {
    assertThat(ParallelCalls.map(REMOTE, ITEMS, item -> item)).isEqualTo(ITEMS);
    assertThat(ParallelCalls.map(REMOTE, List.of(), item -> item)).isEmpty();
  }

  @Test
  void onTheLocalDiskNoCallFollowsAFailure() {
    AtomicInteger made = new AtomicInteger();
    assertThatThrownBy(
            () ->
                ParallelCalls.map(
                    Location.parse("/table"),
                    ITEMS,
                    item -> {
                      throw new IOException("call " + made.incrementAndGet());
                    }))
        .hasMessage("call 1");
    assertThat(made).hasValue(1);
  }

  @Test
  void filesThatWereOpenedAheadAreClosedAfterAFailure() throws InterruptedException {
    CountDownLatch open = new CountDownLatch(3);
    try (OpenAhead<Closeable> files =
        new OpenAhead<>(
            ITEMS,
            3,
            item -> {
              if (item == 0) {
                throw new IOException("missing");
              }
              return open::countDown;
            })) {
      assertThatThrownBy(files::next).hasMessage("missing");
    }
    assertThat(open.await(1, TimeUnit.MINUTES)).isTrue();
  }
}
