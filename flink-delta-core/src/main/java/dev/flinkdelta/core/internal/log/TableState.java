package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.storage.FileInfo;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Folds the actions that are not about files, oldest first. */
final class TableState {
  @Nullable Protocol protocol;
  @Nullable Metadata metadata;

  /** The time of the version's commit, if that was at hand. */
  @Nullable Long commitTime;

  final Map<String, SetTransaction> transactions = new LinkedHashMap<>();

  /** Removed domains too, since a compacted file must keep them. */
  final Map<String, DomainMetadata> domains = new LinkedHashMap<>();

  /** Reads a version's state from its files. */
  static TableState of(DeltaLog log, LogSegment segment) {
    TableState state = new TableState();
    TableRef table = log.table();
    List<FileInfo> order = new ArrayList<>(LogFile.infos(segment.checkpoint()));
    order.addAll(LogFile.infos(segment.deltas()));
    try (LogReads reads = new LogReads(table, order, false)) {
      segment
          .checkpoint()
          .forEach(part -> CheckpointReader.state(table, reads.next()).drain(state::apply));
      for (LogFile delta : segment.deltas()) {
        if (delta.kind() == LogFile.Kind.COMPACTED) {
          CompactedFile.read(log, delta, reads.next(), false)
              .forEach(actions -> actions.forEach(state::apply));
        } else {
          JsonLogReader.open(table, reads.next(), false).drain(state::apply);
        }
      }
    }
    return state;
  }

  void apply(Action action) {
    if (action instanceof Protocol newer) {
      protocol = newer;
    } else if (action instanceof Metadata newer) {
      metadata = newer;
    } else if (action instanceof SetTransaction txn) {
      transactions.put(txn.appId(), txn);
    } else if (action instanceof DomainMetadata domain) {
      domains.put(domain.domain(), domain);
    }
  }

  List<Action> actions() {
    List<Action> actions = new ArrayList<>();
    Stream.<Action>of(protocol, metadata).filter(Objects::nonNull).forEach(actions::add);
    actions.addAll(transactions.values());
    actions.addAll(domains.values());
    return actions;
  }
}
