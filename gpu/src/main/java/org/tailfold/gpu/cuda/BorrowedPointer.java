package org.tailfold.gpu.cuda;

import org.tailfold.compiler.error.Problem;

/** Asks the driver about a caller's pointer before a kernel reads it: a stray read ends CUDA for the whole process. */
record BorrowedPointer(CudaContext context, long address) {
    // CUpointer_attribute
    private static final int MEMORY_TYPE = 2;
    private static final int DEVICE_POINTER = 3;
    private static final int DEVICE_ORDINAL = 9;
    private static final int RANGE_START = 11;
    private static final int RANGE_SIZE = 12;

    private static final int MEMORY_TYPE_DEVICE = 2;

    void check(long bytes, int device) {
        if (bytes == 0) {
            return;
        }
        if ((int) attribute(MEMORY_TYPE, address) != MEMORY_TYPE_DEVICE) {
            throw refusal("is not in device memory");
        }
        int owner = (int) attribute(DEVICE_ORDINAL, address);
        if (owner != device) {
            throw refusal("is on cuda:" + owner + ", not on cuda:" + device);
        }
        if (attribute(DEVICE_POINTER, address) != address) {
            throw refusal("cannot be reached from the device's primary context");
        }
        long room = attribute(RANGE_START, address) + attribute(RANGE_SIZE, address) - address;
        if (bytes > room) {
            throw refusal("has " + room + " bytes left in its allocation, not " + bytes);
        }
        // A range that was only reserved need not have memory behind all of it.
        if ((int) attribute(MEMORY_TYPE, address + bytes - 1) != MEMORY_TYPE_DEVICE) {
            throw refusal("does not have " + bytes + " bytes of memory behind it");
        }
    }

    /** Zero if the driver knows nothing of the pointer. */
    private long attribute(int attribute, long pointer) {
        return CudaApi.output(
                arguments -> {
                    int status = context.status(CudaApi.POINTER_ATTRIBUTE, arguments);
                    if (status != CudaApi.INVALID_VALUE) {
                        CudaApi.check(CudaApi.POINTER_ATTRIBUTE, status);
                    }
                },
                attribute,
                pointer);
    }

    private Problem refusal(String why) {
        return new Problem(Problem.Kind.INPUT, "the CUDA pointer 0x" + Long.toHexString(address) + " " + why);
    }
}
