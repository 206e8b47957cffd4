package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.action.SetTransaction;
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
  final Map<String, SetTransaction> transactions = new LinkedHashMap<>();

  /** Removed domains too, since a compacted file must keep them. */
  final Map<String, DomainMetadata> domains = new LinkedHashMap<>();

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
