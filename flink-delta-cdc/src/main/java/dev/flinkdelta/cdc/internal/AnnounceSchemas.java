package dev.flinkdelta.cdc.internal;

import dev.flinkdelta.core.DeltaException;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.event.DataChangeEvent;
import org.apache.flink.cdc.common.event.DropTableEvent;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.cdc.common.event.FlushEvent;
import org.apache.flink.cdc.common.event.SchemaChangeEvent;
import org.apache.flink.cdc.common.event.SchemaChangeEventType;
import org.apache.flink.cdc.common.event.TableId;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.cdc.runtime.operators.sink.SchemaEvolutionClient;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.jobgraph.tasks.TaskOperatorEventGateway;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.SerializedValue;

/**
 * Puts a table's whole schema, as a {@link CreateTableEvent}, before its first row and after each
 * change to it. Rows cannot be read without it, and Flink CDC does not repeat it after a restore.
 *
 * <p>The schema comes from Flink CDC's registry. That is never ahead of the rows here, because it
 * makes a change only when a flush event has passed this operator in every subtask.
 *
 * <p>Every subtask gets every schema change. Only the one with the table's rows passes it on.
 */
final class AnnounceSchemas extends AbstractStreamOperator<Event>
    implements OneInputStreamOperator<Event, Event> {
  private static final long serialVersionUID = 1L;

  /** The changes that lose values if the registry has made them too early. */
  private static final Set<SchemaChangeEventType> LOSE_COLUMNS =
      Set.of(
          SchemaChangeEventType.RENAME_COLUMN,
          SchemaChangeEventType.DROP_COLUMN,
          SchemaChangeEventType.DROP_TABLE);

  private final OperatorID registry;
  private transient Set<TableId> announced;
  private transient long lastCheckpoint;

  private AnnounceSchemas(OperatorID registry) {
    this.registry = registry;
  }

  /** Makes the operator with its {@link RegistryReset}. */
  static final class Factory extends SimpleOperatorFactory<Event>
      implements OneInputStreamOperatorFactory<Event, Event>, CoordinatedOperatorFactory<Event> {
    private static final long serialVersionUID = 1L;

    /**
     * @param registry the operator whose coordinator keeps the pipeline's schemas
     */
    Factory(OperatorID registry) {
      super(new AnnounceSchemas(registry));
    }

    @Override
    public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID operator) {
      return new RegistryReset.Maker(operator);
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) {
    lastCheckpoint = context.getCheckpointId();
  }

  @Override
  public void open() throws Exception {
    super.open();
    announced = new HashSet<>();
    lastCheckpoint = OperatorCoordinator.NO_CHECKPOINT;
  }

  @Override
  public void processElement(StreamRecord<Event> element) throws Exception {
    Event event = element.getValue();
    if (event instanceof SchemaChangeEvent change) {
      onSchemaChange(change);
      return;
    }
    if (event instanceof DataChangeEvent row && !announced.contains(row.tableId())) {
      announce(row.tableId());
    } else if (event instanceof FlushEvent flush
        && LOSE_COLUMNS.contains(flush.getSchemaChangeEventType())) {
      // The registry waits for the flush, so this arrives before the change is made.
      coordinators()
          .sendOperatorEventToCoordinator(
              getOperatorID(),
              new SerializedValue<>(new RegistryReset.ChangeAfter(lastCheckpoint)));
    }
    output.collect(element);
  }

  private void onSchemaChange(SchemaChangeEvent change) throws Exception {
    TableId table = change.tableId();
    announced.remove(table);
    TaskInfo task = getRuntimeContext().getTaskInfo();
    if (TableHash.subtask(table, task.getNumberOfParallelSubtasks())
        != task.getIndexOfThisSubtask()) {
      return;
    }
    if (!(change instanceof CreateTableEvent)) {
      output.collect(new StreamRecord<>(change));
    }
    if (!(change instanceof DropTableEvent)) {
      announce(table);
    }
  }

  private void announce(TableId table) throws Exception {
    Schema schema =
        new SchemaEvolutionClient(coordinators(), registry)
            .getLatestEvolvedSchema(table)
            .orElseThrow(
                () ->
                    new DeltaException(
                        "Cannot write to %s: Flink CDC has no schema for it. Let the sink take create.table events."
                            .formatted(table)));
    output.collect(new StreamRecord<>(new CreateTableEvent(table, schema)));
    announced.add(table);
  }

  private TaskOperatorEventGateway coordinators() {
    return getContainingTask().getEnvironment().getOperatorCoordinatorEventGateway();
  }
}
