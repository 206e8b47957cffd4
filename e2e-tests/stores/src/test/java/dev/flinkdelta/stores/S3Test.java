package dev.flinkdelta.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class S3Test extends StoreContract {
  private static Minio minio;

  private HttpProxy proxy;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    minio = new Minio(folder);
  }

  @AfterAll
  static void stop() {
    minio.close();
  }

  @BeforeEach
  void startProxy() throws IOException {
    proxy = new HttpProxy(minio.port());
  }

  @AfterEach
  void stopProxy() {
    proxy.close();
  }

  @Override
  Store store() {
    return minio;
  }

  private TableRef proxied(Map<String, String> more) {
    Map<String, String> options = new HashMap<>(minio.options(proxy.port()));
    options.putAll(more);
    return TableRef.of("s3://lake/" + UUID.randomUUID(), options);
  }

  private static boolean isCommit(String request) {
    return request.matches("PUT .*\\d{20}\\.json");
  }

  @Test
  void aCommitAndAnIdlePollCostAFewRequestsHoweverLongTheLog() {
    Snapshot tip = Logs.create(proxied(Map.of()));
    for (int commits : List.of(1, 12)) {
      tip = Logs.append(tip, commits).log().latest();
      proxy.requests.clear();
      assertThat(tip.log().next(tip)).isEmpty();
      assertThat(tip.log().advance(tip)).isSameAs(tip);
      assertThat(proxy.requests).hasSize(2).allMatch(request -> request.contains("start-after"));
      Snapshot base = tip;
      Snapshot appended = assertCosts(3, () -> Logs.append(base, 1));
      // Made beforehand, since a tip counts as fresh only for a moment.
      AddFile more = Logs.file("more" + commits, "a");
      tip = assertCosts(2, () -> Transaction.onTip(appended).add(more).commit().snapshot());
    }
  }

  /** Counts a commit's own requests, which come before those for its checksum. */
  private Snapshot assertCosts(int requests, Supplier<Snapshot> commit) {
    proxy.requests.clear();
    long started = System.currentTimeMillis();
    Snapshot committed = commit.get();
    // After two seconds, the checksum's writer first asks whether the table is still there.
    int checks = System.currentTimeMillis() - started < 2_000 ? 0 : 1;
    assertThat(proxy.requests.stream().takeWhile(request -> !request.contains(".crc")))
        .hasSize(requests);
    assertThat(proxy.requests)
        .filteredOn(request -> !request.contains(".crc"))
        .hasSizeLessThanOrEqualTo(requests + checks);
    return committed;
  }

  @Test
  void openingListsFromTheLastCheckpointAndFetchesItsFilesTogetherAndOnce() throws Exception {
    TableRef written = proxied(Map.of());
    Logs.append(Logs.create(written), 25);
    // Under another name and with a client of its own, nothing of the table is remembered.
    TableRef table =
        TableRef.of(
            "s3a://lake" + written.root().path(),
            written.withFsOptions(Map.of("fs.s3a.user.agent.prefix", "reader")).fsOptions());
    CyclicBarrier together = new CyclicBarrier(6);
    proxy.before =
        request -> {
          try {
            if (request.matches("GET [^?]*\\d(\\.json|\\.checkpoint\\.parquet)")) {
              together.await(20, TimeUnit.SECONDS);
            }
            return 0;
          } catch (InterruptedException | BrokenBarrierException | TimeoutException e) {
            return 403;
          }
        };
    proxy.requests.clear();
    assertThat(Logs.paths(table.log().latest())).hasSize(25);
    // The hint, one listing, the checkpoint and five commits.
    assertThat(proxy.requests).filteredOn(request -> !request.contains(".crc")).hasSize(8);
    assertThat(proxy.requests.get(1)).containsPattern("start-after=[^&]*00020(&|$)");
    proxy.requests.clear();
    assertThat(Logs.paths(table.log().latest())).hasSize(25);
    assertThat(proxy.requests).hasSize(1);
  }

  @Test
  void aStoreThatIgnoresConditionsIsFoundOutBeforeTheFirstCommit() {
    proxy.after = (request, status) -> status == 412 ? 200 : status;
    assertThatThrownBy(() -> Logs.create(proxied(Map.of())))
        .hasMessageContainingAll("ignores conditional puts", "fs.delta.single-writer");
    assertThat(proxy.requests).noneMatch(S3Test::isCommit);
    assertUsable(proxied(Map.of("fs.delta.single-writer", "true")));
  }

  @ParameterizedTest
  @ValueSource(ints = {HttpProxy.CUT, 500})
  void aCommitWhoseRetryIsAnswered412IsRecognizedAsOurs(int spoiled) {
    Snapshot base = Logs.create(proxied(Map.of()));
    List<Integer> answers = new CopyOnWriteArrayList<>();
    proxy.after =
        (request, status) ->
            isCommit(request) && answers.add(status) && status == 200 ? spoiled : status;
    assertThat(Logs.append(base, 1).version()).isEqualTo(1);
    assertThat(answers).containsExactly(200, 412);
    assertThat(base.log().latest().version()).isEqualTo(1);
  }

  @Test
  void aCommitAnswered409IsALostRaceWhetherOrNotTheOtherPutLands() {
    Snapshot base = Logs.create(proxied(Map.of()));
    TableRef direct = TableRef.of(base.table().root().toString(), minio.options());
    // More conflicts than the failures of a store that a commit puts up with.
    AtomicInteger conflicts = new AtomicInteger(7);
    proxy.before =
        request -> {
          if (!isCommit(request) || conflicts.get() == 0) {
            return 0;
          }
          if (conflicts.decrementAndGet() == 0) {
            Logs.commit(direct.log().latest(), Logs.file("theirs", "b"));
          }
          return 409;
        };

    Snapshot tip = Logs.commit(base, Logs.file("ours", "a"));

    assertThat(tip.version()).isEqualTo(2);
    assertThat(Logs.paths(tip.log().latest())).containsExactlyInAnyOrder("ours", "theirs");
  }

  @Test
  void throttlingServerErrorsAndShortPagesLoseNothing() {
    AtomicInteger count = new AtomicInteger();
    proxy.before =
        request ->
            switch (count.incrementAndGet() % 21) {
              case 3 -> 503;
              case 10 -> 500;
              case 17 -> 429;
              default -> 0;
            };
    Snapshot tip = Logs.append(Logs.create(proxied(Map.of("fs.s3a.paging.maximum", "2"))), 6);
    assertThat(Logs.paths(tip.log().latest())).hasSize(6);
    assertThat(proxy.requests).anyMatch(request -> request.contains("continuation-token"));
  }

  @Test
  void aStoreThatStopsAnsweringGivesATimeout() {
    Snapshot base = Logs.create(proxied(Map.of()));
    CompletableFuture<Integer> answer = new CompletableFuture<>();
    proxy.before = request -> isCommit(request) ? answer.join() : 0;
    Transaction txn =
        Transaction.on(base)
            .add(Logs.file("a", "a"))
            .retries(new RetryPolicy(1, Duration.ZERO, Duration.ZERO, Duration.ofSeconds(2)));
    assertThatThrownBy(txn::commit).hasMessageContaining("did not answer");
    answer.complete(403);
  }

  @Test
  void optionsComeBeforeTheDefaultChainAndAWrongSecretIsNotRepeated() {
    Map<String, String> options = new HashMap<>(minio.options());
    System.setProperty("aws.accessKeyId", options.remove("fs.s3a.access.key"));
    System.setProperty("aws.secretAccessKey", options.remove("fs.s3a.secret.key"));
    try {
      assertUsable(TableRef.of("s3a://lake/chain", options));
      assertThatThrownBy(() -> Logs.create(proxied(Map.of("fs.s3a.secret.key", "wrong-secret"))))
          .isInstanceOf(DeltaException.class)
          .hasMessageContainingAll("s3://lake/", "403")
          .satisfies(e -> assertThat(Throwables.getStackTrace(e)).doesNotContain("wrong-secret"));
    } finally {
      System.clearProperty("aws.accessKeyId");
      System.clearProperty("aws.secretAccessKey");
    }
  }
}
