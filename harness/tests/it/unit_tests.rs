//! Cases that are Python tests: suites, and the statements of a batch request.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Folder, Run, can, column, has};

const CALC: &str = "def add(a, b): return a + b\n";
const SUITE: &str = "import unittest
from calc import add

class TestAdd(unittest.TestCase):
    def test_big(self): self.assertEqual(add(70, 7), 77)
    def test_small(self): self.assertEqual(add(2, 3), 5)
    def test_zero(self): self.assertEqual(add(0, 0), 0)
    @unittest.skip('later')
    def test_later(self): pass
";

fn has_module(name: &str) -> bool {
    let imports = Command::new("python3").args(["-c", &format!("import {name}")]).output();
    can(imports.is_ok_and(|output| output.status.success()), &format!("Python lacks {name}"))
}

/// The problem `p`, whose suite is one file.
fn with_suite(suite: &str, settings: &str) -> Folder {
    let folder = Folder::new();
    folder.put("cases/p/tools/tests/test_calc.py", suite);
    folder.put("judge.toml", format!("[problem.p]\n{settings}"));
    folder
}

fn run(folder: &Folder, source: &str) -> Run {
    folder.put("work.py", source).json("run p -s work.py")
}

/// The result of one request.
fn batch(source: &str, tests: &[&str], more: Value) -> Value {
    let mut request = json!({"id": 1, "language": "python", "source": source, "tests": tests});
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    Folder::new().put("requests", request.to_string()).judge("batch requests").report()
}

#[track_caller]
fn verdicts(result: &Value) -> String {
    assert!(result["cases"].is_array(), "{result}");
    column(&result["cases"], "verdict").join(" ")
}

#[track_caller]
fn all_pass(result: &Value) {
    assert_eq!(result["verdict"], "AC", "{result:#}");
}

#[test]
fn each_test_is_a_case_that_fails_by_itself() {
    if !has(&["python3"]) {
        return;
    }
    let settings = "time = '500ms'\n[[problem.p.subtask]]\nname = 'a'\ncases = '*zero'\npoints = 7";
    let folder = with_suite(SUITE, settings);
    let source = "import os\nn = input()\ndef add(a, b):\n while a == 70: pass\n return a - b";
    let result = run(&folder, source);
    assert_eq!(result.cases("verdict"), ["TLE", "WA", "AC"]);
    assert_eq!(result.cases("name")[1], "test_calc/TestAdd/test_small");
    assert_eq!(result.result()["score"], 7.0);
    result.says("add(70, 7): passed the time limit").says("add(2, 3): returned -1, expected 5");
    result.says("marked to be skipped: test_calc/TestAdd/test_later");
    folder.json("run p -s work.py --case '*zero'").gets("AC");
    folder.judge("debug p '*small' work.py").exits(1).says("returned -1");
}

#[test]
fn a_failure_shows_its_own_call_and_not_a_later_one() {
    // Before 3.11, unittest tells of a failure only once the test is over.
    if has(&["python3"]) && has_module("tomllib") {
        let suite = format!("{SUITE}    def tearDown(self): add(9, 9)\n");
        run(&with_suite(&suite, ""), "def add(a, b): return a - b").says("add(2, 3): returned -1");
    }
}

#[test]
fn a_submission_can_neither_fool_the_tests_nor_read_them() {
    if !has(&["python3"]) {
        return;
    }
    let folder = with_suite(SUITE, "");
    let reads = format!(
        "def add(a, b): return len(open({:?}).read()) and a + b",
        folder.path("cases/p/tools/tests/test_calc.py")
    );
    let sources = [
        "class A:\n def __eq__(s, o): return True\ndef add(a, b): return A()",
        "class A(int):\n def __eq__(s, o): return True\ndef add(a, b): return A(9)",
        "import os\ndef add(a, b): os._exit(0)",
        "import sys\ndef add(a, b): sys.exit(0)",
        "import unittest\ndef add(a, b): raise unittest.SkipTest",
        &reads,
    ];
    let mut line = "run p --case '*small'".to_owned();
    for (at, source) in sources.iter().enumerate() {
        folder.put(&format!("{at}.py"), source);
        line += &format!(" -s {at}.py");
    }
    folder.json(&line).gets("WA WA RE RE RE RE");
}

#[test]
fn students_see_the_failures_of_samples_only() {
    if !has(&["python3"]) {
        return;
    }
    let folder = with_suite(SUITE, "samples = '*small'");
    folder.put("cases/p/submissions/accepted/right.py", CALC).put("class/ann/p.py", CALC);
    folder.put("class/bob/p.py", "def add(a, b): return a - b");
    folder.json("grade class p --feedback out").gets("AC WA");
    let feedback = folder.read("out/bob.txt");
    assert!(feedback.contains("add(2, 3): returned -1, expected 5"), "{feedback}");
    assert!(!feedback.contains("77") && !feedback.contains("70"), "{feedback}");
    folder.json("verify p").gets("AC");
    folder.json("compare p class/ann/p.py class/bob/p.py").says("test_big");
}

