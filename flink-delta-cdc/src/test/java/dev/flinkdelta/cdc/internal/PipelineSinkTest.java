package dev.flinkdelta.cdc.internal;

import static org.apache.flink.cdc.common.types.DataTypes.BIGINT;
import static org.apache.flink.cdc.common.types.DataTypes.INT;
import static org.apache.flink.cdc.common.types.DataTypes.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.testing.Table;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.cdc.common.event.AddColumnEvent;
import org.apache.flink.cdc.common.event.AlterColumnTypeEvent;
import org.apache.flink.cdc.common.event.AlterTableCommentEvent;
import org.apache.flink.cdc.common.event.DropColumnEvent;
import org.apache.flink.cdc.common.event.DropTableEvent;
import org.apache.flink.cdc.common.event.RenameColumnEvent;
import org.apache.flink.cdc.common.event.SchemaChangeEventType;
import org.apache.flink.cdc.common.event.TableId;
import org.apache.flink.cdc.common.event.TruncateTableEvent;
import org.apache.flink.cdc.common.schema.Column;
import org.apache.flink.cdc.common.schema.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestCluster.class)
class PipelineSinkTest {
  private static final TableId ORDERS = TableId.tableId("shop", "orders");
  private static final TableId BASKETS = TableId.tableId("shop", "baskets");
  private static final TableId VISITS = TableId.tableId("web", "public", "visits");

  @TempDir Path lake;

  private static Schema.Builder keyed() {
    return Schema.newBuilder()
        .physicalColumn("id", INT().notNull())
        .physicalColumn("a", STRING())
        .physicalColumn("n", INT().notNull())
        .primaryKey("id");
  }

  private Table table(String name) {
    return new Table(lake.resolve(name).toString());
  }

  @Test
  void everySchemaEventIsAppliedOnceThroughFailures() throws Exception {
    assertThat(TableHash.subtask(ORDERS, 2)).isNotEqualTo(TableHash.subtask(BASKETS, 2));
    Script script =
        new Script()
            .create(ORDERS, keyed())
            .create(BASKETS, keyed())
            .create(VISITS, Schema.newBuilder().physicalColumn("page", STRING()))
            .insert(ORDERS, 1, "one", 1)
            .insert(ORDERS, 2, "two", 2)
            .insert(ORDERS, 3, "three", 3)
            .insert(BASKETS, 1, "old", 1)
            .insert(VISITS, "home")
            .checkpoint()
            .update(ORDERS, List.of(2, "two", 2), List.of(20, "moved", 2))
            .delete(ORDERS, 3, "three", 3)
            .change(
                new AddColumnEvent(
                    ORDERS,
                    List.of(
                        AddColumnEvent.first(Column.physicalColumn("b", STRING(), "new")),
                        AddColumnEvent.last(Column.physicalColumn("gone", INT())))))
            .change(new AlterColumnTypeEvent(ORDERS, Map.of("n", BIGINT())))
            .insert(ORDERS, "b4", 4, "four", 4_000_000_000L, 4)
            .insert(BASKETS, 2, "old", 2)
            .change(new TruncateTableEvent(BASKETS))
            .insert(BASKETS, 3, "new", 3)
            .insert(VISITS, "home")
            .failOnce()
            .change(new RenameColumnEvent(ORDERS, Map.of("a", "name", "id", "order_id")))
            .change(new DropColumnEvent(ORDERS, List.of("gone")))
            .change(new AlterTableCommentEvent(ORDERS, "All orders"))
            .replace(ORDERS, "b1", 1, "first", 1L)
            .failOnce()
            .insert(ORDERS, null, 5, "five", 5L)
            .change(new RenameColumnEvent(BASKETS, Map.of("a", "n", "n", "a")));
    new Pipeline(lake).setting("schema.change.behavior", "evolve").run(script);

    Table orders = table("shop.db/orders");
    assertThat(orders.json())
        .containsExactlyInAnyOrder(
            "{'order_id':1,'name':'first','n':1,'b':'b1'}",
            "{'order_id':20,'name':'moved','n':2,'b':null}",
            "{'order_id':4,'name':'four','n':4000000000,'b':'b4'}",
            "{'order_id':5,'name':'five','n':5,'b':null}");
    assertThat(orders.latest().metadata().description()).isEqualTo("All orders");
    assertThat(orders.latest().schema().fields().get(3).comment()).contains("new");
    assertThat(table("shop.db/baskets").json()).containsExactly("{'id':3,'n':'new','a':3}");
    assertThat(table("web.db/visits").column("page")).containsExactly("home", "home");
  }

