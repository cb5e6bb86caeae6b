import pytest
import scipy.io
from support import ENDLESS, ODD_NAME, call, interrupt, octave


@pytest.fixture(autouse=True)
def client(archive, on_path, odd_temporary_folder, monkeypatch):
    monkeypatch.setenv("OCTAVE_PATH", str(archive / "clients/matlab"))
    monkeypatch.setenv("ODD", ODD_NAME)


def test_the_function_runs_the_sweep(archive, sweep, tmp_path):
    scipy.io.savemat(tmp_path / "inputs.mat", sweep.inputs)
    (tmp_path / "examples").symlink_to(archive / "examples")
    script = "r = tailfold(fileread('examples/sweep.fold'), load('inputs.mat')); save -v7 sums.mat -struct r"
    call(*octave(script), cwd=tmp_path)
    sweep.check(scipy.io.loadmat(tmp_path / "sums.mat"))


def test_every_class_and_shape_comes_back(tmp_path):
    script = """
        cube = reshape(0:23, 2, 3, 4);
        arrays = {cube / 7, single(cube) / 7, cube > 5, int8(-cube), int16(cube), int32(cube), intmax('int64') - cube, ...
            uint8(cube + 200), uint16(cube), uint32(cube), uint64(cube), zeros(2, 0, 3), false(0, 1, 2)};
        formula = '';
        for n = 1:numel(arrays)
            inputs.(sprintf('x%d', n)) = arrays{n};
            formula = [formula sprintf('y%d[i, j, k] = x%d[i, j, k]\\n', n, n)];
        end
        r = tailfold(formula, inputs);
        for n = 1:numel(arrays)
            if isinteger(arrays{n}), arrays{n} = int64(arrays{n}); end
            assert(r.(sprintf('y%d', n)), arrays{n});
        end"""
    call(*octave(script), cwd=tmp_path)


def test_vectors_scalars_finds_and_axes(tmp_path):
    script = """
        r = tailfold(['y[i] = row[i] + column[i]; corner = M[0, 1]; half = n / 2; same = big; no = not yes;' ...
                'nothing = sum(i: empty[i]); only = one[0]; c[lag in -n..n] = lag;' ...
                'some = find(a in 1..9, b in a..9: a * b == 12); none = find(a in 1..9: a < 0)'], ...
            struct('row', 1:3, 'column', [NaN; -Inf; 0.5], 'M', [1 2; 3 4], 'n', 1, 'big', intmax('int64'), ...
                'yes', true, 'empty', zeros(0, 1), 'one', 7));
        assert(r.y, [NaN; -Inf; 3.5]);
        assert({r.corner, r.half, r.same, r.no, r.nothing, r.only}, {2, 0.5, intmax('int64'), false, 0, 7});
        assert(r.c_lag, [-1; 0; 1]);
        assert(r.some, int64([2 6; 3 4]));
        assert(size(r.none), [0 1]);"""
    call(*octave(script), cwd=tmp_path)


def test_options_arrive_and_odd_text_stays_text(archive, tmp_path, monkeypatch):
    monkeypatch.setenv("TAILFOLD", "absent")
    (tmp_path / f"{ODD_NAME}.sh").symlink_to(archive / "bin/tailfold")
    script = """
        inputs.('größe') = [1e100, 1, -1e100];
        r = tailfold(['# ' getenv('ODD') newline() 'total = sum(i: größe[i])'], inputs, 'Device', 'cpu', ...
            'math', 'exact', 'threads', 1, 'memory', 2^26, 'checkpoint', '-my ''checkpoint''', ...
            'command', ['./' getenv('ODD') '.sh']);
        assert(r, struct('total', 1));"""
    call(*octave(script), cwd=tmp_path)
    assert (tmp_path / "-my 'checkpoint'").is_file()


@pytest.mark.parametrize(
    "arguments, identifier, message",
    [
        ("'größe = (% %s'", "input", "größe = (% %s\n"),
        ("'y = 1', struct('--help $(echo a)', 1)", "input", "--help $(echo a)"),
        ("'y = 1', struct(), 'device', getenv('ODD')", "input", ODD_NAME),
        ("'y = 1', struct(), 'device', 'cuda:98,cuda:99'", "input", "cuda:98"),
        ("'y = 1', struct(), 'spark', 'local'", "input", "SPARK_HOME"),
        ("'y = 1', struct(), 'devise', 'cpu'", "input", "argument 3 is none of the options device, math"),
        ("'y = 1', struct(), 'device'", "input", "options come in pairs"),
        ("'y = x', struct('x', 1i)", "input", "x holds complex data"),
        ("'y = x', struct('x', speye(2))", "input", "x holds sparse data"),
        ("'y = x', struct('x', 'x.npy')", "input", "x holds char data"),
        ("'y = x', [1 2]", "input", "the inputs must be one struct"),
        ("'y = 1', struct(), 'command', 'absent'", "failed", "cannot find the command"),
        ("'y = 1', struct(), 'command', 'false'", "failed", "ended with status 1"),
    ],
)
def test_a_failure_is_an_error(arguments, identifier, message, tmp_path):
    script = f"try, tailfold({arguments}); catch failure, disp(failure.identifier); disp(failure.message); end"
    printed = call(*octave(script), cwd=tmp_path)
    assert printed.startswith(f"tailfold:{identifier}\n")
    assert message in printed


def test_an_interrupt_stops_the_command(odd_temporary_folder):
    interrupt(octave(f"tailfold('{ENDLESS}')"), odd_temporary_folder)
