package dev.flinkdelta.sink.internal.upsert;

import java.util.List;
import java.util.stream.Stream;

/**
 * The merge properties of an {@link ItemTable}, and what they mean. A list of notes shows any
 * change that is lost, repeated or out of turn.
 */
public enum ItemEngine {
  AGGREGATION(
      "merge-engine=aggregation",
      "fields.revision.aggregate-function=sum",
      "fields.note.aggregate-function=listagg",
      "aggregation.remove-record-on-delete=true") {
    @Override
    public Item merge(Item old, Item in) {
      return new Item(
          in.region(),
          old.note() == null
              ? in.note()
              : in.note() == null ? old.note() : old.note() + "," + in.note(),
          in.id(),
          old.revision() + in.revision());
    }
  },
  /** Most of its changes leave the row as it is. */
  MAXIMUM(
      "merge-engine=aggregation",
      "fields.revision.aggregate-function=max",
      "fields.default-aggregate-function=first_non_null_value") {
    @Override
    public Item merge(Item old, Item in) {
      return new Item(
          old.region(),
          old.note() == null ? in.note() : old.note(),
          in.id(),
          Math.max(old.revision(), in.revision()));
    }
  },
  PARTIAL_UPDATE("merge-engine=partial-update", "partial-update.remove-record-on-delete=true") {
    @Override
    public Item merge(Item old, Item in) {
      return new Item(
          in.region(), in.note() == null ? old.note() : in.note(), in.id(), in.revision());
    }
  },
  SEQUENCE_GROUP("merge-engine=partial-update", "fields.revision.sequence-group=note") {
    @Override
    public Item merge(Item old, Item in) {
      return (in.revision() >= old.revision() ? in : old).in(in.region());
    }
  },
  FIRST_ROW("merge-engine=first-row") {
    @Override
    public Item merge(Item old, Item in) {
      return old;
    }
  },
  /** Upserts in which a missing note stands for the stored one. */
  UNCHANGED_VALUES {
    @Override
    public Item merge(Item old, Item in) {
      return in.revision() < old.revision() ? old : PARTIAL_UPDATE.merge(old, in);
    }
  };

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<String> properties;

  ItemEngine(String... properties) {
    this.properties = List.of(properties);
  }

  public abstract Item merge(Item old, Item in);

  /** Returns the table's properties and more, as key, value, .... Each is given as key=value. */
  public String[] propertiesWith(String... more) {
    return Stream.concat(properties.stream(), Stream.of(more))
        .flatMap(it -> Stream.of(it.split("=")))
        .toArray(String[]::new);
  }

  public boolean takesDeletes() {
    return this == AGGREGATION || this == PARTIAL_UPDATE;
  }
}
