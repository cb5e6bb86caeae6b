function [values, bytes] = readOutputs(id, numbers, wanted)
% The first so many of the arrays that a reply's numbers describe, and the bytes of all of them.
    [classes, sizes, alignment] = arrayClasses();
    values = cell(1, 0);
    bytes = 0;
    at = 1;
    while at < numel(numbers)
        type = numbers(at) + 1;
        shape = [numbers(at + 2:at + 1 + numbers(at + 1)), 1, 1];
        at = at + numel(shape);
        count = prod(shape);
        if numel(values) < wanted
            fseek(id, bytes, 'bof');
            kind = strrep(classes{type}, 'complex ', '');
            value = reshape(readValues(id, count, kind), shape);
            if ~strcmp(kind, classes{type})
                value = complex(value, reshape(readValues(id, count, kind), shape));
            end
            values{end + 1} = value;
        end
        bytes = bytes + alignment * ceil(count * sizes(type) / alignment);
    end
end

function values = readValues(id, count, kind)
% In pieces, since Octave's fread holds all that it reads twice.
    piece = 65536;
    if strcmp(kind, 'logical')
        values = logical(readValues(id, count, 'uint8'));
    elseif count > 0 && count <= piece
        values = fread(id, count, ['*' kind]);
    else
        values = zeros(count, 1, kind);
        for first = 1:piece:count
            last = min(first + piece - 1, count);
            values(first:last) = fread(id, last - first + 1, ['*' kind]);
        end
    end
end
