package dev.flinkdelta.cli.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.cli.internal.cluster.EmbeddedCluster;
import dev.flinkdelta.cli.internal.output.Console;
import dev.flinkdelta.cli.internal.output.OutputFormat;
import dev.flinkdelta.cli.internal.prompt.Prompt;
import dev.flinkdelta.cli.internal.script.Script;
import dev.flinkdelta.cli.internal.script.ScriptStatement;
import dev.flinkdelta.cli.internal.script.StatementRunner;
import dev.flinkdelta.cli.internal.session.SqlSession;
import dev.flinkdelta.core.DeltaException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "sql",
    description = "Runs SQL from the options or standard input, or else opens a prompt.")
final class SqlCommand implements Callable<Integer> {
  private static final String STANDARD_INPUT = "-";

  private final Console console;
  private final RootCommand root;

  @ArgGroup(multiplicity = "0..*")
  List<Input> inputs = new ArrayList<>();

  @Option(names = "--format", paramLabel = "table|json", description = "How rows are printed.")
  OutputFormat format = OutputFormat.TABLE;

  @Mixin CatalogOption catalog = new CatalogOption();

  /** One -e or -f. As a group, they keep their order. */
  static final class Input {
    @Option(
        names = {"-e", "--execute"},
        paramLabel = "SQL",
        description = "Statements, with semicolons between them.")
    @Nullable String text;

    @Option(
        names = {"-f", "--file"},
        paramLabel = "FILE",
        description = "A script in UTF-8, or - for standard input.")
    @Nullable String file;
  }

  SqlCommand(Console console, RootCommand root) {
    this.console = console;
    this.root = root;
  }

  @Override
  public Integer call() throws Exception {
    if (inputs.isEmpty() && console.isTerminal()) {
      return Sessions.run(
          catalog.options(),
          (session, cluster) -> {
            new Prompt(session, cluster, console, format, root::describe).run();
            return 0;
          });
    }
    List<ScriptStatement> statements = new ArrayList<>();
    for (Input input : inputs.isEmpty() ? List.of(new Input()) : inputs) {
      Script script =
          input.text != null
              ? new Script(input.text, "")
              : read(input.file == null ? STANDARD_INPUT : input.file);
      statements.addAll(script.statements());
    }
    return Sessions.run(
        catalog.options(),
        (session, cluster) -> cluster.whileOpen(() -> run(statements, session, cluster)));
  }

  private int run(List<ScriptStatement> statements, SqlSession session, EmbeddedCluster cluster) {
    boolean hasQueries = statements.stream().anyMatch(s -> s.kind() == ScriptStatement.Kind.QUERY);
    StatementRunner runner = new StatementRunner(session, console, format, hasQueries);
    for (ScriptStatement statement : statements) {
      try {
        runner.run(statement);
        console.checkOutput();
      } catch (Exception | LinkageError | AssertionError | VirtualMachineError e) {
        String where =
            statements.size() == 1
                ? ""
                : " in " + statement.excerpt() + " (" + statement.place() + ")";
        runner.reportFailure(
            statement,
            cluster.isCancelled() ? "Cancelled." : "Error" + where + ": " + root.describe(e));
        return RootCommand.FAILED;
      }
    }
    return 0;
  }

  private Script read(String file) {
    boolean piped = file.equals(STANDARD_INPUT);
    String name = piped ? "standard input" : file;
    try (InputStream in = piped ? console.in() : new FileInputStream(file)) {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(in.readAllBytes())).toString();
      return new Script(text, piped ? "" : file);
    } catch (CharacterCodingException e) {
      throw new DeltaException("Cannot read " + name + ": it is not UTF-8. Save it as UTF-8.", e);
    } catch (IOException e) {
      throw new DeltaException("Cannot read " + e.getMessage() + ".", e);
    }
  }
}
