package dev.flinkdelta.e2e.cluster.harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** Resolves a class's uses of Flink against some jars, as a JVM would, without running any. */
public final class Linker implements AutoCloseable {
  private static final String CHECKED = "(org/apache/flink|dev/flinkdelta(?!/shaded))/.*";

  private final URLClassLoader jars;
  private final Map<String, Optional<ClassNode>> classes = new HashMap<>();

  public Linker(List<Path> classPath) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path jar : classPath) {
      urls.add(jar.toUri().toURL());
    }
    jars = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  /** Returns what the class uses that is not there, and the abstract methods that it lacks. */
  public List<String> faults(String name) {
    ClassNode type = find(name).orElseThrow();
    Set<String> faults = new TreeSet<>();
    parents(type).forEach(parent -> checkClass(parent, faults));
    if ((type.access & Opcodes.ACC_ABSTRACT) == 0) {
      unimplemented(name).forEach(method -> faults.add("lacks " + method));
    }
    for (MethodNode method : type.methods) {
      method.instructions.forEach(instruction -> check(instruction, faults));
    }
    return faults.stream().map(fault -> name + " " + fault).toList();
  }

  private void check(AbstractInsnNode instruction, Set<String> faults) {
    if (instruction instanceof MethodInsnNode call) {
      checkMember(call.owner, call.name, call.desc, faults);
    } else if (instruction instanceof FieldInsnNode field) {
      checkMember(field.owner, field.name, field.desc, faults);
    } else if (instruction instanceof TypeInsnNode use) {
      checkClass(use.desc, faults);
    } else if (instruction instanceof LdcInsnNode load && load.cst instanceof Type constant) {
      checkClass(constant.getInternalName(), faults);
    } else if (instruction instanceof InvokeDynamicInsnNode lambda
        && lambda.bsm.getOwner().endsWith("/LambdaMetafactory")) {
      Handle body = (Handle) lambda.bsmArgs[1];
      checkMember(body.getOwner(), body.getName(), body.getDesc(), faults);
      String type = Type.getReturnType(lambda.desc).getInternalName();
      checkMember(type, lambda.name, lambda.bsmArgs[0].toString(), faults);
      unimplemented(type).stream()
          .filter(method -> !method.startsWith(lambda.name + "("))
          .forEach(method -> faults.add("has a lambda that lacks " + method));
    }
  }

  private void checkClass(String name, Set<String> faults) {
    if (name.matches(CHECKED) && find(name).isEmpty()) {
      faults.add("uses " + name);
    }
  }

  private void checkMember(String owner, String name, String descriptor, Set<String> faults) {
    if (!owner.matches(CHECKED)) {
      return;
    }
    boolean found =
        (name.equals("<init>") ? find(owner).stream() : lineage(owner).stream())
            .flatMap(
                type ->
                    Stream.concat(
                        type.methods.stream().map(method -> method.name + method.desc),
                        type.fields.stream().map(field -> field.name + field.desc)))
            .anyMatch((name + descriptor)::equals);
    // A parent that is not in these jars, such as one of Hadoop's, may have the member.
    boolean unknown =
        lineage(owner).stream().flatMap(Linker::parents).anyMatch(parent -> find(parent).isEmpty());
    if (!found && !unknown) {
      faults.add("uses " + owner + "." + name + descriptor);
    }
  }

  private Set<String> unimplemented(String name) {
    Set<String> wanted = new TreeSet<>();
    Set<String> given = new TreeSet<>();
    for (ClassNode type : lineage(name)) {
      for (MethodNode method : type.methods) {
        if ((method.access & Opcodes.ACC_ABSTRACT) == 0) {
          given.add(method.name + method.desc);
        } else if (type.name.startsWith("org/apache/flink/")) {
          wanted.add(method.name + method.desc);
        }
      }
    }
    wanted.removeAll(given);
    return wanted;
  }

  /** Returns a class and all that it inherits from. */
  private Set<ClassNode> lineage(String name) {
    Set<ClassNode> all = new LinkedHashSet<>();
    find(name)
        .ifPresent(
            type -> {
              all.add(type);
              parents(type).forEach(parent -> all.addAll(lineage(parent)));
            });
    return all;
  }

  private static Stream<String> parents(ClassNode type) {
    return Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream());
  }

  private Optional<ClassNode> find(String name) {
    return classes.computeIfAbsent(name, this::read);
  }

  private Optional<ClassNode> read(String name) {
    try (InputStream bytes = jars.getResourceAsStream(name + ".class")) {
      if (bytes == null) {
        return Optional.empty();
      }
      ClassNode type = new ClassNode();
      new ClassReader(bytes).accept(type, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
      return Optional.of(type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    jars.close();
  }
}
