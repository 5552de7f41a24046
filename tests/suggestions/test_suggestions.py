"""What the rules' own examples cannot show: histories, other languages, and near misses."""

import pytest

from git_trim.rules import suggestions
from git_trim.rules.rule import Example
from rule_examples import found_by, lines_of, planned, wanted_lines

RULES = {rule.id: rule for rule in suggestions.RULES}
# So that what a case adds is not the whole of its branch.
OTHER_WORK = {"rates.py": "".join(f"+print({number})\n" for number in range(20))}


def found(repo, rule):
    with planned(repo) as plan:
        findings = [finding for finding in plan.findings if finding.rule == rule]
        return [text for finding in findings for _, _, text in lines_of(finding.pieces)]


def test_a_helper_that_lost_its_caller_is_bypassed(repo):
    helper = "def round_up(price):\n    return int(price) + 1\n"
    repo.start({"shop.py": "import money\nprint(2.5)\n", "money.py": ""})
    repo.commit({"money.py": helper, "shop.py": "import money\nprint(money.round_up(2.5))\n"})
    assert found(repo, "bypassed") == []
    repo.commit({"shop.py": "import money\nprint(round(2.5))\n"}, "Use the built-in rounding")
    assert found(repo, "bypassed") == sorted(helper.splitlines(keepends=True))


@pytest.mark.parametrize(
    ("subject", "is_found"),
    [
        ("debug: see which lock is held", True),
        ("ci: add diagnostic output for the hang", True),
        ("Add a debug mode", False),
        ("Temporarily stop supporting Windows", False),
    ],
)
def test_what_is_left_of_a_debugging_commit(repo, subject, is_found):
    repo.start({"shop.py": "def pay(cart):\n    return 0\n"})
    repo.commit({"shop.py": "def pay(cart):\n    record(cart)\n    return 0\n"}, subject)
    assert found(repo, "debugging-commit") == []  # So far it is the purpose of the branch.
    repo.commit({"shop.py": "def pay(cart):\n    record(cart)\n    return 1\n"}, "Charge a fee")
    assert found(repo, "debugging-commit") == (["    record(cart)\n"] if is_found else [])


