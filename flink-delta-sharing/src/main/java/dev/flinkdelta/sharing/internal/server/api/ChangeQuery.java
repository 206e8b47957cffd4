package dev.flinkdelta.sharing.internal.server.api;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.sharing.internal.server.access.Signer;
import dev.flinkdelta.sharing.internal.server.http.ApiException;
import dev.flinkdelta.sharing.internal.server.http.Parameters;
import dev.flinkdelta.sharing.internal.server.table.FileVisibility;
import dev.flinkdelta.sharing.internal.server.table.SharedHistory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Answers with the files that some versions added and removed, or with their change data feed. */
final class ChangeQuery {
  private final TableRequest call;
  private final Parameters request;
  private final SharedHistory timeline;
  private final boolean feed;

  /** Takes a query's body, or with {@code feed} the parameters of the changes route. */
  ChangeQuery(TableRequest call, Parameters request, boolean feed) {
    this.call = call;
    this.request = request;
    this.timeline = call.timeline();
    this.feed = feed;
  }

  void answer() {
    timeline.requireHistory();
    Signer.SignedTokens pages =
        call.pageTokens(
            feed ? "feed" : "stream",
            request,
            "startingVersion",
            "startingTimestamp",
            "endingVersion",
            "endingTimestamp");
    List<Long> page = pages.open(request);
    VersionRange range =
        page.isEmpty()
            ? VersionRange.of(timeline, start(), end())
            : VersionRange.of(timeline, page.get(0), page.get(1));
    boolean oldMetadata = !feed || request.flag("includeHistoricalMetadata");
    check(range, oldMetadata);
    Capabilities client = Capabilities.of(call.exchange());
    boolean delta = client.chooseDelta(call.table().name(), range.needs());
    boolean oldProtocols = delta && request.flag("includeHistoricalProtocol");
    long pageSize = call.pageSize(request);

    AnswerWriter answer =
        new AnswerWriter(call.exchange(), range.start(), delta, client.endAction());
    answer.protocol(
        oldProtocols ? range.first().protocol() : range.protocol(),
        oldProtocols ? range.start() : null);
    answer.metadata(
        oldMetadata ? range.first().metadata() : range.last(),
        oldMetadata ? range.start() : range.end());
    FileLines lines = answer.files(call.urls());
    long version = page.isEmpty() ? range.start() : page.get(2);
    int sent = page.isEmpty() ? 0 : page.get(3).intValue();
    Metadata metadata =
        (version == range.start() ? range.first() : timeline.at(version)).metadata();
    for (; version <= range.end(); version++, sent = 0) {
      Commit commit = timeline.commit(version);
      metadata = commit.first(Metadata.class).orElse(metadata);
      if (sent == 0 && version > range.start()) {
        if (oldProtocols && commit.first(Protocol.class).isPresent()) {
          answer.protocol(commit.first(Protocol.class).orElseThrow(), version);
        }
        if (oldMetadata && commit.first(Metadata.class).isPresent()) {
          answer.metadata(metadata, version);
        }
      }
      FileVisibility visibility = new FileVisibility(call.table(), range.first().table(), metadata);
      List<FileAction> files =
          files(commit, range.first()).stream().filter(visibility::shows).toList();
      lines.at(version, timeline.timestampOf(version));
      while (lines.count() < pageSize && sent < files.size()) {
        FileAction file = files.get(sent++);
        lines.write(FileLines.Kind.of(file), requireNonNull(visibility.share(file)));
      }
      if (lines.count() >= pageSize) {
        break;
      }
    }
    String next =
        version > range.end() ? null : pages.seal(range.start(), range.end(), version, sent);
    answer.end(lines, pageSize < Long.MAX_VALUE, next, null);
  }

  private long start() {
    request.atMostOne("startingVersion", "startingTimestamp");
    Long version = request.number("startingVersion", 0);
    Instant time = request.time("startingTimestamp");
    if (version == null && time == null) {
      throw ApiException.invalid("Give 'startingVersion' or 'startingTimestamp'.");
    }
    return version != null ? version : timeline.firstAtOrAfter(requireNonNull(time));
  }

  private long end() {
    request.atMostOne("endingVersion", "endingTimestamp");
    Instant time = request.time("endingTimestamp");
    if (time != null) {
      return timeline.lastAtOrBefore(time);
    }
    long end = Objects.requireNonNullElse(request.number("endingVersion", 0), timeline.latest());
    // The query route refuses a later end, or a stream would skip the versions still to come.
    return feed ? Math.min(end, timeline.latest()) : end;
  }

  private void check(VersionRange range, boolean oldMetadata) {
    if (feed) {
      range.requireChangeFeed(call.table().name());
    }
    if (!oldMetadata) {
      range.requireOneSchema(call.table().name());
    }
    // A removed file's partition values are those of the version before.
    if (call.table().partitionFilter() != null
        && range.schemas().stream()
                .map(Metadata::partitionSchema)
                .map(ChangeQuery::layout)
                .distinct()
                .count()
            > 1) {
      throw ApiException.invalid(
          "The partitioning of "
              + call.table().name()
              + " changed in this range. Start after that.");
    }
  }

  private static List<String> layout(StructType partitions) {
    return partitions.fields().stream()
        .map(field -> field.physicalName() + " " + field.type())
        .toList();
  }

  private List<FileAction> files(Commit commit, Snapshot table) {
    if (feed && (commit.first(ChangeFile.class).isPresent() || commit.isMergeOfNothing())) {
      return List.copyOf(commit.all(ChangeFile.class));
    }
    List<FileAction> files = new ArrayList<>();
    Map<String, RemoveFile> bare = new HashMap<>();
    for (FileAction file : commit.all(FileAction.class)) {
      if (file instanceof RemoveFile remove
          && remove.dataChange()
          && !remove.extendedFileMetadata()) {
        bare.put(remove.path(), remove);
      } else if (file.dataChange()) {
        files.add(file);
      }
    }
    // Old writers' removes lack the size and partition values, which the version before has.
    if (!bare.isEmpty() && commit.version() > 0) {
      List<AddFile> found =
          table
              .log()
              .snapshotAt(commit.version() - 1)
              .files()
              .mapNonNull(add -> bare.containsKey(add.path()) ? add : null)
              .toList();
      found.stream()
          .sorted(Comparator.comparing(AddFile::path))
          .forEach(
              add ->
                  files.add(
                      add.remove(requireNonNull(bare.get(add.path())).deletionTimestamp(), true)));
    }
    return files;
  }
}
