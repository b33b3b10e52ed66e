package judgedriver;

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import javax.lang.model.element.*;
import javax.tools.*;

/**
 * A suite as the compiler sees it with no submission. It cannot be built so, but the compiler still
 * knows its classes, their methods and their annotations, and finds the errors that are the suite's own.
 */
final class SuiteSources {
    /** The errors that no submission could mend, unless one of its classes hides a library's. */
    private static final List<String> TYPE_ERRORS = Arrays.asList("compiler.err.prob.found.req", "compiler.err.already.defined");

    final Frameworks frameworks;
    final JavacTask task;
    final Trees trees;
    /** The top-level classes of each file. */
    final Map<CompilationUnitTree, List<TypeElement>> classes = new LinkedHashMap<>();
    /** The words of the code that could name a class, but for those that the suite declares. */
    final Set<String> outsideNames = new TreeSet<>();

    private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    private final DiagnosticCollector<JavaFileObject> said = new DiagnosticCollector<>();
    private final List<File> sources;

    SuiteSources(Path folder) throws Exception {
        if (compiler == null) throw new BrokenSuite("the `java` on PATH is not that of a JDK");
        sources = filesIn(folder, ".java");
        frameworks = new Frameworks(filesIn(folder, ".jar"));
        // The imports say which jars the compiler needs, so the sources are first parsed with none.
        Iterable<? extends CompilationUnitTree> parsed = newTask().parse();
        for (Diagnostic<? extends JavaFileObject> error : errors()) throw broken(error, "");
        for (CompilationUnitTree file : parsed) readNames(file);

        task = newTask();
        trees = Trees.instance(task);
        for (CompilationUnitTree file : task.parse()) classes.put(file, new ArrayList<>());
        task.analyze();
        for (Diagnostic<? extends JavaFileObject> error : errors()) {
            if (error.getCode().equals("compiler.err.duplicate.class")) throw broken(error, "");
        }
        for (CompilationUnitTree file : classes.keySet()) {
            for (Tree type : file.getTypeDecls()) {
                Element element = trees.getElement(TreePath.getPath(file, type));
                if (!(element instanceof TypeElement)) continue;
                classes.get(file).add((TypeElement) element);
                outsideNames.remove(element.getSimpleName().toString());
            }
        }
    }

