package judgedriver;

import com.sun.source.tree.CompilationUnitTree;
import java.io.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.lang.model.util.*;

/**
 * Lists a JUnit suite's test methods for the judge.
 *
 * <p>JUnit itself could do so only from classes that were built with a submission, on which the list
 * must not depend. So this asks the compiler which methods have JUnit's marks.
 */
public final class TestLister {
    private static final String JUNIT_4 = "JUnit4", JUNIT_5 = "JUnit5";
    /** These runners only gather other classes, whose tests are listed anyway. */
    private static final String GATHERERS = "org\\.junit\\.(runners\\.(Suite|AllTests)|experimental\\.(runners\\.Enclosed|categories\\.Categories)|platform\\..*)";

    private final SuiteSources suite;
    private final Elements elements;
    private final Map<String, Map<String, Object>> tests = new LinkedHashMap<>();
    private final Set<String> frameworks = new TreeSet<>();

    private TestLister(SuiteSources suite) {
        this.suite = suite;
        elements = suite.task.getElements();
    }

    public static void main(String[] words) throws Exception {
        Channel channel = new Channel();
        Path folder = Paths.get((String) channel.receive().get("folder"));
        Map<?, ?> request = (Map<?, ?>) channel.receive().get("list");
        try {
            TestLister lister = new TestLister(new SuiteSources(folder));
            channel.send("listing", lister.list((String) request.get("entry"), (List<?>) request.get("known")));
        } catch (BrokenSuite broken) {
            Map<String, Object> report = new HashMap<>();
            report.put("outcome", "broken");
            report.put("message", Channel.clip(broken.getMessage()));
            channel.send("report", report);
        }
    }

    private Map<String, Object> list(String entry, List<?> known) throws Exception {
        suite.checkImports(known);
        Set<String> helpers = new TreeSet<>(), wordsOfTests = new HashSet<>();
        for (CompilationUnitTree file : suite.classes.keySet()) {
            boolean counts = entry == null || new File(file.getSourceFile().getName()).getName().equals(entry);
            String text = file.getSourceFile().getCharContent(true).toString();
            int before = tests.size();
            for (TypeElement type : suite.classes.get(file)) {
                if (counts) addClass(type, type, type.getSimpleName().toString(), false, false);
                if (!text.contains("junit") && type.getKind() != ElementKind.ANNOTATION_TYPE) helpers.add(type.getSimpleName().toString());
            }
            if (tests.size() > before) wordsOfTests.addAll(Arrays.asList(text.split("[^\\w$]+")));
        }
        helpers.retainAll(wordsOfTests);
        // The problem's name is known too, and may be that of a variable.
        boolean usesReference = suite.outsideNames.stream().anyMatch(name -> name.matches("\\p{Lu}.*") && known.contains(name));
        if (!usesReference) {
            suite.checkTypes();
            if (suite.compilesAlone() && !helpers.isEmpty()) {
                throw new BrokenSuite("it compiles with no submission, so a stub or a solution could lie among the tests: "
                    + String.join(", ", helpers) + ". Remove it, name a `solver` or file a solution under submissions/accepted");
            }
        }
        Map<String, Object> joined = new HashMap<>(), listing = new HashMap<>();
        joined.put("names", new ArrayList<>(suite.outsideNames));
        joined.put("frameworks", new ArrayList<>(frameworks));
        joined.put("libraries", suite.frameworks.systemJars);
        listing.put("tests", new ArrayList<>(tests.values()));
        listing.put("plan", "");
        listing.put("joined", joined);
        return listing;
    }

    /** One of an element's annotations. JUnit 5 also looks at the annotations of annotations. */
    private AnnotationMirror annotation(Element element, String name, Set<Element> seen) {
        for (AnnotationMirror one : elements.getAllAnnotationMirrors(element)) {
            Element type = one.getAnnotationType().asElement();
            if (type.toString().equals(name) || type.getSimpleName().contentEquals(name)) return one;
            AnnotationMirror inner = seen.add(type) ? annotation(type, name, seen) : null;
            if (inner != null) return inner;
        }
        return null;
    }

    private boolean has(Element element, String name) {
        return annotation(element, name, new HashSet<>()) != null;
    }

    /** The value of an annotation's parameter, or null if the element has no such thing. */
    private Object value(Element element, String annotationName, String parameter) {
        AnnotationMirror found = annotation(element, annotationName, new HashSet<>());
        if (found == null) return null;
        for (Map.Entry<? extends ExecutableElement, ? extends AnnotationValue> one : elements.getElementValuesWithDefaults(found).entrySet()) {
            if (one.getKey().getSimpleName().contentEquals(parameter)) return one.getValue().getValue();
        }
        return null;
    }

    /** The class, and all that it extends or implements, the nearest first. */
    private List<TypeElement> ancestry(TypeElement type) {
        List<TypeElement> all = new ArrayList<>(Collections.singleton(type));
        for (int at = 0; at < all.size(); at++) {
            List<TypeMirror> parents = new ArrayList<>(all.get(at).getInterfaces());
            parents.add(0, all.get(at).getSuperclass());
            for (TypeMirror parent : parents) {
                if (parent.getKind() != TypeKind.DECLARED) continue;
                TypeElement element = (TypeElement) ((DeclaredType) parent).asElement();
                if (!all.contains(element)) all.add(element);
            }
        }
        return all;
    }

