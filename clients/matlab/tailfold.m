function results = tailfold(formula, inputs, varargin)
%TAILFOLD Computes an index formula, in MATLAB or Octave.
%   R = TAILFOLD(FORMULA, INPUTS) binds each field of the struct INPUTS to its name in the text FORMULA. R has a field
%   for each output, and for each axis's index values: c[lag, t] gives R.c, R.c_lag and R.c_t. Indices count from 0.
%   Fields of INPUTS that the formula does not use are ignored.
%
%   R = TAILFOLD(FORMULA, INPUTS, NAME, VALUE, ...) takes the options 'device', 'math', 'threads', 'memory',
%   'checkpoint' and 'spark' of "tailfold run". 'command' is the launcher's path; by default it is the environment
%   variable TAILFOLD, else tailfold on the PATH.
%
%   The first call starts a child process, which keeps compiled formulas for later calls. Ctrl-C cancels a call.
%   An error's identifier is tailfold:input if the formula, an option or an input is at fault, else tailfold:failed.
%
%   Example:
%       r = tailfold('colSum[j] = sum(i: M[i, j])', struct('M', magic(4)), 'device', 'cpu');
%
%   See also TAILFOLD_COMPILE, TAILFOLD_STOP.

    if nargin < 1
        formula = [];
    end
    if nargin < 2
        inputs = struct();
    end
    [names, values] = session('run', readJob(formula, varargin, 2), inputs);
    results = cell2struct(values, regexp(names, '[^ ]+', 'match'), 2);
end
