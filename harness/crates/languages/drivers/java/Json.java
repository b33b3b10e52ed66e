package judgedriver;

import java.lang.reflect.Array;
import java.math.BigInteger;
import java.util.*;

/** Reads and writes JSON, which Java's own library cannot. Whole numbers stay exact at any size. */
final class Json {
    /** This is past what the judge accepts, and ends a list that holds itself. */
    static final int MAX_DEPTH = 1000;

    private static final class TooDeep extends RuntimeException {}

    static Object parse(String line) {
        return new Json(line).value();
    }

    /** What has no JSON form is described instead, in words that are not JSON. */
    static String text(Object value) {
        StringBuilder text = new StringBuilder();
        try {
            write(value, text, 0);
        } catch (TooDeep endless) {
            return "<a value that is nested too deep>";
        }
        return text.toString();
    }

    private static void write(Object value, StringBuilder to, int depth) {
        if (depth > MAX_DEPTH) throw new TooDeep();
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
            write(items, to, depth);
        } else if (value instanceof Collection && !(value instanceof Set)) {
            to.append('[');
            for (Object item : (Collection<?>) value) {
                write(item, to.append(gap), depth + 1);
                gap = ", ";
            }
            to.append(']');
        } else if (value instanceof Map) {
            to.append('{');
            for (Map.Entry<?, ?> field : ((Map<?, ?>) value).entrySet()) {
                write(String.valueOf(field.getKey()), to.append(gap), depth);
                write(field.getValue(), to.append(": "), depth + 1);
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

    private Json(String line) {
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

    static Number number(String text) {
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
