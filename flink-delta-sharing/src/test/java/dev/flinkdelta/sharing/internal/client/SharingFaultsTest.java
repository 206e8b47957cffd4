package dev.flinkdelta.sharing.internal.client;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.sharing.internal.server.SharingServer;
import dev.flinkdelta.source.internal.plan.LogPlanner;
import dev.flinkdelta.source.internal.plan.ScanRanges;
import dev.flinkdelta.source.internal.plan.SplitPlanner;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.split.FileSplit;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server or a store that fails gives the right rows or a clear error, and never a secret. */
class SharingFaultsTest extends SharingTestBase {
  private ModelTable table;

  @BeforeEach
  void shareTableWithVectors() throws IOException {
    table = share("delta.enableDeletionVectors", "true").append(ids(0, 9));
    table.delete(row -> row.get(0).equals(4L));
  }

  private void assertSurvives(ScanSpec spec, AtomicInteger faultsLeft) throws IOException {
    assertThat(read(spec)).containsExactlyInAnyOrderElementsOf(table.rows());
    assertThat(faultsLeft).hasValue(0);
  }

  @ParameterizedTest
  @ValueSource(ints = {429, 500, 503})
  void aBusyServerOrStoreIsAskedAgain(int status) throws IOException {
    AtomicInteger count = new AtomicInteger();
    proxy.onAnswer =
        answer -> answer.status = count.incrementAndGet() % 3 == 0 ? answer.status : status;
    assertThat(read(plan("t"))).containsExactlyInAnyOrderElementsOf(table.rows());
    assertThat(proxy.fileStatuses()).hasSize(3 * 4);
  }

  @Test
  void aServerThatStaysDownFailsTheJobInAWayThatRestartsIt() {
    proxy.onAnswer = answer -> answer.status = 503;
    assertFails(() -> plan("t", "sharing.max-retries", "2"), "s.d.t", "status 503", "3 tries");
    assertThat(proxy.requests).hasSize(3);
    assertThatThrownBy(() -> plan("t", "sharing.max-retries", "0"))
        .hasCauseInstanceOf(IOException.class);
  }