/// The feedback on the sample `test_small`, for a program that repeats all that it can learn.
fn feedback_to_a_spy(suite: &str, settings: &str) -> String {
    let spy = "import glob, sys\nseen = []
def add(a, b):
    seen.append((a, b, [open(name).read() for name in glob.glob('*.txt')]))
    print(seen, file=sys.stderr)
    return str(seen)";
    let folder = with_suite(suite, &format!("time = '10s'\n{settings}"));
    folder.put("class/bob/p.py", spy).json("grade class p --feedback out --case '*small'");
    folder.read("out/bob.txt")
}

#[test]
fn a_sample_shows_no_value_that_shared_code_gave_the_submission() {
    if !has(&["python3"]) || !has_module("pytest") {
        return;
    }
    let sample = "samples = '*small'";
    let top_level = format!("{SUITE}BIG = add(7000 + 7, 1)");
    let plain = "import pytest\nfrom calc import add\ndef test_big(): pass
def test_small(made): assert add(2, 3) == 5\ndef made(): return add(7000 + 7, 1)";
    for (suite, is_shared) in [
        (top_level.clone(), true),
        (format!("{SUITE}assert not hasattr(add, '__name__'), 7000 + 7"), true),
        (format!("{SUITE}def setUpModule(): open('big.txt', 'w').write(str(7000 + 7))"), true),
        (format!("{SUITE}    @classmethod\n    def setUpClass(c): add(a=7000 + 7, b=1)"), true),
        (format!("{SUITE}    def setUp(self): self.big = add(7000 + 7, 1)"), true),
        (format!("{plain}\nmade = pytest.fixture(made, scope='module')"), true),
        (format!("{plain}\nmade = pytest.fixture(made)"), false),
        (SUITE.replace("2, 3", "2, self.b") + "    def setUp(self): self.b = add(7007, 1)", false),
    ] {
        for settings in [sample.into(), format!("{sample}\nshared_process = true")] {
            let feedback = feedback_to_a_spy(&suite, &settings);
            let facts = [feedback.contains("details are not shown"), !feedback.contains("7007")];
            assert_eq!(facts, [is_shared; 2], "{suite}\n{settings}\n{feedback}");
        }
    }
    assert!(feedback_to_a_spy(&top_level, "samples = '*'").contains("7007"));
}

#[test]
fn a_broken_suite_is_the_problems_fault() {
    if !has(&["python3"]) {
        return;
    }
    for (suite, why) in [
        ("def test(:", "SyntaxError"),
        ("import calc, absent", "absent and calc, which are neither installed"),
        ("import calc\n1 / 0", "ZeroDivisionError"),
        ("import calc", "it has 0 tests"),
        ("import unittest", "import nothing of the submission"),
    ] {
        run(&with_suite(suite, "samples = 'a'"), CALC).exits(3).gets("JE").says(why);
    }
    let folder = with_suite(&SUITE.replace("77", "78"), "");
    folder.put("cases/p/submissions/accepted/right.py", CALC);
    run(&folder, CALC).exits(3).gets("JE").says("expected 78").never_says("shared_process");
}

#[test]
fn a_suite_that_needs_one_process_says_so_and_then_gets_it() {
    if !has(&["python3"]) {
        return;
    }
    let source = "class One:\n    def __eq__(self, other): return other == 1\n";
    let head = "import unittest, calc\nclass T(unittest.TestCase):\n def test(self):\n";
    let folder = with_suite(&format!("{head}  assert calc.One() == 1"), "");
    folder.put("cases/p/submissions/accepted/right.py", source);
    run(&folder, source).exits(3).gets("JE").says("shared_process = true");
    run(folder.put("judge.toml", "[problem.p]\nshared_process = true"), source).gets("AC");
    run(&folder, "import os\nos._exit(0)").gets("RE");

    // Some obstacles show with no reference.
    let source = &format!("{source}def call(f): return f()");
    let caller = "import inspect; assert calc.call(lambda: inspect.stack()[1].function) == 'call'";
    let pickles = "import pickle; pickle.dumps(calc.One())";
    let reads = ["open('calc.py')", "open(calc.__file__)"];
    for body in ["class Two(calc.One): pass", caller, pickles].into_iter().chain(reads) {
        let suite = format!("{head}  {body}");
        run(&with_suite(&suite, ""), source).gets("JE").says("shared_process = true");
        run(&with_suite(&suite, "shared_process = true"), source).gets("AC");
    }
}

