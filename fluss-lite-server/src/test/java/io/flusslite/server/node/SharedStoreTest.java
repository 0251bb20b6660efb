package io.flusslite.server.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.server.remote.FolderStore;
import io.flusslite.server.remote.RemoteStore;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedStoreTest {
    /** Two writers of one key could fail each other, and the loser would delete the object. */
    @Test
    void noTwoNodesWriteTheSameObject(@TempDir Path folder) throws IOException {
        try (RemoteStore remote = new FolderStore(folder)) {
            SharedStore.mark(remote, 0);
            SharedStore.mark(remote, 1);

            assertThat(remote.list("", 10))
                    .map(RemoteStore.Listed::key)
                    .containsExactly("node-0.json", "node-1.json");
        }
    }
}
