package judgedriver;

import java.lang.reflect.*;
import java.util.*;

/**
 * Converts between LeetCode's list and tree nodes and the JSON arrays that stand for them in a case.
 * It goes by names, as a submission may declare the node classes itself.
 */
final class Nodes {
    private static boolean isList(Class<?> type) {
        return type.getSimpleName().equals("ListNode");
    }

    static boolean isNode(Class<?> type) {
        return isList(type) || type.getSimpleName().equals("TreeNode");
    }

    private static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    /** The constructor that takes only the value, or else the one that takes nothing. */
    private static Constructor<?> constructor(Class<?> type, Field val) throws NoSuchMethodException {
        Constructor<?> constructor;
        try {
            constructor = type.getDeclaredConstructor(val.getType());
        } catch (NoSuchMethodException missing) {
            constructor = type.getDeclaredConstructor();
        }
        constructor.setAccessible(true);
        return constructor;
    }

    /** A tree's values come level by level, and null stands for a missing child. */
    static Object build(List<?> values, Class<?> type, Arguments arguments) {
        try {
            Field val = field(type, "val");
            Constructor<?> constructor = constructor(type, val);
            List<Object> nodes = new ArrayList<>();
            for (Object value : values) {
                Object node = null;
                if (value != null || isList(type)) {
                    Object converted = arguments.convert(value, val.getType());
                    node = constructor.getParameterCount() == 0 ? constructor.newInstance() : constructor.newInstance(converted);
                    val.set(node, converted);
                }
                nodes.add(node);
            }
            Field[] links = links(type);
            int child = 1;
            for (Object node : nodes) {
                for (Field link : links) {
                    if (node != null && child < nodes.size()) link.set(node, nodes.get(child++));
                }
            }
            return nodes.isEmpty() ? null : nodes.get(0);
        } catch (ReflectiveOperationException unlike) {
            throw new IllegalArgumentException(type.getSimpleName() + " lacks the site's fields or constructor, or is an inner class that is not static");
        }
    }

    private static Field[] links(Class<?> type) throws NoSuchFieldException {
        return isList(type) ? new Field[] {field(type, "next")} : new Field[] {field(type, "left"), field(type, "right")};
    }

    /** The value with an array in the place of each list or tree. */
    static Object toJson(Object value, int depth) throws ReflectiveOperationException {
        if (value == null || depth > Json.MAX_DEPTH) return value;
        for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
            if (isNode(type)) return valuesOf(value, type);
        }
        boolean holdsNodes = value instanceof Object[] && isNode(value.getClass().getComponentType());
        if (value instanceof Object[]) value = Arrays.asList((Object[]) value);
        if (!(value instanceof List)) return value;
        List<Object> items = new ArrayList<>();
        for (Object item : (List<?>) value) items.add(item == null && holdsNodes ? new Object[0] : toJson(item, depth + 1));
        return items;
    }

    private static Set<Object> identities() {
        return Collections.newSetFromMap(new IdentityHashMap<>());
    }

    private static List<Object> valuesOf(Object first, Class<?> type) throws ReflectiveOperationException {
        Field val = field(type, "val");
        Field[] links = links(type);
        List<Object> nodes = new ArrayList<>(), values = new ArrayList<>();
        Set<Object> seen = identities();
        nodes.add(first);
        for (int at = 0; at < nodes.size(); at++) {
            Object node = nodes.get(at);
            values.add(node == null ? null : val.get(node));
            if (node == null) continue;
            if (!seen.add(node) && liesBelowItself(node, links)) {
                throw new IllegalStateException(isList(type) ? "the returned list has a cycle" : "the returned tree has a cycle");
            }
            for (Field link : links) nodes.add(link.get(node));
        }
        while (nodes.get(values.size() - 1) == null) values.remove(values.size() - 1);
        return values;
    }

    /** Two parents may share a subtree without that. */
    private static boolean liesBelowItself(Object start, Field[] links) throws IllegalAccessException {
        Set<Object> seen = identities();
        Deque<Object> waiting = new ArrayDeque<>();
        for (Object node = start; node != null; node = waiting.poll()) {
            for (Field link : links) {
                Object child = link.get(node);
                if (child == start) return true;
                if (child != null && seen.add(child)) waiting.add(child);
            }
        }
        return false;
    }
}
