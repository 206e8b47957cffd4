package dev.flinkdelta.sharing.internal.server.access;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.security.SecureRandom;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The file of recipients. It is replaced whole, so a running server never reads half of it. */
public final class RecipientFile {
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}_.@-]{0,99}");
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Path file;

  public RecipientFile(Path file) {
    this.file = file;
  }

  public List<Recipient> read() {
    try {
      JsonNode root = Json.MAPPER.readTree(Files.readAllBytes(file));
      if (root.path("version").asInt() != 1 || !root.path("recipients").isArray()) {
        throw new DeltaException("it is not a list of recipients in format version 1");
      }
      return root.path("recipients").valueStream().map(RecipientFile::fromJson).toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (JsonProcessingException e) {
      throw unreadable("line " + e.getLocation().getLineNr() + " is not valid JSON");
    } catch (IOException | DeltaException | DateTimeException e) {
      throw unreadable(e instanceof IOException ? e.toString() : String.valueOf(e.getMessage()));
    }
  }

  private DeltaException unreadable(String cause) {
    return new DeltaException(
        "Cannot read the recipients in " + file + ": " + cause + ". Repair or restore the file.");
  }

  /**
   * Adds a recipient, and returns its token, which is stored nowhere.
   *
   * @param replace whether an active recipient of that name may lose its token
   */
  public String add(
      String name, List<String> shares, @Nullable Instant expires, boolean replace, Instant now)
      throws IOException {
    if (!NAME.matcher(name).matches()) {
      throw new DeltaException(
          "A recipient's name has up to 100 letters, digits and _ . @ -, and starts with a letter or digit.");
    }
    byte[] random = new byte[32];
    RANDOM.nextBytes(random);
    String token = HexFormat.of().formatHex(random);
    change(
        all -> {
          if (!replace
              && all.stream().anyMatch(r -> r.name().equalsIgnoreCase(name) && r.isActive(now))) {
            throw new DeltaException(
                "The recipient '"
                    + name
                    + "' exists. Add --replace to give it a new token and end the old one.");
          }
          all.removeIf(recipient -> recipient.name().equalsIgnoreCase(name));
          all.add(new Recipient(name, Hashes.hex(token), shares, expires, null));
        });
    return token;
  }

  public void revoke(String name, Instant now) throws IOException {
    change(
        all -> {
          if (all.stream().noneMatch(recipient -> recipient.name().equalsIgnoreCase(name))) {
            throw new DeltaException(
                "There is no recipient '"
                    + name
                    + "' in "
                    + file
                    + ". See 'share list-recipients'.");
          }
          all.replaceAll(
              r ->
                  r.name().equalsIgnoreCase(name) && r.revoked() == null
                      ? new Recipient(r.name(), r.tokenHash(), r.shares(), r.expires(), now)
                      : r);
        });
  }

  /** Edits the file under a lock. Without it, one command could undo another's revocation. */
  private void change(Consumer<List<Recipient>> edit) throws IOException {
    synchronized (RecipientFile.class) {
      try (FileChannel lock =
          FileChannel.open(
              Path.of(file + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        lock.lock();
        List<Recipient> all = new ArrayList<>(read());
        edit.accept(all);
        ObjectNode root = Json.object().put("version", 1);
        root.putArray("recipients").addAll(all.stream().map(RecipientFile::toJson).toList());
        replaceWith(root.toPrettyString() + "\n");
      }
    }
  }

  private void replaceWith(String text) throws IOException {
    // A temporary file is private to its owner.
    Path staged = Files.createTempFile(file.toAbsolutePath().getParent(), ".recipients", ".tmp");
    try {
      Files.writeString(staged, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      PosixFileAttributeView view =
          Files.getFileAttributeView(staged, PosixFileAttributeView.class);
      if (view != null && Files.exists(file)) {
        // The server may run as another user than this command.
        PosixFileAttributes old = Files.readAttributes(file, PosixFileAttributes.class);
        view.setPermissions(old.permissions());
        view.setGroup(old.group());
        view.setOwner(old.owner());
      }
      Files.move(staged, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(staged);
    }
  }

  private static Recipient fromJson(JsonNode node) {
    return new Recipient(
        Json.requiredText(node, "name"),
        Json.requiredText(node, "tokenSha256"),
        Json.strings(node.path("shares")),
        node.hasNonNull("expires") ? Instant.parse(node.get("expires").asText()) : null,
        node.hasNonNull("revoked") ? Instant.parse(node.get("revoked").asText()) : null);
  }

  private static JsonNode toJson(Recipient recipient) {
    ObjectNode node =
        Json.object().put("name", recipient.name()).put("tokenSha256", recipient.tokenHash());
    node.set("shares", Json.array(recipient.shares()));
    return node.put("expires", Objects.toString(recipient.expires(), null))
        .put("revoked", Objects.toString(recipient.revoked(), null))
        .removeNulls();
  }
}