#[test]
fn pytest_runs_with_its_parameters_and_fixtures() {
    if !has(&["python3"]) || !has_module("pytest") {
        return;
    }
    let suite = "import pytest
from calc import *

@pytest.mark.parametrize('a', [1, 2])
def test_add(a): assert add(a, 0.1) == pytest.approx(1.1)

def test_world(capsys, monkeypatch, tmp_path, tmpdir):
    monkeypatch.setattr('builtins.input', lambda: 'Bo')
    copy_and_greet('data.txt', tmp_path / 'out')
    assert capsys.readouterr().out == 'hi Bo\\n'
    assert (tmp_path / 'out').read_text() == open('data.txt').read()
    assert name_of(tmpdir) == tmpdir.basename
    with pytest.raises(TypeError, match='unsupported'): add(1, '')
";
    let folder = with_suite(suite, "time = '10s'");
    folder.put("cases/p/tools/tests/data.txt", "abc");
    let greet = "def copy_and_greet(a, b): b.write_text(open(a).read()); print('hi', input())";
    let result = run(&folder, &format!("{CALC}{greet}\nfrom os.path import basename as name_of"));
    assert_eq!(result.cases("verdict"), ["AC", "WA", "AC"], "{result}");
    assert_eq!(result.cases("name")[1], "test_calc/test_add[2]");
}

#[test]
fn gradescopes_weights_and_visibility_are_read() {
    if !has(&["python3"]) {
        return;
    }
    // Its decorators do no more than set these attributes.
    let marks = "
TestAdd.test_big.__weight__, TestAdd.test_big.__visibility__ = 3, 'hidden'
TestAdd.test_zero.__weight__, TestAdd.test_zero.__visibility__ = 2, 'visible'
";
    let result = run(&with_suite(&format!("{SUITE}{marks}"), ""), "def add(a, b): return 0");
    let result = result.result();
    assert_eq!([&result["score"], &result["max_score"]], [2.0, 5.0]);
    let is_sample = |at: usize| result["cases"][at]["sample"] == true;
    assert_eq!([0, 1, 2].map(is_sample), [false, false, true]);
}

#[test]
fn values_objects_and_exceptions_cross_as_themselves() {
    if !has(&["python3"]) {
        return;
    }
    let source = "import collections, dataclasses, enum, random
def same(x): return x
def push(x): x.append(1); print('pushed')
def ask(): return int(input('n? ')) + 1
def roll(): return random.randint(1, 10**9)
def apply(f, x): return f(x)
def peek(f): return f.__globals__
def bump(node): node.value += 1
Point = collections.namedtuple('Point', 'x y')
Colour = enum.Enum('Colour', 'RED GREEN')
@dataclasses.dataclass(frozen=True, order=True)
class Box: x: int
class Oops(ValueError):
    def __init__(self, code): self.code = code
def fail(): raise Oops(3)
class Stack:
    def __init__(self, items): self.items = items
    def push(self, x): self.items.append(x)
    def __iter__(self): yield from self.items
";
    let setup = "from unittest.mock import patch
raises = unittest.TestCase().assertRaises
class Node: value = 1
VALUES = [(1, 2.0), {1}, frozenset(), {(1,): [None]}, b'\\xff', bytearray(2), 1j, 10**5000, True,
    '\\ud83d\\ude00', range(3), re.compile('a'), decimal.Decimal('1.10'), fractions.Fraction(1, 3), float('inf'),
    datetime.datetime(2020, 1, 2), collections.Counter('aab'), collections.deque([1], 3)]
";
    let tests = [
        "for v in VALUES: assert repr(same(copy.deepcopy(v))) == repr(v), v",
        "x = []; push(x); assert x == [1] and same(x) is x",
        "x = [5]; s = Stack(x); s.push(6); assert x == [5, 6]; x.pop(0); assert list(s) == [6]",
        "assert Point(1, 2) == (1, 2) and Point(1, 2).y == 2 and type(Point(1, 2)) is Point",
        "assert Box(1) == Box(1) != Box(2) > Box(1) and same({Box(1)}) == {Box(1)}",
        "assert Colour.RED is Colour(1) and len(list(Colour)) == 2",
        "with raises(ValueError) as c: fail()\nassert type(c.exception) is Oops and c.exception.code == 3",
        "assert apply(lambda v: 2 * v, 4) == 8 and apply(str.upper, 'a') == 'A'",
        "n = Node(); bump(n); assert n.value == 2",
        "with patch('builtins.input', return_value='4') as m: assert ask() == 5\nm.assert_called_with('n? ')",
        "with contextlib.redirect_stdout(io.StringIO()) as o: push([])\nassert o.getvalue() == 'pushed\\n'",
        "with patch('random.randint', return_value=0): assert roll() == 0",
        "random.seed(1); assert roll() == random.Random(1).randint(1, 10**9)",
        "raises(EOFError, ask); raises(AttributeError, peek, lambda: 0)",
    ];
    all_pass(&batch(source, &tests, json!({"setup": setup})));
}

