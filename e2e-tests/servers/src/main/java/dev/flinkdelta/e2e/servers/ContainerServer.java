package dev.flinkdelta.e2e.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.utility.DockerImageName;

/**
 * A container on the host's network that sees the host's files at their own paths, so that a
 * program's arguments are the same as for a local process.
 */
final class ContainerServer implements Server {
  private final Program program;
  private final GenericContainer<?> container;

  ContainerServer(Program program) throws IOException {
    this.program = program;
    Path folder = program.folder();
    List<String> command = program.command();
    // As the folder's owner, so that the test can delete what the server leaves behind.
    String user =
        Files.getAttribute(folder, "unix:uid") + ":" + Files.getAttribute(folder, "unix:gid");
    container = new GenericContainer<>(DockerImageName.parse(program.image()));
    container
        .withNetworkMode("host")
        .withEnv(program.environment())
        .withWorkingDirectory(folder.toString())
        .withCommand(command.subList(1, command.size()).toArray(String[]::new))
        .withCreateContainerCmdModifier(c -> c.withEntrypoint(command.get(0)).withUser(user))
        .withLogConsumer(frame -> append(frame.getUtf8String()));
    // Hadoop asks for the name of the user that it runs as.
    container.withFileSystemBind("/etc/passwd", "/etc/passwd", BindMode.READ_ONLY);
    Stream.of(
            System.getProperty("java.io.tmpdir"),
            System.getProperty("project.root"),
            Tools.root().toString(),
            folder.toString())
        .distinct()
        .forEach(path -> container.withFileSystemBind(path, path, BindMode.READ_WRITE));
    append("");
    container.start();
  }

  private void append(String text) {
    try {
      Files.writeString(program.log(), text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Program program() {
    return program;
  }

  @Override
  public boolean isAlive() {
    return container.isRunning();
  }

  @Override
  public String jcmd(String command) throws IOException, InterruptedException {
    ExecResult result = container.execInContainer("jcmd", "1", command);
    if (result.getExitCode() != 0) {
      throw new IOException("jcmd failed: " + result.getStdout() + result.getStderr());
    }
    return result.getStdout();
  }

  @Override
  public void close() {
    // Testcontainers stops a container with SIGKILL.
    container.stop();
  }
}
