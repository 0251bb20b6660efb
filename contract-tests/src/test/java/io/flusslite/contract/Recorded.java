package io.flusslite.contract;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;

/** A file of lines to which releases only ever add. */
record Recorded(Path file) {
    static final boolean UPDATING = Boolean.getBoolean("update");
    static final String HOW_TO_UPDATE =
            "mvn test -pl contract-tests -am -Dquick -Dtest='*ContractTest' -Dupdate";

    static Recorded named(String name) {
        return new Recorded(Path.of("released", name));
    }

    List<String> lines() throws IOException {
        return Files.readAllLines(file).stream().filter(line -> !line.startsWith("#")).toList();
    }

    /** Does nothing unless the build is run with {@code -Dupdate}. */
    void addIfUpdating(Collection<String> more) throws IOException {
        if (UPDATING) {
            List<String> all = new ArrayList<>(Files.readAllLines(file));
            all.removeIf(line -> !line.startsWith("#"));
            TreeSet<String> sorted = new TreeSet<>(lines());
            sorted.addAll(more);
            all.addAll(sorted);
            Files.write(file, all);
        }
    }
}
