package judgedriver;

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** The socket to the judge, which is standard input. The engine's task/unit_tests/messages.rs is its protocol. */
final class Channel {
    private static final int MAX_TEXT = 4000;
    private final BufferedReader from;
    private final OutputStream to = new FileOutputStream(FileDescriptor.in);

    /** From now on the program's standard input is empty. */
    Channel() throws IOException {
        from = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.setIn(new ByteArrayInputStream(new byte[0]));
    }

    Map<?, ?> receive() throws IOException {
        return (Map<?, ?>) Json.parse(from.readLine());
    }

    void send(String kind, Map<String, Object> fields) throws IOException {
        tell(Collections.singletonMap(kind, fields));
    }

    void tell(Object message) throws IOException {
        to.write(Json.text(message).concat("\n").getBytes("UTF-8"));
    }

    /** The start of a text, without any half of a surrogate pair, which the judge could not read. */
    static String clip(String text) {
        byte[] bytes = text.substring(0, Math.min(text.length(), MAX_TEXT)).getBytes(StandardCharsets.UTF_8);
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