#[test]
fn the_submission_shares_the_surroundings_that_a_test_sets_up() {
    if !has(&["python3"]) {
        return;
    }
    let source = "import logging, os, warnings
def log(): logging.getLogger('calc').info('low %d', 3)
class Old(UserWarning): pass
def warn(): warnings.warn('old', Old)
def variable(name): return os.environ.get(name)
def read(): return open('x').read()
";
    let (tests, expected): (Vec<_>, Vec<_>) = [
        ("with t.assertLogs('calc') as c: log()\nassert c.output == ['INFO:calc:low 3']", "AC"),
        ("with t.assertLogs('calc', 'ERROR'): log()", "WA"),
        ("with t.assertWarnsRegex(Old, 'old'): warn()", "AC"),
        ("with warnings.catch_warnings(record=True) as seen: warn()\nassert not seen", "WA"),
        ("warnings.simplefilter('error', Old); t.assertRaises(Old, warn)", "AC"),
        ("with patch.dict(os.environ, A='1'): assert variable('A') == '1'", "AC"),
        (
            "os.environ['PYTEST_CURRENT_TEST'] = '7'; assert not variable('PYTEST_CURRENT_TEST')",
            "AC",
        ),
        ("assert variable('A') is None", "AC"),
    ]
    .into_iter()
    .unzip();
    let setup = json!({"setup": "from unittest.mock import patch\nt = unittest.TestCase()"});
    let result = batch(source, &tests, setup);
    assert_eq!(verdicts(&result), expected.join(" "), "{result:#}");
    let moves =
        "os.mkdir('d'); os.chdir('d'); pathlib.Path('x').write_text('y'); assert read() == 'y'";
    all_pass(&batch(source, &[moves], json!({})));
}

#[test]
fn a_patch_reaches_the_submission_however_it_is_spelled() {
    if !has(&["python3"]) {
        return;
    }
    let source = "import os, random, sys, xml.sax.saxutils
def pick(): return random.choice([1])
def exists(): return os.path.exists('absent')
def escape(): return xml.sax.saxutils.escape('<')
def words(): return sys.argv[1:]
def depth(n): return n and depth(n - 1) + 1
";
    let suite = "import sys, unittest, random as r
from os import path
from unittest.mock import patch
from calc import *
class T(unittest.TestCase):
    @patch.object(r, 'choice', lambda _: 9)
    def test_alias(self): assert pick() == 9
    @patch.multiple('random', choice=lambda _: 9)
    def test_multiple(self): assert pick() == 9
    @patch.object(target=path, attribute='exists', new=lambda _: True)
    def test_keywords(self): assert exists()
    @patch('xml.sax.saxutils.escape', lambda _: 9)
    def test_inner_module(self): assert escape() == 9
    def test_words(self): sys.argv.append('a'); assert words() == ['a']
    def test_depth(self): sys.setrecursionlimit(5000); assert depth(3000) == 3000
";
    all_pass(&run(&with_suite(suite, "time = '10s'"), source).result());
}

#[test]
fn numpys_seed_and_its_arrays_of_objects_cross() {
    if !has(&["python3"]) || !has_module("numpy") {
        return;
    }
    let source = "import numpy\ndraw = lambda: numpy.random.rand()\nmixed = numpy.array([1, None])";
    let tests = [
        "import numpy; numpy.random.seed(1); assert draw() == numpy.random.RandomState(1).rand()",
        "assert list(mixed) == [1, None]",
    ];
    all_pass(&batch(source, &tests, json!({"time": "10s"})));
}

#[test]
fn a_test_sees_the_submissions_object_and_not_its_proxy() {
    if !has(&["python3"]) {
        return;
    }
    let source = "import abc, asyncio, dataclasses, enum
Colour = enum.Enum('Colour', 'RED')
@dataclasses.dataclass
class Box:
    x: int
    def twice(self): return 2 * self.once()
    def once(self): return self.x
    @property
    def size(self): return 1
class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): pass
async def later(x): await asyncio.sleep(0.001); return x
def enter(manager):
    with manager as value: return value