    private static List<File> filesIn(Path folder, String end) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(path -> path.toString().endsWith(end) && Files.isRegularFile(path))
                .sorted().map(Path::toFile).collect(Collectors.toList());
        }
    }

    private JavacTask newTask() {
        StringBuilder classPath = new StringBuilder(System.getProperty("java.class.path"));
        for (File jar : frameworks.jars) classPath.append(':').append(jar);
        List<String> options = Arrays.asList("-proc:none", "-Xmaxerrs", "1000000", "-cp", classPath.toString());
        StandardJavaFileManager files = compiler.getStandardFileManager(null, Locale.ENGLISH, StandardCharsets.UTF_8);
        return (JavacTask) compiler.getTask(null, files, said, options, null, files.getJavaFileObjectsFromFiles(sources));
    }

    private void readNames(CompilationUnitTree file) throws Exception {
        Set<String> paths = new TreeSet<>(), libraryPaths = new TreeSet<>();
        new TreeScanner<Void, Void>() {
            // A student's class Test is not what `@Test` or its import means.
            @Override public Void visitImport(ImportTree line, Void nothing) {
                String name = line.getQualifiedIdentifier().toString();
                if (!name.matches("(org\\.junit|org\\.hamcrest|junit|java)\\..*")) return super.visitImport(line, nothing);
                libraryPaths.add(name);
                return null;
            }

            @Override public Void visitAnnotation(AnnotationTree annotation, Void nothing) {
                libraryPaths.add(annotation.getAnnotationType().toString());
                return scan(annotation.getArguments(), nothing);
            }

            @Override public Void visitIdentifier(IdentifierTree name, Void nothing) {
                paths.add(name.toString());
                return null;
            }

            @Override public Void visitMemberSelect(MemberSelectTree name, Void nothing) {
                if (name.toString().matches("[\\w$.*]+")) paths.add(name.toString());
                return super.visitMemberSelect(name, nothing);
            }

            // A test may reach a class by reflection.
            @Override public Void visitLiteral(LiteralTree literal, Void nothing) {
                if (literal.getValue() instanceof String && literal.getValue().toString().matches("[\\w$.]{1,200}")) {
                    outsideNames.addAll(Arrays.asList(literal.getValue().toString().split("\\.")));
                }
                return null;
            }
        }.scan(file, null);
        for (String path : paths) outsideNames.addAll(Arrays.asList(path.split("\\.")));
        libraryPaths.addAll(paths);
        if (anyMatches(libraryPaths, "org\\.junit\\.(jupiter|platform)\\..*")) frameworks.needJUnit5();
        if (anyMatches(libraryPaths, "(junit\\.framework|org\\.junit)\\.(?!jupiter|platform).*")) frameworks.needJUnit4();
        if (anyMatches(libraryPaths, "org\\.hamcrest\\..*")) frameworks.needHamcrest();
    }

    private static boolean anyMatches(Set<String> paths, String pattern) {
        return paths.stream().anyMatch(path -> path.matches(pattern));
    }

    private List<Diagnostic<? extends JavaFileObject>> errors() {
        return said.getDiagnostics().stream().filter(one -> one.getKind() == Diagnostic.Kind.ERROR).collect(Collectors.toList());
    }

    private static BrokenSuite broken(Diagnostic<? extends JavaFileObject> error, String advice) {
        String place = error.getSource() == null ? "" : error.getSource().getName() + ", line " + error.getLineNumber() + ": ";
        return new BrokenSuite(place + error.getMessage(Locale.ENGLISH).replaceAll("\\s+", " ") + advice);
    }

    /** The first error that the compiler found within a part of a file. */
    private Diagnostic<? extends JavaFileObject> errorIn(CompilationUnitTree file, Tree part) {
        SourcePositions positions = trees.getSourcePositions();
        for (Diagnostic<? extends JavaFileObject> error : errors()) {
            boolean isInFile = error.getSource() != null && error.getSource().toUri().equals(file.getSourceFile().toUri());
            long at = error.getPosition();
            if (isInFile && positions.getStartPosition(file, part) <= at && at < positions.getEndPosition(file, part)) return error;
        }
        return null;
    }

    /** A method whose annotation is unknown could be a test, and must not be passed over. */
    void checkAnnotations(ExecutableElement method) throws BrokenSuite {
        TreePath path = trees.getPath(method);
        if (path == null) return;
        for (AnnotationTree annotation : ((MethodTree) path.getLeaf()).getModifiers().getAnnotations()) {
            Diagnostic<? extends JavaFileObject> error = errorIn(path.getCompilationUnit(), annotation.getAnnotationType());
            if (error != null) throw broken(error, "");
        }
    }

    /** The first two words of a package's name say whose it is, as in `edu.school`. */
    private static String owner(String packageName) {
        return packageName.replaceFirst("^([^.]*\\.[^.]*).*", "$1");
    }

    /** An import that is missing may be the submission's or a library's. {@code known} has the reference's names. */
    void checkImports(List<?> known) throws BrokenSuite {
        Set<String> owners = new HashSet<>();
        for (CompilationUnitTree file : classes.keySet()) owners.add(owner(String.valueOf(file.getPackageName())));
        for (CompilationUnitTree file : classes.keySet()) {
            for (ImportTree line : file.getImports()) {
                Diagnostic<? extends JavaFileObject> error = errorIn(file, line);
                if (error == null) continue;
                String name = line.getQualifiedIdentifier().toString(), packageName = name.replaceFirst("\\.[A-Z*].*", "");
                boolean isOwn = !packageName.contains(".") || owners.contains(owner(packageName)) || known.contains(packageName);
                if (!isOwn) {
                    throw broken(error, ". If that is a library, put its jar on CLASSPATH or among the tests."
                        + " If it is the submission's, name a `solver` or file a solution under submissions/accepted");
                }
            }
        }
    }

    /** With no reference to prove the suite, this finds what it can of the errors that would fail everyone. */
    void checkTypes() throws BrokenSuite {
        for (Diagnostic<? extends JavaFileObject> error : errors()) {
            if (TYPE_ERRORS.contains(error.getCode())) {
                throw broken(error, ". If a submission's class mends that, name a `solver` or file a solution under submissions/accepted");
            }
        }
    }

    boolean compilesAlone() {
        return errors().isEmpty();
    }

    /** A method as it is written, without its indentation. */
    String textOf(ExecutableElement method) throws IOException {
        TreePath path = trees.getPath(method);
        if (path == null) return method.toString();
        CompilationUnitTree file = path.getCompilationUnit();
        int start = (int) trees.getSourcePositions().getStartPosition(file, path.getLeaf());
        int end = (int) trees.getSourcePositions().getEndPosition(file, path.getLeaf());
        String text = file.getSourceFile().getCharContent(true).toString();
        String indent = text.substring(text.lastIndexOf('\n', start) + 1, start);
        return text.substring(start, end).replace("\r", "").replace("\n" + indent, "\n");
    }
}
