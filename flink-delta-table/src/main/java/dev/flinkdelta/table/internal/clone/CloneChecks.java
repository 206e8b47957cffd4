package dev.flinkdelta.table.internal.clone;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.StoreCalls;
import dev.flinkdelta.core.internal.verify.MissingFiles;
import dev.flinkdelta.rows.internal.options.ForeignOptions;
import dev.flinkdelta.rows.internal.options.NameOptions;
import dev.flinkdelta.rows.internal.partition.PartitionRules;
import dev.flinkdelta.table.internal.definition.FlinkDeclarations;
import dev.flinkdelta.table.internal.definition.UpsertRules;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;

/** What must hold before anything is written for a clone. */
final class CloneChecks {
  private CloneChecks() {}

  /** VACUUM and DROP of a table delete files anywhere below its folder. */
  static void requireApart(CloneSource source, TableRef target) {
    Location from = real(source.table().root());
    Location to = real(target.root());
    if (from.equals(to)) {
      throw refusal(
          source,
          target,
          "that is the source itself. To go back to an earlier version, use RESTORE");
    } else if (from.relativize(to).isPresent() || to.relativize(from).isPresent()) {
      throw refusal(
          source,
          target,
          "one folder lies inside the other, so VACUUM or DROP of one table could delete the other's files. Choose another location");
    }
  }

  /** Refuses properties and options with which no row could be written to the clone. */
  static void requireWritable(
      CloneSource source, TableRef target, Metadata metadata, DeclaredOptions declared) {
    ForeignOptions.check(
        declared.properties(),
        new ForeignOptions.Declared(
            FlinkDeclarations.primaryKey(metadata),
            metadata.partitionColumns(),
            UpsertRules.ordering(metadata)));
    Optional<String> problem = problem(metadata, declared.options());
    if (problem.isPresent() && problem(source.metadata(), Map.of()).isEmpty()) {
      throw new DeltaException("Cannot clone " + source + " to " + target + ". " + problem.get());
    }
  }

  /** Refuses a source that has lost files, or whose files a shallow clone could not reach. */
  static void requireFiles(CloneSource source, TableRef target, boolean shallow) {
    List<MissingFiles.Loss> losses = MissingFiles.among(source.table(), source.files());
    if (!losses.isEmpty()) {
      throw refusal(
          source,
          target,
          "%d of its files are gone, such as %s. If VACUUM took them, choose a later version; otherwise see FSCK REPAIR TABLE"
              .formatted(losses.size(), losses.get(0).missing()));
    }
    if (shallow && !source.files().isEmpty()) {
      Location file = source.table().root().resolve(source.files().get(0).path());
      String cause;
      try {
        if (target.storage().stat(file).isPresent()) {
          return;
        }
        cause = "not found";
      } catch (IOException | DeltaException e) {
        cause = e.toString();
      }
      throw refusal(
          source,
          target,
          "a shallow clone reads the source's files with its own credentials and fs.* options, which do not reach %s (%s). Use DEEP CLONE"
              .formatted(file, cause));
    }
  }

  static DeltaException refusal(CloneSource source, TableRef target, String causeAndRemedy) {
    return new DeltaException(
        "Cannot clone " + source + " to " + target + ": " + causeAndRemedy + ".");
  }

  private static Optional<String> problem(Metadata metadata, Map<String, String> typed) {
    Map<String, String> options = NameOptions.of(null, metadata);
    options.putAll(typed);
    return UpsertRules.problem(metadata, options.get(UpsertRules.ORDERING))
        .or(() -> PartitionRules.problem(metadata, Configuration.fromMap(options)));
  }

  /** Returns one spelling of a folder that links, or S3's two schemes, give several. */
  private static Location real(Location folder) {
    if (!folder.isLocal()) {
      return new Location(folder.scheme().replace("s3a", "s3"), folder.authority(), folder.path());
    }
    return Location.parse(
        StoreCalls.read(folder, () -> new File(folder.toString()).getCanonicalPath()));
  }
}
