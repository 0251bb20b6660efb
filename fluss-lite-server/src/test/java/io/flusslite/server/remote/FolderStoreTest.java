package io.flusslite.server.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderStoreTest extends RemoteStoreContract {
    @TempDir Path root;

    @Override
    RemoteStore open() {
        return RemoteStores.open(RemoteStores.parseRoot(root.toString()), Map.of());
    }

    @Test
    void leavesNoEmptyFolderButTheRoot() throws IOException {
        store.write("a/b/c/d", bytes(1));
        store.write("e/f/g/h/i", bytes(1));
        assertThatThrownBy(() -> store.upload(stream(1), 2, "j/k/l"))
                .isInstanceOf(IOException.class);

        store.delete("a/b/c/d");
        store.deleteAll("e/f");

        assertThat(root).isEmptyDirectory();
    }

    @Test
    void writesWhileItsFoldersAreBeingRemovedAndListed() throws Exception {
        AtomicBoolean writing = new AtomicBoolean(true);
        Callable<Void> writer =
                () -> {
                    try {
                        for (int round = 0; round < 200; round++) {
                            store.write("a/b/c/mine", bytes(1));
                            assertThat(keys("", 10)).containsExactly("a/b/c/mine");
                            store.delete("a/b/c/mine");
                        }
                    } finally {
                        writing.set(false);
                    }
                    return null;
                };
        Callable<Void> remover =
                () -> {
                    while (writing.get()) {
                        store.delete("a/b/c/other");
                        assertThat(keys("", 10)).isSubsetOf("a/b/c/mine");
                    }
                    return null;
                };

        inParallel(List.of(writer, remover));

        assertThat(root).isEmptyDirectory();
    }

    @Test
    void refusesAKeyOutsideItsRoot() {
        assertThatThrownBy(() -> store.deleteAll("a/../.."))
                .hasMessageContaining("not a key below");
        assertThatThrownBy(() -> store.deleteAll("")).hasMessageContaining("not a key below");
    }

    @Test
    void locatesAnObjectForOtherReaders() throws IOException {
        store.write("a/50% b", bytes(5));

        assertThat(Path.of(store.locate("a/50% b"))).hasBinaryContent(bytes(5));
    }
}
