package judgedriver;

import java.lang.reflect.*;
import java.math.*;
import java.util.*;

/** Turns JSON values into the types that a method takes. */
final class Arguments {
    /** Whether an array may stand for one of LeetCode's lists or trees. */
    private final boolean hasNodes;

    Arguments(boolean hasNodes) {
        this.hasNodes = hasNodes;
    }

    /** Throws IllegalArgumentException if the values do not fit. */
    Object[] of(Method method, List<Object> values) {
        Type[] types = method.getGenericParameterTypes();
        if (types.length != values.size()) {
            throw new IllegalArgumentException("it takes " + types.length + " and not " + values.size());
        }
        Object[] converted = new Object[types.length];
        for (int at = 0; at < types.length; at++) converted[at] = convert(values.get(at), types[at]);
        return converted;
    }

    /** A JSON value as the parameter's type. Nothing is rounded to a whole number or cut to fit. */
    Object convert(Object value, Type type) {
        Type[] parts = {Object.class, Object.class};
        if (type instanceof WildcardType) return convert(value, ((WildcardType) type).getUpperBounds()[0]);
        if (type instanceof ParameterizedType) parts = ((ParameterizedType) type).getActualTypeArguments();
        Class<?> to = erased(type);
        if (value == null && !to.isPrimitive()) return null;
        if (hasNodes && value instanceof List && Nodes.isNode(to)) return Nodes.build((List<?>) value, to, this);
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
                    fields.put(convert(isNumber ? Json.number(key) : key, parts[0]), convert(field.getValue(), parts[1]));
                }
                return fields;
            }
        }
        if (to.isInstance(value)) return value;
        StringBuilder shown = new StringBuilder(Json.text(value));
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
}
