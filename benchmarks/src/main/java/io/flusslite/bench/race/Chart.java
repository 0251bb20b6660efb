package io.flusslite.bench.race;

import java.util.List;
import java.util.Locale;

/** The ratios of a run as SVG bars, which grow from 1 on a logarithmic axis. */
public final class Chart {
    private static final List<Double> TICKS = List.of(0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0);
    private static final int WIDTH = 720;
    private static final int AXIS_START = 150;
    private static final int PER_DOUBLING = 85;
    private static final int TOP = 50;
    private static final int ROW_HEIGHT = 22;

    private Chart() {}

    public static String svg(List<Result> results) {
        int bottom = TOP + results.size() * ROW_HEIGHT;
        StringBuilder svg = new StringBuilder();
        svg.append(
                format(
                        """
                        <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" \
                        font-family="sans-serif" font-size="13">
                        <rect width="100%%" height="100%%" fill="white"/>
                        <text x="%d" y="20">How many times better fluss-lite is</text>
                        """,
                        WIDTH, bottom + 10, AXIS_START));
        TICKS.forEach(tick -> svg.append(tick(tick, bottom)));
        for (int row = 0; row < results.size(); row++) {
            svg.append(bar(results.get(row), TOP + row * ROW_HEIGHT));
        }
        return svg.append("</svg>\n").toString();
    }

    private static String tick(double ratio, int bottom) {
        return format(
                """
                <path d="M%1$d %2$dV%3$d" stroke="%4$s"/>
                <text x="%1$d" y="%5$d" text-anchor="middle" fill="#555">%6$s</text>
                """,
                x(ratio),
                TOP - 4,
                bottom,
                ratio == 1 ? "#555" : "#ddd",
                TOP - 9,
                ratio < 1 ? Double.toString(ratio) : Long.toString(Math.round(ratio)));
    }

    private static String bar(Result result, int top) {
        int left = Math.min(x(1), x(result.ratio()));
        int right = Math.max(x(1), x(result.ratio()));
        return format(
                """
                <text x="%1$d" y="%2$d" text-anchor="end">%3$s</text>
                <rect x="%4$d" y="%5$d" width="%6$d" height="16" fill="%7$s"/>
                <text x="%8$d" y="%2$d">%9$.2f</text>
                """,
                AXIS_START - 10,
                top + 15,
                result.name(),
                left,
                top + 2,
                right - left,
                result.ratio() < 1 ? "#c2410c" : "#2563eb",
                right + 6,
                result.ratio());
    }

    /** A ratio beyond the axis stops at its end. */
    private static int x(double ratio) {
        double shown = Math.max(TICKS.get(0), Math.min(ratio, TICKS.get(TICKS.size() - 1)));
        double doublings = Math.log(shown / TICKS.get(0)) / Math.log(2);
        return AXIS_START + (int) Math.round(doublings * PER_DOUBLING);
    }

    private static String format(String template, Object... values) {
        return String.format(Locale.ROOT, template, values);
    }
}
