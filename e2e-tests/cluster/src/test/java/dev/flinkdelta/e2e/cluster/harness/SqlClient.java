package dev.flinkdelta.e2e.cluster.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.e2e.servers.Program;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Flink's SQL client, at whose prompt statements are typed. It is slow to start, so all sessions
 * share one: each has its own settings, and the newest decides which catalog is current.
 */
final class SqlClient implements SqlEndpoint {
  private static final String PROMPT = "Flink SQL> ";
  private static final Pattern JOB = Pattern.compile("Job ID: (\\p{XDigit}+)");

  private final Process process;
  private final Writer keyboard;
  private final Reader screen;
  private final Map<String, String> current = new HashMap<>();
  private boolean started;

  SqlClient(Flink flink, Path folder) throws IOException, InterruptedException {
    Program client =
        flink.program(
            folder,
            "sql-client",
            "org.apache.flink.table.client.SqlClient",
            "embedded",
            "--history=" + folder.resolve("history"),
            "-Dsql-client.execution.result-mode=tableau",
            "-Dsql-client.verbose=true",
            "-Dtable.display.max-column-width=10000");
    List<String> command = new ArrayList<>(client.localCommand());
    // Without a file of settings, the log would go to the screen.
    command.replaceAll(argument -> argument.replace("log4j.level=INFO", "log4j.level=OFF"));
    process =
        Commands.builder(folder, client.environment(), command)
            .redirectError(client.log().toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    keyboard = process.outputWriter(UTF_8);
    screen = process.inputReader(UTF_8);
  }

  @Override
  public Connection open() throws IOException {
    if (!started) {
      readToPrompt();
      started = true;
    }
    type("USE CATALOG default_catalog");
    type("DROP CATALOG IF EXISTS " + Session.CATALOG);
    return this::run;
  }

  private List<String> run(String statement, Map<String, String> settings) throws IOException {
    for (String key : current.keySet()) {
      if (!settings.containsKey(key)) {
        type("RESET '" + key + "'");
      }
    }
    for (String key : settings.keySet()) {
      if (!settings.get(key).equals(current.get(key))) {
        type("SET '%s' = '%s'".formatted(key, settings.get(key)));
      }
    }
    current.clear();
    current.putAll(settings);

    String output = type(statement);
    Matcher job = JOB.matcher(output);
    return job.find()
        ? List.of(job.group(1))
        : output.lines().filter(line -> line.startsWith("| ")).skip(1).map(SqlClient::row).toList();
  }

  private static String row(String line) {
    return Arrays.stream(line.substring(1).split("\\|"))
        .map(field -> field.strip().replace("<NULL>", "null"))
        .collect(Collectors.joining(","));
  }

  private String type(String statement) throws IOException {
    keyboard.write(statement.replace('\n', ' ') + ";\n");
    keyboard.flush();
    String output = readToPrompt();
    if (output.contains("[ERROR]")) {
      throw new IOException(Rest.causes(output));
    }
    return output;
  }

  private String readToPrompt() throws IOException {
    StringBuilder output = new StringBuilder();
    while (output.indexOf(PROMPT, output.length() - PROMPT.length()) < 0) {
      int next = screen.read();
      if (next < 0) {
        throw new IOException("The SQL client has ended:\n" + output);
      }
      output.append((char) next);
    }
    return output.toString().replaceAll("\\e\\[[0-9;?]*\\p{Alpha}|\\r", "");
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
