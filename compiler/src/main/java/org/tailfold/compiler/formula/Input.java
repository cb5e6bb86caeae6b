package org.tailfold.compiler.formula;

import org.tailfold.compiler.data.Layout;

/** A bound array, with the rank that the formula reads it at: a MATLAB row read with one index is a vector. */
public record Input(int number, String name, Layout layout) implements Array {}
