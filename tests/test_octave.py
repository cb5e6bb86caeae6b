import os
import pty
import select
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
import scipy.io
from support import ENDLESS, ODD_NAME, ROOT, call, octave


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(autouse=True)
def client(archive, on_path, odd_temporary_folder, monkeypatch):
    monkeypatch.setenv("OCTAVE_PATH", str(archive / "clients/matlab"))
    monkeypatch.setenv("ODD", ODD_NAME)
    yield
    wait_until(lambda: not any(odd_temporary_folder.iterdir()))


@pytest.fixture(params=["popen2", "java"])
def either_pipes(request, client, archive, tmp_path, monkeypatch):
    """Octave's own pipes, or MATLAB's lines under Octave's Java interface."""
    if request.param == "java":
        if subprocess.run(octave("exit(~usejava('jvm'))"), capture_output=True).returncode != 0:
            pytest.skip("Octave cannot load Java")
        copy = shutil.copytree(archive / "clients/matlab", tmp_path / "as-matlab")
        (copy / "private/octaveProcess.m").write_text(
            "function process = octaveProcess(words)\nprocess = javaProcess(words);\nprocess.screen = 0;\nend\n"
        )
        monkeypatch.setenv("OCTAVE_PATH", str(copy))


class Prompt:
    """An Octave that stays, as a user's does. Its standard error is a terminal."""

    def __init__(self, folder):
        self.terminal, errors = pty.openpty()
        self.octave = subprocess.Popen(
            [*octave("PS1('')"), "--persist", "--interactive", "--no-line-editing"],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            encoding="utf-8",
            start_new_session=True,
            # What a shell starts in the background ignores SIGINT, and so would its children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        os.close(errors)

    def type(self, code):
        print(f"try, {code}; catch e, disp(e.identifier); disp(e.message); end", file=self.octave.stdin, flush=True)

    def printed(self) -> str:
        print("disp('ready'); fflush(stdout);", file=self.octave.stdin, flush=True)
        lines = []
        while (line := self.octave.stdout.readline()) != "ready\n":
            assert line, lines
            lines.append(line)
        return "".join(lines).strip()

    def enter(self, code) -> str:
        self.type(code)
        return self.printed()

    def check_call(self):
        assert self.enter("r = tailfold('y = sum(i: x[i])', struct('x', 1:4)); disp(r.y)") == "10"

    def start_endless_run(self, folder):
        """Returns once the child has made room for the result."""
        assert self.enter(f"tailfold_stop(); endless = tailfold_compile('{ENDLESS}', 'threads', 1)") == ""
        [outputs] = folder.glob("*/outputs")
        self.type("endless()")
        wait_until(lambda: outputs.stat().st_size > 0)

    def children(self) -> list[int]:
        tasks = Path(f"/proc/{self.octave.pid}/task").iterdir()
        return [int(pid) for task in tasks for pid in (task / "children").read_text().split()]

    def shown(self) -> bytes:
        return os.read(self.terminal, 4096) if select.select([self.terminal], [], [], 0)[0] else b""


@pytest.fixture
def prompt(client, tmp_path):
    prompt = Prompt(tmp_path)
    with prompt.octave:
        yield prompt
        with suppress(ProcessLookupError):
            os.killpg(prompt.octave.pid, signal.SIGTERM)
            prompt.octave.kill()
    os.close(prompt.terminal)


def is_running(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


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
            uint8(cube + 200), uint16(cube), uint32(cube), uint64(cube), zeros(2, 0, 3), false(0, 1, 2), ...
            cube / 7 - 2i * cube, single(1 + 1i * cube) / 7};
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


def test_complex_scalars_are_weak_and_may_change(tmp_path):
    script = """
        f = tailfold_compile('w[i] = c * z[i]');
        z = single([1 + 2i; 3; -1i]);
        for c = [2i, 1 - 1i, 3, 2i]
            assert(f(struct('z', z, 'c', c)), c * z);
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


def test_options_arrive_and_odd_text_stays_text(either_pipes, archive, tmp_path, monkeypatch):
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
        ("'y = absent', struct('Absent', 1)", "input", "absent"),
        ("'y = 1', struct(), 'device', getenv('ODD')", "input", ODD_NAME),
        ("'y = 1', struct(), 'device', 'cuda:98,cuda:99'", "input", "cuda:98"),
        ("'y = 1', struct(), 'spark', 'local'", "input", "SPARK_HOME"),
        ("'y = 1', struct(), 'devise', 'cpu'", "input", "argument 3 is none of the options device, math"),
        ("'y = 1', struct(), 'device'", "input", "options come in pairs"),
        ("'y = 1', struct(), 'threads', 1.5", "input", "'1.5' is not a number of threads"),
        ("'y = 1', struct(), 'checkpoint', '.'", "input", "it is not a regular file"),
        ("'y = sum(i: x[i]) + s', struct('x', 1, 's', 1:2)", "input", "s has shape [1, 2], but is used as a scalar"),
        ("'y[i in 0..<1e17] = i'", "input", "too large"),
        ("'größe = 1'", "input", "MATLAB cannot load the name größe"),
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


def test_a_missing_command_is_named(either_pipes, prompt):
    assert "cannot find the command" in prompt.enter("tailfold('y = 1', struct(), 'command', 'absent')")
    assert prompt.enter("disp(numel(fopen('all')))") == "0"
    prompt.check_call()


def test_fields_that_the_formula_does_not_use_are_ignored(tmp_path):
    script = """
        rec = struct('x', 1:3, 'gain', 2, 'unused', 7, 'label', 'left ear', 'info', struct('age', {30, 40}), ...
            'notes', {{'a', 1}}, 'links', speye(2), 'filter', @sin, 'y', 'an output', 'i', 'an index');
        rec.('--help $(echo a)') = 1;
        formula = 'param gain = 1; param bias = 10; y = gain * sum(i: x[i]) + bias';
        f = tailfold_compile(formula);
        for repeat = 1:2
            assert(tailfold(formula, rec), struct('y', 22));
            assert(tailfold('z = unused', rec), struct('z', 7));
            assert(tailfold('z = 1.5', rec), struct('z', 1.5));
            assert(f(rec), 22);
            assert(f(rmfield(rec, 'gain')), 16);
        end
        assert(strncmp(f.explain(rec), 'Device', 6));
        for field = {'Bias', 'bais', 'bia', 'bias_'}
            fail('f(setfield(rec, field{1}, 3))', ['does not use ' field{1} ', and bias is not given']);
            assert(f(setfield(setfield(rec, field{1}, 3), 'bias', 0)), 12);
        end
        fail('tailfold(''z = label'', rec)', 'label holds char data');"""
    call(*octave(script), cwd=tmp_path)


def test_long_arrays_pass_in_pieces(tmp_path):
    script = """
        copy = tailfold_compile('a[i, j] = A[i, j]; b[i] = B[i]; c[i, j, k] = C[i, j, k]; d[i] = D[i]');
        for n = [70001, 131072, 5, 200003]
            in = struct('A', randn(n, 3), 'B', single(rand(1, n)), 'C', rand(1, 1, n) > 0.5, 'D', int8(randn(n, 1)));
            [a, b, c, d] = copy(in);
            assert(isequal(a, in.A) && isequal(b, in.B') && isequal(c, in.C) && isequal(d, in.D));
        end"""
    call(*octave(script), cwd=tmp_path)


def test_a_compiled_formula_gives_its_outputs_in_order(either_pipes, tmp_path):
    script = """
        f = tailfold_compile('größe = s * sum(i: x[i]); twice[i] = 2 * x[i]; hits = find(i: x[i] > 1)', 'device', 'cpu');
        assert(f.outputs, {'größe', 'twice', 'hits'});
        for s = 1:3
            in = struct('x', 1:3, 's', s);
            [total, twice, hits] = f(in);
            assert({total, twice, hits, f(in)}, {6 * s, [2; 4; 6], int64([1; 2]), 6 * s});
        end
        assert(strncmp(f.explain(in), 'Device: cpu', 11) && strcmp(explain(f, in), f.explain(in)));
        one = tailfold_compile('y = 1.5');
        assert(one(), 1.5);
        fail('[a, b] = one()', 'gives only y');
        fail('one(struct(), 2)', 'one struct of inputs');
        fail('tailfold_compile(''y = ('')', '\\^');
        fail('tailfold_compile(''y = 1'', ''math'', ''quick'')', 'quick');
        fail('tailfold_compile(''y = 1'', ''maths'', ''fast'')', 'argument 2');"""
    call(*octave(script), cwd=tmp_path)


def test_one_private_child_serves_every_call_until_it_is_stopped(either_pipes, prompt, odd_temporary_folder):
    prompt.check_call()
    [child] = prompt.children()
    [folder] = odd_temporary_folder.iterdir()
    assert folder.stat().st_mode & 0o777 == 0o700
    for fault in ("'y = ('", "'y = x[5]', struct('x', 1:2)", "'y = x', struct('x', 'text')"):
        assert prompt.enter(f"tailfold({fault})").startswith("tailfold:input")
        prompt.check_call()
    assert prompt.enter("clear all; f = tailfold_compile('y = 2 * x', 'math', 'fast')") == ""
    assert prompt.children() == [child]
    # Java holds an unconnected pair of local sockets, by which it closes channels.
    ports = "".join(Path(f"/proc/{child}/net/{kind}").read_text() for kind in ("tcp", "udp")).split()
    files = [os.readlink(file) for file in Path(f"/proc/{child}/fd").iterdir()]
    assert not [file for file in files if file.startswith("socket:") and file[8:-1] in ports]

    assert prompt.enter("tailfold_stop(); tailfold_stop()") == ""
    assert not is_running(child) and not folder.exists()
    assert prompt.enter("disp(f(struct('x', 4)))") == "8"


def test_the_working_folder_may_change(prompt, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
    assert prompt.enter("cd a; tailfold('y = 1'); cd ../b; rmdir('../a')") == ""
    assert prompt.enter("tailfold('y = sum(i in 0..9: i)', struct(), 'checkpoint', 'kept')") == ""
    assert (tmp_path / "b/kept").is_file()


def test_an_interrupt_cancels_the_run_and_keeps_the_child(either_pipes, prompt, odd_temporary_folder):
    prompt.start_endless_run(odd_temporary_folder)
    children = prompt.children()
    os.killpg(prompt.octave.pid, signal.SIGINT)
    # The files are emptied only once the run has ended.
    wait_until(lambda: not any(file.stat().st_size for file in odd_temporary_folder.glob("*/*")))
    assert prompt.printed() == ""
    prompt.check_call()
    assert prompt.children() == children


def test_an_interrupt_during_the_start_leaves_the_next_call_working(prompt, tmp_path):
    slow = tmp_path / "slow"
    slow.write_text('#!/bin/sh\nwhile [ ! -e go ]; do sleep 0.05; done\nexec tailfold "$@"\n')
    slow.chmod(0o755)
    prompt.type(f"setenv('TAILFOLD', './slow'); tailfold('{ENDLESS}')")
    wait_until(prompt.children)
    prompt.octave.send_signal(signal.SIGINT)
    (tmp_path / "go").touch()
    assert prompt.printed() == ""
    prompt.check_call()


def test_a_long_run_shows_its_progress(prompt, odd_temporary_folder):
    prompt.start_endless_run(odd_temporary_folder)
    wait_until(lambda: b"] 0%" in prompt.shown())


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_child_that_died_is_replaced(ending, either_pipes, prompt, odd_temporary_folder):
    prompt.start_endless_run(odd_temporary_folder)
    os.kill(*prompt.children(), ending)
    printed = prompt.printed()
    assert printed.startswith("tailfold:failed") and "during this call; the next call starts another" in printed
    assert not any(odd_temporary_folder.iterdir())
    prompt.check_call()

    [idle] = prompt.children()
    os.kill(idle, ending)
    wait_until(lambda: not is_running(idle) and len(list(Path(f"/proc/{idle}/task").glob("*"))) <= 1)
    prompt.check_call()
    assert len(list(odd_temporary_folder.iterdir())) == 1


def test_the_child_ends_with_a_parent_that_is_killed(either_pipes, prompt, odd_temporary_folder):
    prompt.start_endless_run(odd_temporary_folder)
    [child] = prompt.children()
    # As another child of the parent might, hold the pipe open.
    with open(f"/proc/{child}/fd/0", "wb"):
        prompt.octave.kill()
        wait_until(lambda: not is_running(child))
    assert not any(odd_temporary_folder.iterdir())


def test_closed_pipes_and_lost_files_cost_only_a_restart(prompt, odd_temporary_folder, tmp_path):
    prompt.check_call()
    prompt.enter("fclose('all'); for k = 1:9, fopen(sprintf('own%d', k), 'w+'); end")
    prompt.check_call()
    assert prompt.enter("disp(numel(fopen('all')))") == "11"
    assert not any(file.stat().st_size for file in tmp_path.glob("own*"))
    shutil.rmtree(*odd_temporary_folder.iterdir())
    prompt.check_call()


def test_a_forked_octave_has_a_child_of_its_own(tmp_path):
    script = """
        f = tailfold_compile('y = 2 * x');
        function pid = split(), pid = fork(); end
        copy = split();
        for x = (1:200) + 1000 * (copy == 0)
            assert(f(struct('x', x)), 2 * x);
        end
        if copy == 0, exec('true', {}); end
        [~, status] = waitpid(copy);
        assert(status, 0);"""
    call(*octave(script), cwd=tmp_path)


def test_many_calls_leave_no_more_files_or_mappings(prompt, odd_temporary_folder):
    def held():
        assert prompt.enter("for k = 1:500, f(struct('x', rand(999, 1), 's', mod(k, 5))); end") == ""
        [child] = prompt.children()
        return (
            [len(os.listdir(f"/proc/{pid}/fd")) for pid in (prompt.octave.pid, child)],
            Path(f"/proc/{child}/maps").read_text().count("/tailfold-"),
            {file: file.stat().st_size for file in odd_temporary_folder.glob("*/*")},
        )

    prompt.enter("f = tailfold_compile('y[i] = s * x[i]')")
    assert held() == held()


def test_spark_runs_call_after_call(spark_home, tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_HOME", str(spark_home))
    script = """
        for options = {{}, {'spark', 'local[1]'}, {}, {'spark', 'local[1]'}}
            x = randi(9, 1000, 2);
            r = tailfold('y[j] = s * sum(i: x[i, j])', struct('x', x, 's', 2), options{1}{:});
            assert(r.y, 2 * sum(x)');
        end"""
    call(*octave(script), cwd=tmp_path, quiet=False)


def test_the_benchmark_runs(tmp_path):
    script = f"addpath('{ROOT / 'bench'}'); octave_calls(1000)"
    assert "sum of 1000" in call(*octave(script), cwd=tmp_path)
