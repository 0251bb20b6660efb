package io.flusslite.server.http;

import static io.flusslite.server.node.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.Lookuper;
import io.flusslite.common.admin.Permission;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.manifest.RemoteSegment;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.WordTable;
import io.flusslite.server.node.Node;
import io.flusslite.server.node.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One visit in a real browser, from an empty server to a lost one. */
class ConsoleTest {
    @TempDir Path folder;
    private Browser browser;
    private Scene scene;

    @Test
    void anOperatorSeesTheClusterAndDropsALease() throws IOException {
        try (Browser opened = new Browser(folder);
                Scene started = new Scene(folder)) {
            browser = opened;
            scene = started;
            browser.show(1200, 1040, "light");
            open(scene.coordinator, "");
            awaitTexts(".empty strong", "No tables yet", "No leases");

            scene.play();
            theOverviewFollowsWithoutAReload();
            aTableHasItsBucketsOnAnAxis();
            TableInfo hostile = scene.addHostile();
            hostileNamesStayText(hostile);
            itFitsANarrowDarkWindow(hostile);
            aLeaseIsDroppedByKeyboardAndOnlyAfterAYes();
            assertThat(browser.log()).isEmpty();
            aLostServerAndADroppedTableAreShown(hostile);
            aUserIsToldOfAMissingRightAndOfTheLoginsEnd();
        }
    }

    private void theOverviewFollowsWithoutAReload() throws IOException {
        awaitTexts("[data-title=Address]", scene.cluster.address(0), scene.cluster.address(1));
        awaitTexts("[data-title=Rows]", "24,000");
        awaitTexts("[data-title=Owner]", "Daily revenue report", "Fraud check");
        awaitTexts("[data-title=Lag]", "19,000", "2,800");
        try (Lookuper lookuper =
                scene.client.newLookuper(scene.orders, scene.orders.schema().columns())) {
            eventually(
                    () -> {
                        lookuper.lookup(1).join();
                        assertThat(browser.texts("[data-title='Lookups/s']"))
                                .singleElement()
                                .isNotEqualTo("0");
                    });
        }
        browser.screenshot("overview");
    }

    private void aTableHasItsBucketsOnAnAxis() throws IOException {
        browser.click("[data-title=Table] a");
        awaitTexts("h3", "Bucket 0", "Bucket 1");
        awaitTexts("[data-title=Column]", "order_id", "customer", "cents");
        browser.screenshot("table");

        for (BucketId bucket : scene.orders.buckets(0)) {
            String axis = "[data-key='0/%d'] .axis ".formatted(bucket.bucket());
            double end = scene.client.admin().logBounds(List.of(bucket)).get(0).endOffset();
            List<RemoteSegment> segments = scene.client.admin().manifest(bucket).segments();
            assertDrawnAt(
                    axis + ".remote",
                    end,
                    segments.stream().map(RemoteSegment::logicalStartOffset));
            assertDrawnAt(
                    axis + ".unserved",
                    end,
                    segments.stream()
                            .filter(RemoteSegment::isEndClipped)
                            .map(RemoteSegment::logicalEndOffset));
            List<Long> snapshots =
                    scene.client.admin().snapshots(bucket).stream()
                            .map(Snapshot::logOffset)
                            .toList();
            assertDrawnAt(axis + ".snapshot", end, snapshots.stream());
            assertDrawnAt(axis + ".lease circle", end, Stream.of(snapshots.get(0), 10_600L));
            assertThat(browser.texts(axis + ".local")).isNotEmpty();
        }
        assertThat(
                        browser.run(
                                        """
                const overlap = document.querySelector('.axis .unserved');
                const top = (shape) => shape.getBoundingClientRect().top;
                return top(overlap.parentNode.nextSibling) > top(overlap);
                """)
                                .booleanValue())
                .as("the segment that takes over has a row of its own")
                .isTrue();
    }

    private void hostileNamesStayText(TableInfo table) throws IOException {
        open(scene.other, "#/tables");
        awaitTexts("[data-title=Table]", "fluss." + Scene.HOSTILE, "shop.orders");
        browser.click("#search");
        browser.type("nothing");
        awaitTexts(".empty strong", "Nothing matches");

        open(scene.other, "#/tables/" + table.id());
        awaitTexts("h1", "fluss." + Scene.HOSTILE);
        awaitTexts("[data-title=Column]", Scene.HOSTILE + Scene.HOSTILE, "</td>\u202e");
        awaitTexts("details [data-title=What]", "Lease " + Scene.HOSTILE + "/..");
        assertThat(browser.texts("details [data-title=Offsets]"))
                .containsExactly("9,007,199,254,740,993");
        assertThat(browser.texts("main img")).isEmpty();
        browser.screenshot("hostile");
        browser.click(".pager [data-key=Next]");
        awaitTexts("h3", Scene.HOSTILE + " · Bucket 8", Scene.HOSTILE + " · Bucket 9");
    }