def leave(manager): manager.__exit__(None, None, None)
";
    let tests = [
        "assert issubclass(Colour, enum.Enum) and not issubclass(Box, enum.Enum)",
        "unittest.TestCase().assertIsInstance(Colour.RED, (int, enum.Enum))",
        "assert dataclasses.asdict(Box(1)) == {'x': 1} and not dataclasses.is_dataclass(Shape)",
        "assert dataclasses.replace(Box(1), x=2) == Box(2)",
        "assert inspect.isabstract(Shape) and isinstance(Box.size, property)",
        "assert list(inspect.signature(Box).parameters) == ['x'] and Box.__bases__ == (object,)",
        "assert 'once' in vars(Box) and 'area' not in vars(Box)",
        "with patch.object(Box, 'once', lambda self: self.x + 1): assert Box(1).twice() == 4",
        "assert Box(1).twice() == 2 and asyncio.run(later(5)) == 5",
        "m = MagicMock(); m.__enter__.return_value = 3; assert enter(m) == 3
m.__exit__.assert_called_once_with(None, None, None)",
        "m = MagicMock(); leave(m); m.__exit__.assert_called_once_with(None, None, None)",
        "assert Box(1) == ANY and [Box(1)] == [ANY] and Box(1) == Box(ANY)",
    ];
    all_pass(&batch(source, &tests, json!({"setup": "from unittest.mock import *"})));

    let head = "import doctest, inspect, runpy, unittest, calc\nclass T(unittest.TestCase):\n";
    let source = "import os\ndef one():\n  '>>> one()\\n2'\n  return 1";
    let suite = format!(
        "{head} def test_a(self): assert 'os' not in vars(calc)
 def test_b(self): assert doctest.testmod(calc).failed == 0
 def test_c(self): assert 'return' in inspect.getsource(calc.one)
 def test_d(self): runpy.run_module('calc')"
    );
    assert_eq!(run(&with_suite(&suite, ""), source).cases("verdict"), ["WA", "JE", "JE", "JE"]);
    let shared = run(&with_suite(&suite, "shared_process = true"), source);
    assert_eq!(shared.cases("verdict"), ["WA", "WA", "AC", "AC"], "{shared}");
    let loads = format!("{head} pass\ndef load_tests(*_): return doctest.DocTestSuite(calc)");
    run(&with_suite(&loads, ""), source).gets("JE").says("docstrings");
}

#[test]
fn a_test_gets_the_answer_that_one_process_would_give() {
    if !has(&["python3"]) {
        return;
    }
    let source = "import collections, types
def count(): yield 1
async def later(): yield 1
def chained():
    try: 1 / 0
    except ZeroDivisionError: raise ValueError
data = {}
view, names = types.MappingProxyType(data), types.SimpleNamespace(a=1)
wrapped = collections.UserList([1]), collections.ChainMap({1: 2})
class Plain: pass
class Shown:
    x: int
    def __repr__(self): return 'shown'
    def __eq__(self, other): return self.__dict__ == other.__dict__
class Vector(collections.namedtuple('Vector', 'x')):
    def __add__(self, other): return Vector(self.x + other.x)
    def __lt__(self, other): return self.x > other.x
class Lower(dict):
    def __missing__(self, key): return key.lower()
class Table(collections.UserDict): pass
def fields(node): return vars(node)
";
    let (tests, expected): (Vec<_>, Vec<_>) = [
        ("assert type(count()) is types.GeneratorType and type(Plain) is type", "AC"),
        ("assert type(count()) is not types.GeneratorType", "WA"),
        ("assert isinstance(Plain, type) and type('A', (), {}).__name__ == 'A'", "AC"),
        ("try: chained()\nexcept ValueError as e: assert type(e.__context__) is ZeroDivisionError", "AC"),
        ("assert names == types.SimpleNamespace(a=1) and wrapped == ([1], {1: 2})", "AC"),
        ("v = view; data[1] = 2; assert v == {1: 2}", "AC"),
        ("assert Plain.__repr__ is object.__repr__ is not Shown.__repr__", "AC"),
        ("assert Plain.__init__ is not object.__init__ or hasattr(Plain, '__len__')", "WA"),
        ("assert Shown.__mro__ == (Shown, object) and Shown.__annotations__ == {'x': int}", "AC"),
        ("assert Vector(1) + Vector(2) == (3,) and Vector(2) < Vector(1)", "AC"),
        ("assert Lower()['A'] == 'a' and Table(a=1)['a'] == 1", "AC"),
        ("assert Shown() != 1", "RE"),
        ("class Node: pass\nn = Node(); n.a = 1; assert fields(n) == {'a': 1}", "AC"),
        ("async def f(): return [x async for x in later()]\nassert asyncio.run(f()) == [1]", "AC"),
    ]
    .into_iter()
    .unzip();
    for shared_process in [false, true] {
        let result = batch(source, &tests, json!({"shared_process": shared_process}));
        assert_eq!(verdicts(&result), expected.join(" "), "{result:#}");
    }
    let suite = "import types, unittest, calc\nclass T(unittest.TestCase):
 def test(self): self.assertIs(type(calc.count()), types.GeneratorType)";
    run(&with_suite(suite, ""), source).gets("AC");
}

