package org.tailfold.cli.plot;

import org.jfree.chart.ui.Drawable;

/** A chart as wide as the picture, and its height in pixels. */
record Panel(Drawable chart, int height) {}
