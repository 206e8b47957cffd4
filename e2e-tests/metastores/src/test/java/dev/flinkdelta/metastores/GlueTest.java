package dev.flinkdelta.metastores;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.catalogs.internal.hivestyle.StoredTable;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/** The Glue catalog, against moto. */
class GlueTest extends HiveStyleContract {
  static final String SECRET = "dummy-secret-key";
  private static GlueClient glue;

  @BeforeAll
  static void connect() throws Exception {
    glue =
        GlueClient.builder()
            .endpointOverride(URI.create("http://127.0.0.1:" + Servers.moto()))
            .region(Region.EU_WEST_1)
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", SECRET)))
            .httpClientBuilder(ApacheHttpClient.builder())
            .build();
  }

  @AfterAll
  static void disconnect() {
    glue.close();
  }

  @Override
  int serverPort() throws IOException, InterruptedException {
    return Servers.moto();
  }

  @Override
  protected Map<String, String> options() {
    return Map.of(
        "catalog-type",
        "glue",
        "region",
        "eu-west-1",
        "uri",
        "http://127.0.0.1:" + relay.port(),
        "warehouse",
        warehouse.toString(),
        "fs.s3a.access.key",
        "dummy",
        "fs.s3a.secret.key",
        SECRET);
  }

  @Override
  protected boolean renames() {
    return false;
  }

  @Override
  String request(String words) {
    return Arrays.stream(words.replace("drop", "delete").split(" "))
        .map(word -> Character.toUpperCase(word.charAt(0)) + word.substring(1))
        .collect(Collectors.joining("", "AWSGlue.", ""));
  }

  @Override
  void addTable(ObjectName table, StoredTable stored) {
    StorageDescriptor storage =
        StorageDescriptor.builder()
            .location(stored.location())
            .serdeInfo(serde -> serde.parameters(stored.serdeParameters()))
            .columns(stored.columns().stream().map(c -> column(c.name(), c.type())).toList())
            .build();
    add(
        TableInput.builder()
            .name(table.name())
            .tableType(stored.type())
            .parameters(stored.parameters())
            .storageDescriptor(storage));
  }

  @Override
  List<String> columns(ObjectName table) {
    return get(table).storageDescriptor().columns().stream()
        .map(column -> column.name() + " " + column.type())
        .toList();
  }

  @Test
  void ourTableHasTheFormThatTrinoAndAthenaLookFor() {
    String location = "file:" + create();
    Table table = get(name);
    assertThat(table.tableType()).isEqualTo("EXTERNAL_TABLE");
    assertThat(table.parameters()).containsEntry("spark.sql.sources.provider", "delta");
    assertThat(table.storageDescriptor().location()).isEqualTo(location);
    assertThat(table.storageDescriptor().serdeInfo().parameters()).containsEntry("path", location);
  }

  @Test
  void aCopyOfTheColumnsKeepsWhatOthersNoted() {
    Logs.create(outside);
    Column id =
        column("id", "int").toBuilder().comment("key").parameters(Map.of("pii", "no")).build();
    add(
        TableInput.builder()
            .name("t")
            .owner("sales")
            .description("Orders")
            .parameters(Map.of("table_type", "delta", "team", "a"))
            .partitionKeys(column("p", "string"))
            .storageDescriptor(storage -> storage.location("file:" + outside).columns(id)));
    Logs.append(((Entry.Table) metastore.find(name).orElseThrow()).table().log().latest(), 1);
    Table table = get(name);
    assertThat(table.storageDescriptor().columns())
        .containsExactly(id.toBuilder().type("bigint").build());
    assertThat(table.partitionKeys()).containsExactly(column("p", "string"));
    assertThat(List.of(table.owner(), table.description())).containsExactly("sales", "Orders");
    assertThat(table.parameters()).containsEntry("team", "a");
  }

  private void add(TableInput.Builder table) {
    glue.createTable(request -> request.databaseName(database).tableInput(table.build()));
  }

  private static Table get(ObjectName table) {
    return glue.getTable(get -> get.databaseName(table.database()).name(table.name())).table();
  }

  private static Column column(String name, String type) {
    return Column.builder().name(name).type(type).build();
  }
}