CASES = {
    "an export and its entry in the index": ("unused-export", {
        "a.ts": "+export function used() {}\n!export function spare() {}",
        "index.ts": "+export { used } from './a';\n!export { spare } from './a';",
        "main.ts": "+import { used } from './a';\n+used();",
    }),
    "a name that another type has too": ("unused-export", {
        "a.rs": ".impl A {\n.    pub fn size(&self) {}\n.}\n.fn main() { A.size(); }",
        "b.rs": ".impl B {\n!    pub fn size(&self) {}\n.}",
    }),
    "a second definition, which takes the first one's place": ("unused-export", {
        "a.py": ".def total(): return 1\n.total()\n+def total(): return 2",
    }),
    "a language whose frameworks are not known": ("unused-export", {
        "a.rb": "+class CartsController < Base\n+  def show\n+  end\n+end",
    }),
    "a name that only a comment has": ("unused-export", {
        "a.py": "!def spare(): ...", "b.py": ".# spare is gone\n.pass",
    }),
    "a helper in a test": ("unused-export", {
        "a_test.go": ".package a\n!func MockBank() {}\n+func TestPay(t *testing.T) {}",
    }),
    "a fixture that no test asks for": ("unused-export", {
        "test_a.py": "!@pytest.fixture\n!def bank(): ...\n+@pytest.fixture(autouse=True)\n+def home(): ...\n"
        "+@pytest.fixture\n+def cart(): ...\n+def test_pay(cart): ...",
    }),
    "a class whose methods call each other": ("unused-export", {
        "a.py": "!class Cart:\n!    def walk(self): return self.step(Cart)\n!    def step(self, to): return self.walk()",
    }),
    "a name that old code was missing": ("unused-export", {
        "a.py": "+def total(): ...", "b.py": ".import a\n.a.total()",
    }),
    "a function that moved": ("unused-export", {
        "a.go": ".package a\n+func Total() {}",
        "b.go": ".package a\n-func Total() {}\n.func main() { Total() }",
    }),
    "an override": ("unused-export", {
        "a.py": "+class Cart(Widget):\n+    def paint(self): ...\n+Cart()",
        "A.java": ".class A {\n+    @Override\n+    public void run() {}\n.}",
        "a.rs": "+impl Drop for A {\n+    fn drop(&mut self) {}\n+}",
    }),
    "a name in a template": ("unused-export", {
        "a.py": "+def total(): ...", "page.html": "+{{ total() }}",
    }),
    "an export under another name": ("unused-export", {
        "a.js": "+function total() {}\n+export { total as sum };",
    }),
    "a test in the same file": ("only-tested", {
        "a.rs": "!pub fn double(n: u8) -> u8 { 2 * n }\n.#[cfg(test)]\n.mod tests {\n"
        "!    #[test]\n!    fn doubles() { assert_eq!(double(1), 2); }\n.}",
    }),
    "a tested export of a package": ("only-tested", {
        "shop/__init__.py": "+from shop.a import double",
        "shop/a.py": "+def double(n): return 2 * n",
        "tests/test_a.py": "+def test_double(): assert shop.double(1) == 2",
    }),
    "an empty catch": ("swallowed-error", {
        "a.ts": ".function pay() {\n!  try {\n+    charge();\n!  } catch (error) {\n!    // Never mind.\n!  }\n.}",
    }),
    "a try that also cleans up": ("swallowed-error", {
        "a.py": "+try:\n+    pay()\n+except Exception:\n+    pass\n+finally:\n+    close()",
    }),
    "a second nil check": ("repeated-guard", {
        "a.go": ".package a\n.func pay() {\n.\tif cart == nil {\n.\t\treturn\n.\t}\n.\tlog()\n"
        "!\tif cart == nil {\n!\t\treturn\n!\t}\n.\tcharge()\n.}",
    }),
    "a check of each error": ("repeated-guard", {
        "a.go": "+package a\n+func pay() {\n+\terr := a()\n+\tif err != nil {\n+\t\treturn\n+\t}\n"
        "+\terr = b()\n+\tif err != nil {\n+\t\treturn\n+\t}\n+}",
    }),
    "one test under two titles": ("repeated-test", {
        "a.test.js": ".it('adds', () => {\n.  expect(add(1)).toBe(2);\n.});\n"
        "!it('should add', () => {\n!  expect(add(1)).toBe(2);\n!});",
    }),
    "one test in two classes": ("repeated-test", {
        "test_a.py": "+class TestA(Base):\n+    def test_add(self):\n+        assert self.add()\n"
        "+class TestB(Other):\n+    def test_add(self):\n+        assert self.add()",
    }),
    "two submodules": ("repeated-import", {
        "a.py": "+import urllib.error\n+import urllib.request\n+urllib.request.urlopen(A)",
    }),
    "a private name twice in a folder": ("twin", {
        "a.py": ".def _format_price(n):\n.    return str(n)\n+print(1)",
        "b.py": "!def _format_price(n):\n!    return f'{n}'\n+print(_format_price(1))",
    }),
    "a page among pages": ("stray-file", {"posts/old.md": ".Old", "posts/new.md": "+New"}),
    "a new folder of pages": ("stray-file", {"posts/2027/new.md": "+New"}),
    "a program": ("stray-file", {"main.go": "+package main\n+func main() {}"}),
    "test data": ("stray-file", {"tests/data/A.txt": ".a", "tests/data/TEST_LOG.txt": "+b"}),
    "a name that another module defines and uses": ("unused-export", {
        "a/a.go": ".package a\n!func Total() {}",
        "b/b.go": ".package b\n+func Total() {}\n+func main() { Total() }",
    }),
    "a name that a module defines, and takes from another too": ("unused-export", {
        "a.py": "+def total(): ...",
        "b.py": ".import a\n+def total(): return a.total()\n+total()",
    }),
    "a method that only an interface lists": ("unused-export", {
        "a.go": ".package a\n.type Store interface {\n!\tPurge(a, b int)\n.}\n"
        "!func (d Disk) Purge(a, b int) {}",
    }),
    "a method whose name is a word in a message": ("unused-export", {
        "a.py": ".class Cart:\n.    a = 1\n!    def total(self):\n!        return 1\n+print('the total is 1')",
    }),
    "a name like a framework's": ("unused-export", {
        "a.ts": "!export function generateReceipt() {}\n+export function generateMetadata() {}",
    }),
    "a function that is defined twice": ("twin", {
        "a.js": "!function total() {\n!  return 1;\n!}\n+function total() {\n+  return 2;\n+}\n+total();",
    }),
    "a guard before a join": ("repeated-guard", {
        "a.py": ".def show(names):\n!    if not names:\n!        return ''\n.    return ', '.join(names)\n"
        ".def tell(names):\n+    if not names:\n+        return 'none'\n.    return ', '.join(names)",
    }),
    "a test of constants": ("hollow-test", {
        "test_a.py": ".from a import State, pay\n!def test_value():\n!    assert State.PAID == 'paid'\n"
        "+def test_pay():\n+    assert pay() == State.PAID\n"
        "+def test_cart(cart):\n+    assert cart.state == State.PAID",
    }),
    "a page that the index lacks": ("stray-file", {
        "docs/index.md": ".[Carts](carts.md)", "docs/carts.md": ".Old", "docs/refunds.md": "!New",
    }),
    "a page where no page is linked": ("stray-file", {
        "docs/carts.md": ".Old", "docs/refunds.md": "+New",
    }),
    "a plain name that old code has for another file": ("stray-file", {
        "shop/a.py": ".open('test.md')", "shop/test.md": "!Output",
    }),
}  # fmt: skip


@pytest.mark.parametrize(("rule", "files"), CASES.values(), ids=CASES)
def test_just_the_marked_lines_are_suggested(repo, rule, files):
    assert found_by(RULES[rule], repo, Example(OTHER_WORK | files)) == wanted_lines(files)
