package judgedriver;

import java.io.*;
import java.lang.reflect.*;
import java.util.*;

/**
 * Calls one method of a submission: {@code FunctionDriver MAIN_CLASS NAME LOADING PRELUDE CLASS...}.
 * The last words are the classes of its main source, which are the only ones that are searched.
 *
 * <p>Each line of standard input is an argument in JSON, and standard output gets the result alone.
 * What the submission prints goes to standard error. So does a last line that starts with
 * {@code judge: }, which the judge adds to a failure's message.
 */
public final class FunctionDriver {
    private static boolean printed;

    /** How likely a method is to be the one for the task, the likeliest first. */
    private enum Place { SOLUTION, MAIN_CLASS, STATIC_IN_OTHER_CLASS, OTHER_CLASS, NESTED_CLASS }

    /** A method, with the class that it would be called on. That may have inherited it. */
    private static final class Candidate {
        Class<?> owner;
        Method method;
        Place place;
        Object[] arguments;
    }

    /** Says why no method can be called. */
    private static final class NoCall extends Exception {
        NoCall(String why) {
            super(why);
        }
    }

    public static void main(String[] words) throws Exception {
        List<Object> values = new ArrayList<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            if (!line.trim().isEmpty()) values.add(Json.parse(line));
        }
        PrintStream results = new PrintStream(new FileOutputStream(FileDescriptor.out), false, "UTF-8");
        System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.err) {
            @Override public void write(byte[] bytes, int from, int length) throws IOException {
                printed = true;
                super.write(bytes, from, length);
            }
        }, true, "UTF-8"));
        String mainClass = words[0], name = words[1];
        boolean isLeetCode = words[3].equals("leetcode");
        // From Java 25, a source need declare no class, and then has one named after its file.
        Set<String> classes = new LinkedHashSet<>(Arrays.asList(words).subList(4, words.length));
        classes.add(mainClass);
        int status = 1;
        try {
            List<Candidate> candidates = find(classes, mainClass, name);
            results.println(Json.text(call(choose(candidates, name, values, new Arguments(isLeetCode)), isLeetCode)));
            results.flush();
            status = 0;
        } catch (NoCall refusal) {
            note(refusal.getMessage());
        } catch (InvocationTargetException | ExceptionInInitializerError failure) {
            Traces.show(failure.getCause());
        } catch (RuntimeException | Error failure) {
            Traces.show(failure);
        }
        // A thread that the submission left running must not hold up the result.
        System.exit(status);
    }

    private static void note(String text) {
        System.err.println("\njudge: ".concat(text));
    }

    private static List<Candidate> find(Set<String> names, String mainClass, String name) {
        List<Class<?>> classes = new ArrayList<>();
        for (String className : names) {
            try {
                Class<?> type = Class.forName(className, false, ClassLoader.getSystemClassLoader());
                if (type.getEnclosingClass() == null) classes.add(type);
            } catch (ClassNotFoundException | NoClassDefFoundError absent) {
                // With no main method, the file's name stands in for the main class.
            }
        }
        List<Candidate> found = new ArrayList<>();
        for (int at = 0; at < classes.size(); at++) {
            Class<?> owner = classes.get(at);
            classes.addAll(Arrays.asList(owner.getDeclaredClasses()));
            List<Method> methods = new ArrayList<>();
            addMethods(owner, owner, name, methods);
            for (Method method : methods) {
                Candidate candidate = new Candidate();
                candidate.owner = owner;
                candidate.method = method;
                candidate.place = place(owner, method, mainClass);
                found.add(candidate);
            }
        }
        return found;
    }

    /** Adds the methods of {@code type}, and those that it inherits from the submission's other classes. */
    private static void addMethods(Class<?> type, Class<?> owner, String name, List<Method> found) {
        if (type == null || type.getProtectionDomain() != owner.getProtectionDomain()) return;
        for (Method method : type.getDeclaredMethods()) {
            boolean isReal = !method.isSynthetic() && !Modifier.isAbstract(method.getModifiers());
            boolean isHidden = type != owner && Modifier.isPrivate(method.getModifiers());
            for (Method nearer : found) isHidden |= Arrays.equals(nearer.getParameterTypes(), method.getParameterTypes());
            if (isReal && !isHidden && method.getName().equals(name)) found.add(method);
        }
        addMethods(type.getSuperclass(), owner, name, found);
        for (Class<?> implemented : type.getInterfaces()) addMethods(implemented, owner, name, found);
    }

    private static Place place(Class<?> owner, Method method, String mainClass) {
        boolean isNested = owner.getEnclosingClass() != null;
        if (owner.getSimpleName().equals("Solution")) return Place.SOLUTION;
        if (owner.getName().equals(mainClass) || (!isNested && Modifier.isPublic(owner.getModifiers()))) return Place.MAIN_CLASS;
        if (isNested) return Place.NESTED_CLASS;
        return Modifier.isStatic(method.getModifiers()) ? Place.STATIC_IN_OTHER_CLASS : Place.OTHER_CLASS;
    }

    private static boolean canCall(Candidate candidate) {
        if (Modifier.isStatic(candidate.method.getModifiers())) return true;
        if (Modifier.isAbstract(candidate.owner.getModifiers()) || candidate.owner.isEnum()) return false;
        for (Constructor<?> constructor : candidate.owner.getDeclaredConstructors()) {
            if (constructor.getParameterCount() == 0) return true;
        }
        return false;
    }

    private static Candidate choose(List<Candidate> all, String name, List<Object> values, Arguments arguments) throws NoCall {
        // Other classes' methods are helpers if Solution or the main class has one of its own.
        boolean hasOwn = false;
        for (Candidate one : all) {
            hasOwn |= one.place.compareTo(Place.MAIN_CLASS) <= 0 && (canCall(one) || !Modifier.isAbstract(one.owner.getModifiers()));
        }
        String complaint = "there is no method called ".concat(name);
        List<Candidate> fitting = new ArrayList<>();
        Candidate best = null;
        for (Candidate one : all) {
            if (hasOwn && one.place.compareTo(Place.MAIN_CLASS) > 0) continue;
            if (!canCall(one)) {
                complaint = name + " must be static, or its class needs a constructor with no parameters";
                continue;
            }
            try {
                one.arguments = arguments.of(one.method, values);
                fitting.add(one);
                if (best == null || isBetter(one, best)) best = one;
            } catch (IllegalArgumentException misfit) {
                complaint = "the arguments do not fit " + name + ": " + misfit.getMessage();
            }
        }
        if (best == null) throw new NoCall(complaint);
        for (Candidate other : fitting) {
            if (!hasOwn && other.place == best.place && !other.owner.isAssignableFrom(best.owner)) {
                throw new NoCall(best.owner.getSimpleName() + " and " + other.owner.getSimpleName()
                    + " each have a method called " + name + "; put the one to call in a class Solution");
            }
        }
        return best;
    }

    private static boolean isBetter(Candidate one, Candidate other) {
        if (one.place != other.place) return one.place.compareTo(other.place) < 0;
        if (one.owner != other.owner) return other.owner.isAssignableFrom(one.owner);
        if (rank(one.method) != rank(other.method)) return rank(one.method) < rank(other.method);
        // Reflection gives methods in no fixed order.
        return one.method.toString().compareTo(other.method.toString()) < 0;
    }

    /** Among overloads that fit, the lowest is called: not private, and of the narrowest types. */
    private static int rank(Method method) {
        int rank = Modifier.isPrivate(method.getModifiers()) ? 1000 : 0;
        for (Class<?> type : method.getParameterTypes()) {
            while (type.isArray()) type = type.getComponentType();
            rank += type == int.class || type == String.class ? 0 : type == long.class ? 1 : type == double.class ? 2 : 3;
        }
        return rank;
    }

    private static Object call(Candidate chosen, boolean isLeetCode) throws ReflectiveOperationException {
        Method method = chosen.method;
        Object instance = null;
        Class.forName(chosen.owner.getName());
        if (!Modifier.isStatic(method.getModifiers())) {
            Constructor<?> constructor = chosen.owner.getDeclaredConstructor();
            constructor.setAccessible(true);
            instance = constructor.newInstance();
        }
        method.setAccessible(true);
        printed = false;
        Object result = method.invoke(instance, chosen.arguments);
        Class<?> declared = method.getReturnType();
        // The site checks such a method by what it leaves in its first argument.
        if (isLeetCode && declared == void.class && chosen.arguments.length > 0) {
            result = chosen.arguments[0];
            declared = method.getParameterTypes()[0];
        }
        if (isLeetCode) result = result == null && Nodes.isNode(declared) ? new Object[0] : Nodes.toJson(result, 0);
        if (result == null && printed) note("the function prints its result instead of returning it: use `return`");
        return result;
    }
}