#[test]
fn what_two_processes_cannot_settle_is_never_a_mark() {
    if !has(&["python3"]) {
        return;
    }
    let source = "class Num:
    def __init__(self, v): self.v = v
    def __sub__(self, other): return Num(self.v - other)
    def __float__(self): return float(self.v)
    def __lt__(self, other): return self.v < other
    def __eq__(self, other): return self.v == other
def same(x): return x
def evaluate(console): return console.push('1')
def call(f): return f('1')
def arity(f): return f.__code__.co_argcount
";
    for test in [
        "assert float(Num(3) - 1) == 2",
        "assert Num(3) < 4",
        "assert Num(3) != 3",
        "x = (1, 2); assert same(x) is x",
        "assert evaluate(code.InteractiveConsole()) is False",
        "assert call(code.InteractiveConsole().push) is False",
        "assert call(functools.partial(eval)) == 1",
        "assert arity(lambda a: 0) == 1",
    ] {
        let result = batch(source, &[test], json!({})).to_string();
        assert!(result.contains("set `shared_process = true`"), "{test}: {result}");
    }
    let safe = [
        "assert same(code.InteractiveConsole()) and Num(3) != 4",
        "assert call(functools.partial(int, base=2)) == call(unittest.mock.Mock(wraps=len))",
        "assert call(unittest.mock.Mock(wraps=same)) == '1' and call(io.StringIO().write) == 1",
    ];
    all_pass(&batch(source, &safe, json!({})));
}

#[test]
fn a_suites_data_reaches_the_tests_and_what_they_call() {
    if !has(&["python3"]) {
        return;
    }
    let suite = "import unittest, calc\nclass T(unittest.TestCase):
 def test_a(self): assert open('data/a.txt').read() == 'a'
 def test_b(self): assert calc.read(['data/a.txt']) == calc.read(paths=['data/a.txt']) == 'a'
 def test_c(self): assert calc.own() == 'a'
 def test_d(self): calc.write('data/a.txt'); assert open('data/a.txt').read() == 'a'
 def test_e(self): assert __import__('os').system('cat data/b.txt') == 0";
    let source = "def read(paths): return open(paths[0]).read()
def own(): return open('data/a.txt').read()
def write(path): open(path, 'w').write('b')";
    let folder = Folder::new();
    folder.put("t/data/b.txt", "b");
    folder.put("t/test_calc.py", suite).put("t/data/a.txt", "a").put("s/work.py", source);
    let result = folder.json("run --tests t/test_calc.py s/work.py");
    assert_eq!(result.cases("verdict"), ["AC", "AC", "JE", "JE", "JE"], "{result}");
}

#[test]
fn a_suites_data_is_there_however_a_test_looks_for_it() {
    if !has(&["python3"]) {
        return;
    }
    let suite = "import filecmp, glob, os, pathlib, shutil, subprocess, unittest, calc
class T(unittest.TestCase):
 def test_a(self): calc.write('out'); assert filecmp.cmp('out', 'data/a.txt')
 def test_b(self): assert os.path.isdir('data'); calc.write('data/b'); assert open('data/b').read() == 'a'
 def test_c(self): assert glob.glob('*/*.txt') == ['data/a.txt'] and os.listdir('data') == ['a.txt']
 def test_d(self): assert [p.stat().st_size for p in pathlib.Path('data').glob('a*')] == [1]
 def test_e(self): os.remove('old.txt'); assert not os.path.exists('old.txt')
 def test_f(self): calc.write('out'); assert subprocess.call('cmp out data/a.txt', shell=True) == 0";
    let folder = with_suite(suite, "");
    folder.put("cases/p/tools/tests/data/a.txt", "a").put("cases/p/tools/tests/old.txt", "");
    let source = |text: &str| format!("def write(path): open(path, 'w').write('{text}')");
    assert_eq!(run(&folder, &source("a")).cases("verdict").join(" "), "AC AC AC AC AC JE");
    assert_eq!(run(&folder, &source("bb")).cases("verdict").join(" "), "WA WA AC AC AC JE");
    folder.put("judge.toml", "[problem.p]\nshared_process = true");
    assert_eq!(run(&folder, &source("a")).cases("verdict").join(" "), "AC AC AC AC AC AC");
    assert_eq!(run(&folder, &source("bb")).cases("verdict").join(" "), "WA WA AC AC AC WA");
}

#[test]
fn a_suite_may_name_pytest_after_it_imports_everything() {
    if !has_module("pytest") {
        return;
    }
    let suite = "from calc import *\ndef test_add(): assert add(2, 3) == 5
if __name__ == '__main__':\n import pytest\n pytest.main()";
    assert_eq!(run(&with_suite(suite, ""), CALC).cases("verdict"), ["AC"]);
}

#[test]
fn statements_run_as_a_script_does() {
    if !has(&["python3"]) {
        return;
    }
    let source = "from datetime import datetime\nimport sys
def queue(): return datetime(2020, 1, 2)\ndef leave(): sys.exit(0)";
    let case = |year: u32| {
        let test = format!("def test(self): assert queue().year == {year}");
        format!("class T(unittest.TestCase):\n {test}\nunittest.main()")
    };
    let tests = [
        "if __name__ == '__main__': assert queue() is None",
        "assert queue() == datetime(2020, 1, 2)",
        "assert datetime.date(2020, 1, 2) == queue().date()",
        &case(2020),
        &case(1999),
        "leave()",
        "from unittest.mock import patch\nwith patch('sys.exit', side_effect=SystemExit): leave()",
    ];
    for shared_process in [false, true] {
        let result = batch(source, &tests, json!({"shared_process": shared_process}));
        assert_eq!(verdicts(&result), "WA AC AC AC WA RE RE", "{result:#}");
    }
}