    private String frameworkOf(ExecutableElement method, boolean isTestCase) {
        if (has(method, "org.junit.platform.commons.annotation.Testable")) return JUNIT_5;
        if (has(method, "org.junit.Test") || has(method, "org.junit.experimental.theories.Theory")) return JUNIT_4;
        boolean isNamedAsTest = method.getSimpleName().toString().startsWith("test")
            && method.getParameters().isEmpty() && method.getReturnType().getKind() == TypeKind.VOID;
        return isTestCase && isNamedAsTest ? JUNIT_4 : null;
    }

    /** JUnit starts from {@code top}. That is {@code type} itself, unless this is an inner class. */
    private void addClass(TypeElement top, TypeElement type, String name, boolean isSkipped, boolean isInner) throws Exception {
        isSkipped |= has(type, "org.junit.Ignore") || has(type, "org.junit.jupiter.api.Disabled");
        boolean isConcrete = type.getKind().isClass() && !type.getModifiers().contains(Modifier.ABSTRACT);
        List<TypeElement> ancestry = ancestry(type);
        boolean isTestCase = ancestry.toString().contains("junit.framework.TestCase");
        int before = tests.size();
        List<ExecutableElement> nearer = new ArrayList<>();
        for (TypeElement ancestor : ancestry) {
            for (ExecutableElement method : ElementFilter.methodsIn(ancestor.getEnclosedElements())) {
                suite.checkAnnotations(method);
                String framework = frameworkOf(method, isTestCase);
                // JUnit 4 still runs a test that a plain method overrides, and JUnit 5 does not.
                boolean isOverridden = nearer.stream().anyMatch(other -> elements.overrides(other, method, type));
                nearer.add(method);
                if (framework == null || !isConcrete || (isOverridden && framework.equals(JUNIT_5))) continue;
                boolean isOff = isSkipped || has(method, "org.junit.Ignore") || has(method, "org.junit.jupiter.api.Disabled");
                if (!isOff) check(type, method, framework, isInner);
                addTest(framework + " " + elements.getBinaryName(top) + " " + elements.getBinaryName(type), name, method, isOff);
                frameworks.add(framework);
            }
            for (TypeElement member : ElementFilter.typesIn(ancestor.getEnclosedElements())) {
                String path = name + "/" + member.getSimpleName();
                if (member.getModifiers().contains(Modifier.STATIC)) {
                    if (ancestor == type && !isInner) addClass(member, member, path, false, false);
                } else if (isConcrete && (ancestor == type || has(member, "org.junit.jupiter.api.Nested")) && !ancestry(member).contains(ancestor)) {
                    addClass(top, member, path, isSkipped, true);
                }
            }
        }
        Object runner = value(type, "org.junit.runner.RunWith", "value");
        if (isConcrete && runner != null && tests.size() == before && !runner.toString().matches(GATHERERS)) {
            throw new BrokenSuite(name + " has the runner " + runner + " but no method that is marked as a test");
        }
    }

    /** JUnit would refuse these tests or pass over them, whatever the submission. */
    private void check(TypeElement type, ExecutableElement method, String framework, boolean isInner) throws BrokenSuite {
        Set<Modifier> modifiers = method.getModifiers();
        boolean isVoid = method.getReturnType().getKind() == TypeKind.VOID;
        String need = null;
        if (framework.equals(JUNIT_5)) {
            if (modifiers.contains(Modifier.PRIVATE) || modifiers.contains(Modifier.STATIC)) need = "must be neither private nor static";
            if (!isVoid && has(method, "org.junit.jupiter.api.Test")) need = "must return void";
            if (isInner && !has(type, "org.junit.jupiter.api.Nested")) need = "is in an inner class that lacks @Nested";
        } else if (isInner) {
            need = "must not be in an inner class";
        } else if (!modifiers.contains(Modifier.PUBLIC) || modifiers.contains(Modifier.STATIC) || !isVoid
            || !type.getModifiers().contains(Modifier.PUBLIC)) {
            need = "must be a public void method of a public class, and not static";
        }
        if (need != null) throw new BrokenSuite("the test " + type.getSimpleName() + "." + method.getSimpleName() + " " + need);
    }

    private void addTest(String classId, String className, ExecutableElement method, boolean isSkipped) throws IOException {
        Map<String, Object> test = new HashMap<>();
        String id = classId + " " + method.getSimpleName();
        test.put("id", id);
        test.put("name", className + "/" + method.getSimpleName());
        test.put("source", Channel.clip(suite.textOf(method)) + "\n");
        test.put("is_skipped", isSkipped);
        // Gradescope's own annotation has `max_score`, and JGrade's has `points`.
        for (String parameter : new String[] {"points", "max_score"}) {
            Object weight = value(method, "GradedTest", parameter);
            if (weight instanceof Number) test.put("weight", weight);
        }
        Object visibility = value(method, "GradedTest", "visibility");
        if (visibility != null) test.put("visibility", visibility.toString().toLowerCase(Locale.ROOT));
        tests.putIfAbsent(id, test);
    }
}
