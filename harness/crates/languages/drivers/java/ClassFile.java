package judgedriver;

import java.io.*;
import java.nio.ByteBuffer;
import java.util.*;

/** The fields and methods that a compiled class uses, read by chapters 4 and 6 of the JVM's specification. */
final class ClassFile {
    static final class Use {
        String owner, name, type;
        boolean isField;
        /** Whether it sets the field, or calls the method with arguments. */
        boolean passesValue;
    }

    private static final int GETSTATIC = 178, PUTSTATIC = 179, PUTFIELD = 181, INVOKEINTERFACE = 185;
    private static final int IINC = 132, TABLESWITCH = 170, LOOKUPSWITCH = 171, WIDE = 196;

    String source = "", parent;
    /** By the name of the method, with all its overloads. */
    final Map<String, List<Use>> uses = new HashMap<>();
    private final DataInputStream in;
    /** A text, or the one or two indexes that an entry has. */
    private final Object[] constants;

    /** Gives null for a class of Java's own or of a jar. */
    static ClassFile find(String name) throws IOException {
        for (String folder : System.getProperty("java.class.path").split(File.pathSeparator)) {
            File file = new File(folder.isEmpty() ? "." : folder, name.replace('.', '/').concat(".class"));
            if (!file.isFile()) continue;
            try (InputStream stream = new FileInputStream(file)) {
                return new ClassFile(new DataInputStream(new BufferedInputStream(stream)));
            }
        }
        return null;
    }

    private ClassFile(DataInputStream in) throws IOException {
        this.in = in;
        bytes(8);
        constants = new Object[number()];
        for (int at = 1; at < constants.length; at++) {
            int tag = in.readByte();
            switch (tag) {
                case 1: constants[at] = in.readUTF(); break;
                // A long or a double takes two entries.
                case 5: case 6: bytes(8); at++; break;
                case 15: bytes(3); break;
                case 7: case 8: case 16: case 19: case 20: constants[at] = new int[] {number()}; break;
                default: constants[at] = new int[] {number(), number()};
            }
        }
        bytes(4);
        parent = className(number());
        bytes(2 * number());
        // The fields come first, and then the methods in the same form.
        for (int kind = 0; kind < 2; kind++) {
            for (int left = number(); left > 0; left--) {
                bytes(2);
                String name = (String) constants[number()];
                bytes(2);
                readAttributes(name);
            }
        }
        readAttributes("");
    }

    private int number() throws IOException {
        return in.readUnsignedShort();
    }

    private ByteBuffer bytes(int count) throws IOException {
        byte[] bytes = new byte[count];
        in.readFully(bytes);
        return ByteBuffer.wrap(bytes);
    }

    private String className(int index) {
        return ((String) constants[((int[]) constants[index])[0]]).replace('/', '.');
    }

    private void readAttributes(String member) throws IOException {
        for (int left = number(); left > 0; left--) {
            Object kind = constants[number()];
            ByteBuffer body = bytes(in.readInt());
            if (kind.equals("SourceFile")) source = (String) constants[body.getChar(0)];
            if (!kind.equals("Code")) continue;
            uses.putIfAbsent(member, new ArrayList<Use>());
            // The instructions start 8 bytes in, which keeps their alignment.
            for (int at = 8; at < 8 + body.getInt(4); at += length(body, at)) {
                int opcode = body.get(at) & 255;
                if (opcode >= GETSTATIC && opcode <= INVOKEINTERFACE) uses.get(member).add(use(opcode, body.getChar(at + 1)));
            }
        }
    }

    private Use use(int opcode, int index) {
        int[] reference = (int[]) constants[index], nameAndType = (int[]) constants[reference[1]];
        Use use = new Use();
        use.owner = className(reference[0]);
        use.name = (String) constants[nameAndType[0]];
        use.type = (String) constants[nameAndType[1]];
        use.isField = opcode <= PUTFIELD;
        use.passesValue = use.isField ? opcode == PUTSTATIC || opcode == PUTFIELD : !use.type.startsWith("()");
        return use;
    }

    private static int length(ByteBuffer code, int at) {
        int opcode = code.get(at) & 255, aligned = (at + 4) & ~3;
        if (opcode == TABLESWITCH) return aligned - at + 12 + 4 * (code.getInt(aligned + 8) - code.getInt(aligned + 4) + 1);
        if (opcode == LOOKUPSWITCH) return aligned - at + 8 + 8 * code.getInt(aligned + 4);
        if (opcode == WIDE) return (code.get(at + 1) & 255) == IINC ? 6 : 4;
        if (isIn(opcode, 185, 186, 200, 201)) return 5;
        if (opcode == 197) return 4;
        if (isIn(opcode, 17, 17, 19, 20, 132, 132, 153, 168, 178, 184, 187, 187, 189, 189, 192, 193, 198, 199)) return 3;
        return isIn(opcode, 16, 16, 18, 18, 21, 25, 54, 58, 169, 169, 188, 188) ? 2 : 1;
    }

    /** Each pair of `bounds` is a range. */
    private static boolean isIn(int opcode, int... bounds) {
        for (int at = 0; at < bounds.length; at += 2) {
            if (opcode >= bounds[at] && opcode <= bounds[at + 1]) return true;
        }
        return false;
    }
}