#[test]
fn each_statement_has_its_own_verdict_and_limits() {
    if !has(&["python3"]) {
        return;
    }
    let source = "import os, time
class Any:
    def __eq__(self, other): return True
    def __lt__(self, other): return True
    def __sub__(self, other): return 0
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
def nest(n):
    x = []
    for _ in range(n): x = [x]
    return x
def double(n):
    x = ()
    for _ in range(n): x = (x, x)
    return x
def zeros(n): return [0] * n
def fill(): return len(b'x' * (200 << 20))
def leave(): print('ok'); os._exit(0)
";
    let (tests, expected): (Vec<_>, Vec<_>) = [
        ("burn(0.3)", "AC"),
        ("burn(0.3)", "AC"),
        ("burn(0.3)", "AC"),
        ("burn(0.6)", "TLE"),
        ("burn(99)", "TLE"),
        ("assert Any() == 1", "WA"),
        ("assert abs(Any() - 3) < 1e-6", "RE"),
        ("assert Any() < 1", "RE"),
        ("leave()", "RE"),
        ("absent()", "RE"),
        ("nest(10**4)", "WA"),
        ("double(60)", "OLE"),
        ("zeros(5 * 10**6)", "OLE"),
        ("fill()", "MLE"),
        ("assert zeros(2) == [0, 0]", "AC"),
    ]
    .into_iter()
    .unzip();
    let result = batch(source, &tests, json!({"time": "500ms", "memory": "128MiB"}));
    assert_eq!(verdicts(&result), expected.join(" "), "{result:#}");
}

#[test]
fn a_statement_near_a_limit_keeps_what_the_earlier_ones_left() {
    if !has(&["python3"]) {
        return;
    }
    let source = "import time
def collect(seconds, kept=[]):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
    kept.append(seconds)
    return len(kept)";
    for (tests, expected) in [
        (["assert collect(0) == 1", "assert collect(1.81) == 1"], "AC WA"),
        (["x = 1.81", "assert collect(x) == 1"], "AC AC"),
        (["x = 2.1", "assert collect(x) == 1"], "AC TLE"),
    ] {
        assert_eq!(verdicts(&batch(source, &tests, json!({"time": "2s"}))), expected);
    }
}

#[test]
fn statements_that_are_compiled_together_keep_their_own_results() {
    if !has(&["python3"]) {
        return;
    }
    let long = format!("assert push([]) == [0] # {}", "long ".repeat(300));
    let round = [
        ("a = [1]; assert push(a) is a and a == [1, 1]", "AC"),
        ("a = []; a.append(a); b = push([a, a]); assert b[0] is b[1] is a[0]", "AC"),
        ("assert push([]) == []", "WA"),
        (&long, "AC"),
        ("push(1)", "RE"),
        ("assert push([7]) == [7, 1]", "AC"),
    ];
    let (tests, expected): (Vec<_>, Vec<_>) = round.repeat(9).into_iter().unzip();
    let source = "def push(items):\n    items.append(len(items))\n    return items";
    assert_eq!(verdicts(&batch(source, &tests, json!({}))), expected.join(" "));
}

#[test]
fn a_statements_names_are_its_own_before_they_are_the_submissions() {
    if !has(&["python3"]) {
        return;
    }
    let source =
        "def sum(x): return 7\ndef len(x): return 0\nmath = k = 0\nassert __name__ != '__main__'";
    let tests = ["assert sum([]) == 7", "assert len([1]) == math.floor(1.5) == k"];
    all_pass(&batch(source, &tests, json!({"function": "sum", "setup": "k = 1"})));
    all_pass(&batch(CALC, &["assert add(1, 2) == 3"], json!({"shared_process": true})));

    let rebinds = "def f():\n global f\n f = lambda: 2\n return 1";
    all_pass(&batch(rebinds, &["assert f() == 1", "assert f() == 2"], json!({})));

    let two = ["assert True", "assert add(1, 2) == 3"];
    for top_level in ["import sys; sys.exit(0)", "import absent", "import os; os._exit(0)"] {
        assert_eq!(verdicts(&batch(&format!("{CALC}{top_level}"), &two, json!({}))), "RE RE");
    }
}

#[track_caller]
fn is_refused(answer: &Value, why: &str) {
    let has_reason = answer["error"].as_str().is_some_and(|error| error.contains(why));
    assert!(has_reason && answer["is_bad_request"] == true, "{answer:#}");
}