    private void itFitsANarrowDarkWindow(TableInfo hostile) throws IOException {
        browser.show(375, 1500, "dark");
        String overflow =
                "return [...document.querySelectorAll('html, .card')].filter(e => e.scrollWidth > e.clientWidth).length";
        Map<String, String> pages =
                Map.of(
                        "narrow-overview",
                        "",
                        "narrow-table",
                        "tables/" + scene.orders.id(),
                        "narrow-hostile",
                        "tables/" + hostile.id());
        for (Map.Entry<String, String> page : new TreeMap<>(pages).entrySet()) {
            open(scene.other, "#/" + page.getValue());
            eventually(
                    () ->
                            assertThat(
                                            browser.texts(
                                                    "section:last-child[data-key^='%s'] .card"
                                                            .formatted(
                                                                    page.getValue().isEmpty()
                                                                            ? "leases"
                                                                            : page.getValue())))
                                    .isNotEmpty());
            browser.screenshot(page.getKey());
            assertThat(browser.run(overflow).intValue()).as(page.getKey()).isZero();
        }
        assertThat(browser.run("return getComputedStyle(document.body).backgroundColor").asText())
                .isEqualTo("rgb(15, 21, 24)");
        browser.show(1200, 900, "dark");
    }

    private void aLeaseIsDroppedByKeyboardAndOnlyAfterAYes() throws IOException {
        browser.click(".top [href='#/leases']");
        awaitTexts("h1", "Leases");
        browser.type(Browser.TAB + "onerror");
        awaitTexts("[data-title=Owner]", Scene.HOSTILE);
        browser.type(Browser.TAB + Browser.TAB + Browser.ENTER);
        awaitTexts("dialog[open] strong", Scene.HOSTILE + "/..");
        browser.screenshot("drop");
        browser.type(Browser.ENTER); // The focus starts on the harmless button.
        awaitTexts("dialog[open]");
        assertThat(scene.leaseNames()).contains(Scene.HOSTILE);

        browser.type(Browser.ENTER + Browser.TAB + Browser.ENTER);
        awaitTexts("#notice", Scene.HOSTILE + "/.. is dropped.");
        awaitTexts("[data-title=Owner]");
        assertThat(scene.leaseNames()).containsExactly("daily-report", "fraud-check");
    }

    private void aLostServerAndADroppedTableAreShown(TableInfo table) throws IOException {
        scene.client.admin().dropTable(table.path());
        open(scene.other, "#/tables/" + table.id());
        awaitTexts(
                "#sections .problem .note",
                "No table has the id %d. It may have been dropped.".formatted(table.id()));

        scene.cluster.stop(1);
        eventually(
                () ->
                        assertThat(browser.texts("#lost:not([hidden])"))
                                .singleElement()
                                .asString()
                                .contains("The server does not answer. What you see is from"));
        browser.screenshot("lost");

        open(scene.coordinator, "");
        awaitTexts(".tile:first-child b", "Degraded");
        browser.screenshot("degraded");
    }

    private void aUserIsToldOfAMissingRightAndOfTheLoginsEnd() throws IOException {
        Path password = Files.writeString(folder.resolve("password"), "admin-password");
        try (TestNode node =
                new TestNode(
                        folder.resolve("secured"),
                        "security.admin.password-file=" + password,
                        "client.security.protocol=SASL",
                        "client.security.sasl.username=admin",
                        "client.security.sasl.password-file=" + password)) {
            FlussLiteClient admin = node.client();
            TableInfo table = node.create(WordTable.KEYED);
            node.acquire("report", LeaseMessages.Want.log(node.bucket(), 0));
            Permission read = Permission.onTable(Permission.Right.READ, table.path());
            admin.users().create("ada", "ada-password");
            admin.users().grant("ada", read);
            String console = "http://ada:ada-password@127.0.0.1:" + node.httpAddress().getPort();

            browser.open(console + "/#/leases");
            awaitTexts("[data-title=User]", "admin");
            browser.click("[data-lease]");
            browser.click("#confirm-yes");
            awaitStart(
                    "#confirm-error",
                    "The lease was not dropped. The lease report/run is another user's.");
            browser.click("#confirm-no");

            admin.users().revoke("ada", read);
            browser.open(console + "/#/tables/" + table.id());
            awaitTexts("#sections .problem strong", "You may not see this");
            awaitStart(
                    "#sections .problem .note",
                    "The user ada lacks the right to read on table fluss.words.");

            admin.users().drop("ada");
            awaitStart("#lost:not([hidden])", "Your login has ended. Reload the page");
            browser.screenshot("logged-out");
        }
    }

    private void awaitStart(String selector, String start) {
        eventually(
                () ->
                        assertThat(browser.texts(selector))
                                .singleElement()
                                .asString()
                                .startsWith(start));
    }

    /** Checks where shapes are on the screen: a bar's left edge, and a marker's middle. */
    private void assertDrawnAt(String selector, double endOffset, Stream<Long> offsets) {
        List<Double> shares =
                browser.run(
                                """
                return [...document.querySelectorAll(arguments[0])].map((shape) => {
                  const axis = shape.closest('.axis').getBoundingClientRect();
                  const box = shape.getBoundingClientRect();
                  return (box.left + (shape.tagName === 'rect' ? 0 : box.width / 2) - axis.left) / axis.width;
                });
                """,
                                selector)
                        .valueStream()
                        .map(share -> share.doubleValue())
                        .toList();
        assertThat(shares)
                .as(selector)
                .zipSatisfy(
                        offsets.toList(),
                        (share, offset) ->
                                assertThat(share).isCloseTo(offset / endOffset, within(0.003)));
    }

    private void open(Node node, String fragment) {
        browser.open("http://127.0.0.1:" + node.httpAddress().getPort() + "/" + fragment);
    }

    private void awaitTexts(String selector, String... texts) {
        eventually(() -> assertThat(browser.texts(selector)).as(selector).containsExactly(texts));
    }
}
