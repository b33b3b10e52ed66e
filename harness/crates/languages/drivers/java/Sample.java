package judgedriver;

import java.io.*;
import java.lang.annotation.Annotation;
import java.lang.reflect.*;
import java.util.*;

/**
 * Notices when a sample's run holds values that may be meant for hidden tests.
 *
 * <p>The suite's static code, its fields and its {@code @BeforeEach} methods run for those tests too, and the
 * submission can repeat what it is given there in anything that it prints, returns or throws.
 */
final class Sample {
    private final Channel channel;
    /** The names of the suite's files. */
    private final Set<String> suite;
    private final Map<String, ClassFile> classes = new HashMap<>();
    private boolean hasTold;

    Sample(Channel channel, Set<String> suite) {
        this.channel = channel;
        this.suite = suite;
    }

    /** What some methods of the suite do, with the methods of the suite that they call. */
    private final class Reach {
        final Set<String> methods = new HashSet<>(), owners = new HashSet<>(), fields = new HashSet<>();
        final Set<String> submissions = new HashSet<>(), givenValues = new HashSet<>();

        void add(String owner, String method) throws IOException {
            ClassFile file = read(owner);
            if (!isOfSuite(file) || !methods.add(owner.concat(".").concat(method))) return;
            owners.add(owner);
            if (!method.equals("<clinit>")) add(file.parent, method);
            for (String other : file.uses.keySet()) {
                // javac makes a method of each lambda, and names it after the one that holds it.
                String holder = method.equals("<init>") ? "new" : method.equals("<clinit>") ? "static" : method;
                if (other.startsWith("lambda$".concat(holder).concat("$"))) add(owner, other);
            }
            for (ClassFile.Use use : file.uses.getOrDefault(method, Collections.<ClassFile.Use>emptyList())) {
                ClassFile target = read(use.owner);
                if (!isOfSuite(target) && target != null) submissions.add(use.owner);
                if (use.passesValue) givenValues.add(use.owner);
                if (!use.isField) {
                    add(use.owner, use.name);
                } else if (isOfSuite(target) && !use.name.contains("$") && !use.type.startsWith("Lorg/junit/")) {
                    owners.add(use.owner);
                    fields.add(use.name);
                }
            }
        }

        /** It may reach the submission's object through an interface, or by reflection. */
        boolean givesValue(Set<String> candidates) throws ClassNotFoundException {
            for (String owner : givenValues) {
                if (owner.startsWith("java.lang.reflect.")) return true;
                if (owner.startsWith("[") || owner.equals("java.lang.Object")) continue;
                for (String theirs : candidates) {
                    if (load(owner).isAssignableFrom(load(theirs))) return true;
                }
            }
            return false;
        }
    }

    void checkFixtures(String className, String method) throws IOException {
        try {
            if (sharesValues(className, method)) tell();
        } catch (ClassNotFoundException | LinkageError unknown) {
            tell();
        }
    }

    private boolean sharesValues(String className, String method) throws IOException, ClassNotFoundException {
        Reach test = new Reach(), forEach = new Reach(), forAll = new Reach();
        test.add(className, method);
        for (Class<?> outer = load(className); outer != null; outer = outer.getEnclosingClass()) {
            forEach.add(outer.getName(), "<init>");
            for (Class<?> cls = outer; cls != null && isOfSuite(read(cls.getName())); cls = cls.getSuperclass()) {
                for (Method one : cls.getDeclaredMethods()) {
                    String role = roleOf(one);
                    if (role.endsWith("All") || role.endsWith("Class") || role.equals("Parameters")) {
                        forAll.add(cls.getName(), one.getName());
                    } else if (!role.isEmpty()) {
                        forEach.add(cls.getName(), one.getName());
                    }
                }
            }
        }
        Set<String> started = new HashSet<>(), all = new HashSet<>(test.owners);
        all.addAll(forEach.owners);
        do {
            for (String owner : all) forAll.add(owner, "<clinit>");
            started.addAll(all);
            all.addAll(forAll.owners);
        } while (!started.containsAll(all));
        Set<String> submissions = new HashSet<>(forAll.submissions);
        if (forAll.givesValue(submissions)) return true;
        submissions.addAll(forEach.submissions);
        // What a fixture keeps and this test does not use is there for another.
        return forEach.givesValue(submissions) && !test.fields.containsAll(forEach.fields);
    }

    /** The name of the mark by which JUnit runs a method around the tests, if any. */
    private static String roleOf(Method method) {
        for (Annotation mark : method.getAnnotations()) {
            String name = mark.annotationType().getSimpleName();
            if (name.startsWith("Before") || name.startsWith("After") || name.equals("Parameters")) return name;
        }
        return method.getName().equals("setUp") || method.getName().equals("tearDown") ? "Before" : "";
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, false, ClassLoader.getSystemClassLoader());
    }

    private ClassFile read(String name) throws IOException {
        if (!classes.containsKey(name)) classes.put(name, ClassFile.find(name));
        return classes.get(name);
    }

    private boolean isOfSuite(ClassFile file) {
        return file != null && suite.contains(file.source);
    }

    private void tell() throws IOException {
        if (!hasTold) channel.tell("shared_values");
        hasTold = true;
    }

    /** The message of an assertion has the value that it expected. */
    void noteFailure(Throwable failure) throws IOException {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable one = failure; one != null && seen.add(one); one = one.getCause()) check(one.getStackTrace());
    }

    private void check(StackTraceElement[] frames) throws IOException {
        StackTraceElement outermost = null;
        for (StackTraceElement frame : frames) {
            if (Traces.isOwn(frame) && suite.contains(frame.getFileName())) outermost = frame;
        }
        if (outermost != null && isStatic(outermost)) tell();
    }

    private static boolean isStatic(StackTraceElement frame) {
        if (frame.getMethodName().equals("<clinit>")) return true;
        try {
            for (Method method : load(frame.getClassName()).getDeclaredMethods()) {
                // A test's lambda is static too, and may run in a thread of its own.
                if (method.getName().equals(frame.getMethodName()) && !method.isSynthetic() && Modifier.isStatic(method.getModifiers())) return true;
            }
            return false;
        } catch (ClassNotFoundException | LinkageError unknown) {
            return true;
        }
    }
}
