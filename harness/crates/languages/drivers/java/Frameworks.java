package judgedriver;

import java.io.File;
import java.net.*;
import java.util.*;

/** Finds JUnit's jars: on CLASSPATH, among the suite's files, or else where Debian's packages put them. */
final class Frameworks {
    private static final String SYSTEM_FOLDER = "/usr/share/java/";

    /** The jars of the suite, and then those of the system's that are needed. */
    final List<File> jars;
    final List<String> systemJars = new ArrayList<>();

    Frameworks(List<File> suitesJars) {
        jars = new ArrayList<>(suitesJars);
    }

    private boolean has(String className) throws Exception {
        List<URL> places = new ArrayList<>();
        for (File jar : jars) places.add(jar.toURI().toURL());
        try (URLClassLoader loader = new URLClassLoader(places.toArray(new URL[0]))) {
            return loader.getResource(className.replace('.', '/') + ".class") != null;
        }
    }

    private void addFromSystem(String... names) {
        for (String name : names) {
            File jar = new File(SYSTEM_FOLDER + name + ".jar");
            if (jar.isFile() && !jars.contains(jar)) {
                jars.add(jar);
                systemJars.add(jar.getPath());
            }
        }
    }

    private void need(String className, String jar, String framework, String debianPackage) throws Exception {
        if (has(className)) return;
        throw new BrokenSuite("it needs " + framework + ", whose " + jar + " is not installed. Put all the framework's jars"
            + " on CLASSPATH or among the tests, or leave them all to Debian's package " + debianPackage);
    }

    void needJUnit4() throws Exception {
        if (!has("org.junit.runner.JUnitCore")) addFromSystem("junit4");
        need("org.junit.runner.JUnitCore", "junit.jar", "JUnit 4", "junit4");
        needHamcrest();
    }

    void needHamcrest() throws Exception {
        if (!has("org.hamcrest.SelfDescribing")) addFromSystem("hamcrest");
        need("org.hamcrest.SelfDescribing", "hamcrest.jar", "JUnit 4", "junit4");
    }

    /** The parts of JUnit 5 must be of one version, so the system's never make up for a missing one. */
    void needJUnit5() throws Exception {
        if (!has("org.junit.jupiter.api.Test")) {
            addFromSystem("junit-jupiter-api", "junit-jupiter-engine", "junit-jupiter-params", "junit-platform-commons",
                "junit-platform-engine", "junit-platform-launcher", "opentest4j", "apiguardian-api", "univocity-parsers");
        }
        String[][] parts = {
            {"org.junit.jupiter.api.Test", "junit-jupiter-api"},
            {"org.junit.jupiter.engine.JupiterTestEngine", "junit-jupiter-engine"},
            {"org.junit.platform.commons.JUnitException", "junit-platform-commons"},
            {"org.junit.platform.engine.TestEngine", "junit-platform-engine"},
            {"org.junit.platform.launcher.Launcher", "junit-platform-launcher"},
            {"org.opentest4j.AssertionFailedError", "opentest4j"},
        };
        for (String[] part : parts) need(part[0], part[1] + ".jar", "JUnit 5", "junit5");
    }
}
