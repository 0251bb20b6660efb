package io.flusslite.server.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BudgetTest {
    private static final int MB = 1 << 20;

    private final Budget budget = new Budget(100 * MB);

    @Test
    void aConnectionGetsHalfOrOneLargeCharge() {
        Budget.Share share = budget.newShare("ann");
        Budget.Charge first = share.newCharge();

        assertThat(first.tryGrowTo(30 * MB)).isTrue();
        assertThat(first.tryGrowTo(first.maxBytes())).isTrue();
        assertThat(takes(share, 1)).isFalse();
        first.shrinkTo(30 * MB);
        assertThat(takes(share, 21 * MB)).isFalse();
        assertThat(takes(share, 20 * MB)).isTrue();
    }

    @Test
    void aPartyLeavesAQuarterToOthersAndToItsOwnSmallCalls() {
        assertThat(takes(budget.newShare("ann"), 50 * MB)).isTrue();
        assertThat(takes(budget.newShare("ann"), 25 * MB)).isTrue();

        assertThat(takes(budget.newShare("ann"), MB)).isFalse();
        assertThat(takes(budget.newShare("ann"), Budget.NEXT_TO_NOTHING_BYTES)).isTrue();
        assertThat(takes(budget.newShare("bob"), 25 * MB)).isFalse();
        assertThat(takes(budget.newShare("bob"), 24 * MB)).isTrue();
    }

    @Test
    void promisesTakeHalfAtMostAndAReleaseCountsOnce() {
        Budget.Charge promise = budget.newShare("ann").newCharge();
        assertThat(promise.tryReserve(50 * MB)).isTrue();
        assertThat(budget.newShare("bob").newCharge().tryReserve(1)).isFalse();

        promise.release();
        promise.release();

        assertThat(budget.newShare("ann").newCharge().tryReserve(50 * MB + 1)).isFalse();
        assertThat(budget.newShare("ann").newCharge().tryReserve(50 * MB)).isTrue();
    }

    private static boolean takes(Budget.Share share, long bytes) {
        return share.newCharge().tryGrowTo(bytes);
    }
}