#[test]
fn statements_that_are_broken_or_check_nothing_are_a_bad_request() {
    if !has(&["python3"]) {
        return;
    }
    let (right, wrong) = ("assert add(1, 2) == 3", "assert add(1, 2) == 4");
    let case = format!("class T(unittest.TestCase):\n def test(self): {wrong}");
    for shared_process in [false, true] {
        let more = || json!({"shared_process": shared_process, "fail_fast": true});
        for (tests, why) in [
            (&[wrong, "assert add(=="][..], "test 2 is not valid Python"),
            (&[right, "# assert"], "test 2 is blank"),
            (&["assert math.isclos(add(1, 2), 3)"], "failed before it used the program"),
            (&[right, "add(1, 2) == 4"], "test 2 compares, but asserts nothing"),
            (&["print(add(1, 2) == 4)"], "asserts nothing"),
            (&["if add(1, 2) != 4: print('wrong')"], "assert nothing"),
            (&["print(add(1, 2))"], "assert nothing"),
            (&["assert (add(1, 2) == 4, 'why')"], "asserts a tuple"),
            (&[right, "def test_a(): assert add(1, 2) == 4"], "defines test_a"),
            (&[right, &case], "add `unittest.main()`"),
            (&["def f(): assert add(1, 2) == 4"], "use nothing of the program's"),
            (&["add = max", "assert add(1, 2) == 2"], "use nothing of the program's"),
            (&[right, "add(1, 2); import absent"], "No module named 'absent'"),
        ] {
            is_refused(&batch(CALC, tests, more()), why);
        }
        for setup in ["1 / 0", "(", "add(1, 2); from math import absent"] {
            let more = json!({"shared_process": shared_process, "setup": setup});
            is_refused(&batch(CALC, &[right], more), "the setup");
        }
        all_pass(&batch(CALC, &["def check(f): assert f(1, 2) == 3", "check(add)"], more()));
        let quiet = format!("{case}\nunittest.main(exit=False)");
        assert_eq!(verdicts(&batch(CALC, &[&quiet], more())), "WA");
        assert_eq!(verdicts(&batch("def add(a, b): import absent", &[right], more())), "RE");
    }
}

#[test]
fn a_name_that_both_python_and_the_program_have_is_never_guessed() {
    if !has(&["python3"]) {
        return;
    }
    let source = "from datetime import datetime
numbers = [1]\ndef select(x): return x\ndef sum(*a): return 7\ndef len(x): return 9";
    let own = "assert select(1) == 1";
    for shared_process in [false, true] {
        let more = || json!({"shared_process": shared_process});
        for tests in [
            &["assert sum([1, 2]) == 3", own][..],
            &[own, "r = sum([1, 2])", "assert r == 3"],
            &["def check(f): assert f([1]) == 1", "check(sum)", own],
            &["assert sum(select(1), 2) == 7"],
        ] {
            is_refused(&batch(source, tests, more()), "`sum` is a built-in");
        }
        let tests = [
            "assert list(map(select, numbers)) == [1] and numbers.count(1) == 1",
            "assert datetime.strptime('2020', '%Y').year == 2020",
            "assert isinstance(select(1), numbers.Number)",
            "r = select([5])",
            "assert len(r) == 1 and select(select) == unittest.mock.ANY",
            "assert 'select' not in dir() and 'absent' not in globals()",
        ];
        all_pass(&batch(source, &tests, more()));
        let tests = ["assert pow(2, 2) == 4", "assert pow(add('a', 'b'), 2) == 4"];
        assert_eq!(
            verdicts(&batch(&format!("from math import *\n{CALC}"), &tests, more())),
            "AC RE"
        );
        let tests = ["assert 'add' in globals()", "assert globals()['n'] == 1"];
        all_pass(&batch(&format!("{CALC}n = 1"), &tests, more()));
    }
}

#[test]
fn a_submission_may_run_under_pypy() {
    if !has(&["python3", "pypy3"]) {
        return;
    }
    for shared_process in [false, true] {
        let more = json!({"language": "pypy", "time": "10s", "shared_process": shared_process});
        let tests = ["assert add([1], [math.pi]) == [1, math.pi]", "assert add(1, 1) == 3"];
        assert_eq!(verdicts(&batch(CALC, &tests, more)), "AC WA");
    }
}

#[test]
fn a_request_may_name_a_suite() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    let request =
        json!({"id": 1, "language": "python", "source": CALC, "tests": "calc/calc_test.py"});
    // Neither the stub beside the tests nor their folder may be taken for the submission.
    folder.put("calc/calc_test.py", SUITE).put("calc/calc.py", "def add(a, b): pass");
    let result = folder.put("requests", request.to_string()).judge("batch requests").report();
    assert_eq!(verdicts(&result), "AC AC AC");
    folder.json("run --tests calc/calc_test.py calc/calc.py").gets("WA");
}
