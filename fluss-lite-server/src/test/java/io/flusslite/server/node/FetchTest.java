package io.flusslite.server.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.DataMessages.Fetch;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.WordTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FetchTest {
    private static final int MAX_BYTES = 4_000;

    @TempDir Path folder;

    @Test
    void anAnswerEndsAtTheFirstBatchThatDoesNotFitWhichLeadsTheNext() {
        try (TestNode node = new TestNode(folder)) {
            List<BucketId> buckets = node.create(WordTable.PLAIN, "bucket.num=3").buckets(0);
            write(node, buckets.get(0), "small");
            write(node, buckets.get(1), "x".repeat(16 * MAX_BYTES)); // It packs to a bit each.
            write(node, buckets.get(2), "small");

            assertThat(served(node, 0, 2, 1)).containsExactly(0, 2);
            assertThat(served(node, 0, 1, 2)).containsExactly(0);
            assertThat(served(node, 1, 2, 0)).containsExactly(1);
        }
    }

    private static void write(TestNode node, BucketId bucket, String word) {
        node.write(bucket, WordTable.batch(1, 1, "1=" + word));
    }

    private static List<Integer> served(TestNode node, Integer... order) {
        List<BucketOffset> starts =
                Stream.of(order)
                        .map(i -> new BucketOffset(node.table().buckets(0).get(i), 0))
                        .toList();
        Fetch fetch =
                new Fetch(
                        starts,
                        Optional.empty(),
                        Optional.empty(),
                        0,
                        MAX_BYTES,
                        MAX_BYTES,
                        0,
                        false);
        return node.exchange(Api.FETCH, fetch, List.of()).message().buckets().stream()
                .map(share -> share.bucket().bucket())
                .toList();
    }
}
