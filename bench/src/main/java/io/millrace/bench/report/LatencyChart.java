package io.millrace.bench.report;

import io.millrace.bench.measure.Percentiles;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.geom.Line2D;
import java.io.IOException;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.axis.SymbolAxis;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.chart.ui.RectangleEdge;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** Draws latency by percentile: Millrace in thick lines, the floors dashed, and the peers thin. */
final class LatencyChart {
    private static final List<Color> COLOURS = Stream.of(
                    0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x8C564B, 0x7B3FBF, 0xD6000F)
            .map(Color::new)
            .toList();
    private static final List<Color> GREYS =
            List.of(new Color(0xCCCCCC), Color.BLACK, new Color(0x555555), new Color(0x999999));
    private static final String[] NINES = {"0", "90", "99", "99.9", "99.99", "99.999", "max"};

    private LatencyChart() {}

    static void write(Figures figures, String topic, String jdk, Path file) throws IOException {
        XYSeriesCollection lines = new XYSeriesCollection();
        XYLineAndShapeRenderer styles = new XYLineAndShapeRenderer(true, false);
        int own = 0;
        int peers = 0;
        int floors = 0;
        for (String name : figures.subjects(topic)) {
            XYSeries line = new XYSeries(name);
            LatencyRounds.LADDER.forEach(percentile -> line.add(
                    Math.min(NINES.length - 1, -Math.log10(1 - percentile / 100)),
                    figures.median(topic, name, Percentiles.metric(percentile))));
            int index = lines.getSeriesCount();
            lines.addSeries(line);
            if (Targets.isOwn(name)) {
                styles.setSeriesPaint(index, COLOURS.get(own++ % COLOURS.size()));
                styles.setSeriesStroke(index, new BasicStroke(3.5f));
            } else if (Targets.isPeer(name)) {
                styles.setSeriesPaint(index, COLOURS.get(COLOURS.size() - 1 - peers++ % COLOURS.size()));
                styles.setSeriesStroke(index, new BasicStroke(1.2f));
            } else {
                styles.setSeriesPaint(index, GREYS.get(floors++ % GREYS.size()));
                styles.setSeriesStroke(
                        index,
                        new BasicStroke(2, BasicStroke.CAP_BUTT, BasicStroke.JOIN_ROUND, 1, new float[] {6, 4}, 0));
            }
        }
        styles.setDrawSeriesLineAsPath(true);
        styles.setLegendLine(new Line2D.Double(-14, 0, 14, 0));
        JFreeChart chart = new JFreeChart(topic + ", " + jdk, new XYPlot(lines, percentiles(), microseconds(), styles));
        chart.setBackgroundPaint(Color.WHITE);
        chart.getLegend().setPosition(RectangleEdge.RIGHT);
        ChartUtils.saveChartAsPNG(file.toFile(), chart, 1000, 520);
    }

    private static ValueAxis percentiles() {
        SymbolAxis axis = new SymbolAxis("percentile", NINES);
        axis.setGridBandsVisible(false);
        axis.setRange(0, NINES.length - 0.9);
        return axis;
    }

    private static ValueAxis microseconds() {
        LogAxis axis = new LogAxis("µs from the intended send time");
        axis.setTickUnit(new NumberTickUnit(1));
        axis.setNumberFormatOverride(new DecimalFormat("#,##0.##", DecimalFormatSymbols.getInstance(Locale.ROOT)));
        return axis;
    }
}
