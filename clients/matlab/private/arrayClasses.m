function [classes, sizes, alignment] = arrayClasses()
% The classes by their numbers in requests and replies, from 0. Arrays lie in their files at multiples of the alignment.
% All the real parts of a complex array come first.
    classes = {'double', 'single', 'int8', 'int16', 'int32', 'int64', 'uint8', 'uint16', 'uint32', 'uint64', 'logical', ...
        'complex double', 'complex single'};
    sizes = [8 4 1 2 4 8 1 2 4 8 1 16 8];
    alignment = 64;
end
