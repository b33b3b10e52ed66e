package judgedriver;

import java.io.*;
import java.lang.reflect.*;
import java.math.*;
import java.util.*;

/**
 * Calls one method of a submission: {@code FunctionDriver FOLDER NAME}.
 *
 * <p>Each line of standard input is an argument in JSON, and standard output gets the result alone.
 * What the submission prints goes to standard error. So does a last line that starts with
 * {@code judge: }, which the judge adds to a failure's message.
 */
public final class FunctionDriver {
    private static boolean printed;

    public static void main(String[] words) throws Exception {
        List<Object> values = new ArrayList<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            if (!line.trim().isEmpty()) values.add(new FunctionDriver(line).value());
        }
        PrintStream results = new PrintStream(new FileOutputStream(FileDescriptor.out), false, "UTF-8");
        System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.err) {
            @Override public void write(byte[] bytes, int from, int length) throws IOException {
                printed = true;
                super.write(bytes, from, length);
            }
        }, true, "UTF-8"));
        // A thread that the submission left running must not hold up the result.
        System.exit(call(new File(words[0]), words[1], values, results));
    }

    private static void note(String text) {
        System.err.println("\njudge: ".concat(text));
    }

    private static int call(File folder, String name, List<Object> values, PrintStream results) throws Exception {
        List<Method> methods = new ArrayList<>();
        findMethods(folder, "", name, methods);
        String complaint = "there is no method called ".concat(name);
        Method chosen = null;
        Object[] arguments = null;
        int best = Integer.MAX_VALUE;
        for (Method method : methods) {
            Type[] types = method.getGenericParameterTypes();
            try {
                if (types.length != values.size()) {
                    throw new IllegalArgumentException("it takes " + types.length + " and not " + values.size());
                }
                Object[] converted = new Object[types.length];
                for (int at = 0; at < types.length; at++) converted[at] = convert(values.get(at), types[at]);
                if (rank(method) < best) {
                    best = rank(method);
                    chosen = method;
                    arguments = converted;
                }
            } catch (IllegalArgumentException misfit) {
                complaint = "the arguments do not fit " + name + ": " + misfit.getMessage();
            }
        }
        if (chosen == null) {
            note(complaint);
            return 1;
        }
        Object result;
        try {
            Object owner = null;
            Class.forName(chosen.getDeclaringClass().getName());
            if (!Modifier.isStatic(chosen.getModifiers())) {
                Constructor<?> constructor = chosen.getDeclaringClass().getDeclaredConstructor();
                constructor.setAccessible(true);
                owner = constructor.newInstance();
            }
            chosen.setAccessible(true);
            printed = false;
            result = chosen.invoke(owner, arguments);
        } catch (NoSuchMethodException | InstantiationException missing) {
            note(name + " must be static, or its class needs a constructor with no parameters");
            return 1;
        } catch (InvocationTargetException | ExceptionInInitializerError failure) {
            show(failure.getCause());
            return 1;
        }
        if (result == null && printed) note("the function prints its result instead of returning it: use `return`");
        StringBuilder text = new StringBuilder();
        write(result, text);
        results.println(text);
        results.flush();
        return 0;
    }

    /** Among overloads that fit, the lowest is called: of Solution, not private, and of the narrowest types. */
    private static int rank(Method method) {
        int rank = method.getDeclaringClass().getSimpleName().equals("Solution") ? 0 : 10000;
        if (Modifier.isPrivate(method.getModifiers())) rank += 1000;
        for (Class<?> type : method.getParameterTypes()) {
            while (type.isArray()) type = type.getComponentType();
            rank += type == int.class || type == String.class ? 0 : type == long.class ? 1 : type == double.class ? 2 : 3;
        }
        return rank;
    }

    private static void show(Throwable failure) {
        List<StackTraceElement> own = new ArrayList<>();
        for (StackTraceElement frame : failure.getStackTrace()) {
            String owner = frame.getClassName();
            if (!owner.startsWith("judgedriver.") && !owner.contains(".reflect.")) own.add(frame);
        }
        failure.setStackTrace(own.toArray(new StackTraceElement[0]));
        System.err.print("Exception in thread \"main\" ");
        failure.printStackTrace();
    }

    private static void findMethods(File folder, String prefix, String name, List<Method> found) throws Exception {
        File[] files = folder.listFiles();
        Arrays.sort(files);
        for (File file : files) {
            String path = prefix.concat(file.getName());
            if (file.isDirectory() && !path.equals("judgedriver")) findMethods(file, path.concat("."), name, found);
            if (!path.endsWith(".class")) continue;
            try {
                String type = path.substring(0, path.length() - ".class".length());
                for (Method method : Class.forName(type, false, ClassLoader.getSystemClassLoader()).getDeclaredMethods()) {
                    boolean isReal = !method.isSynthetic() && !Modifier.isAbstract(method.getModifiers());
                    if (isReal && method.getName().equals(name)) found.add(method);
                }
            } catch (ClassNotFoundException | LinkageError stale) {
                // A class file that came with the sources is no part of this build.
            }
        }
    }

    /** A JSON value as the parameter's type. Nothing is rounded to a whole number or cut to fit. */
    private static Object convert(Object value, Type type) {
        Type[] parts = {Object.class, Object.class};
        if (type instanceof WildcardType) return convert(value, ((WildcardType) type).getUpperBounds()[0]);
        if (type instanceof ParameterizedType) parts = ((ParameterizedType) type).getActualTypeArguments();
        Class<?> to = erased(type);
        if (value == null && !to.isPrimitive()) return null;
        if (value instanceof Boolean && to == boolean.class) return value;
        if (value instanceof String) {
            String text = (String) value;
            if ((to == char.class || to == Character.class) && text.length() == 1) return text.charAt(0);
            if (to == char[].class) return text.toCharArray();
        } else if (value instanceof Number) {
            Number number = (Number) value;
            if (to == double.class || to == Double.class) return number.doubleValue();
            if (to == float.class || to == Float.class) return number.floatValue();
            try {
                BigDecimal exact = new BigDecimal(number.toString());
                if (to == int.class || to == Integer.class) return exact.intValueExact();
                if (to == long.class || to == Long.class) return exact.longValueExact();
                if (to == short.class || to == Short.class) return exact.shortValueExact();
                if (to == byte.class || to == Byte.class) return exact.byteValueExact();
                if (to == BigInteger.class) return exact.toBigIntegerExact();
                if (to == BigDecimal.class) return exact;
            } catch (ArithmeticException | NumberFormatException misfit) {
                // It is reported below.
            }
        } else if (value instanceof List && to.isArray()) {
            List<?> items = (List<?>) value;
            Type part = type instanceof GenericArrayType ? ((GenericArrayType) type).getGenericComponentType() : to.getComponentType();
            Object array = Array.newInstance(to.getComponentType(), items.size());
            for (int at = 0; at < items.size(); at++) Array.set(array, at, convert(items.get(at), part));
            return array;
        } else if (value instanceof List) {
            List<Collection<Object>> kinds = Arrays.asList(
                new ArrayList<>(), new LinkedList<>(), new LinkedHashSet<>(), new TreeSet<>(), new ArrayDeque<>(), new Stack<>());
            for (Collection<Object> items : kinds) {
                if (!to.isInstance(items)) continue;
                for (Object item : (List<?>) value) items.add(convert(item, parts[0]));
                return items;
            }
        } else if (value instanceof Map) {
            Map<Object, Object> fields = to.isAssignableFrom(LinkedHashMap.class) ? new LinkedHashMap<>() : new TreeMap<>();
            if (to.isInstance(fields)) {
                for (Map.Entry<?, ?> field : ((Map<?, ?>) value).entrySet()) {
                    String key = (String) field.getKey();
                    boolean isNumber = Number.class.isAssignableFrom(erased(parts[0]));
                    fields.put(convert(isNumber ? number(key) : key, parts[0]), convert(field.getValue(), parts[1]));
                }
                return fields;
            }
        }
        if (to.isInstance(value)) return value;
        StringBuilder shown = new StringBuilder();
        write(value, shown);
        shown.setLength(Math.min(shown.length(), 60));
        throw new IllegalArgumentException(shown + " is no " + to.getSimpleName());
    }

    private static Class<?> erased(Type type) {
        if (type instanceof Class) return (Class<?>) type;
        if (type instanceof ParameterizedType) return erased(((ParameterizedType) type).getRawType());
        if (type instanceof TypeVariable) return erased(((TypeVariable<?>) type).getBounds()[0]);
        if (type instanceof WildcardType) return erased(((WildcardType) type).getUpperBounds()[0]);
        return Array.newInstance(erased(((GenericArrayType) type).getGenericComponentType()), 0).getClass();
    }

    private static void write(Object value, StringBuilder to) {
        String gap = "";
        if (value == null || value instanceof Number || value instanceof Boolean) {
            to.append(value);
        } else if (value instanceof CharSequence || value instanceof Character || value instanceof Enum) {
            to.append('"');
            for (char c : value.toString().toCharArray()) {
                if (c == '"' || c == '\\') to.append('\\').append(c);
                else if (c < ' ' || Character.isSurrogate(c)) to.append("\\u").append(Integer.toHexString(0x10000 + c), 1, 5);
                else to.append(c);
            }
            to.append('"');
        } else if (value.getClass().isArray()) {
            List<Object> items = new ArrayList<>();
            for (int at = 0; at < Array.getLength(value); at++) items.add(Array.get(value, at));
            write(items, to);
        } else if (value instanceof Collection && !(value instanceof Set)) {
            to.append('[');
            for (Object item : (Collection<?>) value) {
                write(item, to.append(gap));
                gap = ", ";
            }
            to.append(']');
        } else if (value instanceof Map) {
            to.append('{');
            for (Map.Entry<?, ?> field : ((Map<?, ?>) value).entrySet()) {
                write(String.valueOf(field.getKey()), to.append(gap));
                write(field.getValue(), to.append(": "));
                gap = ", ";
            }
            to.append('}');
        } else {
            to.append('<').append(value.getClass().getSimpleName()).append("> ").append(value);
        }
    }

    // The rest reads one line of JSON, which the judge has already checked.
    private final String line;
    private int at;

    private FunctionDriver(String line) {
        this.line = line;
    }

    private char peek() {
        while (line.charAt(at) <= ' ' || line.charAt(at) == ',' || line.charAt(at) == ':') at++;
        return line.charAt(at);
    }

    private Object value() {
        char first = peek();
        int start = at++;
        if (first == '"') return string();
        if (first == '[' || first == '{') {
            List<Object> items = new ArrayList<>();
            while (peek() != ']' && peek() != '}') items.add(value());
            at++;
            if (first == '[') return items;
            Map<Object, Object> fields = new LinkedHashMap<>();
            for (int key = 0; key < items.size(); key += 2) fields.put(items.get(key), items.get(key + 1));
            return fields;
        }
        while (at < line.length() && ",]} \t".indexOf(line.charAt(at)) < 0) at++;
        if (first == 'n') return null;
        if (first == 't' || first == 'f') return first == 't';
        return number(line.substring(start, at));
    }

    private static Number number(String text) {
        for (char c : text.toCharArray()) {
            if (c != '-' && !Character.isDigit(c)) return Double.valueOf(text);
        }
        BigInteger whole = new BigInteger(text);
        if (whole.bitLength() < 32) return whole.intValue();
        if (whole.bitLength() < 64) return whole.longValue();
        return whole;
    }

    private String string() {
        StringBuilder text = new StringBuilder();
        for (char c; (c = line.charAt(at++)) != '"'; text.append(c)) {
            if (c != '\\') continue;
            c = line.charAt(at++);
            if (c == 'u') c = (char) Integer.parseInt(line.substring(at, at += 4), 16);
            else if ("bfnrt".indexOf(c) >= 0) c = "\b\f\n\r\t".charAt("bfnrt".indexOf(c));
        }
        return text.toString();
    }
}
