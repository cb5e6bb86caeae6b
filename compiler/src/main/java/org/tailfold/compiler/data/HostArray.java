package org.tailfold.compiler.data;

import java.lang.foreign.MemorySegment;

/** An array in the host's memory. Its elements need not be aligned. */
public record HostArray(MemorySegment memory, Layout layout) {}