  @Test
  void retryAfterIsWaitedForUntilTheScanIsClosed() throws Exception {
    ScanSpec spec = plan("t");
    SplitPlanner planner = new LogPlanner(spec, ScanRanges.start(spec));
    proxy.requests.clear();
    proxy.onAnswer =
        answer -> {
          answer.status = 429;
          answer.headers.put("Retry-After", "300");
        };
    FutureTask<SplitPlanner.Page> planning = new FutureTask<>(() -> planner.next(1));
    Thread thread = new Thread(planning);
    thread.start();
    while (thread.getState() != Thread.State.TIMED_WAITING || proxy.requests.isEmpty()) {
      LockSupport.parkNanos(1_000_000);
    }
    // Without the header, all retries together would pause for a quarter of a second at most.
    assertThatThrownBy(() -> planning.get(400, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    assertThat(proxy.requests).hasSize(1);
    planner.close();
    assertFails(planning::get, "cancelled");
  }

  @Test
  void retryAfterIsReadAsSecondsOrADateAndIsCapped() {
    assertThat(Http.retryAfter(" 7")).hasSeconds(7);
    assertThat(Http.retryAfter("999999999999")).hasMinutes(5);
    assertThat(Http.retryAfter("Fri, 31 Dec 2100 23:59:59 GMT")).hasMinutes(5);
    assertThat(Http.retryAfter("Sun, 06 Nov 1994 08:49:37 GMT")).isNegative();
    assertThat(Http.retryAfter("soon")).isZero();
  }

  @Test
  void anAnswerCutAtAnyByteIsAskedForAgain() throws IOException {
    ScanSpec spec = plan("t");
    List<AddFile> files = spec.files().toList();
    Random random = new Random(8);
    for (int i = 0; i < 60; i++) {
      boolean atLineEnd = i % 2 == 0;
      AtomicInteger left =
          proxy.spoil(
              1,
              FaultyProxy.Message::isQuery,
              answer -> {
                String text = answer.text().strip();
                int end = random.nextInt(text.length());
                answer.text(text.substring(0, atLineEnd ? text.lastIndexOf('\n', end) + 1 : end));
              });
      assertThat(spec.files().toList()).containsExactlyInAnyOrderElementsOf(files);
      assertThat(left).hasValue(0);
    }
  }

  @Test
  void aListTooLargeForTheHeapIsCompleteAfterACut() throws IOException {
    table.commit(
        "WRITE",
        IntStream.range(0, 5000)
            .mapToObj(i -> AddFile.of("f" + i, Map.of("p", "a"), 1, 0, null))
            .toList());
    ScanSpec spec = plan("t");
    AtomicInteger left =
        proxy.spoil(1, answer -> answer.body.length > 1 << 20, answer -> answer.cut = true);
    List<String> ids = spec.files().mapNonNull(AddFile::path).toList();
    assertThat(ids).hasSize(5003).doesNotHaveDuplicates();
    assertThat(left).hasValue(0);
  }

  @Test
  void aServerThatIsDownOrNotTrustedIsReportedSoon() throws IOException {
    String plain = Files.readString(profile);
    try (Socket notListening = new Socket()) {
      notListening.bind(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0));
      Files.writeString(
          profile,
          plain.replace(proxy.address(), "http://127.0.0.1:" + notListening.getLocalPort()));
      assertFails(
          () -> plan("t"), "cannot be reached, in the last of 3 tries", "Check the endpoint");
    }
    String yaml = "port: 0\nssl: {selfSigned: true}\nauditLog: tls.jsonl\nshares: [{name: s}]";
    try (SharingServer untrusted =
        SharingServer.start(Files.writeString(dir.resolve("tls.yaml"), yaml))) {
      Files.writeString(
          profile,
          plain.replace(proxy.address(), "https://" + untrusted.endpoint().getAuthority()));
      assertFails(() -> plan("t"), "its certificate", "javax.net.ssl.trustStore");
    }
  }

  @Test
  void droppedAndSilentConnectionsAreTriedAgain() throws IOException {
    ScanSpec spec = plan("t");
    assertSurvives(spec, proxy.spoil(2, FaultyProxy.Message::isQuery, answer -> answer.cut = true));
    assertSurvives(
        spec, proxy.spoil(2, FaultyProxy.Message::isForFile, answer -> answer.cut = true));
    // On a slow machine, sound answers may time out too. They must not use up the retries.
    assertSurvives(
        plan("t", "sharing.timeout", "500ms", "sharing.max-retries", "1000"),
        proxy.spoil(1, FaultyProxy.Message::isForFile, answer -> answer.stalls = true));
  }

  @Test
  void anErrorAtTheEndOfAnAnswerFailsItWithoutTheSecretsThatItQuotes() {
    ScanSpec spec = plan("t", "sharing.max-retries", "1");
    String end =
        "{\"endStreamAction\":{\"errorMessage\":\"Disk full for "
            + TOKEN
            + " at https://x/f?sig=1\"}}";
    proxy.spoil(2, FaultyProxy.Message::isQuery, answer -> answer.text(answer.text() + end));
    assertFails(() -> read(spec), "Disk full for *** at (a URL)");
  }

  @Test
  void urlsThatExpireAtAnyPointOfAReadAreRenewed() throws IOException {
    table = table.append(ids(10, 12));
    // A file and its vector are fetched together, and could both pass before their URLs expire.
    proxy.oneAtATime = true;
    for (ScanSpec spec :
        List.of(plan("t"), plan("t", "scan.changelog", "true", "startingVersion", "0"))) {
      proxy.onAnswer = answer -> {};
      List<List<Object>> rows = read(spec);
      proxy.requests.clear();
      proxy.spoil(
          100, answer -> answer.isForFile() && answer.status == 206, answer -> expireUrls());
      assertThat(read(spec)).isEqualTo(rows);
      assertThat(proxy.fileStatuses()).filteredOn(status -> status == 403).hasSizeGreaterThan(4);
    }
  }

  @Test
  void urlsAreRenewedHalfWayThroughTheirLifeUnlessTheClocksDiffer() throws IOException {
    ScanSpec spec = plan("t");
    FileSplit split = splits(spec, ScanRanges.start(spec)).get(0);
    AtomicLong now = new AtomicLong(System.currentTimeMillis());
    FileUrls links =
        new FileUrls(ScanClient.Wanted.by((SharedTable) spec.access(), spec), now::get);
    proxy.requests.clear();
    List<Integer> queries = new ArrayList<>();
    for (int minutes : new int[] {0, 20, 20, 600, 600}) {
      now.addAndGet(TimeUnit.MINUTES.toMillis(minutes));
      links.url(split.origin(), split.file().path(), null);
      queries.add(proxy.queries().size());
    }
    assertThat(queries).containsExactly(1, 1, 2, 3, 3);
  }

  @Test
  void aStoreThatRefusesEveryUrlOrLacksTheFileIsNamedWithoutTheUrl() {
    ScanSpec spec = plan("t", "versionAsOf", "1");
    proxy.spoil(100, FaultyProxy.Message::isForFile, answer -> answer.status = 403);
    assertFails(() -> read(spec), "s.d.t", "status 403, also to a new URL");
    proxy.spoil(100, FaultyProxy.Message::isForFile, answer -> answer.status = 404);
    assertFails(() -> read(spec), "s.d.t", "it is missing");
    proxy.spoil(
        1,
        FaultyProxy.Message::isForFile,
        answer -> answer.headers.put("Content-Range", "bytes 1-2/3"));
    assertFails(() -> read(spec), "other bytes");
  }

  @Test
  void aStoreMayRedirectOrIgnoreRangesAndNeverSeesTheToken() throws IOException {
    proxy.onRequest = request -> request.headers.remove("Range");
    assertSurvives(
        plan("t"),
        proxy.spoil(
            2,
            FaultyProxy.Message::isForFile,
            answer -> {
              answer.status = 307;
              answer.headers.put("Location", answer.target);
            }));
    assertThat(proxy.requests)
        .filteredOn(FaultyProxy.Message::isForFile)
        .allMatch(
            request -> request.status == 200 && !request.headers.containsKey("Authorization"));
  }

  @Test
  void theTokenFollowsNoRedirectAndAUrlThatIsNotHttpIsNotOpened() {
    ScanSpec spec = plan("t");
    proxy.requests.clear();
    proxy.onAnswer =
        answer -> {
          answer.status = 302;
          answer.headers.put("Location", proxy.address() + "/elsewhere");
        };
    assertFails(() -> plan("t"), "status 302", "Check the endpoint");
    assertThat(proxy.requests).hasSize(1);
    proxy.onAnswer =
        answer -> answer.text(answer.text().replace(proxy.address(), dir.toUri().toString()));
    assertFails(() -> read(spec), "HTTP or HTTPS");
  }

  @Test
  void aPageThatIsNotASharingServersIsRefusedAtOnce() {
    proxy.onAnswer = answer -> answer.text("<html>Sign in</html>");
    assertFails(() -> plan("t"), "not that of a Delta Sharing server", profile.toString());
    assertThat(proxy.requests).hasSize(1);
  }

  @Test
  void aJobOutlivesItsTokenIfTheProfileIsReplaced() throws IOException {
    writeProfile("an-older-token");
    assertFails(() -> plan("t"), "status 401", "ask the provider for a new profile");
    proxy.onRequest = request -> request.headers.replace("Authorization", "Bearer " + TOKEN);
    ScanSpec spec = plan("t");
    proxy.onRequest = request -> {};
    assertFails(() -> read(spec), "status 401");
    writeProfile(TOKEN);
    assertThat(read(spec)).containsExactlyInAnyOrderElementsOf(table.rows());
  }

  @Test
  void nothingThatFlinkLogsOfAScanHoldsASecret() throws IOException {
    ScanSpec spec = plan("now");
    List<FileSplit> splits = splits(spec, ScanRanges.start(spec));
    assertThat(read(spec, splits)).hasSize(8);
    SharedTable shared = (SharedTable) spec.access();
    assertThat(spec + " " + splits + " " + shared.connection())
        .doesNotContain(secrets())
        .doesNotContain(shared.refreshToken());
  }
}