  @Test
  void aRenameThatFailsAgainAfterItsRestoreLosesNoValue() throws Exception {
    Script script =
        new Script()
            .create(ORDERS, keyed())
            .insert(ORDERS, 1, "one", 1)
            .checkpoint()
            .insert(ORDERS, 2, "two", 2)
            .change(new RenameColumnEvent(ORDERS, Map.of("a", "name")))
            .insert(ORDERS, 3, "three", 3)
            .fail(2);
    new Pipeline(lake).setting("schema.change.behavior", "evolve").run(script);

    assertThat(table("shop.db/orders").column("name"))
        .containsExactlyInAnyOrder("one", "two", "three");
  }

  @Test
  void theDefaultBehaviourLosesNothingAndAnExcludedEventIsLeftOut() throws Exception {
    Script script =
        new Script()
            .create(ORDERS, keyed().partitionKey("n").option("delta.enableChangeDataFeed", "true"))
            .create(BASKETS, keyed())
            .insert(ORDERS, 1, "one", 1)
            .insert(BASKETS, 1, "one", 1)
            .checkpoint()
            .change(new RenameColumnEvent(ORDERS, Map.of("a", "name")))
            .change(new TruncateTableEvent(ORDERS))
            .insert(ORDERS, 2, "two", 2)
            .change(new DropTableEvent(BASKETS));
    new Pipeline(lake)
        .setting("operator.uid.prefix", "mine")
        .option("sink.tables.rename", "shop.(.*)=ods.$1")
        .exclude(SchemaChangeEventType.TRUNCATE_TABLE)
        .run(script);

    assertThat(table("ods.db/orders").json())
        .containsExactlyInAnyOrder(
            "{'id':1,'a':'one','n':1,'name':null}", "{'id':2,'a':null,'n':2,'name':'two'}");
    Metadata orders = table("ods.db/orders").latest().metadata();
    assertThat(orders.partitionColumns()).containsExactly("n");
    assertThat(orders.configuration()).containsEntry("delta.enableChangeDataFeed", "true");
    assertThat(table("ods.db/baskets").version()).isPositive();
    assertThat(table("ods.db/baskets").rows()).isEmpty();
  }

  @Test
  void aBatchLoadsItsTables() throws Exception {
    Script script =
        new Script()
            .create(ORDERS, keyed())
            .create(BASKETS, keyed())
            .insert(ORDERS, 1, "order", 1)
            .insert(BASKETS, 1, "cart", 1);
    new Pipeline(lake).setting("execution.runtime-mode", "batch").run(script);

    assertThat(table("shop.db/orders").column("a")).containsExactly("order");
    assertThat(table("shop.db/baskets").column("a")).containsExactly("cart");
  }

  @Test
  void aChangeOfTypeThatNeedsARewriteIsRefusedByNameOrLeftOutWhenOnlyTried() throws Exception {
    Script script =
        new Script()
            .create(ORDERS, keyed())
            .change(new AlterColumnTypeEvent(ORDERS, Map.of("n", STRING())))
            .insert(ORDERS, 1, "one", "7");
    assertThatThrownBy(() -> new Pipeline(lake).run(script))
        .rootCause()
        .hasMessageStartingWith(
            "Cannot apply alter.column.type to shop.orders. Column `n` cannot change from INT NOT NULL to STRING");

    new Pipeline(lake.resolve("tried")).setting("schema.change.behavior", "try_evolve").run(script);
    assertThat(table("tried/shop.db/orders").json()).containsExactly("{'id':1,'a':'one','n':null}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          fs.s3a.endpoint=x | Set 'warehouse'
          warehose=/lake | Set 'warehouse'
          warehouse=/lake,sink.cut=false | Did you mean 'sink.cuts'?
          warehouse=/lake,uri=thrift://localhost | Unknown option 'uri'
          warehouse=/lake,sink.on-truncate=maybe | cannot be 'maybe'
          catalog-type=nessie | Unknown 'catalog-type'
          """)
  void wrongOptionsAreRefusedBeforeTheJobStarts(String typed, String message) {
    Map<String, String> options =
        Arrays.stream(typed.split(","))
            .map(entry -> entry.split("="))
            .collect(Collectors.toMap(entry -> entry[0], entry -> entry[1]));
    assertThatThrownBy(() -> Pipeline.create(options, Map.of()))
        .isInstanceOf(DeltaException.class)
        .hasMessageContaining(message);
  }
}
